"""Reads the data out of a figure, whichever library drew it on Matplotlib."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator, UnitData
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.dates import DateLocator
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Polygon, StepPatch
from matplotlib.text import Annotation
from matplotlib.ticker import FixedLocator

from ..evidence import AxisKind, Layer, LayerKind, Panel
from .looks import Legend, how_bars_stand

MOST_LAYERS = 6_000  # a panel: room for a table drawn a point at a time
MOST_POINTS = 50_000  # a layer; a longer one is thinned evenly
MOST_ERROR_BARS = 500
MOST_NUMBERS_A_FIGURE = 600_000
NOT_DRAWN = (None, "None", "none", "", " ")


@dataclass
class _Boxes:
    """One call of `bxp`, which every library's box plot ends in. Its lines do not say what they stand for."""

    quartiles: list[list[float]]
    medians: list[Any]
    artists: set[int]


_BOXES: WeakKeyDictionary[Axes, list[_Boxes]] = WeakKeyDictionary()


def note_boxes(axes: Axes, drawn: dict[str, list[Any]], args: Sequence[Any], kwargs: dict[str, Any]) -> None:
    statistics = args[0] if args else kwargs["bxpstats"]
    quartiles = [[box["q1"], box["med"], box["q3"]] for box in statistics]
    artists = {id(artist) for group in drawn.values() for artist in group}
    _BOXES.setdefault(axes, []).append(_Boxes(quartiles, drawn["medians"], artists))


def read_figure(figure: Figure) -> list[Panel]:
    everywhere = [each for outer in figure.axes for each in (outer, *outer.child_axes) if isinstance(each, Axes)]
    everywhere = [axes for axes in everywhere if axes.get_label() != "<colorbar>"]
    labels = [any(axes.get_xlabel() for axes in everywhere), any(axes.get_ylabel() for axes in everywhere)]
    labelled = sum(labels) + len(figure.texts) >= 2  # labels for a whole figure are among its texts
    panels, room = [], MOST_NUMBERS_A_FIGURE
    for axes in everywhere:
        found = [layer for twin in everywhere if _share_a_frame(axes, twin) for layer in _layers(twin)]
        kept = []
        # If there is too much to keep, keep the dots, then the lines that were drawn last.
        found.reverse()
        for layer in sorted(found, key=lambda each: each.kind == "line")[:MOST_LAYERS]:
            if 0 < layer.points.size <= room:
                kept.append(layer)
                room -= layer.points.size
        panel = Panel(_with_dots_together(kept), labelled, _axis_kind(axes.xaxis), _axis_kind(axes.yaxis))
        panel.has_shapes = any(not isinstance(each, PathCollection) for each in (*axes.collections, *axes.patches))
        panel.bars_stand, panel.neighbours = how_bars_stand(axes), len(everywhere) - 1
        panel.groups = len({look for layer in kept if layer.looks is not None for look in np.unique(layer.looks)})
        panel.scales, panel.error_bars = [axes.get_xscale(), axes.get_yscale()], _error_bars(axes)
        panels.append(panel)
    return panels


def _error_bars(axes: Axes) -> np.ndarray | None:
    sets = [each for bars in axes.containers if isinstance(bars, ErrorbarContainer) for each in bars.lines[2]]
    strokes = [_floats(stroke) for each in sets for stroke in each.get_segments()[:MOST_ERROR_BARS]]
    ends = [np.sort(stroke[:, np.ptp(stroke, axis=0).argmax()]) for stroke in strokes if len(stroke) == 2]
    ends = [each for each in ends if each[0] < each[1]]
    return np.array(ends[:MOST_ERROR_BARS]) if ends else None


def _share_a_frame(axes: Any, other: Any) -> bool:
    if axes is other:
        return True
    shared = axes.get_shared_x_axes().joined(axes, other) or axes.get_shared_y_axes().joined(axes, other)
    return bool(shared and axes.get_position(original=True).bounds == other.get_position(original=True).bounds)


