"""What the record of a notebook says about the student's descent, and the check of Task 4."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from .checking.compare.run_history import Run, RunHistory
from .checking.compare.verdicts import Verdict, wrong
from .checking.key import Facts

FEWEST_STEPS = 4
MOST_RESTARTS = 20  # from the same start, as when learning rates are compared
SMALL_BATCH = 100  # rows, too few to show how the inputs were scaled


def height(lines: ArrayLike, facts: Facts) -> np.ndarray:
    """The training cost of each (intercept, slope), read off the stored shape of the cost's bowl."""
    bowl = facts["bowl"]
    from_the_bottom = (np.asarray(lines) - bowl["bottom"]) @ bowl["axes"]
    return np.asarray(bowl["lowest"] + from_the_bottom[..., 0] ** 2 + from_the_bottom[..., 1] ** 2)


@dataclass(frozen=True)
class Descent:
    """The parameters that a loop went through, in order."""

    thetas: np.ndarray
    to_lines: np.ndarray  # turns them into an intercept and a slope over rooms: its inputs may have been scaled
    rows: int = 0  # how many it was trained on, if that is known

    @property
    def lines(self) -> np.ndarray:
        return np.asarray(self.thetas @ self.to_lines)

    def heading(self, step: int, facts: Facts) -> float:
        """The cosine between that step and the steepest way down."""
        start, move = self.thetas[step], self.thetas[step + 1] - self.thetas[step]
        nudges = np.eye(2) * 1e-4
        down = height((start - nudges) @ self.to_lines, facts) - height((start + nudges) @ self.to_lines, facts)
        return float(move @ down / np.linalg.norm(move) / np.linalg.norm(down))


def descents(history: RunHistory, facts: Facts) -> list[Descent]:
    """Those seen in calls of `grad_lin`, the longest first. Then those of loops that do without it."""
    found = []
    for calls in reversed(history.calls("grad_lin")):
        inputs = calls.second.T if calls.second.ndim == 2 and len(calls.second) == 2 else calls.second
        if inputs.shape[1:] != (2,) or calls.firsts.shape[1] != 2:
            continue
        restarts = np.flatnonzero((calls.firsts == calls.firsts[0]).all(axis=1))[1:MOST_RESTARTS]
        for thetas in filter(_moves, np.split(calls.firsts, restarts)):
            if len(inputs) > SMALL_BATCH:
                found.append(Descent(thetas, _to_lines(inputs, facts), len(inputs)))
            else:
                found.append(_with_usual_scaling(thetas, facts) or Descent(thetas, np.eye(2), len(inputs)))
    found.sort(key=lambda descent: -len(descent.thetas))
    for run in reversed(history.runs):
        found += [descent for table in run.record.loops if (descent := _with_usual_scaling(table, facts))]
    return found


def _moves(thetas: np.ndarray) -> bool:
    """Whether the parameters move, and not just in equal steps along a line chosen beforehand."""
    steps = np.diff(thetas[:50], axis=0)
    return len(steps) >= FEWEST_STEPS and not np.allclose(steps, steps[0], rtol=1e-7, atol=0)


def _training_rooms(facts: Facts) -> np.ndarray:
    return np.array(facts["rows"])[: facts["training_rows"], 0]


def _to_lines(inputs: np.ndarray, facts: Facts) -> np.ndarray:
    column = 0 if np.all(inputs[:, 1] == 1) else 1
    feature, rooms = inputs[:, column], _training_rooms(facts)
    scale, shift = 1.0, 0.0
    if not np.isin(feature, np.array(facts["rows"])[:, 0]).all():
        scale = feature.std() / rooms.std()
        shift = feature.mean() - scale * rooms.mean()
    matrix = np.array([[1, 0], [shift, scale]])
    return matrix if column else matrix[::-1]


