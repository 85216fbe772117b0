"""What happened while a notebook ran, in the form that the rules for plots read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .pictures import Panel
from .plain import Json, unpack


@dataclass(frozen=True)
class Calls:
    """One cell's calls of one watched function, with arguments of the same shapes."""

    function: str
    shapes: list[list[int]]
    count: int
    firsts: np.ndarray  # a row a call: the first argument, if it was a few numbers
    results: np.ndarray  # a row a call: the result, likewise
    second: np.ndarray  # the second argument of the first call, if it was numeric
    samples: list[Json]  # the first few results, whatever they were


@dataclass
class Run:
    """One of the student's cells, run once."""

    record: Json  # from the recorder
    source: str
    home: str = ""  # the answer cell that it is; "" for a cell that the student added
    section: str = ""  # the last answer cell at or above it

    @property
    def error(self) -> Json:
        return self.record.get("error")

    @cached_property
    def panels(self) -> list[Panel]:
        return [Panel.read(panel) for figure in self.record.get("figures", []) for panel in figure]

    @cached_property
    def calls(self) -> list[Calls]:
        arrays = ("firsts", "results", "second")
        return [Calls(**log | {name: unpack(log[name]) for name in arrays}) for log in self.record.get("calls", [])]

    @cached_property
    def leftovers(self) -> list[tuple[str, np.ndarray]]:
        """The numbers that the notebook's variables held after this cell."""
        return [(name, unpack(array)) for name, array in self.record.get("leftovers", [])]


@dataclass
class Story:
    runs: list[Run]
    failing: Sequence[str] = ()  # the function parts that do not work

    def calls(self, *functions: str) -> list[Calls]:
        return [calls for run in self.runs for calls in run.calls if calls.function in functions]

    def error_in(self, section: str) -> Json:
        """What stopped the work on an answer cell. A stub does not count if the work is beside it."""
        runs = [run for run in self.runs if run.section == section]
        start = max((index for index, run in enumerate(runs) if run.home), default=0)
        error = next((run.error for run in runs[start:] if run.error), None)
        if not error or not error.get("stub"):
            return error
        beside = [run for run in runs if run.error is not error]
        real = [run.error for run in beside if run.error and not run.error.get("stub")]
        if real:
            return real[-1]
        return None if any(run.panels or run.calls for run in beside) else error
