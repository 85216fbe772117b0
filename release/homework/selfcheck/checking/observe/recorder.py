"""Watches a notebook as its cells run."""

import builtins
import warnings
from typing import Any

from ..evidence import CellRecord
from ..key import Key
from . import calls, loops
from .definitions import Namespace, install, is_stub, lookup
from .failures import describe_error
from .figures import FigureWatcher
from .trials import deprecation_in

MOST_LAYOUTS = 50


class Recorder:
    def __init__(self, shell: Any) -> None:
        self.namespace: Namespace = shell.user_ns
        self._shell = shell
        self._figures = FigureWatcher()
        self._definitions: dict[str, object] = {}
        self._variables: dict[str, int] = {}
        self._deprecation = ""
        self._key = Key()
        self._calls, self._loops = calls.CallWatcher({}, {}), loops.LoopWatcher(())

    def watch(self, key: Key) -> None:
        self._key = key
        watched = {name: task.options.watched for task in key.tasks if task.options.watched for name in task.defines}
        self._calls, self._loops = calls.CallWatcher(watched, key.classes), loops.LoopWatcher(watched)
        vars(builtins).update({calls.HOOK: self._calls.wrap, loops.HOOK: self._loops.note})
        if watched:
            self._shell.ast_transformers.append(self._calls)
        if key.of_kind("step") and watched:  # a step may do by itself what the watched functions would
            self._shell.ast_transformers.append(self._loops)

    def listen_for_deprecations(self) -> None:
        show = warnings.showwarning

        def note_and_show(message: Any, category: type[Warning], filename: str, *details: Any, **more: Any) -> None:
            if "site-packages" not in filename:  # a library's own habits are not the student's
                self._deprecation = self._deprecation or deprecation_in(message, category)
            show(message, category, filename, *details, **more)

        warnings.showwarning = note_and_show

    def forget(self) -> None:
        """Drop what was seen since the last cell, because a check did it."""
        self._figures.take()
        self._calls.take()
        self._loops.take()

    def after_cell(self, error: BaseException | None, keeps_answers: bool = False) -> CellRecord:
        """The record of what ran since the last one. With `keeps_answers`, a stub does not replace an answer."""
        record = CellRecord(calls=self._calls.take(), loops=self._loops.take(), deprecation=self._deprecation)
        self._deprecation = ""
        record.panels, record.fault = self._figures.take()
        if error is not None:
            record.error = describe_error(error, self.namespace)
        for task in self._key.of_kind("function"):
            record.defined += [name for name in task.defines if self._was_defined(name, keeps_answers)]
        if any(task.options.any_layout for task in self._key.tasks):
            self._note_layouts(record)
        return record

    def _was_defined(self, name: str, keeps_answers: bool) -> bool:
        now, before = lookup(self.namespace, name), self._definitions.get(name)
        if now is before or now is None:
            return False
        if keeps_answers and is_stub(now):
            if before is not None:
                install(self.namespace, name, before)
            return False
        self._definitions[name] = now
        return True

    def _note_layouts(self, record: CellRecord) -> None:
        for name, value in list(self.namespace.items()):
            if name.startswith("_") or self._variables.get(name) == id(value):
                continue
            self._variables[name] = id(value)
            if len(record.layouts) < MOST_LAYOUTS and (layout := calls.layout_of(value)):
                record.layouts[name] = layout
