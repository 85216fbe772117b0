"""The plot of the houses with two predictions marked on it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .probe.pictures import NO_POINTS, Panel, Table, drawn_right, nothing_drawn
from .probe.plain import Json, bare
from .probe.story import Story
from .probe.verdicts import Verdict, wrong

AREAS = np.array([1000.0, 2000.0])
ENOUGH = 0.75  # of the houses: the training rows are 80%
ROUNDING = 501  # dollars, so a price may be rounded to thousands
FEW = 30  # points in a series that singles something out


def judge_predictions(story: Story, facts: Mapping[str, Json]) -> Verdict:
    table = Table(facts["rows"], [1, 1])
    models = _models(story)
    verdicts, own = [], []
    for run in story.runs:
        panels = [table.in_own_units(panel) for panel in run.panels]
        own += panels if run.section == "predictions" else []
        # The two predictions may each have a panel of their own.
        if shown := [panel for panel in panels if table.found(panel.points()).mean() >= ENOUGH]:
            together = replace(shown[0], series=[each for panel in shown for each in panel.series])
            verdict = _judge_marks(together, table, models, facts, story)
            if verdict.state == "right" or run.section == "predictions":
                verdicts.append(verdict)
    if verdicts:
        return min(reversed(verdicts), key=lambda verdict: (verdict.state != "right", bool(verdict.review)))
    return nothing_drawn(own) or _judge_data(own, table, facts)


def _models(story: Story) -> list[np.ndarray]:
    """Each (slope, intercept) that `linear_regression` returned, or that was left in a column matrix."""
    models = []
    for calls in story.calls("linear_regression"):
        for result in map(bare, calls.samples):
            for parameters in (result, *(result if isinstance(result, list) else ())):
                with suppress(TypeError, ValueError):
                    models.append(np.array(parameters, dtype=float).reshape(2))
    return models + [array.ravel() for run in story.runs for _, array in run.leftovers if array.shape == (2, 1)]


def _marked(panel: Panel, table: Table) -> list[np.ndarray]:
    """For each of the two areas, the prices that the panel singles out."""
    points, uprights, lines = [NO_POINTS], [], []
    for each in panel.series:
        drawn = each.finite
        if len(drawn) > FEW and table.holds(each):
            drawn = drawn[~table.among(drawn)]  # the predictions may have been appended to the houses
        if len(drawn) <= FEW and (each.kind != "line" or len(drawn) <= 3):
            points.append(drawn)
        if each.kind == "line" and len(drawn) == 2 and np.isclose(*drawn[:, 0]):
            uprights.append(drawn[0, 0])
        elif each.kind == "line" and (line := each.straight()):
            lines.append(line)
    spots = np.vstack(points)
    spots = spots[~table.among(spots)]
    prices = []
    for area in AREAS:
        crossed = any(abs(x - area) < 1 for x in uprights)
        crossings = [intercept + slope * area for intercept, slope in lines] if crossed else []
        prices.append(np.array([*spots[abs(spots[:, 0] - area) < 1, 1], *crossings]))
    return prices


def _judge_marks(
    panel: Panel, table: Table, models: list[np.ndarray], facts: Mapping[str, Json], story: Story
) -> Verdict:
    marked = _marked(panel, table)
    typical = np.array(facts["typical"])

    def shows(prices: np.ndarray, slack: Json = ROUNDING) -> bool:
        gaps = [abs(found - price).min(initial=np.inf) for found, price in zip(marked, prices, strict=True)]
        return bool(np.all(gaps <= np.maximum(slack, 1e-6 * abs(prices))))

    for model in models:
        for prices in (model[0] * AREAS + model[1], model[1] * AREAS + model[0]):
            if shows(prices) and np.all((typical / 4 < prices) & (prices < typical * 3)):
                return drawn_right([panel])
    if any(len(each.finite) < len(each.points) <= FEW for each in panel.series):
        cause = f"Mend `{story.failing[0]}` first." if story.failing else "Is `alpha` too large?"
        return wrong(f"The predictions cannot be seen: they are `nan` or infinite. {cause}")
    upright_only = np.array_equal(marked[0], marked[1]) and not any(
        each.marked and len(each.points) <= FEW for each in panel.series
    )
    if upright_only or not any(len(found) for found in marked):
        return wrong(
            "The houses are there, but no price is marked at 1,000 or 2,000 sq ft. Draw a marker at each.",
            "predictions-not-marked",
        )
    if not all(len(found) for found in marked):
        return wrong("Only one of the two predictions is marked.", "prediction-missing")
    if story.failing:
        return wrong(
            f"The marked prices are not those of a working model. Mend `{story.failing[0]}` first, then draw again."
        )
    for model in models:
        if shows(model[0] * AREAS + model[1]):
            return wrong(
                "The marks follow your model, but it is far from the houses. Look at `steps` and `alpha`.",
                "poor-fit",
            )
        if shows(model[1] * AREAS + model[0]):
            return wrong(
                "The slope and the intercept are swapped. The ones come last, so the intercept does too.",
                "slope-intercept-swapped",
            )
        if shows((model[0] * AREAS + model[1])[::-1]):
            return wrong("The two prices are marked at each other's areas.", "predictions-swapped")
        if any(shows((model[0] * AREAS + model[1]) * factor, ROUNDING * factor) for factor in (1e3, 1e-3)):
            return wrong("The houses and the predictions are in different units, by a factor of 1,000.", "mixed-units")
    verdict = wrong(
        "The marked prices are not what your `linear_regression` model predicts from `GrLivArea`.",
        "not-own-model",
    )
    if shows(typical, 0.08 * typical):
        return replace(verdict, review="The marked prices are plausible, but come from no model that was seen")
    return verdict


def _judge_data(panels: list[Panel], table: Table, facts: Mapping[str, Json]) -> Verdict:
    if any(table.found(panel.transposed().points()).mean() >= ENOUGH for panel in panels):
        return wrong("The axes are the wrong way round: area goes along the bottom, price up the side.", "axes-swapped")
    by_garage = Table(np.column_stack([facts["garages"], table.rows[:, 1]]), [1, 1])
    if any(by_garage.found(panel.points()).mean() >= ENOUGH for panel in panels):
        return wrong("This is price against `GarageArea`. The task is price against `GrLivArea`.", "wrong-column")
    share = max(table.found(panel.points()).mean() for panel in panels)
    if share > 0.02:
        return wrong(
            f"Only {share:.0%} of the houses are drawn. Draw the training rows, or all of them.",
            "data-missing",
        )
    if all(len(each.points) <= FEW or each.straight() for panel in panels for each in panel.series):
        return wrong(
            "The houses are not drawn. Plot `SalePrice` against `GrLivArea` under your predictions.",
            "data-missing",
        )
    return wrong("The points drawn are not the houses' `SalePrice` against their `GrLivArea`.")
