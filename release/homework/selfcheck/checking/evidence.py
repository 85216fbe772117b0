"""What is observed of a notebook: of each cell as it runs, and of its functions when they are called."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from .records import Record
from .values import Value

Stop = Literal["endless", "out-of-memory", "out-of-time", "disk-full", "too-many-processes", "too-much-output", "crash"]
LayerKind = Literal["markers", "line", "both", "band", "bars", "steps", "boxes", "grid", "note"]
AxisKind = Literal["number", "text", "date"]


@dataclass
class Failure(Record):
    """An exception, or a stop by the grader."""

    name: str
    text: str = ""
    line: str = ""  # the last of the notebook's own code that led to it
    inside: str = ""  # the function that holds that line, or "<module>"
    missing: str = ""  # the name, attribute or module that was not found
    bases: list[str] = field(default_factory=list)  # the classes that it derives from
    errno: int | None = None
    stopped: Stop | None = None
    in_arguments: bool = False  # it came from making the arguments, before the call

    @property
    def is_stub(self) -> bool:
        return self.name == "NotImplementedError" and self.inside == "<module>"


@dataclass
class Layer(Record):
    """One thing drawn on a pair of axes."""

    kind: LayerKind
    # Rows of x and y, which may hold nan. For bars and steps: the middle of each, and its length.
    # For boxes: the three quartiles of each. For a grid: the table itself.
    points: np.ndarray
    widths: np.ndarray | None = None  # of bars and steps
    labels: list[str] = field(default_factory=list)  # of each bar, box or row of a grid
    column_labels: list[str] = field(default_factory=list)
    sample: np.ndarray | None = None  # in a key: the values that a histogram counts
    name: str = ""  # what the legend calls a line, or a set of bars or markers of one colour
    looks: np.ndarray | None = None  # for each marker, a number that stands for its colour and shape

    @property
    def marked(self) -> bool:
        return self.kind in ("markers", "both")

    @property
    def joined(self) -> bool:
        return self.kind in ("line", "both", "band")

    @property
    def finite(self) -> np.ndarray:
        is_finite = np.isfinite(self.points)
        return self.points if is_finite.all() else self.points[is_finite.all(axis=1)]

    def straight(self) -> tuple[float, float] | None:
        """The intercept and slope, if the points lie on one line that is not upright."""
        x, y = self.finite.T
        if self.kind == "note" or len(x) < 2 or np.ptp(x) == 0:
            return None
        left, right = x.argmin(), x.argmax()
        slope = (y[right] - y[left]) / (x[right] - x[left])
        intercept = y[left] - slope * x[left]
        bend = np.abs(intercept + slope * x - y).max()
        return (float(intercept), float(slope)) if bend <= 0.02 * np.ptp(y) + 1e-9 else None


@dataclass
class Panel(Record):
    """One pair of axes."""

    layers: list[Layer]
    labelled: bool = True
    x_axis: AxisKind = "number"
    y_axis: AxisKind = "number"
    has_shapes: bool = False  # which may be no layer, as contours and the slices of a pie are not
    bars_stand: Literal["apart", "stacked", "over each other"] = "apart"
    groups: int = 1  # how many looks its markers have
    neighbours: int = 0  # the other panels of its figure
    scales: list[str] = field(default_factory=lambda: ["linear", "linear"])  # of x and y, as Matplotlib names them
    error_bars: np.ndarray | None = None  # a row for each: its lower and its upper end

    @property
    def series(self) -> list[Layer]:
        """The layers that are rows of x and y."""
        return [layer for layer in self.layers if layer.kind not in ("boxes", "grid")]

    def points(self, marked_only: bool = False) -> np.ndarray:
        return np.vstack([np.empty((0, 2)), *(each.finite for each in self.series if each.marked or not marked_only)])


@dataclass
class Layout(Record):
    """The form of an argument that holds numbers."""

    container: Literal["array", "matrix", "list", "pandas"]
    shape: list[int]
    usual_shape: list[int] = field(default_factory=list)  # of that argument in the task's first case


@dataclass
class Calls(Record):
    """One cell's calls of one watched function, with arguments of the same shapes."""

    function: str
    layouts: list[Layout | None]
    count: int
    firsts: np.ndarray  # a row a call: the first argument, if it was a few numbers
    results: np.ndarray  # likewise the result. If only one of the two is watched, the other may skip late calls
    second: np.ndarray  # the second argument of the first call, if it held numbers
    samples: list[Value]  # the first few results and the last, whatever they were


@dataclass
class CellRecord(Record):
    error: Failure | None = None
    panels: list[Panel] = field(default_factory=list)
    calls: list[Calls] = field(default_factory=list)
    loops: list[np.ndarray] = field(default_factory=list)  # for each, a row a pass: the numbers that it carries on
    values: dict[str, Value] = field(default_factory=dict)  # of the tasks' variables
    layouts: dict[str, Layout] = field(default_factory=dict)  # of the variables that it set
    defined: list[str] = field(default_factory=list)  # the function tasks that it gave a new definition
    version: int = -1  # under which the grader's agent kept the names as they were after it
    version_before: int = -1  # likewise before it, if it is work on a variable
    deprecation: str = ""  # a library's warning that something which it did will stop working
    fault: str = ""  # an error of our own, in observing it


@dataclass
class Outcome(Record):
    """One call."""

    value: Value = None
    error: Failure | None = None
    changed_inputs: bool = False
    fell_off_the_end: bool = False  # it gave None without reaching a `return`
    printed: str = ""


@dataclass
class Suspect(Record):
    """A line of the student's, where a small change helps to make every case pass."""

    function: str
    number: int  # the `def` is line 1
    source: str
    kind: str  # of the change: one of `search.hints.HINTS`


@dataclass
class Trial(Record):
    """One task, on its cases."""

    outcomes: list[Outcome] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # the functions that are not defined
    stubs: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)  # the other tasks that it called, if that was traced
    libraries: list[str] = field(default_factory=list)  # those among the discouraged that it uses
    deprecation: str = ""
    stopped: Failure | None = None
    suspects: list[Suspect] = field(default_factory=list)  # from a search, whose outcomes are the changed version's
    fault: str = ""  # an error of our own, in a search
