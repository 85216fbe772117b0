"""The plot of the cost: does it show a real descent, in its real order, and does that fall?"""

from collections.abc import Iterator

import numpy as np

from housefit.checking.compare.known_points import transposed
from housefit.checking.compare.plots import SWAPPED, drawn_right, nothing_drawn
from housefit.checking.compare.run_history import RunHistory
from housefit.checking.compare.verdicts import Verdict, wrong
from housefit.checking.evidence import Layer, Panel
from housefit.checking.key import Facts

from .descent import Descent, after_the_scatter, descents, explained, height, why_it_failed


def judge_cost_plot(history: RunHistory, facts: Facts) -> Verdict:
    runs, trained = list(after_the_scatter(history)), descents(history, facts)
    curves = [(panel, curve) for run in runs for panel in run.panels for curve in _curves(panel)]
    falling = [(panel, curve) for panel, curve in curves if len(curve) > 2 and _falls(curve)]
    real = []
    for costs in _costs_along(trained, history, facts):
        real.append(costs)
        for panel, curve in falling:
            if _is_sample_of(curve, costs):
                return drawn_right([panel])
    own = [panel for run in runs if run.section == "cost_plot" for panel in run.panels]
    own = own or [panel for run in runs if run.section == "train" for panel in run.panels]
    if empty := nothing_drawn(own):
        return empty
    turned = [curve for panel in own for curve in _curves(transposed(panel))]
    if any(_is_sample_of(curve, costs) for curve in turned for costs in real if _falls(costs[:, np.newaxis])):
        return SWAPPED
    if drawn := [curve for panel in own for curve in _curves(panel)]:
        return _fault_in(max(drawn, key=len), trained, real, history, facts)
    if {len(layer.points) for panel in own for layer in panel.layers} == {1}:
        return wrong("The plot holds a single cost. Record one at every step, inside the loop.", "flat-cost")
    return wrong("The plot is not a curve with one cost for each iteration.", "not-a-curve")


def _curves(panel: Panel) -> Iterator[np.ndarray]:
    """Rows of iteration and cost, from left to right."""
    pieces = [layer.points for layer in panel.series if len(layer.points) == 2]  # drawn as the loop went on
    joined = [Layer("line", np.unique(np.vstack(pieces), axis=0))] if len(pieces) > 2 else []
    for layer in joined + panel.series[:50]:
        points = layer.points
        if not layer.joined or points[0, 0] > points[-1, 0]:
            points = points[points[:, 0].argsort()]
        filled = np.flatnonzero(np.nan_to_num(points[:, 1]))  # a list that was made too long ends in zeros
        points = points[: filled[-1] + 1] if len(filled) else points
        if len(layer.points) > 1 and np.all(np.diff(points[:, 0]) > 0):
            yield points


def _falls(curve: np.ndarray) -> bool:
    start, end = curve[0, -1], curve[-1, -1]
    return bool(np.isfinite(curve).all() and end < start - 1e-12 * abs(start))


def _costs_along(trained: list[Descent], history: RunHistory, facts: Facts) -> Iterator[np.ndarray]:
    """The true costs of each descent, and what the student's `cost_lin` gave for the same parameters."""
    for descent in trained:
        yield height(descent.lines, facts)
        for calls in history.calls("cost_lin"):
            if calls.results.shape[1:] == (1,) and calls.firsts.shape[1:] == (2,):
                steps = {value: step for step, value in enumerate(descent.thetas.sum(axis=1).tolist())}
                visited = [steps[value] for value in calls.firsts.sum(axis=1).tolist() if value in steps]
                if len(visited) >= max(2, len(calls.firsts) - 1) and visited[0] < visited[-1]:
                    yield calls.results[:, 0]


def _is_sample_of(curve: np.ndarray, costs: np.ndarray) -> bool:
    """Whether it shows these values in their order: some or all, in any units, or as a logarithm or a root."""
    x, y = curve.T
    forms = (y, np.exp(y), 10**y, 2**y, y**2)
    if np.all(np.diff(costs) <= 1e-9) and any(
        _among(form / factor, costs[::-1]) for form in forms for factor in (1, 2)
    ):
        return True
    for picked in _picks(x, costs):
        if np.ptp(y[: len(picked)] - picked) < 1e-7 * np.ptp(y) or any(_proportional(form, picked) for form in forms):
            return True
    return False


