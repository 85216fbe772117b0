"""The prelab's pictures. They are drawn from stored results or with the student's own functions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from housefit.checking.display.exploring import BLUE, GREEN, GREY, ORANGE, RED, exploration, show_figure

from . import check  # type: ignore[attr-defined]  # the release writes that file
from .descent import height

ROOMS, PRICE, COST = "Rooms (mean per home)", "Price (thousands of dollars)", "Training cost J"
SLOPE = "Slope θ₁ (thousands of dollars per room)"


def _stored(name: str) -> Any:
    return check.key.explorations[name]


def _costs(lines: Any) -> np.ndarray:
    return height(lines, check.key.facts)


def _training() -> np.ndarray:
    return np.array(check.key.facts["rows"])[: check.key.facts["training_rows"]].T


def _plain_ticks(axes: Axes) -> None:
    """Write 100, not 10², on logarithmic axes."""
    axes.set_yticks([20, 100, 1000])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")


def _draw_line(axes: Axes, line: Any, **style: Any) -> None:
    axes.axline((6, line[0] + 6 * line[1]), slope=line[1], **style)


@exploration
def a_line(intercept: float, slope: float) -> None:
    """One line of your choice, with its errors on the training data."""
    rooms, price = _training()
    figure = Figure(figsize=(6.5, 4))
    axes = figure.subplots()
    axes.scatter(rooms, price, s=10, color=BLUE, alpha=0.5, label="training tracts")
    axes.vlines(rooms[::12], price[::12], intercept + slope * rooms[::12], color=ORANGE, label="a few of the errors")
    _draw_line(axes, (intercept, slope), color="black", label="your line")
    cost = _costs((intercept, slope))
    axes.set(xlabel=ROOMS, ylabel=PRICE, title=f"This line has a cost of {cost:.1f}")
    axes.legend(loc="upper left")
    show_figure(
        figure,
        f"Price against rooms with your line, whose cost is {cost:.1f}. Vertical bars show some errors.",
    )


@exploration
def tangent(slope: float) -> None:
    """The cost as the slope alone changes, with its tangent at the slope you choose."""

    def cost(slopes: Any) -> np.ndarray:
        return _costs(np.column_stack([np.zeros(np.size(slopes)), slopes]))

    here, rise = cost(slope)[0], (cost(slope + 0.5) - cost(slope - 0.5))[0]
    is_flat = round(rise) == 0
    derivative = "about 0" if is_flat else f"{rise:+.0f}"
    slopes, near = np.linspace(min(-1, slope - 1), max(9, slope + 1)), np.array([slope - 1.2, slope + 1.2])
    figure = Figure(figsize=(6.5, 4))
    axes = figure.subplots()
    axes.plot(slopes, cost(slopes), color=BLUE, label="cost, with the intercept held at 0")
    axes.plot(near, here + rise * (near - slope), "--", color=RED, label=f"tangent: the derivative is {derivative}")
    axes.plot(slope, here, "o", color=RED)
    if is_flat:
        title = "The tangent is flat: this is the bottom of the curve"
    else:
        axes.annotate("", (slope - np.sign(rise), here), (slope, here), arrowprops={"arrowstyle": "->", "lw": 2})
        sign, side = ("negative", "right") if rise < 0 else ("positive", "left")
        title = f"The derivative is {sign}, so downhill is to the {side}"
    axes.set(xlabel=SLOPE, ylabel=COST, title=title)
    axes.legend(loc="upper center")
    show_figure(
        figure,
        f"The cost is a parabola. At a slope of {slope:g} its derivative is {derivative}. {title}.",
    )


@exploration
def gradient_check(intercept: float = -10, slope: float = 5) -> None:
    """Change each parameter a little, and compare how your cost changes with what your gradient says."""
    rooms, price = _training()
    X, theta = np.column_stack([np.ones(len(rooms)), rooms]), np.array([[intercept, slope]], dtype=float)
    names = check.recorder.namespace
    try:
        nudged = [
            [np.ravel(names["cost_lin"](theta + sign * nudge, X, price)).item() for sign in (1, -1)]
            for nudge in np.eye(2) * 1e-4
        ]
        measured = [(up - down) / 2e-4 for up, down in nudged]
        claimed = np.reshape(names["grad_lin"](theta, X, price), 2).astype(float)
    except Exception:
        print(
            "This picture needs a `cost_lin` and a `grad_lin` that work when `theta` is a row. Do Tasks 2 and 3 first."
        )
        return
    figure = Figure(figsize=(6.5, 2.8))
    axes = figure.subplots()
    for shift, values, colour, label in (
        (0.2, measured, BLUE, "measured with cost_lin"),
        (-0.2, claimed, ORANGE, "given by grad_lin"),
    ):
        axes.bar_label(axes.barh(np.arange(2) + shift, values, 0.38, color=colour, label=label), fmt="%.4f", padding=3)
    verdict = "They agree" if np.allclose(measured, claimed, rtol=1e-4) else "They differ, so at least one is wrong"
    axes.set(
        yticks=[0, 1],
        yticklabels=["intercept θ₀", "slope θ₁"],
        xlabel="Change in cost per unit",
        title=verdict,
    )
    axes.margins(x=0.25)
    axes.legend()
    show_figure(figure, f"Bars for the measured and the computed gradient. {verdict}.")


@exploration
def learning_rates() -> None:
    """The same descent at four learning rates."""
    figure = Figure(figsize=(9, 3))
    panels = figure.subplots(1, 4, sharey=True)
    for axes, (alpha, path) in zip(panels, _stored("rates").items(), strict=True):
        costs = _costs(path["lines"])
        ending = f"ends at {costs[-1]:.1f}" if costs[-1] < costs[0] else "diverges"
        axes.loglog(np.add(path["steps"], 1), costs, color=BLUE if costs[-1] < costs[0] else RED)
        axes.axhline(check.key.facts["target"], color=GREY, linestyle=":")
        _plain_ticks(axes)
        axes.set(title=f"α = {alpha}\n{ending}", xlabel="Step", xlim=(1, 2e4), ylim=(10, 3000))
    panels[0].set_ylabel(COST)
    show_figure(
        figure,
        "Cost against step at four rates: 0.0001 is too slow, 0.01 and 0.045 reach the target, 0.049 diverges.",
    )


@exploration
def contours() -> None:
    """The path of the descent on a map of the cost."""
    path = _stored("rates")["0.01"]
    lines, steps = np.array(path["lines"]), np.array(path["steps"])
    grid = np.stack(np.meshgrid(np.linspace(-45, 6, 200), np.linspace(-1, 12, 200)), axis=-1)
    figure = Figure(figsize=(6.5, 4.2))
    axes = figure.subplots()
    axes.clabel(
        axes.contour(*grid.T, _costs(grid).T, [19, 22, 30, 60, 150, 400], colors=GREY, linewidths=0.7),
        fontsize=8,
    )
    axes.plot(*lines.T, ".-", color=RED, label="descent at α = 0.01")
    bottom = check.key.facts["bowl"]["bottom"]
    axes.plot(*bottom, "*", color=BLUE, markersize=13)
    for text, point, offset, colour in (
        ("start", lines[0], (-35, 0), RED),
        (f"step {steps[10]}", lines[10], (5, 35), RED),
        (f"step {steps[-1]:,}: descent stops here\ncost {_costs(lines[-1]):.2f}", lines[-1], (-5, -65), RED),
        (f"lowest cost, {_costs(bottom):.2f}: not reached", bottom, (80, 28), BLUE),
    ):
        axes.annotate(
            text,
            point,
            offset,
            textcoords="offset points",
            ha="center",
            color=colour,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
            arrowprops={"arrowstyle": "->", "color": colour, "shrinkB": 5},
        )
    axes.set(
        xlabel="Intercept θ₀ (thousands of dollars)",
        ylabel=SLOPE,
        title="All points on one grey curve have the same cost",
    )
    axes.legend(loc="lower left")
    show_figure(
        figure,
        "The descent reaches a narrow valley in ten steps. It then moves slowly, and stops before the lowest point.",
    )


@exploration
def scaling() -> None:
    """Descent on unscaled rooms, and on rooms shifted to mean 0 and scaled to spread 1."""
    figure = Figure(figsize=(6.5, 3.8))
    axes = figure.subplots()
    for path, style, colour, label in (
        (_stored("rates")["0.01"], "-", BLUE, "unscaled rooms, α = 0.01, 15,000 steps"),
        (_stored("scaled"), "--", ORANGE, "scaled rooms, α = 0.1, 100 steps"),
    ):
        costs = _costs(path["lines"])
        axes.loglog(np.add(path["steps"], 1), costs, style, color=colour, label=f"{label}: cost {costs[-1]:.2f}")
    _plain_ticks(axes)
    axes.set(xlabel="Step", ylabel=COST, ylim=(15, 1100))
    axes.legend()
    show_figure(
        figure,
        "With scaled rooms the cost gets lower in under 100 steps than it does in 15,000 with unscaled rooms.",
    )


@exploration
def least_squares() -> None:
    """The best of all lines beside the descent's, and what the best line leaves unexplained."""
    rooms, price = _training()
    best, reached = check.key.facts["bowl"]["bottom"], _stored("rates")["0.01"]["lines"][-1]
    figure = Figure(figsize=(9, 3.8))
    fit, residuals = figure.subplots(1, 2)
    fit.scatter(rooms, price, s=8, color=BLUE, alpha=0.4)
    _draw_line(fit, best, color="black", label=f"least squares: cost {_costs(best):.2f}")
    _draw_line(fit, reached, color=RED, linestyle="--", label=f"15,000 steps: cost {_costs(reached):.2f}")
    fit.set(xlabel=ROOMS, ylabel=PRICE, ylim=(-5, 66))
    fit.legend(loc="upper left")
    missed, capped = price - np.polyval(best[::-1], rooms), price == price.max()
    residuals.scatter(rooms[~capped], missed[~capped], s=8, color=BLUE, alpha=0.4)
    residuals.scatter(rooms[capped], missed[capped], marker="^", color=ORANGE, label="price recorded as 50")
    residuals.axhline(0, color="black")
    residuals.set(xlabel=ROOMS, ylabel="Residual (thousands of dollars)")
    residuals.legend()
    show_figure(
        figure,
        "Left: two nearly equal lines. Right: the residuals, where the prices recorded as 50 form a straight row.",
    )


@exploration
def shuffling() -> None:
    """The test rows as the file has them, and after shuffling."""
    rows = np.array(check.key.facts["rows"])
    figure = Figure(figsize=(9, 3.8))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, name, title in zip(
        panels, ("in_order", "shuffled"), ("The last 106 rows", "106 rows at random"), strict=True
    ):
        split = _stored(name)
        axes.scatter(*np.delete(rows, split["test"], axis=0).T, s=8, color=GREY, alpha=0.4, label="training")
        axes.scatter(*rows[split["test"]].T, s=16, marker="^", color=GREEN, label="test")
        _draw_line(axes, split["line"], color="black")
        axes.set(xlabel=ROOMS, title=f"{title}: test R² = {split['r2']:.2f}")
    panels[0].set_ylabel(PRICE)
    panels[0].legend(loc="upper left")
    show_figure(
        figure,
        "In file order most test tracts lie below the line and R² is negative. Shuffled, they lie around it.",
    )
