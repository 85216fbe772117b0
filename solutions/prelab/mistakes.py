"""Wrong versions of the prelab's functions. Code that gives the same results gets the same message."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray

from .tasks import ROOMS, TRAIN_X, TRAIN_Y, cost_lin, grad_lin

Version = Callable[..., Any]

FRACTION = "Look at the fraction in front of the sum."
NO_M = f"The sum is never divided by the number of examples. {FRACTION}"
FIXED_M = "It divides by a fixed number of examples. Find `m` from the size of the arguments."
BROADCAST = (
    "It subtracts every price from every prediction, because a column minus a flat array is an (m, m) table. "
    "Give the two arrays the same shape before you subtract."
)
GLOBALS = "It reads the notebook's training data instead of its own arguments `X` and `y`."
RATES = (0.001, 0.01, 0.02, 0.03, 0.04, 0.1, 1)


def add(task: Any, id: str, message: str, wrong: Version, settings: tuple[object, ...] = ()) -> None:
    """With `settings`, there is a version for each, which gets it as its first argument."""
    versions: list[Version] = [partial(wrong, setting) for setting in settings]
    for version in versions or [wrong]:
        task.mistake(message, id)(version)


def errors(theta: ndarray, X: ndarray, y: ndarray) -> ndarray:
    return np.asarray(X @ theta.ravel() - y)


def all_pairs(theta: ndarray, X: ndarray, y: ndarray) -> ndarray:
    """What a column of predictions minus a flat `y` gives."""
    return np.asarray(X @ theta.T - y)


cost, gradient = partial(add, cost_lin), partial(add, grad_lin)

cost("half-missing", f"That is exactly twice the cost. {FRACTION}", lambda *given: 2 * cost_lin(*given))
cost("halved-twice", f"That is exactly half the cost. {FRACTION}", lambda *given: cost_lin(*given) / 2)
cost(
    "precedence",
    "It multiplies by m where it should divide: Python reads `1/2*m` as `(1/2)*m`.",
    lambda theta, X, y: cost_lin(theta, X, y) * len(X) ** 2,
)
cost("m-missing", NO_M, lambda factor, theta, X, y: factor * cost_lin(theta, X, y) * len(X), (1, 2))
cost(
    "absolute-error",
    "It adds up the absolute values of the errors. The cost adds up their squares.",
    lambda divisor, *given: np.abs(errors(*given)).mean() / divisor,
    (1, 2),
)
cost(
    "not-squared",
    "The errors are not squared, so positive and negative errors cancel.",
    lambda divisor, *given: errors(*given).mean() / divisor,
    (1, 2),
)
cost(
    "square-of-sum",
    "It squares the sum of the errors. Square each error first, then add.",
    lambda power, theta, X, y: errors(theta, X, y).sum() ** 2 / (2 * len(X) ** power),
    (1, 2),
)
cost(
    "root-taken",
    "It takes a square root. The formula for the cost has no square root.",
    lambda factor, *given: np.sqrt(factor * cost_lin(*given)),
    (0.25, 0.5, 1, 2),
)
cost("broadcast", BROADCAST, lambda divisor, *given: (all_pairs(*given) ** 2).mean() / divisor, (1, 2))
cost("broadcast", BROADCAST, lambda divisor, *given: (all_pairs(*given) ** 2).mean(axis=0).sum() / divisor, (1, 2))
cost(
    "norm-not-squared",
    "It uses the norm of the errors, which includes a square root. The cost has no square root.",
    lambda theta, X, y: np.linalg.norm(errors(theta, X, y)) / (2 * len(X)),
)
cost(
    "not-summed",
    "It gives a value for each example. Add these values, because the cost is one number.",
    lambda theta, X, y: errors(theta, X, y) ** 2 / (2 * len(X)),
)
cost(
    "errors-centred",
    "It subtracts the mean error before it squares. Square the errors themselves.",
    lambda *given: errors(*given).var() / 2,
)
cost(
    "rounded",
    "The result is rounded. Round when you print, not when you return.",
    lambda digits, *given: round(cost_lin(*given), digits),
    (0, 1, 2, 3),
)

gradient("m-missing", NO_M, lambda theta, X, y: grad_lin(theta, X, y) * len(X))
gradient(
    "gradient-sign",
    "Every entry has the wrong sign. The error is the prediction minus the price.",
    lambda *given: -grad_lin(*given),
)
gradient(
    "gradient-factor",
    "That is exactly twice the gradient. The formula divides the sum by m, and has no 2 in it.",
    lambda *given: 2 * grad_lin(*given),
)
gradient(
    "gradient-factor",
    "That is exactly half the gradient. The formula divides the sum by m, and has no 2 in it.",
    lambda *given: grad_lin(*given) / 2,
)
gradient(
    "gradient-collapsed",
    "It gives only one number. Add over the examples only, and keep one entry for each parameter.",
    lambda combine, *given: combine(grad_lin(*given)),
    (np.sum, np.mean),
)
gradient(
    "not-summed",
    "It gives a row for each example. Add those rows up.",
    lambda theta, X, y: errors(theta, X, y)[:, np.newaxis] * X / len(X),
)
gradient(
    "returns-step",
    "That is the next `theta`. Return only the gradient. The loop in Task 4 takes the step.",
    lambda alpha, theta, X, y: theta - alpha * grad_lin(theta, X, y),
    RATES,
)
gradient(
    "alpha-in-gradient",
    "The gradient is multiplied by a learning rate. Do that in the loop of Task 4, and not here.",
    lambda alpha, *given: alpha * grad_lin(*given),
    RATES[:-1],
)
gradient(
    "feature-missing",
    "It gives the mean error. Multiply each error by the feature of the same example first.",
    lambda for_each, theta, X, y: np.full(X.shape[1] if for_each else 1, errors(theta, X, y).mean()),
    (False, True),
)
gradient(
    "integer-array",
    "The entries are cut to whole numbers. An array made from integers holds only integers.",
    lambda *given: np.trunc(grad_lin(*given)),
)
gradient(
    "broadcast",
    BROADCAST,
    lambda finish, theta, X, y: finish(X.T @ all_pairs(theta, X, y) / len(X)),
    (np.asarray, np.transpose, partial(np.sum, axis=1), partial(np.mean, axis=1)),
)


def add_shared_mistakes(right: Any) -> None:
    def divided_by(divisor: Callable[[ndarray], int]) -> Version:
        return lambda theta, X, y: right(theta, X, y) * len(X) / divisor(X)

    def summed_over(rows: slice) -> Version:
        return lambda theta, X, y: right(theta, X[rows], y[rows]) * len(X[rows]) / len(X)

    both = partial(add, right)
    both(
        "wrong-m",
        "It divides by the number of parameters. `m` is the number of examples: the rows of `X`.",
        divided_by(lambda X: X.shape[1]),
    )
    both("wrong-m", "It divides by the number of entries in `X`. `m` is the number of its rows.", divided_by(np.size))
    both("wrong-m", "It divides by m − 1. The formula has m.", divided_by(lambda X: len(X) - 1))
    both("wrong-m", "It divides by m + 1. The formula has m.", divided_by(lambda X: len(X) + 1))
    both("hard-coded-m", FIXED_M, divided_by(lambda X: len(TRAIN_X)))
    both("hard-coded-m", FIXED_M, divided_by(lambda X: len(ROOMS)))
    both("divided-twice", "It divides by m twice. A mean already divides by m.", divided_by(lambda X: len(X) ** 2))
    both("off-by-one", "The first example is left out. Python counts from 0.", summed_over(slice(1, None)))
    both("off-by-one", "The last example is left out. `range(m)` already stops at m − 1.", summed_over(slice(-1)))
    both("first-example-only", "Only the first example counts. Is `return` inside the loop?", summed_over(slice(1)))
    both(
        "last-example-only",
        "Only the last example counts. The loop has to add every example to the total.",
        summed_over(slice(-1, None)),
    )
    both("uses-globals", GLOBALS, lambda theta, X, y: right(theta, TRAIN_X, TRAIN_Y))
    both("uses-globals", GLOBALS, lambda theta, X, y: right(theta, TRAIN_X, TRAIN_Y) * len(TRAIN_X) / len(X))
    both(
        "uses-globals",
        "It reads the notebook's `train_y` instead of its own argument `y`.",
        lambda theta, X, y: right(theta, X, TRAIN_Y[: len(X)]),
    )
    both(
        "intercept-missing",
        "The predictions leave out the intercept, the first entry of `theta`.",
        lambda theta, X, y: right(theta * (np.arange(theta.size) > 0), X, y),
    )


add_shared_mistakes(cost_lin)
add_shared_mistakes(grad_lin)
