"""The pictures of the lesson on overfitting. None of them needs the student's answers."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from .checking.display.exploring import BLUE, GREY, ORANGE, exploration, show_figure

from . import check  # type: ignore[attr-defined]  # the release writes that file

AREA, PRICE = "Living area (square feet)", "Price (thousands of dollars)"
FOLDER = Path(__file__).parents[1]
HIGHEST_DEGREE = 9  # above this, rounding errors begin to decide the curve


def _few_and_new() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Twelve houses to fit a curve to, and 150 others whose areas lie between theirs."""
    sales = pd.read_csv(FOLDER / "ames_clean.csv").sample(frac=1, random_state=16)
    few, others = sales.iloc[:12], sales.iloc[12:]
    return few, others[others["GrLivArea"].between(few["GrLivArea"].min(), few["GrLivArea"].max())].head(150)


def _draw_curve(axes: Axes, name: str, degree: int, alpha: float) -> str:
    """Draws one fit to the twelve houses, and gives its errors in words."""
    few, new = _few_and_new()
    last = Ridge(alpha=alpha) if alpha > 0 else LinearRegression()
    model = make_pipeline(StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler(), last)
    model.fit(few[["GrLivArea"]], few["SalePrice"])
    misses = [model.predict(rows[["GrLivArea"]]) - rows["SalePrice"] for rows in (few, new)]
    seen, unseen = (np.linalg.norm(each) / np.sqrt(len(each)) for each in misses)
    areas = pd.DataFrame({"GrLivArea": np.linspace(few["GrLivArea"].min(), few["GrLivArea"].max(), 400)})
    axes.scatter(new["GrLivArea"], new["SalePrice"] / 1000, s=12, color=ORANGE, marker="^", label="150 new houses")
    axes.scatter(few["GrLivArea"], few["SalePrice"] / 1000, s=40, color=BLUE, zorder=3, label="12 training houses")
    axes.plot(areas["GrLivArea"], model.predict(areas) / 1000, color="black", label="model")
    errors = f"Training RMSE: {seen:,.0f} dollars\nRMSE on new houses: {unseen:,.0f} dollars"
    axes.set(xlabel=AREA, ylabel=PRICE, ylim=(0, 450))
    axes.set_title(f"{name}\n{errors}", fontsize=10)
    axes.label_outer()
    return f"{name}. " + errors.replace("\n", ". ") + "."


def _show_curves(fits: dict[str, tuple[int, float]]) -> None:
    """One panel for each name, with its degree and alpha."""
    figure = Figure(figsize=(9.5, 4.2))
    panels = figure.subplots(1, len(fits), sharey=True)
    words = [_draw_curve(axes, name, *fit) for axes, (name, fit) in zip(panels, fits.items(), strict=True)]
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    show_figure(figure, f"Price against living area, with curves fitted to 12 houses. {' '.join(words)}")


@exploration
def unusual_sales() -> None:
    """All the sales, with the unusual ones marked."""
    houses = pd.read_csv(FOLDER / "houseds.csv")
    figure = Figure(figsize=(7, 4))
    axes = figure.subplots()
    for is_normal, rows in houses.groupby(houses["SaleCondition"] == "Normal"):
        color, marker, label = (BLUE, "o", "normal sales") if is_normal else (ORANGE, "^", "other sales")
        axes.scatter(rows["GrLivArea"], rows["SalePrice"] / 1000, s=14, alpha=0.6, c=color, marker=marker, label=label)
    axes.axvline(4000, color=GREY, linestyle="--", label="4,000 square feet")
    axes.set(xlabel=AREA, ylabel=PRICE)
    axes.legend()
    show_figure(
        figure,
        "Price against living area for all 2,930 sales. Price rises with area. Five houses have more than 4,000 "
        "square feet. Three of them were not normal sales and cost less than 200,000 dollars.",
    )


