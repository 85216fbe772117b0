"""The numbers behind the prelab's explorations, worked out at release so that no loop is shipped."""

from typing import Any

import numpy as np

from .data import ALL_X, TRAINING_ROWS, VALUE, best_fit, path_of_descent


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
