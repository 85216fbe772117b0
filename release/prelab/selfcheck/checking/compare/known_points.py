"""Finds known data in what was drawn, whatever units it was drawn in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..evidence import Layer, Panel

Conversion = Callable[[np.ndarray], np.ndarray]
NO_POINTS = np.empty((0, 2))
FEW = 100  # so few points may well have been rounded
ROUNDED, EXACT = 2e-3, 1e-5  # how far a point may be from its place, as a share of the axis


def converted(panel: Panel, x: Conversion, y: Conversion) -> Panel:
    def convert(layer: Layer) -> Layer:
        if layer.kind in ("boxes", "grid"):
            return replace(layer, points=y(layer.points))
        return replace(layer, points=np.column_stack([x(layer.points[:, 0]), y(layer.points[:, 1])]))

    return replace(panel, layers=[convert(layer) for layer in panel.layers])


def transposed(panel: Panel) -> Panel:
    def turn(layer: Layer) -> Layer:
        if layer.kind == "grid":
            return replace(layer, points=layer.points.T, labels=layer.column_labels, column_labels=layer.labels)
        return layer if layer.kind in ("boxes", "bars", "steps") else replace(layer, points=layer.points[:, ::-1])

    return replace(panel, layers=[turn(layer) for layer in panel.layers], x_axis=panel.y_axis, y_axis=panel.x_axis)


def scaled(factor: float, shift: float = 0) -> Conversion:
    return lambda values: values * factor + shift


class KnownPoints:
    """Two columns of data. `parts` are sets of its rows that may be drawn, and scaled, by themselves."""

    def __init__(self, rows: ArrayLike, parts: Sequence[np.ndarray] = ()) -> None:
        self.rows = np.asarray(rows, dtype=float)
        self._parts = [self.rows, *parts]
        self._values = [np.unique(column) for column in self.rows.T]
        share = ROUNDED if len(self.rows) <= FEW else EXACT
        self._reach = [share * (np.ptp(values) or abs(values[0]) or 1) for values in self._values]
        self._keys = self.keys_of(self.rows)

    def places(self, drawn: np.ndarray, axis: int) -> np.ndarray:
        """For each number, which of the column's values it is, or -1."""
        values = self._values[axis]
        above = np.clip(np.searchsorted(values, drawn), 0, len(values) - 1)
        below = np.maximum(above - 1, 0)
        nearest = np.where(abs(values[below] - drawn) < abs(values[above] - drawn), below, above)
        return np.where(abs(values[nearest] - drawn) <= self._reach[axis], nearest, -1)

    def keys_of(self, points: np.ndarray) -> np.ndarray:
        """For each point, a number that it shares with the same row of the data, or -1."""
        x, y = self.places(points[:, 0], 0), self.places(points[:, 1], 1)
        return np.where((x < 0) | (y < 0), -1, x * len(self._values[1]) + y)

    def found(self, points: np.ndarray) -> np.ndarray:
        """For each row of the data, whether it is among the points."""
        return np.isin(self._keys, self.keys_of(points))

    def among(self, points: np.ndarray) -> np.ndarray:
        """For each point, whether it is a row of the data."""
        return np.isin(self.keys_of(points), self._keys)

    def holds(self, layer: Layer) -> bool:
        """Whether the layer is mostly rows of the data."""
        points = layer.finite
        return len(points) > 0 and bool(self.among(points).mean() > 0.5)

    def in_own_units(self, panel: Panel) -> Panel:
        """The panel in the data's units, if a change of scale, a shift or a logarithm shows the data in it."""
        best, most = panel, max(self.found(panel.points()).sum(), 0.05 * len(self.rows))
        if most > 0.15 * len(self.rows):
            return panel
        for x, y in self._conversions(panel):
            candidate = converted(panel, x, y)
            if (count := self.found(candidate.points()).sum()) > most:
                best, most = candidate, count
        return best

    def _conversions(self, panel: Panel) -> Iterator[tuple[Conversion, Conversion]]:
        clouds = [each.finite for each in panel.series if len(each.finite) > 20 and not each.straight()][:6]
        if len(clouds) > 1 or not clouds:
            clouds.append(np.vstack(clouds) if clouds else panel.points(marked_only=True))
        for cloud in clouds:
            if 20 < len(cloud) <= 2 * len(self.rows):
                yield from product(self._along(cloud[:, 0], 0), self._along(cloud[:, 1], 1))

    def _along(self, drawn: np.ndarray, axis: int) -> list[Conversion]:
        """The ways back from one drawn axis that land most of its values on the data's."""
        ways: list[Conversion] = [np.asarray, np.exp, lambda values: 10**values]
        if np.ptp(drawn) > 0:
            # A part may lack the largest values, so each of them is tried as the drawn maximum.
            ways += [scaled(top / drawn.max()) for top in self._values[axis][-8:]]
            for column in (rows[:, axis] for rows in self._parts if len(rows) == len(drawn)):
                factor = column.std() / drawn.std()
                ways.append(scaled(factor, column.mean() - factor * drawn.mean()))
        fits = [(self.places(way(drawn), axis) >= 0).mean() for way in ways]
        return [way for way, fit in zip(ways, fits, strict=True) if fit > 0.9 and fit == max(fits)]
