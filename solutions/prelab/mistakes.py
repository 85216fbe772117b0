"""Wrong versions of the prelab's functions. Code that gives the same results gets the same message."""

import numpy as np
from numpy import ndarray

from housefit.judge.authoring import Mistakes

from .data import ROOMS, TRAIN_X, TRAIN_Y
from .reference import cost_lin, grad_lin

MISTAKES = Mistakes()
add = MISTAKES.add


def errors(theta: ndarray, X: ndarray, y: ndarray) -> ndarray:
    return np.asarray(X @ theta.ravel() - y.ravel())


def all_pairs(theta: ndarray, X: ndarray, y: ndarray) -> ndarray:
    """What a column of predictions minus a flat `y` gives."""
    return np.asarray(X @ theta.reshape(-1, 1) - y.ravel())


FRACTION = "Look at the fraction in front of the sum."
WRONG_M = "It divides by the number of parameters. `m` is the number of examples: the rows of `X`."
FIXED_M = "It divides by a fixed number of examples. Work out `m` from the arguments."
BROADCAST = (
    "A column minus a flat array is an (m, m) table: every prediction minus every price. "
    "Print the shapes of the two before you subtract."
)
GLOBALS = "It reads the notebook's training data in place of its own arguments `X` and `y`."

# The functions are filed as they are made, so they need no names.
add("cost_lin", "half-missing", f"That is exactly twice the cost. {FRACTION}")(lambda *given: 2 * cost_lin(*given))
add("cost_lin", "halved-twice", f"That is exactly half the cost. {FRACTION}")(lambda *given: cost_lin(*given) / 2)
add("cost_lin", "precedence", "It multiplies by m where it should divide: Python reads `1/2*m` as `(1/2)*m`.")(
    lambda theta, X, y: cost_lin(theta, X, y) * len(X) ** 2
)
for factor in (1, 2):
    add("cost_lin", "m-missing", f"The sum is never divided by the number of examples. {FRACTION}")(
        lambda theta, X, y, factor=factor: factor * cost_lin(theta, X, y) * len(X)
    )
    add("cost_lin", "absolute-error", "It adds up the sizes of the errors. The cost adds up their squares.")(
        lambda *given, factor=factor: np.abs(errors(*given)).mean() / factor
    )
    add("cost_lin", "not-squared", "The errors are not squared, so high and low ones cancel.")(
        lambda *given, factor=factor: errors(*given).mean() / factor
    )
    add("cost_lin", "square-of-sum", "It squares the sum of the errors. Square each error first, then add.")(
        lambda theta, X, y, factor=factor: errors(theta, X, y).sum() ** 2 / (2 * len(X) ** factor)
    )
    for scale in (1, 2):
        add("cost_lin", "root-taken", "It takes a square root, and the cost has none.")(
            lambda *given, factor=factor, scale=scale: np.sqrt(factor * cost_lin(*given)) / scale
        )
        add("cost_lin", "broadcast", BROADCAST)(
            lambda theta, X, y, factor=factor, scale=scale: (
                (all_pairs(theta, X, y) ** 2).sum() / (scale * len(X) ** factor)
            )
        )
add("cost_lin", "norm-not-squared", "It uses the length of the errors. The cost needs that length squared.")(
    lambda theta, X, y: np.linalg.norm(errors(theta, X, y)) / (2 * len(X))
)
add("cost_lin", "not-summed", "It gives a value for each example. The cost is one number: their sum.")(
    lambda theta, X, y: errors(theta, X, y) ** 2 / (2 * len(X))
)
add("cost_lin", "errors-centred", "It measures how the errors vary around their own mean, not around zero.")(
    lambda *given: errors(*given).var() / 2
)
for digits in (0, 1, 2, 3):
    add("cost_lin", "rounded", "The result is rounded. Round when you print, not when you return.")(
        lambda *given, digits=digits: round(cost_lin(*given), digits)
    )

add("grad_lin", "m-missing", f"The sum is never divided by the number of examples. {FRACTION}")(
    lambda theta, X, y: grad_lin(theta, X, y) * len(X)
)
add("grad_lin", "gradient-sign", "Every sign is flipped. The error is the prediction minus the price.")(
    lambda *given: -grad_lin(*given)
)
for ratio, size in ((2, "twice"), (0.5, "half")):
    add(
        "grad_lin",
        "gradient-factor",
        f"That is exactly {size} the gradient. The ½ and the square's 2 cancel.",
    )(lambda *given, ratio=ratio: ratio * grad_lin(*given))
