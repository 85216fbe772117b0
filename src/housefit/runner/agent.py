"""The grader's hands inside a student's process: it records cells and runs trials."""

import builtins
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

from ..checking.evidence import CellRecord, Trial
from ..checking.key import Key
from ..checking.observe.definitions import Namespace, install
from ..checking.observe.randomness import seed_everything
from ..checking.observe.recorder import Recorder
from ..checking.observe.trials import quietly, run_trial
from ..checking.records import Record, dumps, loads
from ..checking.search.bench import Bench
from ..checking.search.finding import find_lines
from ..messages import Ready, RunCell, Search, TrialRequest
from ..stand_ins import unpack
from .habits import forgive_habits
from .versions import Version


class _Idle(ModuleType):
    """Takes the place of the self-check, which no mark depends on. Every use of it does nothing."""

    __path__: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        return None


class Agent:
    as_text = staticmethod(dumps)

    def __init__(self, shell: Any) -> None:
        self._shell, self._recorder = shell, Recorder(shell)
        self._namespace: Namespace = shell.user_ns
        self._key = Key()
        self._versions: list[Version] = []
        self._last: Version | None = None
        self._section, self._version_before = "", -1
        self.record = CellRecord()
        shell.events.register("post_run_cell", self._after_cell)

    def answer(self, text: str) -> Record:
        """For a real kernel, where requests come as text and the kernel itself runs the cell."""
        return self.handle(loads(text, Record))

    def handle(self, request: Record) -> Record:
        if isinstance(request, TrialRequest):
            return self._trial(request)
        if isinstance(request, Key):
            self._begin(request)
        elif isinstance(request, RunCell):
            self._before_cell(request)
        return Ready()

    def _begin(self, key: Key) -> None:
        self._key = key
        self._recorder.watch(key)
        seed_everything()
        if key.tasks:
            idle = sys.modules["selfcheck"] = sys.modules["housefit.judge.in_kernel"] = _Idle("selfcheck")
            vars(builtins).update(check=idle, explore=idle, hidden_test=idle)
            forgive_habits(self._shell)

    def _before_cell(self, request: RunCell) -> None:
        self.record, self._version_before = CellRecord(), -1
        is_new_section = request.section != self._section
        if is_new_section and request.section in (task.name for task in self._key.of_kind("value")):
            self._version_before = self._save_version()
        self._section = request.section

    def _after_cell(self, result: Any) -> None:
        self.record = self._recorder.after_cell(result.error_before_exec or result.error_in_exec, keeps_answers=True)
        self.record.version_before = self._version_before
        if self.record.defined:
            self.record.version = self._save_version()
        for task in self._key.of_kind("value", "choice"):
            if task.name == self._section:  # a later cell may change the value in place
                trial = run_trial(self._namespace, self._key, task, [task.cases[0].call])
                for outcome in trial.outcomes:
                    self.record.values[task.name] = outcome.value

    def _save_version(self) -> int:
        self._versions.append(Version.of(self._namespace))
        return len(self._versions) - 1

    def _trial(self, request: TrialRequest) -> Trial:
        self._last = self._last or Version.of(self._namespace)
        [*self._versions, self._last][request.version].restore(self._namespace)
        if request.search:
            return find_lines(partial(self._bench, request, request.search))
        for packed in request.stand_ins:
            for name, definition in unpack(packed, self._namespace).items():
                install(self._namespace, name, definition)
        for source in request.cells:
            with quietly(), suppress(Exception):  # then the variable is left wrong, or not defined
                exec(self._shell.transform_cell(source), self._namespace)
        task = self._key.task(request.task)
        return run_trial(self._namespace, self._key, task, request.calls, request.layouts, bool(request.stand_ins))

    def _bench(self, request: TrialRequest, search: Search) -> Bench:
        key, (reference, *stand_ins) = replace(self._key, given=search.given), request.stand_ins
        rules = {search.task.name: unpack(search.rule, {})} if search.rule else {}
        bench = Bench(self._namespace, key, search.task, rules, request.layouts, search.work)
        for packed in stand_ins:
            bench.sandbox.adopt(unpack(packed, bench.sandbox.scope))
        bench.add_neighbours(unpack(reference, bench.sandbox.scope))
        return bench