@exploration
def weights() -> None:
    """The weights of one linear model, before and after its features are standardized."""
    sales = pd.read_csv(FOLDER / "ames_clean.csv")
    X, y = sales.drop(columns="SalePrice"), sales["SalePrice"]
    figure, words = Figure(figsize=(9, 3)), []
    views = (
        ("Original features", "dollars per square foot or per year", X),
        ("Standardized features", "dollars per standard deviation", StandardScaler().fit_transform(X)),
    )
    for axes, (title, unit, features) in zip(figure.subplots(1, 2, sharey=True), views, strict=True):
        found = LinearRegression().fit(features, y).coef_
        axes.bar_label(axes.barh(X.columns, found, color=BLUE), fmt="{:,.0f}", padding=3)
        axes.set(title=title, xlabel=f"Weight ({unit})", xlim=(0, 1.2 * found.max()))
        listed = ", ".join(f"{name} {weight:,.0f}" for name, weight in zip(X.columns, found, strict=True))
        words.append(f"{title}, in {unit}: {listed}.")
    show_figure(figure, f"Two bar charts of weights. {' '.join(words)}")


@exploration
def curve(degree: int) -> None:
    """A straight line beside a curve of the degree that you choose."""
    if degree not in range(1, HIGHEST_DEGREE + 1):
        print(f"Choose a whole number from 1 to {HIGHEST_DEGREE} for the degree.")
        return
    _show_curves({"A straight line": (1, 0), f"Degree {degree}": (int(degree), 0)})


@exploration
def penalty(alpha: float) -> None:
    """The most flexible curve with no penalty, with the penalty that you choose, and with a very large one."""
    if alpha <= 0:
        print("Choose a number above 0 for alpha.")
        return
    fits = {"No penalty": 0, f"Your penalty: alpha = {alpha:g}": alpha, "A very large penalty": 100_000}
    _show_curves({name: (HIGHEST_DEGREE, each) for name, each in fits.items()})


@exploration
def folds() -> None:
    """Which of 100 houses are held out in each round of cross-validation."""
    figure = Figure(figsize=(7, 3))
    axes = figure.subplots()
    for held_out in range(5):
        for fold in range(5):
            color, ink, word = (ORANGE, "black", "measure") if fold == held_out else (BLUE, "white", "fit")
            bar = axes.barh(f"Round {held_out + 1}", 20, left=20 * fold, color=color, edgecolor="white")
            axes.bar_label(bar, [word], label_type="center", color=ink)
    axes.invert_yaxis()
    axes.set(xlabel="The 100 houses, in five folds of 20", xlim=(0, 100))
    show_figure(figure, "Five rounds. Each round measures on a different fold of 20 houses, and fits on the other 80.")


@exploration
def learning_curves() -> None:
    """The errors of two models as the training set grows."""
    figure, words = Figure(figsize=(9, 4)), []
    curves = check.key.explorations["learning_curves"]
    for axes, (name, rows) in zip(figure.subplots(1, 2, sharey=True), curves.items(), strict=True):
        sizes, training, validation = np.array(rows).T
        axes.plot(sizes, training / 1000, "o-", color=BLUE, label="training RMSE")
        axes.plot(sizes, validation / 1000, "^--", color=ORANGE, label="validation RMSE")
        axes.set(title=f"Model {name}", xlabel="Number of training houses", xticks=sizes, yscale="log")
        axes.set(ylabel="RMSE (thousands of dollars, log scale)", yticks=[25, 30, 40, 60, 100, 150, 250])
        axes.yaxis.set_major_formatter("{x:.0f}")
        axes.yaxis.set_minor_formatter("")
        axes.grid(alpha=0.3)
        axes.legend()
        axes.label_outer()
        for size, seen, unseen in (rows[1], rows[3], rows[-1]):
            words.append(f"Model {name} with {size} houses: training {seen:,}, validation {unseen:,}.")
    show_figure(figure, f"Two learning curves, with the RMSE in dollars. {' '.join(words)}")
