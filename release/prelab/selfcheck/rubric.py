"""The parts of the prelab."""

from .probe.rubric import Function, Plot, Rubric
from .probe.story import Story

from .cost_plot import judge_cost_plot
from .data_plots import judge_fit_plot, judge_scatter

FLAT, COLUMN, COLUMNS = "a flat `theta`", "a column `theta`", "a column `theta` with a column `y`"


def trained_style(story: Story) -> str:
    """The shape of `theta` that the student trains with; "" is the notebook's own, a row."""
    logs = [calls for calls in story.calls("cost_lin", "grad_lin") if calls.count >= 5 and calls.shapes[0]]
    if logs:
        theta, *others = max(logs, key=lambda calls: calls.count).shapes
        y = others[-1] if others else []
    else:
        left = [array for run in story.runs for name, array in run.leftovers if name == "theta"]
        theta, y = list(left[0].shape) if left else [], []
    if len(theta) == 1:
        return FLAT
    if len(theta) == 2 and theta[0] > 1:
        return COLUMNS if len(y) == 2 else COLUMN
    return ""


RUBRIC = Rubric(
    [
        Plot("scatter", judge_scatter),
        Function("cost_lin", ["cost_lin"], returns="number", style=trained_style),
        Function("grad_lin", ["grad_lin"], returns="numbers", style=trained_style),
        Plot("cost_plot", judge_cost_plot, needs=["train"]),
        Plot("fit_plot", judge_fit_plot, needs=["train"]),
    ],
    watch=["cost_lin", "grad_lin"],
)
