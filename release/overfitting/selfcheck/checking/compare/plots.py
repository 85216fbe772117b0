"""The verdict on a plot: does it show the data that the reference's figure shows?"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..evidence import Layer, Panel
from ..key import Key, Options, Task
from .arrangement import DRAWN_APART, fault_in_arrangement
from .known_points import KnownPoints, converted, scaled, transposed
from .layers import Fit, family, fit, merged, tidy_label
from .rules import Rules
from .run_history import RunHistory
from .verdicts import RIGHT, UNATTEMPTED, Verdict, blocked_by, from_error, wrong

SWAPPED = wrong("The horizontal and the vertical axis are swapped.", "axes-swapped")
FAULTS = {
    Fit.ABSENT: ("wrong-kind", "The task asks for a {family}, and none is drawn."),
    Fit.OTHER_DATA: ("", "The {family} does not show the data that the task asks for."),
    Fit.OTHER_X: ("wrong-column", "The vertical axis shows the right values, but the horizontal axis does not."),
    Fit.OTHER_Y: ("wrong-column", "The horizontal axis shows the right values, but the vertical axis does not."),
    Fit.OTHER_VALUES: ("wrong-values", "The {family} has the right parts, but their values are not right."),
    Fit.OTHER_GROUPS: ("wrong-grouping", "The bars are right, but they are grouped by another column."),
    Fit.PAIRS_BROKEN: ("pairs-broken", "The values are real, but they are paired wrongly. Keep each row together."),
    Fit.EXTRA_ROWS: ("extra-data", "The {family} shows more rows than the task asks for."),
    Fit.ROWS_MISSING: ("data-missing", "Only some of the data is in the {family}. Draw all that the task asks for."),
    Fit.OTHER_BINS: ("wrong-bins", "The data is right, but the number of bins is not the one asked for."),
    Fit.OUT_OF_ORDER: ("line-out-of-order", "The line joins the right points in the wrong order. Sort them first."),
}
NOT_CONFIRMED = Verdict(
    "unconfirmed",
    "This is the right kind of plot, but its numbers are not exactly ours. "
    "Look at your data again, unless you only chose other units, labels or bins of a histogram.",
)


def judge_drawing(key: Key, task: Task, history: RunHistory, rules: Rules) -> Verdict:
    """The verdict on a plot, or on a step, which its rule judges."""
    with np.errstate(all="ignore"):
        verdict = rules[task.name](history, key.facts) if task.name in rules else _judge_plot(key, task, history)
    assert isinstance(verdict, Verdict)
    own = history.error_in(task.name)
    if verdict.state == "right" and (not own or own.is_stub):
        return verdict
    if verdict.state == "right" and own and task.kind == "plot":
        seen = from_error("The plot is right, though its cell", own).message
        return replace(verdict, message=f"{seen} {verdict.message}".strip())
    if fault := next((run.record.fault for run in history.runs if run.record.fault), ""):
        return wrong("A figure could not be read.", "unreadable-figure", f"The grader failed on a figure: {fault}")
    if verdict.failure:  # the rule has explained an error
        return verdict
    if (own and own.is_stub) or not history.section(task.name):
        has_work = any(run.did_something for run in history.section(task.name))
        return verdict if has_work else history.untried(task)
    for name in task.options.needs:
        needed = key.task(name)
        earlier = history.stopped_cell(key, needed, f"This needs {needed.label}, which")
        if earlier is UNATTEMPTED:
            return replace(blocked_by(needed), mistake=f"{name}-unattempted")
        if earlier:
            return earlier
    return history.stopped_cell(key, task) or verdict


def drawn_right(panels: Sequence[Panel]) -> Verdict:
    if any(panel.labelled for panel in panels):
        return RIGHT
    return Verdict("right", "Label both axes, so that a reader knows what they show.")


def nothing_drawn(panels: Sequence[Panel], numbers_only: bool = True) -> Verdict | None:
    """The verdict if there is no data in these panels to judge."""
    if not panels:
        return wrong("Nothing was drawn.", "no-figure", next_step="Run the cell with your plot, then this check.")
    kinds = {layer.kind for panel in panels for layer in panel.layers}
    if kinds <= {"note"} and not any(panel.has_shapes for panel in panels):
        return wrong("The figure has axes, but nothing is drawn on them.", "empty-figure")
    if numbers_only and any("text" in (panel.x_axis, panel.y_axis) for panel in panels):
        advice = "An axis was given text, so its values are spaced evenly. Turn them into numbers."
        return wrong(advice, "text-not-numbers")
    return None


def fault_in(wanted: Sequence[Panel], drawn: Sequence[Panel], options: Options) -> Verdict | None:
    """What keeps these panels from showing the wanted ones, if anything."""
    for home in wanted:
        layer, found = _worst_fit(home, drawn, options)
        if found is Fit.SHOWN:
            continue
        if _worst_fit(home, list(map(transposed, drawn)), options)[1] >= max(found + 1, Fit.ROWS_MISSING):
            return SWAPPED
        if found is Fit.OTHER_STYLE and layer.kind == "markers":
            return wrong("The points are joined by lines. Draw a marker for each one.", "line-not-scatter")
        if found is Fit.OTHER_STYLE:
            return wrong("The points are right, but they have to be joined by a line.", "wrong-kind")
        if len(home.layers) > 1 and all(fit(each, home, drawn, options) is Fit.SHOWN for each in home.layers):
            return DRAWN_APART
        if found < Fit.EXTRA_ROWS and (missing := _missing_lines(home, drawn)):
            return missing
        mistake, message = FAULTS[found]
        return wrong(message.format(family=family(layer)), mistake)
    return fault_in_arrangement(wanted, drawn, options)


def _missing_lines(home: Panel, drawn: Sequence[Panel]) -> Verdict | None:
    wanted = sum(layer.joined for layer in home.layers)
    own = sum(layer.joined and len(layer.points) > 1 for panel in drawn for layer in panel.layers)
    return (
        wrong(f"The task asks for {wanted} lines, and the plot has {own}.", "line-missing")
        if 0 < own < wanted
        else None
    )


def _judge_plot(key: Key, task: Task, history: RunHistory) -> Verdict:
    own = [panel for run in history.section(task.name) for panel in run.panels]
    families = {family(layer) for panel in task.panels for layer in panel.layers}
    groups = [own]
    other_plots = {other.name for other in key.of_kind("plot")}
    for run in history.runs:  # a cell elsewhere counts, unless it shows another task
        if run.panels and run.home not in other_plots and run.section != task.name:
            is_in_a_plots_section = run.section in (other.name for other in key.of_kind("plot", "step"))
            drawn = {family(layer) for panel in essentials(run.panels) for layer in panel.layers}
            if drawn <= families or not is_in_a_plots_section:
                groups.append(run.panels)
    for panels in filter(None, groups):
        if task.form_only and _has_digests(task, panels):
            fault = fault_in_arrangement(task.panels, panels, task.options)
            return _for_the_student(fault) if fault else drawn_right(panels)
        if not task.form_only and not fault_in(task.panels, panels, task.options):
            return drawn_right(panels)
    numbers_only = all((panel.x_axis, panel.y_axis) == ("number", "number") for panel in task.panels)
    if empty := nothing_drawn(own, numbers_only and families <= {"scatter plot", "line", "histogram"}):
        return empty
    if task.form_only:
        return _judge_form(task, own)
    for mistake in task.mistakes:
        if not fault_in(mistake.panels, own, task.options):
            return replace(wrong(mistake.message, mistake.id), credit=mistake.credit)
    return fault_in(task.panels, own, task.options) or RIGHT


def _for_the_student(fault: Verdict) -> Verdict:
    return replace(fault, state="unconfirmed", next_step="Read what the task asks for.") if fault.review else fault


def _worst_fit(home: Panel, drawn: Sequence[Panel], options: Options) -> tuple[Layer, Fit]:
    """The layer that is shown least well, in the student's panel and units that show the whole best."""

    def worst(panels: Sequence[Panel]) -> tuple[Layer, Fit]:
        fits = [(layer, fit(layer, home, panels, options)) for layer in home.layers]
        return min(fits, key=lambda pair: pair[1])

    may_be_apart = len(set(map(family, home.layers))) == 1
    tried = []
    for view in _in_other_units(home, drawn, options):
        for panels in [view] if may_be_apart else [[panel] for panel in view]:
            candidate = worst(panels)
            if candidate[1] is Fit.SHOWN:
                return candidate
            tried.append(candidate)
    return max(tried, key=lambda pair: pair[1], default=(home.layers[0], Fit.ABSENT))


