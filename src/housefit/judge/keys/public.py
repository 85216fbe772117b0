"""The part of a key that a handout may hold: nothing that would earn a mark if it were pasted back."""

from dataclasses import replace

import numpy as np

from ...checking.compare.plots import digests_of
from ...checking.compare.variables import form_of
from ...checking.evidence import Layer
from ...checking.key import Call, Key, Task, TestCase
from ...checking.values import Compound, Value, parts_of, size_of
from .answer_key import AnswerKey


def public_key(answers: AnswerKey) -> Key:
    key = answers.key
    secrets = [task.cases[0].expected for task in key.of_kind("value") if task.points]
    secrets = [each for each in secrets if isinstance(each, Compound) or (isinstance(each, float) and each % 1)]
    tasks = []
    for task in key.tasks:
        has_private_rule = task.name in answers.private_rules
        if task.kind == "function":
            tasks.append(_visible_cases(task, secrets))
        elif not task.points and not has_private_rule:
            tasks.append(task)
        elif task.kind in ("value", "choice"):
            tasks.append(_form_of_variable(task))
        elif task.panels and not task.options.public:
            tasks.append(_form_of_plot(task))
        else:
            tasks.append(task)
    return replace(key, tasks=tasks)


def _visible_cases(task: Task, secrets: list[Value]) -> Task:
    def gives_away(case: TestCase) -> bool:
        values = [*case.call.arguments, case.expected, *case.call.probes]
        return bool(secrets) and any(part in secrets for value in values for part in parts_of(value))

    kept = [index for index, case in enumerate(task.cases) if not case.hidden and not gives_away(case)]
    if task.points and len(kept) == len(task.cases):  # its cases use no random numbers, so one has to be held back
        ordinary = [index for index in kept if not task.cases[index].edge] or kept
        kept.remove(max(ordinary, key=lambda index: sum(map(size_of, task.cases[index].call.arguments))))
    mistakes = [replace(each, outcomes=[each.outcomes[index] for index in kept]) for each in task.mistakes]
    cases = [task.cases[index] for index in kept]
    cases = [replace(case, expected=form_of(case.expected)) if case.by_rule else case for case in cases]
    return replace(task, cases=cases, mistakes=mistakes)


def _form_of_variable(task: Task) -> Task:
    (case,) = task.cases
    form = form_of(case.expected)
    if task.kind == "choice" and not (len(str(case.expected)) == 1 and str(case.expected).isalpha()):
        form = "??"
    call = Call(case.call.function, [], [], probes=[_blank(probe) for probe in case.call.probes])
    return replace(task, cases=[TestCase(call, form)], mistakes=[], form_only=True)


def _blank(probe: Value) -> Value:
    """One row, which shows whether a model is fitted. The whole table may be the answer to another task."""
    if not isinstance(probe, Compound):
        return probe
    if probe.kind == "array":
        shape = [1, *probe.shape[1:]]
        return replace(probe, items=probe.items[: int(np.prod(shape))], shape=shape)
    index = probe.index and replace(probe.index, items=probe.index.items[:1])
    return replace(probe, items=[_blank(column) for column in probe.items], index=index)


def _form_of_plot(task: Task) -> Task:
    def form(layer: Layer) -> Layer:
        return Layer(layer.kind, np.empty((0, 2)), sample=None if layer.sample is None else np.empty(0))

    panels = [replace(panel, layers=[form(layer) for layer in panel.layers], error_bars=None) for panel in task.panels]
    return replace(task, panels=panels, digests=digests_of(task.panels), mistakes=[], form_only=True)
