"""Runs versions of a student's functions on a task's cases, in a sandbox, and keeps count of the work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..compare.functions import Result
from ..compare.rules import Rules
from ..evidence import Outcome
from ..key import Key, Task, TestCase
from ..observe.definitions import Namespace, install, lookup
from ..observe.trials import Caller, Layouts
from ..values import kind_of, parts_of, size_of
from .guard import TABLE_WORK
from .lines import Lines, compiled
from .neighbours import neighbours_of
from .sandbox import Sandbox

Version = Mapping[int, Lines]  # the functions that are changed, by their place in `Sandbox.copies`
# In the guard's units, each of which takes about a microsecond.
COMPILE_WORK, COMPILE_WORK_A_LINE = 250, 25
CALL_WORK, CALL_WORK_AN_ITEM = 30, 2
ALLOWED_WORK, ALLOWED_WORK_AN_ITEM, MOST_WORK = 1000, 50, 60_000  # for one call


class Spent(Exception):
    """The search has done all the work that it was allowed."""


class Bench:
    def __init__(self, namespace: Namespace, key: Key, task: Task, rules: Rules, layouts: Layouts, work: int) -> None:
        self.sandbox = Sandbox(namespace, [*key.classes, *(name.partition(".")[0] for name in task.defines)])
        self.key, self.task, self.left = key, replace(task, cases=list(task.cases)), work
        self.cases = list(range(len(task.cases)))
        self.neighbours: list[int] = []  # further cases, which are not the author's
        self.is_late: Callable[[], bool] = lambda: False
        self._rules, self._layouts = rules, layouts
        self._sizes = [_size(case) for case in task.cases]
        kinds = {kind_of(part) for case in task.cases[:5] for each in case.call.arguments for part in parts_of(each)}
        self.has_arrays = bool(kinds & {"array", "table", "series"})
        self._call_work = CALL_WORK + (5 * TABLE_WORK if kinds & {"table", "series"} else 0)

    def add_neighbours(self, reference: Mapping[str, object]) -> None:
        """The reference says what is right on each."""
        scope = self.sandbox.scope
        own = {name: lookup(scope, name) for name in reference}
        for name, definition in reference.items():
            install(scope, name, definition)
        for call in neighbours_of([case.call for case in self.task.cases if not case.by_rule]):
            self.sandbox.guard.left = MOST_WORK
            outcome = Caller(scope, self.key, self.task, self._layouts).outcome(call)
            if not outcome.error:
                self.neighbours.append(len(self.task.cases))
                self.task.cases.append(TestCase(call, outcome.value))
                self._sizes.append(_size(self.task.cases[-1]))
        for name, definition in own.items():
            install(scope, name, definition)

    @contextmanager
    def running(self, version: Version, notes_lines: bool = False) -> Iterator[None]:
        """Raises SyntaxError if the version is not Python."""
        copies = self.sandbox.copies
        if notes_lines:
            version = {place: each.lines for place, each in enumerate(copies)} | dict(version)
        before = {place: copies[place].function.__code__ for place in version}
        try:
            for place, lines in version.items():
                self.spend(COMPILE_WORK + COMPILE_WORK_A_LINE * len(lines))
                copies[place].function.__code__ = compiled(lines, str(place) if notes_lines else "")
            self.spend(self.sandbox.reset())
            yield
        finally:
            for place, code in before.items():
                copies[place].function.__code__ = code

    def outcome(self, index: int) -> Outcome:
        guard, size = self.sandbox.guard, self._sizes[index]
        guard.left = allowed = min(MOST_WORK, ALLOWED_WORK + ALLOWED_WORK_AN_ITEM * size + 5 * self._call_work)
        caller = Caller(self.sandbox.scope, self.key, self.task, self._layouts, most_items=100 + 4 * size)
        outcome = caller.outcome(self.task.cases[index].call)
        if outcome.error and outcome.error.name == "KeyboardInterrupt":
            raise Spent
        self.spend(allowed - max(guard.left, 0) + self._call_work + CALL_WORK_AN_ITEM * size)
        return outcome

    def result(self, index: int) -> Result:
        return Result(self.key, self.task, index, self.outcome(index), self._rules)

    def failing(self, indices: Sequence[int]) -> set[int]:
        return {index for index in indices if not self.result(index).passed}

    def size(self, index: int) -> int:
        return self._sizes[index]

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0 or self.is_late():
            raise Spent


def _size(case: TestCase) -> int:
    return sum(map(size_of, [*case.call.arguments, case.expected]))
