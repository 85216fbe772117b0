"""Reads the data out of Matplotlib figures as they are shown, saved or closed."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.category import UnitData
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, StepPatch
from matplotlib.text import Annotation

from .plain import Json, pack

MOST_FIGURES = 12  # a cell: the first half that it draws and the last half
MOST_SERIES = 6_000  # a panel: room for a table drawn a point at a time
MOST_POINTS = 50_000  # a series; a longer one is thinned evenly
MOST_POINTS_A_FIGURE = 300_000
NOT_DRAWN = (None, "None", "none", "", " ")


class FigureWatcher:
    """Hooks into Matplotlib for the life of the process."""

    def __init__(self) -> None:
        self._first: list[Json] = []
        self._last: deque[Json] = deque(maxlen=MOST_FIGURES // 2)
        self._unread: deque[Figure] = deque(maxlen=MOST_FIGURES)
        _before(Figure, "__init__", self._unread.append)
        _before(FigureCanvasBase, "print_figure", lambda canvas: self._read(canvas.figure))

    def take(self) -> list[Json]:
        """The figures drawn since the last call."""
        still_open = [plt._pylab_helpers.Gcf.figs[number].canvas.figure for number in plt.get_fignums()]
        for figure in [*self._unread, *still_open[-MOST_FIGURES:]]:
            self._read(figure)
        figures, self._first = [*self._first, *self._last], []
        self._last.clear()
        self._unread.clear()
        return figures

    def _read(self, figure: Figure) -> None:
        try:
            panels = read_figure(figure)
        except Exception:  # a figure too broken to read must not break the student's call
            return
        # An open figure is read after every cell, but belongs only to those that change it.
        mark = hash(repr(panels))
        if panels and mark != getattr(figure, "_last_read", None):
            figure._last_read = mark  # type: ignore[attr-defined]
            (self._first if len(self._first) < MOST_FIGURES // 2 else self._last).append(panels)


def _before(owner: type, method: str, action: Callable[[Any], None]) -> None:
    original = getattr(owner, method)

    @wraps(original)
    def hooked(self: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        action(self)
        return original(self, *args, **kwargs)

    setattr(owner, method, hooked)


def read_figure(figure: Figure) -> list[Json]:
    panels, room = [], MOST_POINTS_A_FIGURE
    labelled = bool(
        (figure.get_supxlabel() or any(axes.get_xlabel() for axes in figure.axes))
        and (figure.get_supylabel() or any(axes.get_ylabel() for axes in figure.axes))
    )
    everywhere: list[Any] = [each for outer in figure.axes for each in (outer, *outer.child_axes)]
    for axes in (each for each in everywhere if isinstance(each, Axes)):
        series = []
        twins = axes._twinned_axes.get_siblings(axes)  # type: ignore[attr-defined]  # one frame, one picture
        # If there is too much to keep, keep the dots, then the lines that were drawn last.
        found = [each for twin in twins for each in _series(twin)][::-1]
        for kind, drawn in sorted(found, key=lambda each: each[0] == "line")[:MOST_SERIES]:
            points: Any = np.ma.filled(np.ma.asarray(drawn, dtype=float), np.nan).reshape(-1, 2)
            points = points[:: len(points) // MOST_POINTS + 1]
            if 0 < len(points) <= room:
                series.append([kind, pack(points)])
                room -= len(points)
        text_axis = any(isinstance(axis.units, UnitData) for axis in (axes.xaxis, axes.yaxis))
        panels.append({"series": series, "labelled": labelled, "text_axis": text_axis})
    return panels


def _series(axes: Axes) -> Iterator[tuple[str, Any]]:
    for line in filter(_visible, axes.lines):
        points: Any = line.get_xydata()
        if line.get_transform() is not axes.transData:  # axline, axhline and axvline
            points = axes.transData.inverted().transform(line.get_transform().transform(points))
        joined = line.get_linestyle() not in NOT_DRAWN and line.get_linewidth() > 0
        marked, every = line.get_marker() not in NOT_DRAWN, line.get_markevery()
        if marked and isinstance(every, list | slice | np.ndarray):
            yield "markers", points[every]
            marked = False
        if marked or joined:
            yield ("line" if not marked else "both" if joined else "markers"), points
    for collection in filter(_visible, axes.collections):
        if isinstance(collection, PathCollection):
            yield "markers", collection.get_offsets()
        elif isinstance(collection, LineCollection):
            yield from (("line", segment) for segment in collection.get_segments())
        elif type(collection).__name__ == "FillBetweenPolyCollection":  # students may have an older Matplotlib
            for outline in (np.asarray(path.vertices) for path in collection.get_paths()):
                half = len(outline) // 2  # the outline runs along the first edge, then back along the second
                yield from (("line", outline[1:half]), ("line", outline[half + 1 : -1][::-1]))
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            yield "bars", [(bar.get_center()[0], bar.get_y() + bar.get_height()) for bar in bars]
    for patch in axes.patches:
        if isinstance(patch, Ellipse):
            yield "markers", patch.get_center()
        elif isinstance(patch, StepPatch):
            values, edges, _ = patch.get_data()
            yield "line", np.column_stack([edges[:-1], values])
    for text in filter(_visible, axes.texts):
        if isinstance(text, Annotation):
            if text.xycoords == "data":
                yield "note", (axes.convert_xunits(text.xy[0]), axes.convert_yunits(text.xy[1]))
        elif text.get_transform() is axes.transData:
            yield "note", text.get_unitless_position()


def _visible(artist: Any) -> bool:
    return bool(artist.get_visible() and (artist.get_alpha() is None or np.any(artist.get_alpha())))
