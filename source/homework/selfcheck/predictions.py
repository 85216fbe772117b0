"""The plot of the houses with two predictions marked on it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from housefit.checking.compare.known_points import NO_POINTS, KnownPoints
from housefit.checking.compare.plots import drawn_right, fault_in, nothing_drawn
from housefit.checking.compare.run_history import RunHistory
from housefit.checking.compare.verdicts import Verdict, wrong
from housefit.checking.evidence import Layer, Panel
from housefit.checking.key import Facts, Options
from housefit.checking.values import as_lists

AREAS = np.array([1000.0, 2000.0])
ENOUGH = 0.75  # of the houses: the training rows are 80%
ROUNDING = 501  # dollars, so a price may be rounded to thousands
FEW = 30  # points in a series that singles something out


def judge_predictions(history: RunHistory, facts: Facts) -> Verdict:
    table = KnownPoints(facts["rows"])
    models = _models(history)
    verdicts, own = [], []
    for run in history.runs:
        panels = [table.in_own_units(panel) for panel in run.panels]
        own += panels if run.section == "predictions" else []
        # The two predictions may each have a panel of their own.
        if shown := [panel for panel in panels if table.found(panel.points()).mean() >= ENOUGH]:
            together = replace(shown[0], layers=[each for panel in shown for each in panel.series])
            verdict = _judge_marks(together, table, models, facts, history)
            if verdict.state == "right" or run.section == "predictions":
                verdicts.append(verdict)
    if verdicts:
        return min(reversed(verdicts), key=lambda verdict: (verdict.state != "right", bool(verdict.review)))
    return nothing_drawn(own) or _judge_data(own, table)


def _models(history: RunHistory) -> list[np.ndarray]:
    """Each (slope, intercept) that the student's own code arrived at. Numbers that were typed in are not among them."""
    results = [as_lists(each) for calls in history.calls("linear_regression") for each in calls.samples]
    results += [as_lists(calls.samples[-1]) for calls in history.calls("gradient_descent_step")]
    models = []
    for result in results:
        for parameters in (result, *(result if isinstance(result, list) else ())):
            with suppress(TypeError, ValueError):
                models.append(np.array(parameters, dtype=float).reshape(2))
    return models


def _marked(panel: Panel, table: KnownPoints) -> list[np.ndarray]:
    """For each of the two areas, the prices that the panel singles out."""
    points, uprights, lines = [NO_POINTS], [], []
    for each in panel.series:
        drawn = each.finite
        if len(drawn) > FEW and table.holds(each):
            drawn = drawn[~table.among(drawn)]  # the predictions may have been appended to the houses
        if len(drawn) <= FEW and (each.marked or not each.joined or len(drawn) <= 3):
            points.append(drawn)
        if each.joined and not each.marked and len(drawn) == 2 and np.isclose(*drawn[:, 0]):
            uprights.append(drawn[0, 0])
        elif each.joined and not each.marked and (line := each.straight()):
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
    panel: Panel, table: KnownPoints, models: list[np.ndarray], facts: Facts, history: RunHistory
) -> Verdict:
    marked = _marked(panel, table)
    typical = np.array(facts["typical"])

    def shows(prices: np.ndarray, slack: float | np.ndarray = ROUNDING) -> bool:
        gaps = [abs(found - price).min(initial=np.inf) for found, price in zip(marked, prices, strict=True)]
        return bool(np.all(gaps <= np.maximum(slack, 1e-6 * abs(prices))))

    for model in models:
        for prices in (model[0] * AREAS + model[1], model[1] * AREAS + model[0]):
            if shows(prices) and np.all((typical / 4 < prices) & (prices < typical * 3)):
                return drawn_right([panel])
    if any(len(each.finite) < len(each.points) <= FEW for each in panel.series):
        cause = (
            f"`{history.failing[0]}` is wrong too, and may be the cause."
            if history.failing
            else "Is `alpha` too large?"
        )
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
    if history.failing:
        cause = f"`{history.failing[0]}` is wrong too, and may be the cause."
        return wrong(f"The marked prices are not those of a working model. {cause}")
    for model in models:
        if shows(model[0] * AREAS + model[1]):
            return wrong(
                "The markers show your model, but it is far from the real prices. Look at `steps` and `alpha`.",
                "poor-fit",
            )
        if shows(model[1] * AREAS + model[0]):
            return wrong(
                "The slope and the intercept are swapped. The slope is the first parameter.",
                "slope-intercept-swapped",
            )
        if shows((model[0] * AREAS + model[1])[::-1]):
            return wrong("The prices for 1,000 and 2,000 sq ft are swapped.", "predictions-swapped")
        if any(shows((model[0] * AREAS + model[1]) * factor, ROUNDING * factor) for factor in (1e3, 1e-3)):
            return wrong("The houses and the predictions are in different units, by a factor of 1,000.", "mixed-units")
    verdict = wrong(
        "The marked prices are not what your `linear_regression` model predicts from `GrLivArea`.",
        "not-own-model",
    )
    if shows(typical, 0.08 * typical):
        return replace(verdict, review="The marked prices are plausible, but come from no model that was seen")
    return verdict


def _judge_data(panels: list[Panel], table: KnownPoints) -> Verdict:
    if all(len(each.points) <= FEW or each.straight() for panel in panels for each in panel.series):
        message = "The houses are not drawn. Plot `SalePrice` against `GrLivArea` in the same figure."
        return wrong(message, "data-missing")
    fault = fault_in([Panel([Layer("markers", table.rows)])], panels, Options(enough=ENOUGH, any_units=True))
    return fault or wrong("The houses have to be in one panel.", "drawn-apart")
