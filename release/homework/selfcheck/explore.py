"""The homework's pictures. They are drawn from stored results or with the student's own functions."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .checking.display.exploring import BLUE, GREEN, GREY, ORANGE, RED, exploration, show_figure
from .checking.observe.randomness import same_random_numbers

from . import check  # type: ignore[attr-defined]  # the release writes that file

AREA, PRICE, ERROR = "GrLivArea (sq ft)", "SalePrice (thousands of dollars)", "RMSE (thousands of dollars)"


def _stored(name: str) -> Any:
    return check.key.explorations[name]


def _houses() -> np.ndarray:
    """The areas, and the prices in thousands."""
    return np.asarray((np.array(check.key.facts["rows"]) / [1, 1000]).T)


@exploration
def a_line(slope: float, intercept: float) -> None:
    """One line of your choice through the houses, with a few of its errors."""
    area, price = _houses()
    predicted = np.polyval([slope, intercept], area) / 1000
    figure = Figure(figsize=(6.5, 4))
    axes = figure.subplots()
    axes.scatter(area, price, s=5, color=BLUE, alpha=0.3, label="houses")
    axes.vlines(area[::90], price[::90], predicted[::90], color=ORANGE, label="a few of the errors")
    axes.plot(area, predicted, color="black", label="your line")
    above = f"{np.mean(price > predicted):.0%} of the houses lie above this line"
    axes.set(xlabel=AREA, ylabel=PRICE, title=above)
    axes.legend(loc="upper left")
    show_figure(figure, f"Price against living area, rising in a widening fan. {above}.")


@exploration
def holding_out() -> None:
    """Two ways to put a fifth of the houses aside."""
    houses = _houses().T
    figure = Figure(figsize=(9, 3.8))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (name, split) in zip(panels, _stored("splits").items(), strict=True):
        axes.scatter(*np.delete(houses, split["held"], axis=0).T, s=5, color=GREY, alpha=0.3, label="training")
        axes.scatter(*houses[split["held"]].T, s=9, marker="^", color=GREEN, label="evaluation")
        errors = (
            f"typical error: {split['training'] / 1000:.0f}k training, {split['evaluation'] / 1000:.0f}k evaluation"
        )
        axes.set(xlabel=AREA, title=f"{name}\n{errors}")
    panels[0].set_ylabel(PRICE)
    panels[0].legend(loc="upper left")
    show_figure(
        figure,
        "With the dearest houses put aside the two errors are far apart. With an even sample they are close.",
    )


@exploration
def learning_rates() -> None:
    """The same descent at four learning rates."""
    figure = Figure(figsize=(9, 3))
    panels = figure.subplots(1, 4, sharey=True)
    for axes, (alpha, path) in zip(panels, _stored("rates").items(), strict=True):
        errors = np.divide(path["errors"], 1000)
        falls = errors[-1] < errors[0]
        axes.plot(errors, color=BLUE if falls else RED)
        axes.set(
            title=f"α = {alpha}\n" + (f"ends at {errors[-1]:.0f}" if falls else "diverges"),
            xlabel="Step",
            ylim=(0, 500),
        )
    panels[0].set_ylabel(ERROR)
    show_figure(
        figure,
        "Error against step at four rates: the smallest is slow, the middle two settle, the largest diverges.",
    )


@exploration
def scaling() -> None:
    """The intercept during descent on raw areas, and on areas shifted to mean 0 and scaled to spread 1."""
    figure = Figure(figsize=(6.5, 3.8))
    axes = figure.subplots()
    for name, style, colour in (("raw", "-", BLUE), ("scaled", "--", ORANGE)):
        path = _stored(name)
        label = f"{name}: ends at \\${path['intercepts'][-1]:,.2f}, RMSE \\${path['errors'][-1]:,.0f}"
        axes.plot(path["intercepts"], style, color=colour, label=label)
    axes.set(xlabel="Step", ylabel="Intercept (dollars)")
    axes.legend(loc="center right")
    show_figure(
        figure,
        "On raw areas the intercept stays under a dollar. "
        "On scaled areas it settles at its best value within 60 steps.",
    )


@exploration
def residuals() -> None:
    """What the exact least-squares fits, to all the houses, leave unexplained."""
    area = _houses()[0]
    figure = Figure(figsize=(9, 3.8))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, fit, title in zip(
        panels, _stored("residuals").values(), ("GrLivArea", "GrLivArea and GarageArea"), strict=True
    ):
        values, huge = np.array(fit["values"]), area > 4000
        axes.scatter(area[~huge], values[~huge], s=5, color=BLUE, alpha=0.3)
        axes.scatter(area[huge], values[huge], marker="^", color=ORANGE, label="over 4,000 sq ft")
        axes.axhline(0, color="black")
        axes.set(xlabel=AREA, title=f"{title}: RMSE \\${fit['error']:,.0f}")
    panels[0].set_ylabel("Residual (thousands of dollars)")
    panels[0].legend(loc="lower left")
    show_figure(
        figure,
        "Residuals fan out as houses get larger. Three very large houses sold for far less than predicted.",
    )


def _compare(errors: dict[str, list[float]]) -> None:
    """Bars for the training and the evaluation error of each of two models."""
    figure = Figure(figsize=(6.5, 3.8))
    axes = figure.subplots()
    for shift, colour, (label, pair) in zip((-0.2, 0.2), (BLUE, ORANGE), errors.items(), strict=False):
        axes.bar_label(
            axes.bar(np.arange(2) + shift, np.divide(pair, 1000), 0.38, color=colour, label=label), fmt="%.1f"
        )
    axes.set(xticks=[0, 1], xticklabels=["Training rows", "Evaluation rows"], ylabel=ERROR)
    axes.margins(y=0.3)
    axes.legend(ncols=2, loc="upper center")
    lines = (f"{label}: {pair[0]:,.0f} on training and {pair[1]:,.0f} on evaluation." for label, pair in errors.items())
    show_figure(figure, "RMSE in dollars. " + " ".join(lines))


@exploration
def one_feature_or_two() -> None:
    """Fit both models with your own functions, and measure each on both parts of your split."""
    names = check.recorder.namespace
    if unfinished := check.unfinished():
        print(f"This uses your own functions. Come back when `{unfinished[0]}` passes its check.")
        return
    errors = {}
    for features in (["GrLivArea"], ["GrLivArea", "GarageArea"]):
        # A random split has to put the same rows aside here as it does inside the regression.
        with same_random_numbers():
            parameters, training_error = names["linear_regression"](names["houses"], features)
        with same_random_numbers():
            evaluation = names["houses"].split(0.2)[1]
        X, Y = (
            names["Matrix"].from_dataset(evaluation.select_columns(columns)) for columns in (features, ["SalePrice"])
        )
        errors[" and ".join(features)] = [
            training_error,
            names["root_mean_square_error"](X.append_column(1.0), Y, parameters),
        ]
    _compare(errors)
