"""The prelab's tasks, and the cases that its functions are tried on."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np

from housefit import Case, Edge, function, plot, step

ROOMS, _, VALUE = np.loadtxt("BostonHousePrices.csv", delimiter=",", skiprows=1).T
TRAINING_ROWS = 400
ALL_X = np.column_stack([np.ones(len(ROOMS)), ROOMS])
TRAIN_X, TRAIN_Y = ALL_X[:TRAINING_ROWS], VALUE[:TRAINING_ROWS]
MORE_FEATURES = Edge(
    "two-features-only", "It is right for two parameters but not for more. It has to work for any number of columns."
)


@plot(enough=0.97, any_units=True, same_layout=False, public=True)
def scatter() -> None:
    plt.scatter(ROOMS[:TRAINING_ROWS], TRAIN_Y)
    plt.scatter(ROOMS[TRAINING_ROWS:], VALUE[TRAINING_ROWS:])


@function(any_layout=True, watched="results")
def cost_lin(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    errors = X @ theta.ravel() - y
    return float(errors @ errors / (2 * len(X)))


@function(any_layout=True, watched="arguments")
def grad_lin(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    errors = X @ theta.ravel() - y
    return np.reshape(errors @ X / len(X), theta.shape)


@cost_lin.cases
@grad_lin.cases
def problems(rng: np.random.Generator) -> Iterator[Case]:
    on_the_data = {"theta": np.array([[-10.0, 5.0]]), "X": TRAIN_X, "y": TRAIN_Y}
    yield Case(on_the_data, "on the training data with `theta` at (−10, 5)")
    for fewest, n, spread in ((5, 2, 2), (15, 2, 300), (25, rng.integers(3, 6), 2), (3, 9, 2)):
        m = fewest + rng.integers(0, fewest + 1)
        X = np.column_stack([np.ones(m), rng.normal(2, 3, (m, n - 1))])
        arguments = {"theta": rng.normal(0, spread, (1, n)), "X": X, "y": rng.normal(5, 9, m)}
        yield Case(arguments, f"on {m} made-up examples with {n} parameters", MORE_FEATURES if n > 2 else None)


train = step(rule="descent.judge_training")


@plot(rule="cost_plot.judge_cost_plot", needs="train")
def cost_plot() -> None:
    """Any real descent will do, so a rule judges it."""


@plot(rule="fit_plot.judge_fit_plot", needs="train")
def fit_plot() -> None:
    """Any line that was fitted well enough will do, so a rule judges it."""


def best_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


def facts() -> dict[str, object]:
    """What the rules know: the data, and the shape of the cost's bowl, which spares them the cost's formula."""
    bottom = best_fit(TRAIN_X, TRAIN_Y)
    axes = np.linalg.cholesky(TRAIN_X.T @ TRAIN_X / (2 * TRAINING_ROWS))
    return {
        "rows": np.column_stack([ROOMS, VALUE]),
        "training_rows": TRAINING_ROWS,
        "target": 19,
        "bowl": {"bottom": bottom, "lowest": cost_lin(bottom, TRAIN_X, TRAIN_Y), "axes": axes},
    }
