"""The search for one change, or two, after which a function passes every case."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ..evidence import Suspect, Trial
from ..observe.definitions import lookup
from ..observe.trials import depth_limited, quietly
from .bench import Bench, Spent, Version
from .hints import HINTS
from .lines import Line
from .statements import Change, changes_inside, changes_of_layout, vocabulary_of

LEAST_CASES = 2  # and as many different results. With fewer, almost any change would fit
MOST_DEPTH = 300
FIRST_LOOK = 3  # failing cases. A version that mends none of them is dropped
MOST_LEADS = 4  # first changes that are given a second
LISTING_WORK = 30  # for each change
RANKS = {kind: rank for rank, kind in enumerate(HINTS)}


@dataclass
class Attempt:
    """A version, and how it did."""

    version: Version = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)  # one for each change
    failing: set[int] = field(default_factory=set)
    doubts: int = 0  # the neighbours that it gets wrong


def find_lines(bench: Bench) -> Trial:
    """The suspect lines, and what the changed version gives on each case. Both are empty if none is found."""
    if len({repr(bench.task.cases[index].expected) for index in bench.cases}) < LEAST_CASES:
        return Trial()
    search = _Search(bench)
    with quietly(), depth_limited(MOST_DEPTH):
        with suppress(Spent):
            search.run()
        if search.best is None:
            return Trial()
        bench.left = max(bench.left, 0) + search.proof_work
        with suppress(Spent), bench.running(search.best.version):
            return Trial([bench.outcome(index) for index in bench.cases], suspects=search.best.suspects)
    return Trial()


class _Search:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._copies = bench, bench.sandbox.copies
        self._own = _students_own(bench)
        self._seen: set[tuple[object, ...]] = set()
        self._wrong_before: set[int] = set()  # the neighbours that the student's own version gets wrong
        self.best: Attempt | None = None
        self.proof_work = 0  # enough to run it on every case once more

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
        leads = self._improve(start)
        leads.sort(key=lambda lead: len(lead.failing))
        for lead in leads[:MOST_LEADS]:
            if self.best:
                return
            self._improve(lead)

    def _improve(self, start: Attempt) -> list[Attempt]:
        """Tries each change. Gives the versions that mend some cases and spoil none."""
        leads: dict[frozenset[int], Attempt] = {}
        failing = sorted(start.failing, key=self._bench.size)
        passing = sorted(set(self._bench.cases) - start.failing, key=self._bench.size)
        for function, change in self._changes(start):
            attempt = self._changed(start, function, change)
            if attempt is None:
                continue
            left = self._bench.left
            with suppress(SyntaxError), self._bench.running(attempt.version):
                if not self._is_better(attempt, failing, passing, must_pass=bool(start.suspects or self.best)):
                    continue
                if attempt.failing:
                    leads.setdefault(frozenset(attempt.failing), attempt)
                elif self._is_believable(attempt):
                    self.best, self.proof_work = attempt, 2 * (left - self._bench.left)
                    if not attempt.doubts:
                        break
        return list(leads.values())

    def _is_better(self, attempt: Attempt, failing: list[int], passing: list[int], must_pass: bool) -> bool:
        for count, index in enumerate(failing, start=1):
            result = self._bench.result(index)
            if result.passed:
                continue
            attempt.failing.add(index)
            is_endless = result.error is not None and result.error.name in ("OutOfWork", "RecursionError")
            if must_pass or is_endless or len(attempt.failing) == count == min(FIRST_LOOK, len(failing)):
                return False
        return all(self._bench.result(index).passed for index in passing)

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
        line, name = lines[change.place], self._copies[function].original.__name__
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
            changes = list(changes_of_layout(lines, words))
            for place in range(1, len(lines)):
                if (str(function), place) in in_all_failing:
                    inside = list(changes_inside(lines, place, words))
                    self._bench.spend(LISTING_WORK * len(inside))
                    changes += inside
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
