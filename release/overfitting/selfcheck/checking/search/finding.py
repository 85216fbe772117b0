"""The search for one change, or two, after which a function passes every case."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ..evidence import Outcome, Suspect, Trial
from ..observe.definitions import lookup
from ..observe.trials import depth_limited, quietly
from .allowed import Refused
from .bench import Bench, Spent, Version
from .hints import HINTS
from .lines import Line
from .statements import Change, changes_to, vocabulary_of

# With fewer cases than these, some change, or some pair of changes, would fit them by chance.
LEAST_YES_OR_NO_CASES, LEAST_CASES_FOR_TWO = 6, 12
MOST_DEPTH = 300
MOST_LEADS = 8  # first changes that are given a second
LISTING_WORK = 30  # for each change
RANKS = {kind: rank for rank, kind in enumerate(HINTS)}


@dataclass
class Attempt:
    """A version, and how it did."""

    version: Version = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)  # one for each change
    failing: set[int] = field(default_factory=set)
    errors: int = 0  # how many of those raise one
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # by case
    doubts: int = 0  # the neighbours that it gets wrong


def find_lines(set_up: Callable[[], Bench]) -> Trial:
    """The suspect lines, and what the changed version gives on each case. Both are empty if none is found."""
    try:
        with quietly(), depth_limited(MOST_DEPTH):
            return _find(set_up())
    except (Refused, Spent):  # its code is more than a sandbox allows, or the work allowed ran out in setting up
        return Trial()
    except Exception:  # a line is only a help, so the verdict stands without it
        return Trial(fault=traceback.format_exc(limit=-3))


def _find(bench: Bench) -> Trial:
    results = {repr(case.expected) for case in bench.task.cases}
    if len(results) < 2 or (len(results) == 2 and len(bench.task.cases) < LEAST_YES_OR_NO_CASES):
        return Trial()
    search = _Search(bench)
    with suppress(Spent):
        search.run()
    if search.best is None:
        return Trial()
    return Trial([search.best.outcomes[index] for index in bench.cases], suspects=search.best.suspects)


class _Search:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._copies = bench, bench.sandbox.copies
        self._own = _students_own(bench)
        self._seen: set[tuple[object, ...]] = set()
        self._wrong_before: set[int] = set()  # the neighbours that the student's own version gets wrong
        self.best: Attempt | None = None

    def run(self) -> None:
        start = Attempt()
        with self._bench.running({}):
            results = [self._bench.result(index) for index in self._bench.cases]
            self._wrong_before = self._bench.failing(self._bench.neighbours)
        if any(each.error and each.error.name == "Refused" for each in results):
            return  # it does something that a sandbox does not allow, so the copy is not true to it
        start.failing = {each.index for each in results if not each.passed}
        if not start.failing:
            return
        start.errors = sum(each.error is not None for each in results)
        leads = self._improve(start)
        if len(self._bench.cases) + len(self._bench.neighbours) < LEAST_CASES_FOR_TWO:
            return
        for lead in sorted(leads, key=lambda lead: (len(lead.failing), lead.errors))[:MOST_LEADS]:
            if self.best is None:
                self._improve(lead)

    def _improve(self, start: Attempt) -> list[Attempt]:
        """Tries each change. Gives the versions that fail fewer cases or raise fewer errors, if they behave anew."""
        leads: dict[str, Attempt] = {}
        order = sorted(self._bench.cases, key=lambda index: (index not in start.failing, self._bench.size(index)))
        for function, change in self._changes(start):
            attempt = self._changed(start, function, change)
            if attempt is None:
                continue
            with suppress(SyntaxError), self._bench.running(attempt.version):
                if not self._is_better(attempt, start, order):
                    continue
                if attempt.failing:
                    leads.setdefault(repr([each.value for each in attempt.outcomes.values()]), attempt)
                elif self._is_believable(attempt):
                    self.best = attempt
                    if not attempt.doubts:
                        break
        return list(leads.values())

    def _is_better(self, attempt: Attempt, start: Attempt, order: list[int]) -> bool:
        """Runs its cases, and stops as soon as the answer is no."""
        must_pass = bool(start.suspects or self.best)
        for index in order:
            result = self._bench.result(index)
            attempt.outcomes[index] = result.outcome
            if result.passed:
                continue
            if must_pass or (result.error and result.error.name in ("OutOfWork", "RecursionError")):
                return False
            attempt.failing.add(index)
            attempt.errors += result.error is not None
            if len(attempt.failing) >= len(start.failing) and attempt.errors >= start.errors:
                return False
        return True

    def _is_believable(self, attempt: Attempt) -> bool:
        """A true repair spoils no neighbour. It may leave some wrong, since there may be a fault that no case shows."""
        wrong = self._bench.failing(self._bench.neighbours)
        attempt.doubts = len(wrong)
        if wrong - self._wrong_before or (wrong and len(attempt.suspects) > 1):
            return False
        return self.best is None or attempt.doubts < self.best.doubts

    def _changed(self, start: Attempt, function: int, change: Change) -> Attempt | None:
        """None if that version has been tried."""
        lines = start.version.get(function, self._copies[function].lines)
        version = {**start.version, function: change.applied(lines)}
        text = tuple((place, line.depth, line.code) for place in sorted(version) for line in version[place])
        if text in self._seen:
            return None
        self._seen.add(text)
        line, name = lines[change.place], self._copies[function].name
        suspect = Suspect(name, line.number - lines[0].number + 1, line.source, change.kind)
        return Attempt(version, [*start.suspects, suspect])

    def _changes(self, start: Attempt) -> Iterator[tuple[int, Change]]:
        """The likeliest kinds first, and within a kind the lines that the fewest passing cases run."""
        runs = self._lines_run(start.version)
        in_all_failing = set.intersection(*(runs[index] for index in start.failing))
        passing = [run for index, run in runs.items() if index not in start.failing]
        found = []
        for function in self._own:
            if (str(function), 1) not in in_all_failing:
                continue
            lines = start.version.get(function, self._copies[function].lines)
            words = vocabulary_of(lines, self._bench.has_arrays)
            reached = [place for place in range(1, len(lines)) if (str(function), place) in in_all_failing]
            changes = []
            for change in changes_to(lines, reached, words):
                self._bench.spend(LISTING_WORK)
                changes.append(change)
            trust = [sum((str(function), place) in run for run in passing) for place in range(len(lines))]
            found += [((RANKS[change.kind], trust[change.place]), function, change) for change in changes]
        for _, function, change in sorted(found, key=lambda each: each[0]):
            yield function, change

    def _lines_run(self, version: Version) -> dict[int, set[tuple[str, int]]]:
        runs = {}
        with self._bench.running(version, notes_lines=True):
            for index in self._bench.cases:
                runs[index] = self._bench.sandbox.guard.lines_run = set()
                self._bench.outcome(index)
        return runs


def _students_own(bench: Bench) -> list[int]:
    """The task's functions and their helpers: not those that were given, or that answer another task."""
    scope = bench.sandbox.scope
    given = {line.strip() for cell in bench.key.given for line in cell.source.splitlines()}
    others = [name for task in bench.key.tasks if task.name != bench.task.name for name in task.defines]
    definitions = [lookup(scope, name) for name in others]
    theirs = [getattr(each, "__func__", each) for each in definitions]

    def is_given(line: Line) -> bool:
        return line.source in given

    copies = enumerate(bench.sandbox.copies)
    return [place for place, each in copies if each.function not in theirs and not all(map(is_given, each.lines))]
