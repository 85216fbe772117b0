"""The `check` that a student calls from the notebook."""

import importlib
import os
import textwrap
from collections.abc import Mapping
from typing import Any

from IPython.core.getipython import get_ipython

from ..compare.rules import Rules
from ..compare.run_history import Run, RunHistory
from ..compare.verdicts import Verdict
from ..evidence import CellRecord
from ..key import Key
from ..observe.definitions import lookup
from ..observe.recorder import Recorder
from ..records import dumps
from .boxes import Saved, show_check, show_summary
from .cell_log import CellLog, Entry, source_digest
from .live_verdicts import LiveVerdicts


class CheckFailed(Exception):
    """Raised only under nbgrader, whose Validate button looks for errors."""

    def _render_traceback_(self) -> list[str]:
        return textwrap.wrap(str(self), 76)  # Validate cuts longer lines


def public_rules(key: Key, package: str) -> Rules:
    rules = {}
    for task in key.tasks:
        if task.options.rule:
            module, _, function = task.options.rule.partition(".")
            rules[task.name] = getattr(importlib.import_module(f"{package}.{module}"), function)
    return rules


class SelfCheck:
    def __init__(self, key: Key, package: str) -> None:
        """`package` holds the assignment's own rules."""
        self._shell: Any = get_ipython()
        if self._shell is None:
            raise ImportError("The self-check works inside a notebook. Open the .ipynb file in Jupyter.")
        self.key, self._rules, self._log = key, public_rules(key, package), CellLog(key)
        self.recorder = Recorder(self._shell)
        self.recorder.watch(key)
        self.recorder.listen_for_deprecations()
        self._cell: Any = None  # what IPython says about the cell that is running
        self._has_checked = False
        self._shell.events.register("pre_run_cell", self._before_cell)
        self._shell.events.register("post_run_cell", self._after_cell)
        vars(self._shell)["selfcheck"] = self

    def __call__(self, name: str) -> None:
        """Check one task."""
        task = self.key.task(name)
        self._note_this_cell_so_far()
        self._log.place(task)
        verdict = self._verdicts([name])[name]
        show_check(task, verdict, self._saved({name: verdict}))
        is_left_to_marking = verdict.state == "unconfirmed" or os.environ.get("NBGRADER_EXECUTION") == "autograde"
        if verdict.state != "right" and not is_left_to_marking and os.environ.get("NBGRADER_EXECUTION"):
            raise CheckFailed(f"{name}: {verdict.message}")

    def summary(self) -> None:
        """Check every task, and say what the work would earn and what to hand in."""
        self._note_this_cell_so_far()
        verdicts = self._verdicts([task.name for task in self.key.tasks if task.points])
        show_summary(self.key, verdicts, self._saved(verdicts))

    def unfinished(self) -> list[str]:
        """The marked functions that do not pass yet."""
        verdicts = self._verdicts([task.name for task in self.key.of_kind("function") if task.points])
        return [name for name, verdict in verdicts.items() if verdict.share < 1]

    def history_as_text(self) -> str:
        """For a hidden test, whose copy of these classes may be another one."""
        return dumps(RunHistory([entry.run for entry in self._log.current]))

    def _verdicts(self, names: list[str]) -> dict[str, Verdict]:
        live = LiveVerdicts(self.key, self._rules, self._log, self.recorder.namespace)
        try:
            return {name: live.of(self.key.task(name)) for name in names}
        finally:
            self.recorder.forget()

    def _saved(self, verdicts: Mapping[str, Verdict]) -> Saved:
        saved = {}
        for name, verdict in verdicts.items():
            home = self._log.home_of(name)
            source = source_digest(home.run.source) if home else ""
            saved[name] = {"state": verdict.state, "mistake": verdict.mistake, "source": source}
        return saved

    def _note_this_cell_so_far(self) -> None:
        """A check may stand in the same cell as the work that it checks."""
        record = self.recorder.after_cell(None)
        lines = [line for line in self._cell.raw_cell.splitlines() if line.strip()] if self._cell else []
        has_work = any(not line.startswith(("check(", "check.", "#", "hidden_test", "from housefit")) for line in lines)
        if has_work and not self._has_checked:
            self._note(record)
        self._has_checked = True

    def _before_cell(self, info: Any) -> None:
        self._cell, self._has_checked = info, False
        request = getattr(self._shell, "parent_header", None) or {}
        self._log.delete(request.get("metadata", {}).get("deletedCells", []))

    def _after_cell(self, result: Any) -> None:
        if result is None or self._cell is None:
            return
        record = self.recorder.after_cell(result.error_before_exec or result.error_in_exec)
        if not self._has_checked:
            self._note(record)

    def _note(self, record: CellRecord) -> None:
        definitions = {name: lookup(self.recorder.namespace, name) for name in record.defined}
        cell_id = getattr(self._cell, "cell_id", None) or ""
        self._log.add(Entry(Run(record, self._cell.raw_cell), cell_id, self._number(), definitions))

    def _number(self) -> int:
        return max(1, len(self._shell.user_ns.get("In", [])) - 1)
