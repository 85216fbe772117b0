"""The homework's pictures. They are drawn from stored results or with the student's own functions."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .checking.display.exploring import BLUE, GREEN, GREY, ORANGE, RED, exploration, show_figure
from .checking.observe.definitions import is_stub
from .checking.observe.randomness import same_random_numbers

from . import check  # type: ignore[attr-defined]  # the release writes that file

AREA, PRICE, ERROR = "GrLivArea (sq ft)", "SalePrice (thousands of dollars)", "RMSE (thousands of dollars)"
REACHED = 1  # dollars: two lines whose predictions are typically this close count as the same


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
    show_figure(figure, f"Prices rise with living area, and vary more for large houses. {above}.")


@exploration
def holding_out() -> None:
    """Two ways to put a fifth of the houses aside."""
    houses = _houses().T
    figure = Figure(figsize=(9, 3.8))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (name, split) in zip(panels, _stored("splits").items(), strict=True):
        axes.scatter(*np.delete(houses, split["held"], axis=0).T, s=5, color=GREY, alpha=0.3, label="training")
        axes.scatter(*houses[split["held"]].T, s=9, marker="^", color=GREEN, label="evaluation")
        errors = f"RMSE: training {split['training']:,.0f}, evaluation {split['evaluation']:,.0f}"
        axes.set(xlabel=AREA, title=f"{name}\n{errors}")
    panels[0].set_ylabel(PRICE)
    panels[0].legend(loc="upper left")
    show_figure(
        figure,
        "With the most expensive houses held out, the two errors are far apart. With an even sample they are close.",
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
            title=f"α = {np.format_float_positional(float(alpha))}\n"
            + (f"ends at {errors[-1]:.0f}" if falls else "diverges"),
            xlabel="Step",
            ylim=(0, 500),
        )
    panels[0].set_ylabel(ERROR)
    show_figure(
        figure,
        "Error against step at four rates: the smallest is slow, the middle two become flat, the largest diverges.",
    )


@exploration
def scaling() -> None:
    """The intercept during descent on raw areas, and on areas shifted to mean 0 and scaled to spread 1."""
    figure = Figure(figsize=(6.5, 3.8))
    axes = figure.subplots()
    for name, areas, style, colour in (("raw", "unscaled", "-", BLUE), ("scaled", "scaled", "--", ORANGE)):
        path = _stored(name)
        label = f"{areas}: ends at \\${path['intercepts'][-1]:,.2f}, RMSE \\${path['errors'][-1]:,.0f}"
        axes.plot(path["intercepts"], style, color=colour, label=label)
    axes.set(xlabel="Step", ylabel="Intercept (dollars)")
    axes.legend(loc="center right")
    show_figure(
        figure,
        "On unscaled areas the intercept stays under a dollar. "
        "On scaled areas it is close to its best value after 60 steps.",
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
        "Residuals spread out as houses get larger. Three very large houses sold for far less than predicted.",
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


def _is_ready(*steps: str) -> bool:
    """Whether the student's functions work. If not, it says which one to finish."""
    missing = check.unfinished() or [name for name in steps if not _is_written(name)]
    if missing:
        print(f"This uses your own functions. Run it again when `{missing[0]}` passes its check.")
    return not missing


def _is_written(name: str) -> bool:
    definition = check.recorder.namespace.get(name)
    return definition is not None and not is_stub(definition)


def _own_split() -> Any:
    """A random split has to choose the same rows here as it does inside `_own_fit`."""
    with same_random_numbers():
        return check.recorder.namespace["houses"].split(0.2)


def _own_fit(features: list[str]) -> Any:
    names = check.recorder.namespace
    with same_random_numbers():
        return names["linear_regression"](names["houses"], features)


def _columns(dataset: Any, *names: str) -> np.ndarray:
    header, *body = dataset.rows
    return np.array([[float(row[header.index(name)]) for row in body] for name in names])


def _typical(errors: np.ndarray) -> float:
    return float(np.linalg.norm(errors) / np.sqrt(len(errors)))


@exploration
def one_feature_or_two() -> None:
    """Fit both models with your own functions, and measure each on both parts of your split."""
    if not _is_ready():
        return
    errors, evaluation = {}, _own_split()[1]
    for features in (["GrLivArea"], ["GrLivArea", "GarageArea"]):
        parameters, training_error = _own_fit(features)
        *slopes, intercept = np.ravel(parameters.rows)
        columns = _columns(evaluation, *features, "SalePrice")
        errors[" and ".join(features)] = [training_error, _typical(slopes @ columns[:-1] + intercept - columns[-1])]
    _compare(errors)


@exploration
def your_held_out_error() -> None:
    """Train your model, and measure it with your own `held_out_error`."""
    if not _is_ready("held_out_error"):
        return
    training, evaluation = _own_split()
    parameters, training_error = _own_fit(["GrLivArea"])
    error = check.recorder.namespace["held_out_error"](evaluation, ["GrLivArea"], parameters)
    if not isinstance(error, int | float):
        print("Your `held_out_error` did not return a number. Read what its check says.")
        return
    print(f"RMSE on your {len(training.rows) - 1:,} training rows: {training_error:,.0f} dollars")
    print(f"RMSE on your {len(evaluation.rows) - 1:,} evaluation rows: {error:,.0f} dollars")


@exploration
def your_scaled_line(steps: int, alpha: float) -> None:
    """The line of your own `scaled_line`, beside the least-squares line of your training rows."""
    if not _is_ready("standardize", "scaled_line"):
        return
    training = _own_split()[0]
    area, price = _columns(training, "GrLivArea", "SalePrice")
    own, best = check.recorder.namespace["scaled_line"](training, steps, alpha), np.polyfit(area, price, 1)
    if np.shape(own) != (2,):
        print("Your `scaled_line` did not return two numbers. Read what its check says.")
        return
    with np.errstate(all="ignore"):
        gap = _typical(np.polyval(own, area) - np.polyval(best, area))
    if not gap < 10 * price.max():
        print("Your line is very far from the houses. If `scaled_line` passes its check, use a smaller `alpha`.")
        return
    if gap < REACHED:
        title = "You have reached the least-squares line"
    else:
        title = f"Your line is about {np.ceil(gap):,.0f} dollars from the least-squares line"
    figure = Figure(figsize=(6.5, 4))
    axes = figure.subplots()
    axes.scatter(area, price / 1000, s=5, color=BLUE, alpha=0.3)
    ends, labels = np.array([0, area.max()]), []
    for name, line, style, colour in (("least squares", best, "-", "black"), ("your line", own, "--", ORANGE)):
        labels.append(f"{name}: slope {line[0]:.2f}, intercept {line[1]:,.0f}")
        axes.plot(ends, np.polyval(line, ends) / 1000, style, color=colour, linewidth=2, label=labels[-1])
    axes.set(xlabel=AREA, ylabel=PRICE, title=title)
    axes.margins(y=0.15)
    axes.legend(loc="upper left")
    show_figure(figure, f"{title}. The two lines are {' and '.join(labels)}.")
