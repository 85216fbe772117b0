"""Proves a key at release: that it cannot be passed by nothing, and that its mistakes are mistakes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...checking.compare.functions import Result
from ...checking.compare.plots import fault_in
from ...checking.compare.variables import judge_variable
from ...checking.evidence import Outcome
from ...checking.key import Task
from ...checking.observe.trials import Caller, quietly
from ...checking.search.variants import surviving_changes
from ..authoring import Declared
from ..rules import rules_of
from .answer_key import AnswerKey
from .reference import Reference, authors_code

MOST_WARNINGS = 3  # a task


class Proof:
    def __init__(self, reference: Reference, answers: AnswerKey) -> None:
        self._reference, self._key = reference, answers.key
        self._namespace = reference.namespace
        self._rules = rules_of(answers, Path.cwd())

    def check(self) -> list[str]:
        """Raises the first fault. Gives the warnings."""
        warnings = []
        for task in self._key.tasks:
            declarations = self._reference.tasks[task.name]
            if task.cases:
                self._check_results(task, declarations[0])
                self._check_mistakes(task, declarations)
            elif task.panels:
                self._check_plot(task, declarations[0])
            if task.kind == "function":
                warnings += [text for each in declarations for text in self._weak_spots(task, each)][:MOST_WARNINGS]
        return warnings

    def _passes(self, task: Task, index: int, outcome: Outcome) -> bool:
        if task.kind == "function":
            return Result(self._key, task, index, outcome, self._rules).passed
        unnamed = replace(task, mistakes=[])
        return not outcome.error and judge_variable(self._key, unnamed, outcome.value, self._rules).state == "right"

    def _check_results(self, task: Task, declared: Declared) -> None:
        if all(case.expected is None for case in task.cases):
            raise self._reference.error(
                declared.place, f"{task.name} gives only None, as an empty answer does. Add `return`."
            )
        caller = Caller(self._namespace, self._key, task)
        for index, case in enumerate(task.cases):
            with quietly(seed=1):
                outcome = caller.outcome(case.call, None if task.kind == "function" else declared.function)
            if outcome.changed_inputs:
                raise self._reference.error(
                    declared.place, f"{task.name} changes its inputs, which its options forbid."
                )
            if self._passes(task, index, outcome):
                continue
            if case.by_rule:
                fault = Result(self._key, task, index, outcome, self._rules).fault
                reason = f": {fault.review or fault.message}" if fault else "."
                raise self._reference.error(
                    declared.place, f"the rule of {task.name} rejects the reference's result{reason}"
                )
            raise self._reference.error(
                declared.place,
                f"{task.name} gives another result each time, so a right answer could fail. Seed its random numbers "
                "in a way that the task states, or give it a rule.",
            )

    def _check_mistakes(self, task: Task, declarations: list[Declared]) -> None:
        written = [mistake for declared in declarations for mistake in declared.mistakes]
        for mistake, known in zip(written, task.mistakes, strict=True):
            place = mistake.place
            tried = [(index, outcome) for index, outcome in enumerate(known.outcomes) if outcome]
            if all(self._passes(task, index, outcome) for index, outcome in tried):
                advice = "Add a case that shows it." if task.kind == "function" else "It gives the right answer."
                raise self._reference.error(place, f"the mistake {known.id} is never caught. {advice}")
            errors = [outcome.error for _, outcome in tried if outcome.error]
            if errors and len(errors) == len(tried) and errors[0].name in ("NameError", "TypeError", "AttributeError"):
                raise self._reference.error(
                    place, f"the mistake {known.id} only raises {errors[0].name}: {errors[0].text}."
                )

    def _check_plot(self, task: Task, declared: Declared) -> None:
        from .drawings import drawn_by  # Matplotlib is slow to import

        assert declared.function
        with authors_code(self._reference.path, f"drawing {task.name}"):
            again = drawn_by(declared.function, seed=1)
        if fault_in(task.panels, again, task.options):
            raise self._reference.error(
                declared.place, f"{task.name} draws other data each time. Take out what is random."
            )
        for mistake, known in zip(declared.mistakes, task.mistakes, strict=True):
            if not known.panels or not fault_in(task.panels, known.panels, task.options):
                raise self._reference.error(
                    mistake.place, f"the mistake {known.id} is never caught. It has to draw other data."
                )

    def _weak_spots(self, task: Task, declared: Declared) -> list[str]:
        """Small changes to the reference that no case notices. A student's like mistake would pass too."""
        assert declared.function
        name = declared.function.__qualname__
        cases = [(index, case) for index, case in enumerate(task.cases) if case.call.function == name]
        if name.endswith(".__init__") or any(case.by_rule for _, case in cases):
            return []
        caller = Caller(self._namespace, self._key, task)

        def passes(changed: Callable[..., Any]) -> bool:
            return all(self._passes(task, index, caller.outcome(case.call, changed)) for index, case in cases)

        with quietly():
            changes = surviving_changes(declared.function, passes)
        return [
            f"{self._reference.where((declared.place[0], line))}: {task.name} passes all its cases with "
            f"`{new}` in place of `{old}`. If that is wrong, add a case that shows it."
            for line, old, new in changes
        ]