def _picks(x: np.ndarray, costs: np.ndarray) -> Iterator[np.ndarray]:
    """The costs that the points at `x` may stand for. The last point may lie just past the record."""
    count, stride = len(x), max(1, round(len(costs) / len(x)))
    ways = [x + shift for shift in (-1, 0, 1)] if np.all(x == np.round(x)) else []
    for steps in ways + [np.arange(count) * stride + shift for shift in {0, 1, stride - 1, stride}]:
        inside = steps[steps < len(costs)].astype(int)
        if len(inside) >= max(count - 2, 3) and inside.min() >= 0:
            yield costs[inside]
    if 3 <= count < len(costs) and len(costs) % count == 0:
        yield costs.reshape(count, -1).mean(axis=1)


def _among(values: np.ndarray, rising: np.ndarray) -> bool:
    above = np.clip(np.searchsorted(rising, values), 1, len(rising) - 1)
    found = np.minimum(abs(rising[above] - values), abs(rising[above - 1] - values)) <= 2e-8 * abs(values)
    return bool(np.isfinite(values).all() and (found.all() or found.sum() >= max(len(values) - 2, 3)))


def _proportional(values: np.ndarray, costs: np.ndarray) -> bool:
    factor = np.median(values[: len(costs)] / costs)
    miss = abs(values[: len(costs)] / factor - costs)
    return bool(factor > 0 and np.all(miss <= 4e-3 * abs(costs)) and miss.max() <= 0.05 * np.ptp(costs))


def _fault_in(
    curve: np.ndarray, trained: list[Descent], real: list[np.ndarray], history: RunHistory, facts: Facts
) -> Verdict:
    y, cause = curve[:, 1], why_it_failed(history, facts)
    if "cost_lin" in history.failing and not (cause and cause.mistake in ("ascent", "divergence")):
        returned = [calls.results for calls in history.calls("cost_lin")]
        if not np.isfinite(y).any() or any(np.isin(y, results).all() for results in returned):
            cause = wrong("Its values come from `cost_lin`, which is wrong.")
    if not np.isfinite(y).any():
        return explained("The plot is blank: `costs` holds no numbers.", cause)
    if np.ptp(y) == 0 and not (cause and history.failing):
        question = "Does `theta` change in the loop, and do you compute the cost from the new `theta`?"
        return wrong(f"The cost stays at {y[0]:.5g}. {question}", "flat-cost")
    if np.ptp(y) and _is_a_parameter_or_gradient(y, trained, history):
        return wrong("The plot shows a parameter or the gradient. It has to show the cost.", "wrong-quantity")
    if not _falls(curve):
        return explained("The curve does not fall.", cause, "cost-not-falling")
    if len(curve) == 2:
        return wrong("The plot holds only two costs. Record one at every step, inside the loop.", "not-a-curve")
    if any(np.isin(y, costs).mean() > 0.9 for costs in real):
        return explained("These are your costs, but not in the order in which they came.", cause, "reordered-cost")
    if not trained and not any(run.record.loops for run in history.runs):
        return wrong("No descent produced this curve. Plot the costs that your own loop records.", "invented-cost")
    message = "The curve falls, but its values are not the costs of the parameters that your loop went through."
    return wrong(message, review="The cost curve falls, but could not be matched with a descent")


def _is_a_parameter_or_gradient(y: np.ndarray, trained: list[Descent], history: RunHistory) -> bool:
    def is_from(values: np.ndarray, columns: list[np.ndarray]) -> bool:
        return any(_among(values, np.sort(sign * each)) for each in columns if len(each) > 1 for sign in (1, -1))

    parameters = [column for descent in trained for column in descent.thetas.T]
    tables = [calls.results for calls in history.calls("grad_lin") if calls.results.size]
    gradients = [column for table in tables for column in (*table.T, np.linalg.norm(table, axis=1))]
    return is_from(y, parameters) or is_from(y[:4], gradients)  # only the first gradients are all recorded