def _in_other_units(home: Panel, drawn: Sequence[Panel], options: Options) -> Iterator[Sequence[Panel]]:
    yield drawn
    if options.any_units and len(points := home.points(marked_only=True)):
        known = KnownPoints(points, [layer.finite for layer in home.layers if layer.marked])
        yield [known.in_own_units(panel) for panel in drawn]
        return
    factors = set()
    goal = home.layers[0]
    for layer in (layer for panel in drawn for layer in panel.layers[:20] if layer.kind == goal.kind):
        sizes = [
            np.nanmax(abs(each.points), axis=None if each.kind in ("boxes", "grid") else 0) for each in (goal, layer)
        ]
        powers = np.broadcast_to(np.round(np.log10(sizes[0] / sizes[1])), 2)
        if np.isfinite(powers).all() and powers.any():  # thousands of dollars, or per cent
            factors.add((float(10 ** powers[0]), 1.0 if goal.sample is not None else float(10 ** powers[1])))
    for x, y in sorted(factors):
        yield [converted(panel, scaled(x), scaled(y)) for panel in drawn]


def essentials(panels: Sequence[Panel]) -> list[Panel]:
    """What carries the data in a figure, without bands, notes, error bars and the line at zero."""
    kept = []
    for panel in panels:
        layers = [layer for layer in panel.layers if layer.kind in ("steps", "grid") or layer.sample is not None]
        rest = replace(panel, layers=[layer for layer in panel.layers if layer.sample is None])
        layers += [layer for kind in ("bars", "boxes") if (layer := merged(rest, kind)) and len(layer.points)]
        has_bars = any(layer.kind == "bars" and layer.sample is None for layer in layers)
        for layer in rest.series:
            points = layer.finite
            is_a_rule = 0 < len(points) <= 3 and (np.ptp(points, axis=0) == 0).any()
            is_decoration = is_a_rule and layer.joined and (has_bars or not points.any(axis=0).all())
            if layer.kind in ("markers", "line", "both") and len(points) and not is_decoration:
                layers.append(layer)
        if layers:
            kept.append(replace(panel, layers=sorted(layers, key=lambda layer: -layer.points.size)))
    return kept


