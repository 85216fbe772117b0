"""Reads how a figure tells its parts apart: by colour, by its legend, and by how its bars stand."""

import zlib
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..evidence import Layer

MOST_BARS = 400


class Legend:
    """A legend is tied to what it names only by their looks."""

    def __init__(self, axes: Axes) -> None:
        self._names: dict[float, str] = {}
        for legend in filter(None, [axes.get_legend(), *axes.figure.legends]):
            for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
                for colour in _colours(handle)[:1]:
                    self._names[colour] = "" if colour in self._names else text.get_text()

    def describe(self, layer: Layer, artist: Any) -> Layer:
        if not (layer.kind == "markers" or self._names):
            return layer
        colours = _colours(artist)
        if len(set(colours)) == 1:
            layer.name = self._names.get(colours[0], "")
        if layer.kind == "markers" and len(colours) in (1, len(layer.points)):
            layer.looks = np.broadcast_to(colours + _shape(artist), len(layer.points))
        return layer


def _colours(artist: Any) -> np.ndarray:
    """Each as one number."""
    colours: Any
    if isinstance(artist, Line2D):
        colours = to_rgba_array(artist.get_color())
    elif isinstance(artist, PathCollection):
        values = artist.get_array()
        colours = artist.get_facecolor() if values is None else artist.to_rgba(values)
        colours = colours if len(colours) else artist.get_edgecolor()
    elif isinstance(artist, Patch):
        colours = to_rgba_array(artist.get_facecolor())
    else:
        return np.empty(0)
    return np.round(np.reshape(colours, (-1, 4))[:, :3] * 255) @ [1.0, 2**8, 2**16]


def _shape(artist: Any) -> int:
    if isinstance(artist, Line2D):
        return zlib.crc32(str(artist.get_marker()).encode()) % 1000 * 2**24
    paths = artist.get_paths() if isinstance(artist, PathCollection) else ()
    return np.size(paths[0].vertices) * 2**24 if len(paths) == 1 else 0


def how_bars_stand(axes: Axes) -> Literal["apart", "stacked", "over each other"]:
    """Whether two of them share a place, and whether one then starts where the other ends."""
    starts: dict[float, list[float]] = {}
    for bars in (each for each in axes.containers if isinstance(each, BarContainer)):
        for bar in bars[:MOST_BARS]:
            place, start, length = bar.get_x() + bar.get_width() / 2, bar.get_y(), bar.get_height()
            if bars.orientation == "horizontal":
                place, start, length = bar.get_y() + bar.get_height() / 2, bar.get_x(), bar.get_width()
            if abs(length) > 0:
                starts.setdefault(round(float(place), 9), []).append(start)
    shared = [each for each in starts.values() if len(each) > 1]
    if not shared:
        return "apart"
    return "stacked" if any(len(set(each)) > 1 for each in shared) else "over each other"
