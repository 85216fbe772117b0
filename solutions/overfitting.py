"""The reference for `overfitting`: right answers, cases and named mistakes."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from housefit import choice, function, plot, value

FEATURES = ["GrLivArea", "GarageArea", "YearBuilt"]
COLUMNS = [*FEATURES, "SalePrice"]
DEGREES, ALPHAS = [1, 2, 3, 4, 5], [0.03, 0.3, 3, 30, 300, 3000]
TO_THE_DOLLAR = 1e-4  # lets an error that was rounded to whole dollars pass

SALES = pd.read_csv("ames_clean.csv")
REST, TEST = train_test_split(SALES, test_size=500, random_state=3)
TRAIN, VALIDATION = train_test_split(REST, test_size=500, random_state=3)
SMALL = TRAIN.head(100)


def make_model(degree: int, alpha: float = 0) -> Any:
    last = Ridge(alpha=alpha) if alpha > 0 else LinearRegression()
    return make_pipeline(StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler(), last)


def error(model: Any, fitted_on: pd.DataFrame, measured_on: pd.DataFrame, features: list[str] = FEATURES) -> float:
    model.fit(fitted_on[features], fitted_on["SalePrice"])
    return float(np.sqrt(np.mean((model.predict(measured_on[features]) - measured_on["SalePrice"]) ** 2)))


@function(keeps_inputs=True)
def clean(table: pd.DataFrame, largest: float) -> pd.DataFrame:
    wanted = (table["SaleCondition"] == "Normal") & (table["GrLivArea"] <= largest)
    return table.loc[wanted, COLUMNS].dropna()


@clean.cases
def _(rng: np.random.Generator) -> Iterator[dict[str, object]]:
    for incomplete in ("GarageArea", "SalePrice", "YearBuilt"):
        largest = 100 * int(rng.integers(25, 45))
        table = SALES.query("GrLivArea < 2400").sample(8, random_state=rng).reset_index(drop=True).astype(float)
        table["SaleCondition"] = ["Normal"] * 5 + ["Family", "Partial", "Abnorml"]
        table["MiscFeature"] = [None, *["Shed"] * 7]
        table.loc[[1, 2], "GrLivArea"] = [largest, largest + 1]
        table.loc[3, incomplete] = np.nan
        yield {"table": table.sample(frac=1, random_state=rng).reset_index(drop=True), "largest": largest}


clean.mistake("A house of exactly `largest` square feet has to stay.", "limit-left-out", credit=0.5)(
    lambda table, largest: clean(table, largest - 0.5)
)
clean.mistake("The limit is always 4000. Use the argument `largest`.", "fixed-limit")(
    lambda table, largest: clean(table, 4000)
)
clean.mistake("A row was removed for a missing value in another column. Choose the columns first.", "dropped-early")(
    lambda table, largest: clean(table.dropna(), largest)
)
clean.mistake("Sales that are not `Normal` are still in the table.", "unusual-sales-kept")(
    lambda table, largest: clean(table.assign(SaleCondition="Normal"), largest)
)
clean.mistake("A row with a missing value is still there. Return the result of `.dropna()`.", "missing-kept")(
    lambda table, largest: clean(table.fillna(-1), largest).replace(-1, np.nan)
)


@plot(same_bins=True)
def price_histogram() -> None:
    plt.hist(TRAIN["SalePrice"], bins=30)


price_histogram.mistake("This shows all the sales. Draw only `train`.", "all-the-sales")(
    lambda: plt.hist(SALES["SalePrice"], bins=30)
)


def line_error(fitted_on: pd.DataFrame, measured_on: pd.DataFrame) -> float:
    return error(LinearRegression(), fitted_on, measured_on, ["GrLivArea", "YearBuilt"])


@value(tolerance=TO_THE_DOLLAR)
def validation_rmse() -> float:
    return line_error(TRAIN, VALIDATION)


validation_rmse.mistake("This is the error on `train`. Measure it on `validation`.", "training-error")(
    lambda: line_error(TRAIN, TRAIN)
)
validation_rmse.mistake("The model was fitted on `validation`. Fit it on `train` only.", "fitted-on-validation")(
    lambda: line_error(VALIDATION, VALIDATION)
)
validation_rmse.mistake("This is the error on `test`. Measure it on `validation`.", "used-the-test-set")(
    lambda: line_error(TRAIN, TEST)
)


@function(keeps_inputs=True)
def standardize(table: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    return (table - training.mean()) / training.std(ddof=0)


@standardize.cases
def _(rng: np.random.Generator) -> Iterator[dict[str, object]]:
    for rows, columns in ((2, FEATURES[:2]), (1, FEATURES), (6, COLUMNS)):
        drawn = SALES[columns].sample(rows + 5, random_state=rng)
        yield {"table": drawn.head(rows), "training": drawn.tail(5)}


standardize.mistake("The standard deviation divides by m - 1. Use `ddof=0`.", "sample-deviation", credit=0.5)(
    lambda table, training: (table - training.mean()) / training.std()
)
standardize.mistake("The mean and the standard deviation have to come from `training`.", "own-statistics")(
    lambda table, training: standardize(table, table)
)


def draw_errors(fitted_on: pd.DataFrame, *measured_on: pd.DataFrame) -> None:
    for name, rows in zip(("training", "validation"), measured_on, strict=True):
        plt.plot(DEGREES, [error(make_model(degree), fitted_on, rows) for degree in DEGREES], marker="o", label=name)
    plt.legend()


@plot(same_layout=True)
def degree_plot() -> None:
    draw_errors(SMALL, SMALL, VALIDATION)


degree_plot.mistake("The models were fitted on `train`. Fit them on `small`.", "fitted-on-train")(
    lambda: draw_errors(TRAIN, TRAIN, VALIDATION)
)
degree_plot.mistake("One line shows the error on `test`. Use `validation`.", "used-the-test-set")(
    lambda: draw_errors(SMALL, SMALL, TEST)
)
degree_plot.mistake("The training RMSE is measured on `train`. Measure it on `small`.", "measured-on-train")(
    lambda: draw_errors(SMALL, TRAIN, VALIDATION)
)

NOT_LOWEST = "Another degree has a lower validation RMSE. Print the numbers and compare them."
degree_choice = choice("b", {"a": NOT_LOWEST, "c": NOT_LOWEST, "d": "Only its training RMSE is low. It overfits."})


def cross_validated(rows: pd.DataFrame, scoring: str = "neg_root_mean_squared_error") -> dict[float, float]:
    X, y = rows[FEATURES], rows["SalePrice"]
    return {alpha: -cross_val_score(make_model(4, alpha), X, y, cv=5, scoring=scoring).mean() for alpha in ALPHAS}


@value(tolerance=TO_THE_DOLLAR)
def cv_errors() -> dict[float, float]:
    return cross_validated(SMALL)


cv_errors.mistake("The errors are negative. Change the sign of the scores.", "negative-scores", credit=0.5)(
    lambda: {alpha: -each for alpha, each in cv_errors().items()}
)
cv_errors.mistake("The folds were made from `train`. Use `small`.", "folds-of-train")(lambda: cross_validated(TRAIN))
cv_errors.mistake("These scores are not RMSEs. Give `scoring` to `cross_val_score`.", "default-score")(
    lambda: cross_validated(SMALL, "r2")
)


def chosen_model() -> Any:
    errors = cv_errors()
    return make_model(4, min(errors, key=errors.__getitem__))


@value(tolerance=TO_THE_DOLLAR)
def final_rmse() -> float:
    return error(chosen_model(), SMALL, TEST)


final_rmse.mistake("This is the error on `validation`. Measure it on `test`.", "validation-error")(
    lambda: error(chosen_model(), SMALL, VALIDATION)
)
final_rmse.mistake("The model was fitted on `train`. Fit it on `small`.", "fitted-on-train")(
    lambda: error(chosen_model(), TRAIN, TEST)
)
final_rmse.mistake("This uses the last `alpha` in the list. Take the one with the lowest error.", "last-alpha")(
    lambda: error(make_model(4, ALPHAS[-1]), SMALL, TEST)
)

SEE_THE_GAP = "Compare the gap between the two lines in each picture, at 400 houses and further to the right."
data_choice = choice("c", {"a": SEE_THE_GAP, "b": "A model that underfits has a high training RMSE.", "d": SEE_THE_GAP})


def explorations() -> dict[str, Any]:
    """The learning curves: for each model, rows of training size, training error and validation error."""
    curves: dict[str, Any] = {"A": [], "B": []}
    for name, model in (("A", make_model(4)), ("B", make_model(1))):
        for rows in map(TRAIN.head, (200, 400, 600, 800, 1000, 1200, 1400)):
            curves[name].append([len(rows), round(error(model, rows, rows)), round(error(model, rows, VALIDATION))])
    return {"learning_curves": curves}
