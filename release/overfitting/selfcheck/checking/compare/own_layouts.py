"""The forms in which a student's own code hands arrays to one of their functions."""

from dataclasses import replace
from itertools import islice, product

from ..evidence import Layout
from ..key import Task
from ..observe.trials import Layouts
from ..values import Compound
from .run_history import RunHistory

MOST_LAYOUTS = 8


def own_layouts(task: Task, history: RunHistory, sections: list[str]) -> list[Layouts]:
    """Those of its most frequent calls, or if it was never called, those of the variables named like its parameters.

    `sections` are the steps in which the function is put to use. A quick try elsewhere does not count.
    """
    if not task.options.any_layout:
        return []
    call = task.cases[0].call
    usual = [Layout("array", each.shape) if isinstance(each, Compound) else None for each in call.arguments]
    calls = [
        each
        for run in history.runs
        for each in run.record.calls
        if each.layouts and len(each.layouts) == len(usual) and (each.count >= 5 or run.section in sections)
    ]
    own = [each for each in calls if each.function in task.defines] or calls
    if own:
        found: list[Layouts] = [max(own, key=lambda each: each.count).layouts]
    else:
        variables = {name: layout for run in history.runs for name, layout in run.record.layouts.items()}
        choices: list[list[Layout | None]] = []
        for name, layout in zip(call.names, usual, strict=True):
            named = [each for variable, each in variables.items() if name.lower() in variable.lower().split("_")]
            choices.append(list({repr(_form(each)): each for each in named}.values()) or [layout])
        found = list(islice(product(*choices), MOST_LAYOUTS))
    unusual = [layouts for layouts in found if list(map(_form, layouts)) != list(map(_form, usual))]
    return [list(map(_beside, layouts, usual)) for layouts in unusual]


def _beside(layout: Layout | None, usual: Layout | None) -> Layout | None:
    return replace(layout, usual_shape=usual.shape) if layout and usual and usual.shape else None


def _form(layout: Layout | None) -> tuple[str, list[bool], bool] | None:
    """A layout without its sizes."""
    if layout is None:
        return None
    return layout.container, [size > 1 for size in layout.shape], layout.shape == sorted(layout.shape)
