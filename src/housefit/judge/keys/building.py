"""Builds a key by running the reference module as a student's notebook is run."""

import inspect
import json
import sys
import textwrap
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...checking.evidence import Outcome
from ...checking.key import Call, Facts, Key, KnownMistake, Task, TestCase
from ...checking.observe.snapshots import is_model
from ...checking.observe.trials import Caller, quietly, run_trial
from ...checking.values import Compound, Value, size_of
from ...libraries import imported_by
from ...stand_ins import pack
from ..authoring import Case, CaseMaker, Declared, Mistake
from .answer_key import CLASS, AnswerKey, CheckedCell, KeyRequest
from .arguments import CourseClasses, NotData, argument_as_data, probes_from, result_as_data, training_inputs
from .proof import Proof
from .reference import AuthorError, Reference, authors_code, load_reference

MOST_CASES = 200  # a function, for each seed
HEAVY_SECONDS = 0.3
LARGE_CASE = 400  # values in an edge case, past which no mistake is tried on it


def build_key(request: KeyRequest) -> AnswerKey:
    reference = load_reference(Path(request.module))
    _match_with_notebook(reference, request)
    builder = _Builder(reference, request)
    for cell in request.cells:
        builder.add(cell, reference.tasks[cell.name])
    answers = builder.answers
    answers.key.facts = _public_data(reference, "facts")
    if request.thorough:
        answers.key.explorations = _public_data(reference, "explorations")
        answers.warnings = Proof(reference, answers).check()
        answers.libraries = _libraries(reference)
    return answers


def _match_with_notebook(reference: Reference, request: KeyRequest) -> None:
    checked = [cell.name for cell in request.cells]
    for name, (declared, *_) in reference.tasks.items():
        if name not in checked:
            raise reference.error(
                declared.place,
                f"{request.notebook} has no test cell for {name}. Add one with the id test_{name} and the code "
                f'check("{name}"). It has them for: {", ".join(checked)}.',
            )
    for cell in request.cells:
        if cell.name not in reference.tasks:
            module = reference.path.relative_to(reference.folder.parent).as_posix()
            raise AuthorError(
                f"{request.notebook} checks {cell.name}, but {module} has no such task. "
                f"Its tasks are: {', '.join(reference.tasks) or 'none'}."
            )
        declared = reference.tasks[cell.name][0]
        if cell.stub is None and declared.kind in ("plot", "step"):
            raise reference.error(declared.place, f"{request.notebook} needs an answer cell with the id {cell.name}.")
        for needed in declared.options.needs:
            if needed not in checked:
                raise reference.error(declared.place, f"it needs {needed}, which is not a task.")


