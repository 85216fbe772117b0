"""The scatter plot, and the fitted line on top of it."""

from dataclasses import replace

import numpy as np

from .probe.pictures import NO_POINTS, Panel, Table, drawn_right, nothing_drawn
from .probe.story import Story
from .probe.verdicts import Verdict, wrong

from .descent import Facts, after_the_scatter, descents, explained, height, why_it_climbs

MOST = 0.97  # of a set of rows: a filtered outlier or two is still that set


class Boston(Table):
    def __init__(self, facts: Facts, column: str = "rows") -> None:
        self.split = facts["training_rows"]
        super().__init__(facts[column], [0.001, 0.1], [slice(self.split), slice(self.split, None)])

    def shares(self, panels: list[Panel], marked_only: bool = False) -> tuple[float, float]:
        """How much of the training rows, and of the test rows, the panels show."""
        found = self.found(np.vstack([NO_POINTS, *(panel.points(marked_only) for panel in panels)]))
        return found[: self.split].mean(), found[self.split :].mean()

    def lines(self, panel: Panel) -> list[tuple[float, float]]:
        """The straight things in a panel: lines, or rows of predicted points."""
        drawn = [
            replace(each, points=each.finite[~self.among(each.finite)]) if self.holds(each) else each
            for each in panel.series
        ]
        return [
            line for each in drawn if (each.kind != "markers" or len(each.points) > 4) and (line := each.straight())
        ]


def judge_scatter(story: Story, facts: Facts) -> Verdict:
    table = Boston(facts)
    own: list[Panel] = []
    for run in story.runs:
        later = run.section in ("train", "cost_plot", "fit_plot")
        if later and run.home not in ("", "scatter"):
            continue
        panels = [table.in_own_units(panel) for panel in run.panels]
        if later and any(table.lines(panel) for panel in panels):
            continue
        if run.section == "scatter":
            own += panels
        for group in (panels, own):
            if min(table.shares(group, marked_only=True)) >= MOST:
                return drawn_right(group)
    if empty := nothing_drawn(own):
        return empty
    training, test = table.shares(own)
    if min(training, test) >= MOST:
        return wrong(
            "The points are joined by lines, which makes a scribble. Draw a marker for each one.",
            "line-not-scatter",
        )
    if max(training, test) >= MOST:
        shown, absent = ("training", "test") if training >= MOST else ("test", "training")
        return wrong(f"The plot shows the {shown} data, but not all of the {absent} data. Draw both.", "data-missing")
    return _other_data(own, facts) or wrong("The points drawn are not the tracts' prices against their rooms.")


def _other_data(panels: list[Panel], facts: Facts) -> Verdict | None:
    if max(Boston(facts).shares([panel.transposed() for panel in panels])) >= MOST:
        return wrong("The axes are the wrong way round: rooms go along the bottom, price up the side.", "axes-swapped")
    points = np.vstack([NO_POINTS, *(panel.points() for panel in panels)])
    if len(points) > 100 and all(
        np.isin(points[:, axis], np.array(facts["rows"])[:, axis]).mean() > 0.9 for axis in (0, 1)
    ):
        if Boston(facts).among(points).mean() < 0.5:
            return wrong(
                "The rooms and prices are real, but not of the same tracts. Keep each pair together.",
                "pairs-broken",
            )
        return wrong("Only some of the tracts are drawn. Draw all the rows.", "data-missing")
    if max(Boston(facts, "rows_by_distance").shares(panels)) >= MOST:
        return wrong("This is price against `Distance`. The task is price against `Rooms`.", "wrong-column")
    return None


def judge_fit_plot(story: Story, facts: Facts) -> Verdict:
    table = Boston(facts)
    own: list[Panel] = []
    elsewhere: list[Panel] = []
    for run in reversed(list(after_the_scatter(story))):
        for panel in map(table.in_own_units, run.panels):
            lines = table.lines(panel)
            has_data = table.shares([panel])[0] >= MOST
            if has_data and lines and height(lines, facts).min() <= facts["target"]:
                return drawn_right([panel])
            if run.section == "fit_plot":
                own.append(panel)
            elif has_data and lines:
                elsewhere.append(panel)
    return nothing_drawn(own or elsewhere) or _faulty_fit(own or elsewhere, table, story, facts)