def digests_of(panels: Sequence[Panel]) -> list[str]:
    """By these a self-check knows the reference's own numbers again, without holding them."""
    digests = []
    for panel in panels:
        layers = [layer for layer in panel.layers if layer.kind != "markers"]
        if markers := [layer.finite for layer in panel.layers if layer.kind == "markers"]:
            layers.append(Layer("markers", np.vstack(markers)))
        if panel.error_bars is not None:
            layers.append(Layer("line", panel.error_bars))
        for layer in layers:
            rows = [" ".join(f"{number + 0.0:.5g}" for number in row) for row in layer.points.tolist()]
            if layer.kind in ("bars", "steps") and layer.sample is None and layer.labels:
                pairs = zip(layer.labels, layer.points[:, 1], strict=True)
                rows = [f"{tidy_label(label)} {length:.5g}" for label, length in pairs]
            digests.append(hashlib.sha256("\n".join(sorted(set(rows))).encode()).hexdigest()[:12])
    return digests


def _has_digests(task: Task, panels: Sequence[Panel]) -> bool:
    # A histogram is known by its bars' places, and a bar chart by their labels.
    unlabelled = [replace(panel, layers=[replace(each, labels=[]) for each in panel.layers]) for panel in panels]
    return set(task.digests) <= {*digests_of(essentials(panels)), *digests_of(unlabelled)}


def _judge_form(task: Task, own: Sequence[Panel]) -> Verdict:
    if _has_digests(task, list(map(transposed, own))):
        return SWAPPED
    kinds = {layer.kind for panel in own for layer in panel.layers}
    stand_ins = {"markers": {"both"}, "line": {"both", "band"}, "both": {"line", "markers"}, "steps": {"bars"}}
    for layer in (layer for panel in task.panels for layer in panel.layers):
        allowed = {"bars", "steps"} if layer.sample is not None else {layer.kind, *stand_ins.get(layer.kind, ())}
        if not kinds & allowed:
            mistake, message = FAULTS[Fit.ABSENT]
            return wrong(message.format(family=family(layer)), mistake)
    return next(filter(None, (_missing_lines(home, own) for home in task.panels)), NOT_CONFIRMED)
