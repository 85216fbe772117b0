"""What the record of a notebook says about the student's descent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from .probe.plain import Json
from .probe.story import Run, Story
from .probe.verdicts import Verdict, wrong

Facts = Mapping[str, Json]


def height(lines: Json, facts: Facts) -> np.ndarray:
    """The training cost of each (intercept, slope), read off the stored shape of the cost's bowl."""
    bowl = facts["bowl"]
    return np.asarray(bowl["lowest"] + (((np.asarray(lines) - bowl["bottom"]) @ bowl["axes"]) ** 2).sum(axis=-1))


def to_lines(inputs: np.ndarray, facts: Facts) -> np.ndarray | None:
    """The matrix that turns parameters for these inputs, which may be scaled, into a line over rooms."""
    if inputs.ndim != 2 or inputs.shape[1] != 2:
        return None
    rooms = np.array(facts["rows"])[:, 0]
    column = 0 if np.all(inputs[:, 1] == 1) else 1
    feature, training = inputs[:, column], rooms[: facts["training_rows"]]
    if np.isin(feature, rooms).all():
        scale, shift = 1.0, 0.0
    else:
        scale = feature.std() / training.std()
        shift = feature.mean() - scale * training.mean()
    matrix = np.array([[1, 0], [shift, scale]])
    return matrix if column else matrix[::-1]


@dataclass(frozen=True)
class Descent:
    """The parameters that one of the student's functions was called with, in order."""

    thetas: np.ndarray
    to_lines: np.ndarray
    rows: int

    @property
    def lines(self) -> np.ndarray:
        return np.asarray(self.thetas @ self.to_lines)

    def heading(self, step: int, facts: Facts) -> float:
        """The cosine between that step and the steepest way down."""
        start, move = self.thetas[step], self.thetas[step + 1] - self.thetas[step]
        nudges = np.eye(2) * 1e-4
        down = height((start - nudges) @ self.to_lines, facts) - height((start + nudges) @ self.to_lines, facts)
        return float(move @ down / np.linalg.norm(move) / np.linalg.norm(down))


def is_a_path(thetas: np.ndarray) -> bool:
    """Whether the parameters move, and not just in equal steps along a line chosen beforehand."""
    steps = np.diff(thetas[:50], axis=0)
    return len(steps) > 1 and not np.allclose(steps, steps[0], rtol=1e-7, atol=0)


def descents(story: Story, facts: Facts) -> list[Descent]:
    """The longest first."""
    found = []
    for calls in reversed(story.calls("cost_lin", "grad_lin")):
        matrix = to_lines(calls.second, facts)
        if matrix is not None and calls.firsts.shape[1] == 2 and is_a_path(calls.firsts):
            found.append((calls.function == "grad_lin", Descent(calls.firsts, matrix, len(calls.second))))
    return [descent for _, descent in sorted(found, key=lambda pair: (not pair[0], -len(pair[1].thetas)))]


def after_the_scatter(story: Story) -> Iterator[Run]:
    """The cells whose plots can be of the training."""
    trained = False
    for run in story.runs:
        trained = trained or bool(run.calls)
        if trained or run.section != "scatter":
            yield run


def why_it_climbs(story: Story, facts: Facts) -> Verdict | None:
    """The cause, if the descent went up the bowl."""
    if "grad_lin" in story.failing:
        return wrong("That follows from `grad_lin`: mend it, then train again.")
    for descent in descents(story, facts)[:1]:
        costs = height(descent.lines, facts)
        if costs[-1] <= costs[0]:
            return None
        if descent.heading(0, facts) < -0.9:
            return wrong("Each step goes uphill. The gradient points up, so look at the sign in your update.", "ascent")
        if descent.heading(0, facts) > 0.9:
            return wrong(
                "Each step jumps over the valley and lands higher than before. Make `alpha` smaller.",
                "divergence",
            )
    return None


def explained(seen: str, cause: Verdict | None, otherwise: str = "") -> Verdict:
    return wrong(f"{seen} {cause.message}", cause.mistake) if cause else wrong(seen, otherwise)
