"""Watches a notebook as its cells run."""

import builtins
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from .calls import HOOK, CallWatcher, as_array
from .failures import describe_error
from .figures import FigureWatcher
from .functions import Namespace
from .plain import Json, bare, pack, plain
from .rubric import Rubric

MOST_LEFTOVERS = 300
MOST_LEFTOVER_NUMBERS = 1_500_000


class Recorder:
    def __init__(self, shell: Any, rubric: Rubric) -> None:
        self.namespace: Namespace = shell.user_ns
        self._rubric = rubric
        self._figures = FigureWatcher()
        self._calls = CallWatcher(rubric.watch, rubric.boxes)
        setattr(builtins, HOOK, self._calls.wrap)
        shell.ast_transformers.append(self._calls)

    def forget(self) -> None:
        """Drop what was seen since the last cell, because a probe did it."""
        self._figures.take()
        self._calls.take()

    def after_cell(self, result: Any) -> Json:
        """The record of the cell that just gave IPython's `result`, or with None, of this cell so far."""
        error = None if result is None else result.error_before_exec or result.error_in_exec
        figures, calls = self._figures.take(), self._calls.take()
        return {
            "error": None if error is None else describe_error(error, self.namespace),
            "figures": figures,
            "calls": calls,
            "leftovers": self._leftovers() if figures else [],
        }

    def _leftovers(self) -> list[Json]:
        kept: list[Json] = []
        room = MOST_LEFTOVER_NUMBERS
        for name, value in reversed(list(self.namespace.items())):
            if not name.startswith("_") and name not in ("In", "Out"):
                for array in self._arrays(value, depth=2):
                    if array.size <= room and len(kept) < MOST_LEFTOVERS:
                        kept.append([name, pack(array)])
                        room -= array.size
        return kept

    def _arrays(self, value: Any, depth: int) -> Iterator[np.ndarray]:
        if type(value).__name__ in self._rubric.boxes:
            value, depth = bare(plain(value, self._rubric.boxes, most=30)), 0
        if isinstance(value, int | float | list | tuple | np.ndarray | np.number) and (
            (array := as_array(value, MOST_LEFTOVER_NUMBERS)) is not None
        ):
            yield array
        elif depth and isinstance(value, list | tuple | dict):
            for item in islice(value.values() if isinstance(value, dict) else value, 8):
                yield from self._arrays(item, depth - 1)
