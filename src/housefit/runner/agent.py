"""The grader's hands inside a student's process: it records cells and runs trials."""

import builtins
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..modules import load_module
from ..probe.functions import Namespace, install, is_stub, lookup
from ..probe.plain import Json
from ..probe.recorder import Recorder
from ..probe.rubric import Rubric
from ..probe.trials import run_trial


class _Idle(ModuleType):
    """Takes the place of the self-check, which no mark depends on. Every use of it does nothing."""

    __path__: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        return None


@dataclass(frozen=True)
class _Version:
    """What every name meant at one moment, so that a later cell cannot spoil a finished function."""

    names: Namespace
    members: list[tuple[Any, Namespace]]  # of the notebook's classes and the modules that it imported

    @classmethod
    def of(cls, namespace: Namespace) -> "_Version":
        owners = [
            value
            for value in namespace.values()
            if type(value) is ModuleType or (isinstance(value, type) and value.__module__ == "__main__")
        ]
        return cls(dict(namespace), [(owner, dict(vars(owner))) for owner in owners if owner not in (sys, builtins)])

    def restore(self, namespace: Namespace) -> None:
        namespace.clear()
        namespace.update(self.names)
        for owner, members in self.members:
            if isinstance(owner, ModuleType):
                vars(owner).update(members)
                continue
            for name in vars(owner).keys() - members.keys():
                delattr(owner, name)
            for name, member in members.items():
                if vars(owner).get(name) is not member:
                    setattr(owner, name, member)


class Agent:
    def __init__(self, shell: Any, rubric_path: str) -> None:
        self._rubric: Rubric = load_module(Path(rubric_path)).RUBRIC if rubric_path else Rubric([])
        self._recorder = Recorder(shell, self._rubric)
        self._namespace: Namespace = shell.user_ns
        self._defined: dict[str, Any] = {}
        self._versions: list[_Version] = []
        self._last: _Version | None = None
        self.record: Json = None
        shell.events.register("post_run_cell", self._after_cell)
        if rubric_path:
            idle = sys.modules["selfcheck"] = _Idle("selfcheck")
            vars(builtins).update(check=idle, explore=idle)

    def begin(self) -> None:
        """Seed the shared generators, so that unseeded code gets the same mark every time."""
        random.seed(0)
        np.random.seed(0)

    def _after_cell(self, result: Any) -> None:
        self.record = self._recorder.after_cell(result)
        changed = [part.name for part in self._rubric.functions if sum(map(self._was_defined, part.defines))]
        if changed:
            self.record |= {"defined": changed, "version": len(self._versions)}
            self._versions.append(_Version.of(self._namespace))

    def _was_defined(self, name: str) -> bool:
        """Whether the last cell gave the name a new definition. A stub never replaces an answer."""
        now, before = lookup(self._namespace, name), self._defined.get(name)
        if now is before or now is None:
            return False
        if is_stub(now):
            if before is not None:
                install(self._namespace, name, before)
            return False
        self._defined[name] = now
        return True

    def trial(self, request: Json) -> Json:
        self._last = self._last or _Version.of(self._namespace)
        [*self._versions, self._last][request["version"]].restore(self._namespace)
        for name, source in request["stand_ins"].items():
            scope = {box: self._namespace.get(box) for box in self._rubric.boxes}
            exec("from __future__ import annotations\n" + source, scope)
            install(self._namespace, name, scope[name.rpartition(".")[2]])
        part: Any = self._rubric[request["part"]]
        return run_trial(self._namespace, self._rubric, part, request["cases"], trace=bool(request["stand_ins"]))