def _with_dots_together(layers: list[Layer]) -> list[Layer]:
    """Points that were drawn one at a time become one layer."""
    dots = [layer for layer in layers if len(layer.points) == 1 and layer.marked]
    if len(dots) <= 2:
        return layers
    others = [layer for layer in layers if len(layer.points) > 1 or not layer.marked]
    looks = np.concatenate([np.zeros(1) if dot.looks is None else dot.looks for dot in dots])
    return [*others, Layer("markers", np.vstack([dot.points for dot in dots]), looks=looks)]


def _axis_kind(axis: Any) -> AxisKind:
    if isinstance(axis.get_major_locator(), DateLocator) or getattr(axis, "freq", None) is not None:  # pandas's
        return "date"
    return "text" if isinstance(axis.get_units(), UnitData) else "number"


def _labels_at(axis: Axis, places: Sequence[float] | np.ndarray) -> list[str]:
    """The text of the nearest tick if the ticks were put there for this data, and otherwise the place itself."""
    ticks = np.asarray(axis.get_majorticklocs())
    if not isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator) or not len(ticks):
        return [f"{place:.6g}" for place in places]
    texts = axis.get_major_formatter().format_ticks(list(ticks))
    reach = np.diff(np.sort(ticks)).min() / 2 if len(ticks) > 1 else 0.5
    labels = []
    for place in places:
        nearest = np.abs(ticks - place).argmin()
        labels.append(texts[nearest] if abs(ticks[nearest] - place) < reach else f"{place:.6g}")
    return labels


def _floats(numbers: Any) -> np.ndarray:
    return np.array(np.ma.filled(np.ma.asarray(numbers, dtype=float), np.nan))