class _Builder:
    def __init__(self, reference: Reference, request: KeyRequest) -> None:
        self._reference = reference
        self._namespace = reference.namespace
        self._class_names = [name for name in request.classes if name in self._namespace]
        handout = [cell.source for cell in request.given] + [cell.stub or "" for cell in request.cells]
        self._given_classes = set(CLASS.findall("\n".join(handout)))
        self._classes = CourseClasses(self._class_names)
        key = Key(
            [], self._classes, notebook=request.notebook, given=request.given, points_by_hand=request.points_by_hand
        )
        self.answers = AnswerKey(key)

    def add(self, cell: CheckedCell, declarations: list[Declared]) -> None:
        first = declarations[0]
        task = Task(cell.name, first.kind, first.options, title=cell.title, points=cell.points)
        task.cell_id, task.stub = cell.cell_id, cell.stub or ""
        self.answers.key.tasks.append(task)
        if first.kind in ("plot", "step") and first.private_rule:
            raise self._reference.error(first.place, 'give its rule as "file.function", in the folder selfcheck/.')
        if first.private_rule:
            self.answers.private_rules[task.name] = pack(first.private_rule, ())
        if first.kind in ("function", "value", "plot"):
            sources = [inspect.getsource(each.function) for each in declarations if each.function]
            self.answers.sources[task.name] = "\n".join(map(textwrap.dedent, sources))
        if first.kind == "function":
            self._add_functions(task, declarations)
        elif first.kind in ("value", "choice"):
            self._add_variable(task, first)
        elif first.kind == "plot" and not task.options.rule:
            self._add_plot(task, first)

    def _add_functions(self, task: Task, declarations: list[Declared]) -> None:
        task.defines = [_defined_name(each) for each in declarations]
        made = []
        for declared in declarations:
            if not declared.case_makers:
                name = declared.function.__name__ if declared.function else ""
                advice = f"Write `@{name}.cases` over a generator of arguments."
                raise self._reference.error(
                    declared.place, f"{task.name} has no cases, so any answer would pass. {advice}"
                )
            for hidden in (False, True):
                made += [(declared, case, hidden) for case in self._cases_of(declared, hidden)]
        has_rule = bool(declarations[0].private_rule or task.options.rule)
        all_by_rule = has_rule and not any(case.by_rule for _, case, _ in made)
        seen = set()
        for declared, case, hidden in sorted(made, key=lambda each: each[2]):
            call = self._call(declared, case)
            if repr(call) not in seen:
                seen.add(repr(call))
                test = TestCase(call, None, case.about, case.edge, has_rule and (all_by_rule or case.by_rule), hidden)
                test.expected = self._expected(task, declared, call, case.raises)
                task.cases.append(test)
        started = time.process_time()  # timed on a second run, which has no imports to do
        run_trial(self._namespace, self.answers.key, task, [case.call for case in task.cases])
        self.answers.seconds[task.name] = time.process_time() - started
        task.is_heavy = self.answers.seconds[task.name] > HEAVY_SECONDS
        for declared in declarations:
            task.mistakes += [self._known_mistake(task, _defined_name(declared), each) for each in declared.mistakes]
        functions = {name: _as_stored(self._namespace, name) for name in task.defines}
        # A class that students write from nothing may not be there to take a method.
        owners = {name.partition(".")[0] for name in task.defines if "." in name} - self._given_classes
        with authors_code(self._reference.path, f"copying {task.name} to stand in for a student's"):
            whole = {owner: self._namespace[owner] for owner in owners}
            self.answers.stand_ins[task.name] = pack(whole | functions, set(self._class_names) - owners)

    def _cases_of(self, declared: Declared, hidden: bool) -> list[Case]:
        cases: list[Case] = []
        generator = np.random.default_rng([zlib.crc32(_defined_name(declared).encode()), hidden])
        for maker in declared.case_makers:
            place = (maker.__code__.co_filename, maker.__code__.co_firstlineno)
            with authors_code(self._reference.path, f"making the cases of {declared.name}"), quietly(int(hidden)):
                for case in self._noting_recipes(maker, generator):
                    if not isinstance(case, Mapping | Case) or len(cases) == MOST_CASES:
                        advice = f"yield each case as a dict of arguments by name, and at most {MOST_CASES} of them."
                        raise self._reference.error(place, advice)
                    case = case if isinstance(case, Case) else Case(case)
                    try:  # now, because the generator may go on to change them
                        arguments = {
                            name: argument_as_data(each, self._classes) for name, each in case.arguments.items()
                        }
                    except NotData as error:
                        raise self._reference.error(place, f"an argument for {declared.name} is {error}.") from None
                    cases.append(replace(case, arguments=arguments))
            if not cases:
                raise self._reference.error(place, "this yields no case, so any answer would pass.")
        return cases

    def _noting_recipes(self, maker: CaseMaker, generator: np.random.Generator) -> Iterator[object]:
        def noting() -> AbstractContextManager[None]:
            return self._classes.recipes.noting(lambda argument: argument_as_data(argument, self._classes))

        with noting():
            cases = iter(maker(generator) or ())
        while True:
            with noting():
                made = list(islice(cases, 1))
            if not made:
                return
            yield made[0]

    def _call(self, declared: Declared, case: Case) -> Call:
        assert declared.function
        name = _defined_name(declared)
        parameters = list(inspect.signature(declared.function).parameters.values())
        stored = _as_stored(self._namespace, name)
        if name.endswith(".__init__") or isinstance(stored, classmethod):
            parameters.pop(0)
        given: dict[str, Any] = dict(case.arguments)
        needed = [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
        if given.keys() - {each.name for each in parameters} or set(needed) - given.keys():
            takes = ", ".join(each.name for each in parameters)
            raise self._reference.error(declared.place, f"{name} takes {takes}, but a case gives {', '.join(given)}.")
        positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
        while positional and positional[-1].name not in given:
            positional.pop()
        for each in positional:
            if each.name not in given:
                given[each.name] = argument_as_data(each.default, self._classes)
        keywords = [each.name for each in parameters if each.kind == each.KEYWORD_ONLY and each.name in given]
        names = [*(each.name for each in positional), *keywords]
        if len(names) < len(given):
            raise self._reference.error(declared.place, f"give {name} named parameters, without * or **.")
        is_method = "." in name and not name.endswith(".__init__") and inspect.isfunction(stored)
        return Call(name, [given[each] for each in names], names, len(keywords), is_method)

    def _expected(self, task: Task, declared: Declared, call: Call, raises: type[Exception] | None = None) -> Value:
        caller = Caller(self._namespace, self.answers.key, task)
        function = declared.function if task.kind != "function" else None
        with authors_code(self._reference.path, f"the reference for {task.name}"), quietly():
            expected_errors = (raises,) if raises else ()
            try:
                result = caller.call(call, caller.arguments(call), function)
            except expected_errors as error:
                return Compound("raised", name=type(error).__name__)
            if raises:
                raise self._reference.error(
                    declared.place, f"a case says that it raises {raises.__name__}, and it does not."
                )
            if _holds_a_model(result):
                with quietly(), training_inputs() as fitted:
                    caller.call(call, caller.arguments(call), function)
                call.probes = probes_from(fitted or _inputs_like(result))
        try:
            return result_as_data(result, self._classes, call.probes)
        except NotData as error:
            advice = (
                "Give numbers, text, collections, arrays, tables, a fitted model, or a class that the notebook defines."
            )
            raise self._reference.error(declared.place, f"{task.name} gives {error}. {advice}") from None

    def _known_mistake(self, task: Task, function: str, mistake: Mistake) -> KnownMistake:
        caller = Caller(self._namespace, self.answers.key, task)
        has_exact_cases = not all(case.by_rule for case in task.cases)
        known = KnownMistake(mistake.id, mistake.message, mistake.credit)
        for case in task.cases:
            is_large = case.edge and sum(map(size_of, case.call.arguments)) > LARGE_CASE
            if is_large or (case.by_rule and has_exact_cases):
                known.outcomes.append(None)
            elif case.call.function != function:
                known.outcomes.append(Outcome(case.expected))
            else:
                with quietly():
                    outcome = caller.outcome(case.call, mistake.function)
                error = outcome.error and replace(outcome.error, line="", inside="")  # which would ship its code
                known.outcomes.append(Outcome(outcome.value, error))
        return known

    def _add_variable(self, task: Task, declared: Declared) -> None:
        task.defines = [declared.function.__name__ if declared.kind == "value" and declared.function else task.name]
        call = Call(task.defines[0], [], [])
        has_rule = bool(declared.private_rule or task.options.rule)
        task.cases = [TestCase(call, self._expected(task, declared, call), by_rule=has_rule, hidden=True)]
        task.mistakes = [self._known_mistake(task, call.function, mistake) for mistake in declared.mistakes]
        if declared.kind == "value" and declared.function:
            with authors_code(self._reference.path, f"copying {task.name} to stand in for a student's"), quietly():
                self.answers.stand_ins[task.name] = pack({call.function: declared.function()}, self._class_names)

    def _add_plot(self, task: Task, declared: Declared) -> None:
        from .drawings import drawn_by  # Matplotlib is slow to import

        assert declared.function
        with authors_code(self._reference.path, f"drawing {task.name}"):
            task.panels = drawn_by(declared.function)
            for mistake in declared.mistakes:
                panels = drawn_by(mistake.function)
                task.mistakes.append(KnownMistake(mistake.id, mistake.message, mistake.credit, panels=panels))
        if not task.panels:
            kinds = "points, lines, bars, a histogram, a heat map or a box plot"
            raise self._reference.error(declared.place, f"{task.name} draws nothing that can be compared: {kinds}.")


def _defined_name(declared: Declared) -> str:
    assert declared.function
    return declared.function.__qualname__.rpartition("<locals>.")[2]


def _as_stored(namespace: dict[str, Any], name: str) -> object:
    owner, _, attribute = name.rpartition(".")
    return vars(namespace[owner])[attribute] if owner else namespace[name]


def _holds_a_model(result: object) -> bool:
    if isinstance(result, list | tuple | dict):
        return any(map(_holds_a_model, result.values() if isinstance(result, dict) else result[:50]))
    return is_model(result)


def _inputs_like(model: Any) -> list[Any]:
    """For a model that was fitted before the task ran: made-up rows at many scales."""
    if not hasattr(model, "n_features_in_"):
        return []
    generator = np.random.default_rng(0)
    return [generator.uniform(size=(40, model.n_features_in_)) * 10 ** generator.uniform(-1, 4, (40, 1))]


def _public_data(reference: Reference, name: str) -> Facts:
    """What the module's `facts()` or `explorations()` gives, if it has that function."""
    if not hasattr(reference.module, name):
        return {}
    with authors_code(reference.path, f"{name}()"):
        return dict(json.loads(json.dumps(getattr(reference.module, name)(), default=lambda array: array.tolist())))


def _libraries(reference: Reference) -> list[str]:
    files = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
    own = [Path(file) for file in files if Path(file).is_relative_to(reference.folder)]
    return sorted(imported_by(path.read_text(encoding="utf-8-sig") for path in own))