for combine in (np.sum, np.mean):
    add(
        "grad_lin",
        "gradient-collapsed",
        "It is one number. Sum over the examples only, and keep an entry for each parameter.",
    )(lambda *given, combine=combine: combine(grad_lin(*given)))
add("grad_lin", "not-summed", "It gives a row for each example. Add those rows up.")(
    lambda theta, X, y: errors(theta, X, y)[:, np.newaxis] * X / len(X)
)
for alpha in (0.001, 0.01, 0.02, 0.03, 0.04, 0.1, 1):
    add(
        "grad_lin",
        "returns-step",
        "That is the next `theta`. Return the gradient alone; the loop takes the step.",
    )(lambda theta, X, y, alpha=alpha: theta - alpha * grad_lin(theta, X, y))
    add(
        "grad_lin",
        "alpha-in-gradient",
        "It is already multiplied by a learning rate. That belongs in the loop.",
    )(lambda *given, alpha=alpha: alpha * grad_lin(*given))
for copies in (lambda X: 1, lambda X: X.shape[1]):
    add(
        "grad_lin",
        "feature-missing",
        "It is the mean error. Each error has to be multiplied by its example's feature.",
    )(lambda theta, X, y, copies=copies: np.full(copies(X), errors(theta, X, y).mean()))
for spread in (
    lambda X, pairs: X.T @ pairs / len(X),
    lambda X, pairs: pairs.T @ X / len(X),
    lambda X, pairs: (X.T @ pairs).sum(axis=1) / len(X),
    lambda X, pairs: (X.T @ pairs).mean(axis=1) / len(X),
):
    add("grad_lin", "broadcast", BROADCAST)(lambda theta, X, y, spread=spread: spread(X, all_pairs(theta, X, y)))

for part, right in (("cost_lin", cost_lin), ("grad_lin", grad_lin)):
    for id, message, divisor in (
        ("wrong-m", WRONG_M, lambda X: X.shape[1]),
        (
            "wrong-m",
            "It divides by the number of entries in `X`. `m` is the number of its rows.",
            lambda X: X.size,
        ),
        ("wrong-m", "It divides by m − 1. The formula has m.", lambda X: len(X) - 1),
        ("wrong-m", "It divides by m + 1. The formula has m.", lambda X: len(X) + 1),
        ("hard-coded-m", FIXED_M, lambda X: len(TRAIN_X)),
        ("hard-coded-m", FIXED_M, lambda X: len(ROOMS)),
        ("divided-twice", "It divides by m twice. A mean already divides by m.", lambda X: len(X) ** 2),
    ):
        add(part, id, message)(
            lambda theta, X, y, right=right, divisor=divisor: right(theta, X, y) * len(X) / divisor(X)
        )
    for id, message, rows in (
        ("off-by-one", "The first example is left out. Python counts from 0.", slice(1, None)),
        ("off-by-one", "The last example is left out. `range(m)` already stops at m − 1.", slice(-1)),
        ("first-example-only", "Only the first example counts. Is `return` inside the loop?", slice(1)),
        (
            "last-example-only",
            "Only the last example counts. Each pass of the loop has to add to the total.",
            slice(-1, None),
        ),
    ):
        add(part, id, message)(
            lambda theta, X, y, right=right, rows=rows: right(theta, X[rows], y[rows]) * len(X[rows]) / len(X)
        )
    add(part, "uses-globals", GLOBALS)(lambda theta, X, y, right=right: right(theta, TRAIN_X, TRAIN_Y))
    add(part, "uses-globals", GLOBALS)(
        lambda theta, X, y, right=right: right(theta, TRAIN_X, TRAIN_Y) * len(TRAIN_X) / len(X)
    )
    add(part, "intercept-missing", "The predictions leave out the intercept, the first entry of `theta`.")(
        lambda theta, X, y, right=right: right(theta.ravel() * (np.arange(theta.size) > 0), X, y)
    )
    add(part, "uses-globals", "It reads the notebook's `train_y` in place of its own argument `y`.")(
        lambda theta, X, y, right=right: right(theta, X, TRAIN_Y[: len(X)])
    )
add(
    "grad_lin",
    "integer-array",
    "The entries are cut to whole numbers. An array made from integers holds only integers.",
)(lambda *given: np.trunc(grad_lin(*given)))