def _with_usual_scaling(table: np.ndarray, facts: Facts) -> Descent | None:
    """The two of a loop's numbers, and the usual scaling of rooms, under which it steps along the gradient."""
    rooms = _training_rooms(facts)
    scalings = [
        (0, 1),
        (rooms.mean(), 1),
        (0, rooms.max()),
        (rooms.min(), np.ptp(rooms)),
        (rooms.mean(), np.ptp(rooms)),
    ]
    scalings += [(rooms.mean(), rooms.std()), (rooms.mean(), rooms.std(ddof=1))]
    options = [
        Descent(table[:, pair], np.array([[1, 0], [-middle / spread, 1 / spread]]))
        for pair in permutations(range(min(table.shape[1], 6)), 2)
        if _moves(table[:, pair])
        for middle, spread in scalings
    ]
    along = [each for each in options if abs(each.heading(0, facts)) > 0.99999]
    # Steps on a few rows at a time, or one parameter after the other, are known by where they lead.
    arriving = [each for each in options if height(each.lines[-1], facts) < 1.5 * facts["target"]]
    best = max(along, key=lambda each: abs(each.heading(0, facts)), default=None)
    return best or min(arriving, key=lambda each: float(height(each.lines[-1], facts)), default=None)


def after_the_scatter(history: RunHistory) -> Iterator[Run]:
    """The cells whose plots can be of the training."""
    trained = False
    for run in history.runs:
        trained = trained or bool(run.record.calls or run.record.loops)
        if trained or run.section != "scatter":
            yield run


def why_it_failed(history: RunHistory, facts: Facts) -> Verdict | None:
    """The cause, if the record shows one for a descent that did not reach the target."""
    layouts = [calls.layouts[0] for calls in history.calls("grad_lin", "cost_lin") if calls.layouts]
    shapes = [layout.shape for layout in layouts if layout]
    if [2, 2] in shapes:
        message = "`theta` has grown to the shape (2, 2), because a row minus a column is a table."
        message += " Give the gradient the shape of `theta` before you subtract."
        return Verdict("wrong", message, "theta-broadcast", failure=history.error_in("train"))
    descent = next(iter(descents(history, facts)), None)
    follows_the_gradient = descent is not None and descent.heading(0, facts) > 0.999
    goes_astray = descent is None or (not follows_the_gradient and descent.rows == facts["training_rows"])
    if goes_astray and "grad_lin" in history.failing and history.calls("grad_lin"):
        return wrong("Its steps come from `grad_lin`, which is wrong.")
    if descent is None:
        return None
    costs = height(descent.lines, facts)
    if not costs[-1] <= costs[0]:
        if descent.heading(0, facts) < -0.9:
            return wrong("Each step goes uphill. The gradient points up, so look at the sign in your update.", "ascent")
        if "grad_lin" in history.failing:
            return wrong("Its steps are too long, and `grad_lin` is wrong. That may be the cause.")
        return wrong("Each step jumps over the lowest point, and the cost grows. Make `alpha` smaller.", "divergence")
    if descent.rows in (len(facts["rows"]), len(facts["rows"]) - facts["training_rows"]):
        rows = "all the rows" if descent.rows == len(facts["rows"]) else "the test rows"
        return wrong(f"It was trained on {rows}. Train on `train_X` and `train_y`.", "wrong-training-data")
    if costs[-1] > facts["target"] and costs[-1] < costs[-2] and descent.heading(-2, facts) > 0.95:
        return wrong(
            "The descent was still going down when it stopped. Take more steps, or larger ones.", "too-few-steps"
        )
    return None


def explained(seen: str, cause: Verdict | None, otherwise: str = "") -> Verdict:
    return wrong(f"{seen} {cause.message}", cause.mistake) if cause else wrong(seen, otherwise)


def judge_training(history: RunHistory, facts: Facts) -> Verdict:
    own = RunHistory(history.section("train"), history.failing)
    ends = [float(height(descent.lines[-1], facts)) for descent in descents(own, facts)]
    lowest = min(ends, key=lambda cost: np.nan_to_num(cost, nan=np.inf), default=None)
    if lowest is None:
        cause = why_it_failed(own, facts)
        return cause or wrong("No descent was seen. Use a loop that changes `theta` in steps.", "no-descent")
    if lowest <= facts["target"]:
        return Verdict("right", f"Your descent reached a training cost of {lowest:.2f}.")
    seen = f"Your descent ended at a training cost of {lowest:.4g}. Task 6 needs at most {facts['target']}."
    if not np.isfinite(lowest):
        seen = "The cost of your descent became too large to compute."
    return explained(seen, why_it_failed(own, facts))