def _faulty_fit(panels: list[Panel], table: Boston, story: Story, facts: Facts) -> Verdict:
    with_line = [panel for panel in panels if table.lines(panel)]
    if not with_line:
        if max(table.shares(panels)) < MOST:
            return _other_data(panels, facts) or wrong(
                "This plot needs the tracts' prices against their rooms, and a straight line."
            )
        if any(len(each.finite) < len(each.points) for panel in panels for each in panel.series):
            return explained("The line cannot be seen: its numbers are `nan` or infinite.", why_it_climbs(story, facts))
        if any(not table.holds(each) for panel in panels for each in panel.series):
            return wrong(
                "What is drawn over the data is not a straight line. Plot predictions against rooms.",
                "not-a-line",
            )
        return wrong("The data is there, but no line is drawn over it.", "line-missing")
    panel = max(with_line, key=lambda each: table.shares([each]))
    training, test = table.shares([panel])
    if training < MOST:
        if test >= MOST:
            return wrong(
                "The line is drawn over the test data only. The training data has to be there.",
                "data-missing",
            )
        if any(not each.straight() and len(each.points) > 20 for each in panel.series):
            return _other_data([panel], facts) or wrong("The points under the line are not the training data.")
        return wrong(
            "The line has no data under it. Draw both in one figure, before any `plt.show()`.",
            "line-without-data",
        )
    lines = np.array(table.lines(panel))
    line = lines[np.nan_to_num(height(lines, facts), nan=np.inf).argmin()]
    seen = f"Your line has a training cost of {height(line, facts):.4g}; it has to be at most {facts['target']}."
    return explained(seen, _why_a_poor_line(line, story, facts), "poor-fit" if not story.failing else "")


def _why_a_poor_line(line: np.ndarray, story: Story, facts: Facts) -> Verdict | None:
    def near(other: object) -> bool:
        return bool(np.allclose(line, np.asarray(other), rtol=0.01, atol=0.01))

    if height(line[::-1], facts) <= facts["target"]:
        return wrong("Its slope and intercept are swapped: `theta` holds the intercept first.", "swapped-parameters")
    if cause := why_it_climbs(story, facts):
        return cause
    trained = descents(story, facts)
    if not trained:
        if near([0, 0]):
            return wrong("It is the line that training starts from: `theta` has not changed.", "untrained-line")
        return None
    descent = trained[0]
    end = descent.lines[-1]
    if not near(end):
        for other, message, mistake in (
            (
                descent.lines[0],
                "It is the line that training starts from. Draw the one that it ends with.",
                "untrained-line",
            ),
            ([0, end[1]], "It has your slope but no intercept.", "intercept-missing"),
            (
                end[::-1],
                "Its slope and intercept are swapped: `theta` holds the intercept first.",
                "swapped-parameters",
            ),
            (
                descent.thetas[-1],
                "You trained on scaled rooms, so scale the rooms before you predict.",
                "scaling-not-undone",
            ),
        ):
            if near(other):
                return wrong(message, mistake)
        return wrong("It is not the line that your training ended with.")
    if descent.rows == len(facts["rows"]) - facts["training_rows"]:
        return wrong("It was trained on the test rows. Train on `train_X` and `train_y`.", "wrong-training-data")
    if descent.rows == len(facts["rows"]):
        return wrong("It was trained on all the rows. Train on `train_X` and `train_y`.", "wrong-training-data")
    if descent.heading(-2, facts) > 0.95 and height(end, facts) < height(descent.lines[-2], facts):
        return wrong(
            "The descent was still going down when it stopped. Take more steps, or larger ones.",
            "too-few-steps",
        )
    return None