def _series(kind: LayerKind, drawn: Any) -> Layer:
    points = _floats(drawn).reshape(-1, 2)
    return Layer(kind, points[:: len(points) // MOST_POINTS + 1])


def _layers(axes: Axes) -> Iterator[Layer]:
    present = set(map(id, axes.lines))
    box_plots = [each for each in _BOXES.get(axes, []) if present & each.artists]
    parts_of_others = {artist for each in box_plots for artist in each.artists}
    legend = Legend(axes)
    for boxes in box_plots:
        yield _box_layer(axes, boxes)
    for container in axes.containers:
        if isinstance(container, BarContainer):
            yield legend.describe(_bar_layer(axes, container), next(iter(container), None))
        elif isinstance(container, ErrorbarContainer):
            _, caps, bars = container.lines
            parts_of_others.update(map(id, (*caps, *bars)))
    for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.texts):
        is_visible = artist.get_visible() and (artist.get_alpha() is None or np.any(artist.get_alpha()))
        if is_visible and id(artist) not in parts_of_others:
            for layer in _line_layers(axes, artist) if id(artist) in present else _other_layers(axes, artist):
                yield legend.describe(layer, artist)


def _line_layers(axes: Axes, line: Any) -> Iterator[Layer]:
    points = line.get_xydata()
    if line.get_transform() is not axes.transData:  # axline, axhline and axvline
        points = axes.transData.inverted().transform(line.get_transform().transform(points))
    joined = line.get_linestyle() not in NOT_DRAWN and line.get_linewidth() > 0
    marked, every = line.get_marker() not in NOT_DRAWN, line.get_markevery()
    if marked and isinstance(every, list | slice | np.ndarray):
        yield _series("markers", points[every])
        marked = False
    if joined:
        yield _series("both" if marked else "line", points)
    elif marked:
        yield _series("markers", points)
    if line.get_drawstyle() == "steps-post" and len(points) > 2:  # seaborn's histogram as an outline
        yield _steps(points[:, 0], points[:-1, 1])


def _other_layers(axes: Axes, artist: Any) -> Iterator[Layer]:
    if isinstance(artist, PathCollection):
        yield _series("markers", artist.get_offsets())
    elif isinstance(artist, LineCollection):
        yield from (_series("line", segment) for segment in artist.get_segments())
    elif isinstance(artist, QuadMesh):
        rows, columns = (size - 1 for size in np.shape(artist.get_coordinates())[:2])
        yield from _grid(axes, artist.get_array(), rows, columns, middle=0.5)
    elif artist in axes.images:
        rows, columns = artist.get_array().shape[:2]
        yield from _grid(axes, artist.get_array(), rows, columns, middle=0)
    elif isinstance(artist, PolyCollection) and np.size(artist.get_offsets()) <= 2:
        for path in list(artist.get_paths())[:20]:
            outline = _floats(path.vertices)
            half = len(outline) // 2  # it runs along the first edge, then back along the second
            yield from _steps_of(outline) or [_series("band", outline[1:half]), _series("band", outline[-2:half:-1])]
    elif isinstance(artist, Polygon):
        yield from _steps_of(_floats(artist.get_xy()))
    elif isinstance(artist, StepPatch):
        heights, edges, _ = artist.get_data()
        yield from (_steps(edges, heights), _series("band", np.column_stack([edges[:-1], heights])))
    elif isinstance(artist, Ellipse):
        yield _series("markers", artist.get_center())
    elif isinstance(artist, Annotation):
        if artist.xycoords == "data":
            yield _series("note", (axes.convert_xunits(artist.xy[0]), axes.convert_yunits(artist.xy[1])))
    elif hasattr(artist, "get_unitless_position") and artist.get_transform() is axes.transData:
        yield _series("note", artist.get_unitless_position())


def _bar_layer(axes: Axes, bars: Any) -> Layer:
    boxes = _floats([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in bars]).reshape(-1, 4)
    is_flat = bars.orientation == "horizontal"
    start, _, width, length = boxes[:, [1, 0, 3, 2]].T if is_flat else boxes.T
    middles = start + width / 2
    labels = _labels_at(axes.yaxis if is_flat else axes.xaxis, middles) if len(middles) < 1000 else []
    return Layer("bars", np.column_stack([middles, length]), width, labels)


def _box_layer(axes: Axes, boxes: _Boxes) -> Layer:
    medians = _floats([line.get_xydata()[:2] for line in boxes.medians]).reshape(-1, 2, 2)
    is_flat = bool(np.all(medians[:, 0, 0] == medians[:, 1, 0]))
    labels = _labels_at(axes.yaxis if is_flat else axes.xaxis, medians.mean(axis=1)[:, int(is_flat)])
    return Layer("boxes", _floats(boxes.quartiles), labels=labels)


def _grid(axes: Axes, values: Any, rows: int, columns: int, middle: float) -> Iterator[Layer]:
    table = _floats(values).reshape(rows, columns, -1).mean(axis=2)  # the mean of a picture's colours
    labels = (_labels_at(axes.yaxis, np.arange(rows) + middle), _labels_at(axes.xaxis, np.arange(columns) + middle))
    yield Layer("grid", table, None, *labels)


def _steps(edges: Any, heights: Any) -> Layer:
    edges = _floats(edges)
    return Layer("steps", np.column_stack([(edges[:-1] + edges[1:]) / 2, _floats(heights)]), np.diff(edges))


def _steps_of(outline: np.ndarray) -> list[Layer]:
    """The histogram that an outline of upright and level strokes stands for, if it is one."""
    moves = np.diff(outline, axis=0)
    if not 5 < len(outline) < 5000 or not np.all((moves == 0).any(axis=1)):
        return []
    if outline[:, 1].min() != 0 and outline[:, 0].min() == 0:  # it lies on its side
        outline = outline[:, ::-1]
    edges = np.unique(outline[:, 0])
    left, right = np.sort([outline[:-1, 0], outline[1:, 0]], axis=0)
    levels = [outline[:-1, 1][(left < middle) & (middle < right)] for middle in (edges[:-1] + edges[1:]) / 2]
    # A filled outline passes each bin twice: along its top, and along what it stands on.
    return [_steps(edges, [np.ptp(each) if len(each) > 1 else each.sum() for each in levels])]
