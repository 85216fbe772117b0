"""Whether a plot with the right data also sets it out as the reference does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..evidence import Panel
from ..key import Options
from .known_points import NO_POINTS, KnownPoints
from .layers import Fit, family, fit, tidy_label
from .verdicts import Verdict, wrong

MOST_GROUPS = 12  # with more looks than this, colour stands for a number
MOST_STROKES, POINTS_WITH_CAPS = 500, 6
DRAWN_APART = wrong("Everything is drawn, but not in one figure. Draw it all before `plt.show()`.", "drawn-apart")
STANDING = {"apart": "side by side", "stacked": "stacked", "over each other": "drawn over each other"}


def fault_in_arrangement(wanted: Sequence[Panel], drawn: Sequence[Panel], options: Options) -> Verdict | None:
    """The task's text may or may not have asked for the reference's layout, so by default a person decides."""
    if any(_has_swapped_names(home, panel, options) for home in wanted for panel in drawn):
        return wrong("The data is right, but the legend gives each part another part's name.", "legend-swapped")
    fault = next(_faults(wanted, drawn, options), None) if options.same_layout is not False else None
    if fault and options.same_layout is None:
        return replace(fault, review=f"{fault.message.removesuffix('.')}. Does the task ask for that?")
    return fault


def _faults(wanted: Sequence[Panel], drawn: Sequence[Panel], options: Options) -> Iterator[Verdict]:
    for home in wanted:
        if 1 < home.groups <= MOST_GROUPS and not _shows_the_groups(home, drawn):
            yield wrong("The points are right, but their colours do not show the expected groups.", "groups-not-shown")
        if len(drawn) > 1 and not any(panel.neighbours or _has_all_lines(home, panel) for panel in drawn):
            yield DRAWN_APART
        standings = [panel.bars_stand for panel in drawn if any(layer.kind == "bars" for layer in panel.layers)]
        is_a_chart = any(family(layer) == "bar chart" for layer in home.layers)
        if is_a_chart and standings and home.bars_stand not in standings:
            seen, expected = STANDING[standings[0]], STANDING[home.bars_stand]
            yield wrong(f"The bars are right, but they are {seen} and not {expected}.", "bars-arranged-otherwise")
        if not options.any_units and not any(_has_the_scales(home, panel) for panel in drawn):
            scales = f"a {home.scales[0]} scale across and a {home.scales[1]} scale up"
            yield wrong(f"The data is right, but it is not drawn with {scales}.", "other-scale")
        if home.error_bars is not None and not _shows_error_bars(home.error_bars, drawn):
            yield wrong("The values are right, but their error bars are missing or have other lengths.", "error-bars")
    panels = min(len(wanted), 1 + max(home.neighbours for home in wanted))
    if max(panel.neighbours for panel in drawn) + 1 < panels:
        yield wrong(f"The data is right, but it is not in {panels} panels of one figure.", "panels-missing")


def _has_the_scales(home: Panel, panel: Panel) -> bool:
    """Where the reference is linear, any scale will do."""
    may_be_turned = all(layer.kind in ("bars", "steps", "boxes") for layer in home.layers)
    for scales in (panel.scales, panel.scales[::-1]) if may_be_turned else (panel.scales,):
        if all(wanted in ("linear", own) for wanted, own in zip(home.scales, scales, strict=True)):
            return True
    return False


def _shows_error_bars(wanted: np.ndarray, drawn: Sequence[Panel]) -> bool:
    """seaborn draws each as a line of its own, which may have caps."""
    ends = [NO_POINTS]
    for panel in drawn:
        if panel.error_bars is not None:
            ends.append(panel.error_bars)
        for layer in panel.series[:MOST_STROKES]:
            if layer.joined and 1 < len(layer.finite) <= POINTS_WITH_CAPS:
                ends.append(np.column_stack([layer.finite.min(axis=0), layer.finite.max(axis=0)]))
    own, reach = np.vstack(ends), 0.01 * np.ptp(wanted, axis=1).max()
    for factor in 10.0 ** np.arange(-6, 7):  # other units
        if all((abs(own * factor - bar) <= reach).all(axis=1).any() for bar in wanted):
            return True
    return False


def _has_all_lines(home: Panel, panel: Panel) -> bool:
    lines = [layer for layer in home.layers if layer.joined]
    return sum(layer.joined for layer in panel.layers) >= len(lines)


def _shows_the_groups(home: Panel, drawn: Sequence[Panel]) -> bool:
    """Whether points that look alike here, in one panel, look alike in the reference."""
    layers = [layer for layer in home.layers if layer.looks is not None]
    if not layers:  # a self-check knows only how many groups there are
        return sum(panel.groups for panel in drawn) >= home.groups
    points, looks = np.vstack([each.points for each in layers]), np.hstack([np.asarray(each.looks) for each in layers])
    finite = np.isfinite(points).all(axis=1)
    known = KnownPoints(points[finite])
    groups = [known.keys_of(points[finite & (looks == look)]) for look in np.unique(looks)]
    alike: dict[tuple[int, float], list[int]] = {}
    for number, panel in enumerate(map(known.in_own_units, drawn)):
        for layer in panel.series:
            for key, look in zip(known.keys_of(layer.points), () if layer.looks is None else layer.looks, strict=False):
                alike.setdefault((number, look), []).append(key)
    # A set of points that mixes groups may be a background, if the groups are drawn over it.
    pure = [keys for keys in alike.values() if any(np.isin(keys, [*group, -1]).all() for group in groups)]
    shown = np.isin(np.hstack(groups), [key for keys in pure for key in keys])
    return bool(shown.mean() > 0.9 and len(alike) <= 4 * MOST_GROUPS)


def _has_swapped_names(home: Panel, panel: Panel, options: Options) -> bool:
    named = {tidy_label(layer.name): layer for layer in home.layers if layer.name and len(layer.points)}
    for layer in panel.layers[:50] if len(named) > 1 else ():
        alone = [replace(panel, layers=[layer])]
        shown = {name for name, each in named.items() if fit(each, home, alone, options) is Fit.SHOWN}
        own = tidy_label(layer.name)
        claimed = {name for name in named if len(own) > 2 and (name in own or own in name)}
        if shown and claimed and not claimed & shown:
            return True
    return False
