"""The numbers behind the prelab's explorations, worked out at release so that no loop is shipped."""

from typing import Any

import numpy as np

from .tasks import ALL_X, TRAIN_X, TRAIN_Y, TRAINING_ROWS, VALUE, best_fit

MEAN, SPREAD = TRAIN_X[:, 1].mean(), TRAIN_X[:, 1].std()
SCALING = np.array([[1, -MEAN / SPREAD], [0, 1 / SPREAD]])  # TRAIN_X @ SCALING has standardised rooms


def path_of_descent(alpha: float, steps: int, scaled: bool = False) -> np.ndarray:
    """The (intercept, slope) over rooms at the start and after each step, in closed form."""
    units = SCALING if scaled else np.eye(2)
    X = TRAIN_X @ units
    bottom = best_fit(X, TRAIN_Y)
    curvatures, directions = np.linalg.eigh(X.T @ X / len(X))
    shrunk = (1 - alpha * curvatures) ** np.arange(steps + 1)[:, np.newaxis]
    return np.asarray((bottom - (shrunk * (bottom @ directions)) @ directions.T) @ units.T)


def _thinned(alpha: float, steps: int, scaled: bool = False) -> dict[str, Any]:
    """Every early step, then ever fewer."""
    kept = np.unique(np.concatenate([np.arange(min(steps, 30)), np.geomspace(1, steps, 70).round()]).astype(int))
    return {"steps": kept.tolist(), "lines": path_of_descent(alpha, steps, scaled=scaled)[kept].tolist()}


def _held_out(order: np.ndarray) -> dict[str, Any]:
    training, test = order[:TRAINING_ROWS], order[TRAINING_ROWS:]
    line = best_fit(ALL_X[training], VALUE[training])
    residuals = VALUE[test] - ALL_X[test] @ line
    return {
        "test": sorted(test.tolist()),
        "line": line.tolist(),
        "r2": 1 - np.mean(residuals**2) / VALUE[test].var(),
    }


def explorations() -> dict[str, Any]:
    rows = len(VALUE)
    return {
        "rates": {
            str(alpha): _thinned(alpha, 300 if alpha > 0.048 else 15_000) for alpha in (0.0001, 0.01, 0.045, 0.049)
        },
        "scaled": _thinned(0.1, 100, scaled=True),
        "in_order": _held_out(np.arange(rows)),
        "shuffled": _held_out(np.random.default_rng(0).permutation(rows)),
    }
