"""The inputs that the prelab's functions are tried on, and the facts that its plots are held to."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from housefit.judge.authoring import Case, Edge
from housefit.probe.story import Story

from . import reference
from .data import DISTANCE, ROOMS, TRAIN_X, TRAIN_Y, TRAINING_ROWS, VALUE, best_fit, path_of_descent

# The shapes of theta and y in each style that the rubric knows.
STYLES = {
    "": ((1, -1), (-1,)),
    "a flat `theta`": ((-1,), (-1,)),
    "a column `theta`": ((-1, 1), (-1,)),
    "a column `theta` with a column `y`": ((-1, 1), (-1, 1)),
}
MORE_FEATURES = Edge(
    "two-features-only",
    "It is right for two parameters but not for more. It has to work for any number of columns.",
)


def _problems(hidden: bool) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    if not hidden:
        yield "on the training data with `theta` at (−10, 5)", np.array([-10.0, 5.0]), TRAIN_X, TRAIN_Y
    random = np.random.default_rng(90210 if hidden else 1)
    for m, n in [(23, 2), (12, 2), (31, 5), (4, 7)] if hidden else [(6, 2), (9, 2), (11, 3), (3, 4)]:
        X = np.column_stack([np.ones(m), random.normal(2, 3, (m, n - 1))])
        yield (
            f"on {m} made-up examples with {n} parameters",
            random.normal(0, 300 if m in (9, 12) else 2, n),
            X,
            random.normal(5, 9, m),
        )


def cases(hidden: bool) -> dict[str, list[Case]]:
    return {
        name: [
            Case(
                f"{name}(theta, X, y)",
                {"theta": theta.reshape(theta_shape), "X": X, "y": y.reshape(y_shape)},
                about,
                edge=MORE_FEATURES if len(theta) > 2 else None,
                style=style,
            )
            for style, (theta_shape, y_shape) in STYLES.items()
            for about, theta, X, y in _problems(hidden)
        ]
        for name in ("cost_lin", "grad_lin")
    }


def facts(hidden: bool) -> dict[str, Any]:
    bottom = best_fit(TRAIN_X, TRAIN_Y)
    bowl = {
        "bottom": bottom.tolist(),
        "lowest": reference.cost_lin(bottom, TRAIN_X, TRAIN_Y),
        "axes": np.linalg.cholesky(TRAIN_X.T @ TRAIN_X / (2 * TRAINING_ROWS)).tolist(),
    }
    return {
        "rows": np.column_stack([ROOMS, VALUE]).tolist(),
        "rows_by_distance": np.column_stack([DISTANCE, VALUE]).tolist(),
        "training_rows": TRAINING_ROWS,
        "target": 19,
        "bowl": bowl,
    } | ({"replay": _replay} if hidden else {})


def _replay(story: Story, drawn_steps: np.ndarray) -> Iterator[np.ndarray]:
    """The descents that the numbers in the student's code and variables would give."""
    left = [array.squeeze() for run in story.runs for _, array in run.leftovers]
    code = "\n".join(run.source[:20_000] for run in story.runs)
    numbers = {float(text) for text in re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", code.replace("_000", "000"))}
    numbers |= {float(array) for array in left if array.ndim == 0}
    rates = sorted(number for number in numbers if 0 < number < 2)[:20]
    counts = {
        int(number)
        for number in (*numbers, drawn_steps[-1] + 1, len(drawn_steps))
        if len(drawn_steps) <= number <= 300_000
    }
    starts = {(0.0, 0.0), *(tuple(array) for array in left if array.shape == (2,))}
    for scaled, start, alpha in product((False, True), sorted(starts, key=np.linalg.norm)[:4], rates):
        path = path_of_descent(alpha, max(counts, default=2), np.array(start), scaled)
        yield from (path[: count + 1] for count in sorted(counts)[-3:])
