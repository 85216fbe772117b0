"""The line over the data: was it fitted, and is it good enough?"""

from dataclasses import replace

import numpy as np

from housefit.checking.compare.known_points import KnownPoints
from housefit.checking.compare.plots import drawn_right, fault_in, nothing_drawn
from housefit.checking.compare.run_history import RunHistory
from housefit.checking.compare.verdicts import Verdict, wrong
from housefit.checking.evidence import Layer, Panel
from housefit.checking.key import Facts, Options

from .descent import after_the_scatter, descents, explained, height, why_it_failed

MOST = 0.97  # of the training rows: without an outlier or two, they are still the training rows


class Tracts(KnownPoints):
    def __init__(self, facts: Facts) -> None:
        rows, self.split = np.array(facts["rows"]), facts["training_rows"]
        super().__init__(rows, [rows[: self.split], rows[self.split :]])

    def are_in(self, panel: Panel) -> bool:
        return bool(self.found(panel.points())[: self.split].mean() >= MOST)

    def lines(self, panel: Panel) -> np.ndarray:
        """The intercept and slope of each straight thing in a panel: a line, or a row of predicted points."""
        lines = []
        for layer in panel.series:
            if self.holds(layer):
                layer = replace(layer, points=layer.finite[~self.among(layer.finite)])
            if (layer.kind != "markers" or len(layer.points) > 4) and (line := layer.straight()):
                lines.append(line)
        return np.reshape(lines, (-1, 2))


def judge_fit_plot(history: RunHistory, facts: Facts) -> Verdict:
    tracts = Tracts(facts)
    own: list[Panel] = []
    elsewhere: list[Panel] = []
    for run in reversed(list(after_the_scatter(history))):
        for drawn in run.panels:
            panel = tracts.in_own_units(drawn)
            lines = tracts.lines(panel)
            good = lines[height(lines, facts) <= facts["target"]]
            as_drawn = [*good[-20:], *tracts.lines(drawn)[-20:]] if panel is not drawn else list(good[-20:])
            if len(good) and tracts.are_in(panel) and _was_fitted(as_drawn, tracts, history, facts):
                return drawn_right([panel])
            if run.section == "fit_plot":
                own.append(panel)
            elif len(lines) and tracts.are_in(panel):
                elsewhere.append(panel)
    return nothing_drawn(own or elsewhere) or _fault_in(own or elsewhere, tracts, history, facts)


def _was_fitted(lines: list[np.ndarray], tracts: Tracts, history: RunHistory, facts: Facts) -> bool:
    """Whether one is exactly a least-squares line, or is a descent's own, perhaps rounded."""
    exact = [np.polyfit(rows[:, 0], rows[:, 1], 1)[::-1] for rows in (tracts.rows[: tracts.split], tracts.rows)]
    if any(np.allclose(line, each, rtol=1e-6) for line in lines for each in exact):
        return True
    for descent in descents(history, facts):
        visited = np.vstack([descent.lines, descent.thetas])  # the plot may be in the units of the training
        if any(np.isclose(line, visited, rtol=0.007, atol=1e-9).all(axis=1).any() for line in lines):
            return True
    return False


def _fault_in(panels: list[Panel], tracts: Tracts, history: RunHistory, facts: Facts) -> Verdict:
    with_line = [panel for panel in panels if len(tracts.lines(panel))]
    complete = [panel for panel in with_line if tracts.are_in(panel)]
    if complete:
        lines = np.vstack([tracts.lines(panel) for panel in complete])
        return _fault_in_line(lines[np.nan_to_num(height(lines, facts), nan=np.inf).argmin()], history, facts)
    if with_line and not any(not each.straight() and len(each.points) > 20 for each in with_line[0].series):
        return wrong(
            "The figure has the line, but no data. Draw both in one figure, before any `plt.show()`.",
            "line-without-data",
        )
    if with_line or not any(map(tracts.are_in, panels)):
        if any(tracts.found(panel.points())[tracts.split :].mean() >= MOST for panel in with_line or panels):
            return wrong("Only the test data is drawn. The training data has to be there.", "data-missing")
        training = Panel([Layer("markers", tracts.rows[: tracts.split])])
        return fault_in([training], with_line or panels, Options(enough=MOST)) or wrong(
            "The training data has to be in one plot."
        )
    layers = [layer for panel in panels for layer in panel.series]
    if any(len(layer.finite) < len(layer.points) for layer in layers):
        return explained("The line cannot be seen: its numbers are `nan` or infinite.", why_it_failed(history, facts))
    if not all(map(tracts.holds, layers)):
        return wrong(
            "What is drawn over the data is not a straight line. Plot predictions against rooms.", "not-a-line"
        )
    return wrong("The data is there, but no line is drawn over it.", "line-missing")


def _fault_in_line(line: np.ndarray, history: RunHistory, facts: Facts) -> Verdict:
    cost, trained = float(height(line, facts)), descents(history, facts)
    if cost <= facts["target"]:
        has_a_loop = any(run.record.loops or run.record.calls for run in history.section("train"))
        review = "The line is good, but could not be matched with a descent" if has_a_loop else ""
        return wrong("The line fits, but your code did not compute it. Draw it from `theta`.", "not-fitted", review)
    seen = f"Your line has a training cost of {cost:.4g}; it has to be at most {facts['target']}."
    swapped = wrong("Its slope and intercept are swapped: `theta` holds the intercept first.", "swapped-parameters")
    start = wrong("It is the line that training starts from. Draw the one that it ends with.", "untrained-line")
    if height(line[::-1], facts) <= facts["target"]:
        return explained(seen, swapped)
    slips: list[tuple[np.ndarray, Verdict | None]] = [(np.zeros(2), start)]
    if trained and np.isfinite(trained[0].lines[-1]).all():
        end = trained[0].lines[-1]
        slips = [
            (end, why_it_failed(history, facts)),
            (trained[0].lines[0], start),
            (np.array([0, end[1]]), wrong("It has your slope but no intercept.", "intercept-missing")),
            (end[::-1], swapped),
            (
                trained[0].thetas[-1],
                wrong("You trained on scaled rooms, so scale the rooms before you predict.", "scaling-not-undone"),
            ),
        ]
    cause = why_it_failed(history, facts)
    if not (cause and cause.mistake in ("ascent", "divergence")):
        cause = next((verdict for other, verdict in slips if np.allclose(line, other, rtol=0.01, atol=0.01)), cause)
    return explained(seen, cause, "" if history.failing else "poor-fit")
