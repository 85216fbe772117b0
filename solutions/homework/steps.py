"""The steps of Part 4, which have checks and no points.

Their cells are plain ones tagged `ungraded`, not answer cells, so a notebook without them is complete.
Each step is given its rows, so its result does not depend on the student's split.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from housefit import Case, function

from .cases import MORE_FEATURES, matrix
from .tasks import Dataset, Matrix


def columns_of(dataset: Dataset, *names: str) -> np.ndarray:
    header, *body = dataset.rows
    return np.array([[float(row[header.index(name)]) for name in names] for row in body])


def errors_on(dataset: Dataset, features: Sequence[str], parameters: Matrix) -> np.ndarray:
    *slopes, intercept = np.ravel(parameters.rows or [])
    return np.asarray(columns_of(dataset, *features) @ slopes + intercept - columns_of(dataset, "SalePrice").ravel())


def descend(training: Dataset, steps: int, alpha: float) -> tuple[float, float, float, float]:
    """The two parameters over scaled areas, then the areas' mean and standard deviation."""
    areas, prices = columns_of(training, "GrLivArea", "SalePrice").T
    X = np.column_stack([(areas - areas.mean()) / areas.std(), np.ones(len(areas))])
    theta = np.zeros(2)
    for _ in range(steps):
        theta = theta - alpha / len(X) * X.T @ (X @ theta - prices)
    return float(theta[0]), float(theta[1]), float(areas.mean()), float(areas.std())


@function(keeps_inputs=True)
def held_out_error(evaluation: Dataset, features: Sequence[str], parameters: Matrix) -> float:
    return float(np.sqrt(np.mean(errors_on(evaluation, features, parameters) ** 2)))


@function(keeps_inputs=True)
def standardize(column: Matrix) -> tuple[Matrix, float, float]:
    entries = np.array(column.rows)
    mean, deviation = float(entries.mean()), float(entries.std())
    return Matrix(((entries - mean) / deviation).tolist()), mean, deviation


@function(keeps_inputs=True)
def scaled_line(training: Dataset, steps: int, alpha: float) -> tuple[float, float]:
    first, second, mean, deviation = descend(training, steps, alpha)
    return first / deviation, second - first / deviation * mean


def houses(rng: Generator, count: int) -> Dataset:
    rows = [["GrLivArea", "Street", "GarageArea", "SalePrice"]]
    for area in rng.choice(range(800, 2600, 100), count, replace=False):
        garage, price = 50 * rng.integers(4, 15), 100 * area + 1000 * rng.integers(5, 60)
        rows.append([str(area), "Pave", str(garage), str(price)])
    return Dataset(rows)


@held_out_error.cases
def _(rng: Generator) -> Iterator[Case]:
    for count, features, parameters in (
        (5, ["GrLivArea"], [[110.0], [9000.0]]),
        (6, ["GarageArea"], [[300.0], [40000.0]]),
        (8, ["GarageArea", "GrLivArea"], [[140.0], [80.0], [-5000.0]]),
    ):
        arguments = {"evaluation": houses(rng, count), "features": features, "parameters": Matrix(parameters)}
        about = f"on {count} houses with `features = {features}`"
        yield Case(arguments, about, MORE_FEATURES if len(features) > 1 else None)


@standardize.cases
def _(rng: Generator) -> Iterator[Case]:
    for rows in (3, 4, 7):
        yield Case({"column": matrix(rng, rows, 1)})


@scaled_line.cases
def _(rng: Generator) -> Iterator[Case]:
    for count, steps, alpha in ((5, 3, 0.1), (8, 6, 0.25)):
        arguments = {"training": houses(rng, count), "steps": steps, "alpha": alpha}
        yield Case(arguments, f"on {count} houses with `steps = {steps}` and `alpha = {alpha}`")


@held_out_error.mistake("The sizes do not match, so the result is None. Does `X` have its column of ones?")
def sizes_do_not_match(*given: object) -> None:
    return None


@held_out_error.mistake("The column of ones is first in `X`. It has to be last.")
def ones_first(evaluation: Dataset, features: Sequence[str], parameters: Matrix) -> float:
    first, *others = parameters.rows or []
    return float(held_out_error(evaluation, features, Matrix([*others, first])))


@held_out_error.mistake("It always uses `GrLivArea`. Use the argument `features`.")
def argument_ignored(evaluation: Dataset, features: Sequence[str], parameters: Matrix) -> float:
    return float(held_out_error(evaluation, ["GrLivArea"], parameters))


@standardize.mistake("It returns only the matrix. Return the mean and the standard deviation with it.")
def matrix_only(column: Matrix) -> object:
    return standardize(column)[0]


@standardize.mistake("The mean and the standard deviation are swapped. The mean comes first.")
def pair_swapped(column: Matrix) -> object:
    scaled, mean, deviation = standardize(column)
    return scaled, deviation, mean


@standardize.mistake("The mean is not subtracted from the entries before they are divided.")
def not_centred(column: Matrix) -> object:
    _, mean, deviation = standardize(column)
    return column.normalize(deviation), mean, deviation


def scaled_by(column: Matrix, deviation: float) -> tuple[Matrix, float, float]:
    mean = standardize(column)[1]
    return column.map(lambda entry: (entry - mean) / deviation), mean, deviation


@standardize.mistake("The standard deviation divides by n − 1. This formula divides by n.")
def wrong_n(column: Matrix) -> object:
    return scaled_by(column, float(np.array(column.rows).std(ddof=1)))


@standardize.mistake("The standard deviation has no square root. Take the root of the mean of the squares.")
def no_square_root(column: Matrix) -> object:
    return scaled_by(column, float(np.array(column.rows).var()))


@standardize.mistake("The standard deviation is measured from 0. Subtract the mean before you square.")
def measured_from_zero(column: Matrix) -> object:
    return scaled_by(column, column.root_mean_square())


@scaled_line.mistake("These are the parameters for scaled areas. Convert them back to square feet.")
def scaling_not_undone(training: Dataset, steps: int, alpha: float) -> object:
    return descend(training, steps, alpha)[:2]


@scaled_line.mistake("The slope is right, but the intercept is still the one for scaled areas. Convert it too.")
def intercept_not_converted(training: Dataset, steps: int, alpha: float) -> object:
    return scaled_line(training, steps, alpha)[0], descend(training, steps, alpha)[1]


@scaled_line.mistake("The slope and the intercept are swapped. The slope comes first.")
def slope_intercept_swapped(training: Dataset, steps: int, alpha: float) -> object:
    return scaled_line(training, steps, alpha)[::-1]


@scaled_line.mistake("The steps use the constant `ALPHA`. Give your argument `alpha` to `gradient_descent_step`.")
def alpha_ignored(training: Dataset, steps: int, alpha: float) -> object:
    return scaled_line(training, steps, 6e-7)
