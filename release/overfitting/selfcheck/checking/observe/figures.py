"""Notices Matplotlib's figures as they are shown, saved or closed."""

import traceback
from collections import deque
from collections.abc import Callable
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..evidence import Panel
from . import layers

MOST_FIGURES = 12  # a cell: the first half that it draws and the last half


class FigureWatcher:
    """Hooks into Matplotlib for the life of the process."""

    def __init__(self) -> None:
        self._first: list[list[Panel]] = []
        self._last: deque[list[Panel]] = deque(maxlen=MOST_FIGURES // 2)
        self._unread: deque[Figure] = deque(maxlen=MOST_FIGURES)
        self._seen: WeakKeyDictionary[Figure, int] = WeakKeyDictionary()
        self._fault = ""
        _after(Figure, "__init__", lambda figure, *_: self._unread.append(figure))
        _after(FigureCanvasBase, "print_figure", lambda canvas, *_: self._read(canvas.figure))
        _after(Axes, "bxp", layers.note_boxes)

    def take(self) -> tuple[list[Panel], str]:
        """What was drawn since the last call, and any error of ours in reading it."""
        still_open = [figure for figure in self._seen if plt.fignum_exists(getattr(figure, "number", -1))]
        for figure in dict.fromkeys([*self._unread, *still_open[-MOST_FIGURES:]]):
            self._read(figure)
        panels, fault = [panel for figure in (*self._first, *self._last) for panel in figure], self._fault
        self._first, self._fault = [], ""
        self._last.clear()
        self._unread.clear()
        return panels, fault

    def _read(self, figure: Figure) -> None:
        try:
            panels = layers.read_figure(figure)
        except Exception:  # it must not break the student's call, so it goes into the record
            self._fault = traceback.format_exc(limit=-3)
            return
        # An open figure is read after every cell, but belongs only to those that change it.
        mark = hash(tuple((panel.labelled, *(each.points.tobytes() for each in panel.layers)) for panel in panels))
        if panels and mark != self._seen.get(figure):
            (self._first if len(self._first) < MOST_FIGURES // 2 else self._last).append(panels)
        self._seen[figure] = mark


def _after(owner: type, method: str, action: Callable[..., None]) -> None:
    """`action` gets the object, the result, the arguments and the keywords of each call."""
    original = getattr(owner, method)

    @wraps(original)
    def hooked(self: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        result = original(self, *args, **kwargs)
        action(self, result, args, kwargs)
        return result

    setattr(owner, method, hooked)
