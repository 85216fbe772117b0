"""Keeps track of a live notebook: which cells have run, which task each is, and which runs are out of date.

A kernel sees only code. JupyterLab adds our cells' ids and says which cells were deleted, VS Code has ids of its own,
and other front ends have none. There a cell is known by what it defines, its likeness, and the check that follows it.
"""

import ast
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from ..compare.run_history import Run
from ..key import Key, Task

MOST_ENTRIES = 300
ALIKE = 0.8  # how much of a cell's text an edit leaves


@dataclass(eq=False)
class Entry:
    run: Run
    cell_id: str
    number: int  # as the notebook shows it beside the cell
    definitions: dict[str, object] = field(default_factory=dict)  # of the tasks' functions
    is_current: bool = True  # its cell has been neither run again nor deleted


@lru_cache(maxsize=512)
def names_bound(source: str) -> frozenset[str]:
    """The global names that a cell sets."""
    try:
        waiting: list[ast.AST] = list(ast.parse(re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", source)).body)
    except (SyntaxError, ValueError):
        return frozenset()
    names = set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return frozenset(names)


def source_digest(source: str) -> str:
    return hashlib.sha256("".join(source.split()).encode(errors="replace")).hexdigest()[:12]


class CellLog:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._homes = {task.cell_id: task.name for task in key.tasks if task.cell_id}
        self._our_ids = {cell.id for cell in key.given if cell.id} | self._homes.keys()
        self._given = {cell.source.strip() for cell in key.given}
        self._stubs = {task.stub.strip() for task in key.tasks}
        self.entries: list[Entry] = []
        self.has_our_ids = False

    @property
    def current(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_current]

    def home_of(self, task: str) -> Entry | None:
        return next((entry for entry in reversed(self.current) if entry.run.home == task), None)

    def is_later(self, entry: Entry, other: Entry) -> bool:
        return self.entries.index(entry) > self.entries.index(other)

    def add(self, entry: Entry) -> None:
        self.has_our_ids = self.has_our_ids or entry.cell_id in self._our_ids
        run = entry.run
        is_bare_stub = run.source.strip() in self._stubs and not names_bound(run.source)  # they are all alike
        for earlier in self.current:
            is_a_repeat = earlier.run.source == run.source and not is_bare_stub
            if earlier.cell_id == entry.cell_id and (entry.cell_id or is_a_repeat):
                earlier.is_current = False
                run.home, run.section = earlier.run.home, earlier.run.section
        if run.source.strip() in self._given and not run.record.defined:
            return
        self.entries = [*self.entries[-MOST_ENTRIES:], entry]
        if entry.cell_id in self._homes:
            self._make_home(entry, self._homes[entry.cell_id])
        elif not self.has_our_ids and (task := (not is_bare_stub and self._guess_task(entry)) or run.home):
            self._make_home(entry, task)

    def delete(self, cell_ids: Iterable[str]) -> None:
        deleted = set(cell_ids) - {""}
        for entry in self.entries:
            entry.is_current = entry.is_current and entry.cell_id not in deleted

    def place(self, task: Task) -> None:
        """Take the cells that were run since the last check as the work on this task."""
        fresh = [entry for entry in self.current if not entry.run.section]
        for entry in fresh:
            entry.run.section = task.name
        home = self.home_of(task.name)
        attempts = [entry for entry in fresh if _is_an_attempt(entry.run, task) or _takes_over(entry, home)]
        if attempts and not self.has_our_ids and (home is None or self.is_later(attempts[-1], home)):
            self._make_home(attempts[-1], task.name)

    def stale_names(self) -> set[str]:
        """What only a cell that has since been changed or deleted defined. The kernel still has it."""
        current = {name for entry in self.current for name in names_bound(entry.run.source)}
        current |= {name for cell in self._key.given for name in names_bound(cell.source)}
        old = {name for entry in self.entries if not entry.is_current for name in names_bound(entry.run.source)}
        return old - current

    def _make_home(self, entry: Entry, task: str) -> None:
        for other in self.current:
            if other is not entry and other.run.home == task:
                other.is_current = False
        entry.run.home = entry.run.section = task

    def _guess_task(self, entry: Entry) -> str:
        source = entry.run.source
        written = set(re.findall(r"(?m)^(?:def +(\w+)|(\w+) *=(?!=))", source))
        names = {function or variable for function, variable in written}
        for task in self._key.tasks:
            if names & {name.rpartition(".")[2] for name in task.defines}:
                return task.name
        for task in self._key.of_kind("function"):  # a misspelt name
            short = [name.rpartition(".")[2] for name in task.defines]
            if any(get_close_matches(function, short, cutoff=0.85) for function, _ in written):
                return task.name
        likeness = {}
        for task in self._key.tasks:
            home = self.home_of(task.name)
            given = names_bound(task.stub) if task.kind == "step" else frozenset()
            if len(given) > 1 and given <= names:
                return task.name
            if home and task.kind != "plot":  # one plot is too like another
                likeness[task.name] = SequenceMatcher(None, home.run.source[:2000], source[:2000], False).ratio()
        return max((name for name in likeness if likeness[name] >= ALIKE), key=likeness.__getitem__, default="")


def _is_an_attempt(run: Run, task: Task) -> bool:
    if task.kind == "function":
        return bool(run.error and not run.error.inside)  # it could not even be read
    return bool(
        run.error or run.did_something or (task.kind == "plot" and re.search(r"\b(plt|plot|sns)\b", run.source))
    )


def _takes_over(entry: Entry, home: Entry | None) -> bool:
    return home is not None and len(names_bound(entry.run.source) & names_bound(home.run.source)) > 1
