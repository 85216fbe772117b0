"""The plot of the cost: is it the history of a real descent, and does it fall?"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from housefit.probe.pictures import Panel, drawn_right, nothing_drawn
from housefit.probe.story import Story
from housefit.probe.verdicts import Verdict, wrong

from .descent import Facts, after_the_scatter, descents, explained, height, is_a_path, to_lines, why_it_climbs


@dataclass(frozen=True)
class Curve:
    x: np.ndarray
    y: np.ndarray
    panel: Panel

    @property
    def falls(self) -> bool:
        start, end = self.y[0], self.y[-1]
        return bool(np.isfinite(self.y).all() and end < start - 1e-12 * abs(start))

    def is_sample_of(self, history: np.ndarray) -> bool:
        """Whether it shows values of the history: in any units, or as a logarithm or a root."""
        if len(history) < 2 or len(self.y) > len(history) + 2:
            return False
        known = np.sort(history)
        for values in (self.y, np.exp(self.y), 10**self.y, 2**self.y, self.y**2):
            if any(_among(values / factor, known) for factor in (1, 2)):
                return True
            if any(_proportional(values[: len(picked)], picked) for picked in self._aligned(history)):
                return True
        shifted = (self.y[: len(picked)] - picked for picked in self._aligned(history))
        return any(np.ptp(gap) < 1e-7 * np.ptp(self.y) for gap in shifted)

    def _aligned(self, history: np.ndarray) -> Iterator[np.ndarray]:
        """The ways that its points may stand for steps of the history. The last may lie just past it."""
        count = len(self.y)
        stride = max(1, round(len(history) / count))
        ways = [self.x + shift for shift in (-1, 0, 1)] if np.all(self.x == np.round(self.x)) else []
        ways += [np.arange(count) * stride + shift for shift in {0, 1, stride - 1, stride}]
        for steps in ways:
            inside = steps[steps < len(history)].astype(int)
            if len(inside) >= max(count - 2, 3) and inside.min() >= 0:
                yield history[inside]
        if count >= 3 and len(history) > count and len(history) % count == 0:
            yield history.reshape(count, -1).mean(axis=1)


def _among(values: np.ndarray, known: np.ndarray) -> bool:
    above = np.clip(np.searchsorted(known, values), 1, len(known) - 1)
    gap = np.minimum(abs(known[above] - values), abs(known[above - 1] - values))
    matched = gap <= 2e-8 * abs(values)
    return bool(np.isfinite(values).all() and (matched.all() or matched.sum() >= max(len(values) - 2, 3)))


def _proportional(values: np.ndarray, history: np.ndarray) -> bool:
    factor = np.median(values / history)
    miss = abs(values / factor - history)
    return bool(factor > 0 and np.all(miss <= 4e-3 * abs(history)) and miss.max() <= 0.05 * np.ptp(history))


def judge_cost_plot(story: Story, facts: Facts) -> Verdict:
    runs = list(after_the_scatter(story))
    falling = [curve for run in runs for panel in run.panels for curve in _curves(panel) if curve.falls]
    for history in _histories(story, facts):
        for curve in falling:
            if curve.is_sample_of(history):
                return drawn_right([curve.panel])
    own = [panel for run in runs if run.section == "cost_plot" for panel in run.panels]
    own = own or [panel for run in runs if run.section == "train" for panel in run.panels]
    for curve in sorted(falling, key=lambda each: not any(each.panel is panel for panel in own)):
        verdict = _judge_unrecorded(curve, story, facts)
        if verdict.state == "right" or any(curve.panel is panel for panel in own):
            return verdict
    return nothing_drawn(own) or _judge_not_falling(own, story, facts)


def _curves(panel: Panel) -> Iterator[Curve]:
    for each in panel.series[:50]:
        points = each.points
        if each.kind == "markers" or points[0, 0] > points[-1, 0]:
            points = points[points[:, 0].argsort()]
        # A history that was made too long ends in slots that were never filled.
        filled = np.flatnonzero(np.nan_to_num(points[:, 1]))
        points = points[: filled[-1] + 1] if len(filled) else points
        if len(each.points) > 1 and np.all(np.diff(points[:, 0]) > 0):
            yield Curve(points[:, 0], points[:, 1], panel)


def _leftovers(story: Story) -> list[np.ndarray]:
    return [array.squeeze() for run in story.runs for _, array in run.leftovers]


def _histories(story: Story, facts: Facts) -> Iterator[np.ndarray]:
    """Costs that the record vouches for: returned by `cost_lin`, or of parameters that the loop visited."""
    for calls in story.calls("cost_lin"):
        if calls.results.shape[1] == 1 and (is_a_path(calls.firsts) or not calls.firsts.size):
            yield calls.results[:, 0]
    for descent in descents(story, facts):
        yield height(descent.lines, facts)
    for array in _leftovers(story):
        if array.ndim == 2 and array.shape[1] == 2 and np.ptp(array[:, 0]) > 0 and is_a_path(array):
            yield height(array, facts)


def _judge_unrecorded(curve: Curve, story: Story, facts: Facts) -> Verdict:
    """A falling curve that the recorded calls do not explain."""
    trained, leftovers = descents(story, facts), _leftovers(story)
    if _is_another_quantity(curve, story):
        return wrong("This is the history of a parameter or of the gradient, not of the cost.", "wrong-quantity")
    if not story.calls("grad_lin") and not any(_updates_in_a_loop(run.source) for run in story.runs):
        return wrong("No descent produced this curve. Plot the costs that your own loop records.", "invented-cost")
    replay = facts.get("replay")  # only the grader has it
    if replay and any(curve.is_sample_of(height(lines, facts)) for lines in replay(story, curve.x)):
        return drawn_right([curve.panel])
    lists = [array for array in leftovers if array.ndim == 1 and len(array) > 2 and curve.is_sample_of(array)]
    in_batches = any(descent.rows < 100 for descent in trained)
    if in_batches or (not trained and any(_ends_at_a_leftover(each, story, facts) for each in [curve.y, *lists])):
        doubt = "The cost curve looks real, but could not be matched step by step" if replay else ""
        return replace(drawn_right([curve.panel]), review=doubt)
    return wrong(
        "The curve falls, but its values are not the costs of the parameters that your loop went through. "
        "Record `cost_lin` at each step and plot that.",
        review="The cost curve falls, but does not match the descent",
    )


def _is_another_quantity(curve: Curve, story: Story) -> bool:
    logs = story.calls("cost_lin", "grad_lin")
    gradients = [calls.results for calls in logs if calls.function == "grad_lin" and calls.results.size]
    columns = [column for table in (*(calls.firsts for calls in logs), *gradients) for column in table.T]
    columns += [np.linalg.norm(table, axis=1) for table in gradients]
    if any(_among(curve.y, np.sort(sign * column)) for column in columns if len(column) > 1 for sign in (1, -1)):
        return True
    return any(array.shape == (2,) and curve.y[-1] in array and curve.y[-1] < 0 for array in _leftovers(story))


def _ends_at_a_leftover(history: np.ndarray, story: Story, facts: Facts) -> bool:
    """Whether the last cost is that of parameters which the loop left behind, or of a line that was drawn."""
    leftovers = _leftovers(story)
    numbers = np.array([array for array in leftovers if array.ndim == 0][:40])
    pairs = [array for array in leftovers if array.shape == (2,)] + [(a, b) for a in numbers for b in numbers]
    pairs += [
        line for run in story.runs for panel in run.panels for each in panel.series[:20] if (line := each.straight())
    ]
    inputs = [array for array in leftovers if array.shape == (facts["training_rows"], 2)]
    inputs += [
        np.column_stack([np.ones(len(array)), array]) for array in leftovers if array.shape == (facts["training_rows"],)
    ]
    matrices = [np.eye(2), *(matrix for each in inputs if (matrix := to_lines(each, facts)) is not None)]
    costs = np.concatenate([height(np.reshape(pairs, (-1, 2)) @ matrix, facts) for matrix in matrices])
    slack = max(2 * abs(history[-1] - history[-2]), 1e-9)
    return any(bool(np.any(abs(factor * costs - history[-1]) <= slack)) for factor in (1, 2))


def _updates_in_a_loop(source: str) -> bool:
    with suppress(SyntaxError, ValueError, RecursionError):
        tree = ast.parse(re.sub(r"^[%!].*", "", source, flags=re.MULTILINE))
        for loop in (node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)):
            names = [node for part in loop.body for node in ast.walk(part) if isinstance(node, ast.Name)]
            stored, read = ({node.id for node in names if isinstance(node.ctx, use)} for use in (ast.Store, ast.Load))
            if stored & read or any(isinstance(node, ast.AugAssign) for node in ast.walk(loop)):
                return True
    return False


def _judge_not_falling(panels: list[Panel], story: Story, facts: Facts) -> Verdict:
    curves = [curve for panel in panels for curve in _curves(panel)]
    curve = max(curves, key=lambda each: len(each.y), default=None)
    from_cost = (
        wrong("That follows from `cost_lin`: mend it, then train again.") if "cost_lin" in story.failing else None
    )
    if curve is None:
        turned = (each for panel in panels for each in _curves(panel.transposed()))
        if any(np.all(np.diff(each.x) == 1) for each in turned):
            return wrong("The axes are the wrong way round: iterations go along the bottom.", "axes-swapped")
        if all(len(each.points) == 1 for panel in panels for each in panel.series):
            return wrong("The plot holds a single cost. Record one at every step, inside the loop.", "flat-cost")
        return wrong("The plot does not show one cost for each iteration.")
    if not np.isfinite(curve.y).any():
        return explained("The plot is blank: `costs` holds no numbers.", from_cost or why_it_climbs(story, facts))
    if np.ptp(curve.y) == 0:
        seen = f"The cost stays at {curve.y[0]:.5g}."
        if from_cost or "grad_lin" in story.failing:
            return explained(seen, from_cost or why_it_climbs(story, facts))
        return wrong(
            f"{seen} Does `theta` change in the loop, and is it that `theta` whose cost you record?",
            "flat-cost",
        )
    if not story.failing and _is_another_quantity(curve, story):
        return wrong("This is the history of a parameter or of the gradient, not of the cost.", "wrong-quantity")
    return explained("The curve does not fall.", why_it_climbs(story, facts) or from_cost, "cost-not-falling")
