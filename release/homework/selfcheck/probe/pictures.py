"""Finds known data in what was drawn, whatever units it was drawn in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from .plain import Json, unpack
from .verdicts import Verdict, wrong

Conversion = Callable[[np.ndarray], np.ndarray]
NO_POINTS = np.empty((0, 2))


@dataclass(frozen=True)
class Series:
    points: np.ndarray  # shape (k, 2), which may hold nan
    kind: str  # "markers", "line", "both", "bars" or "note"

    @property
    def marked(self) -> bool:
        return self.kind in ("markers", "both")

    @property
    def finite(self) -> np.ndarray:
        return self.points[np.isfinite(self.points).all(axis=1)]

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


@dataclass(frozen=True)
class Panel:
    """One pair of axes."""

    series: Sequence[Series]
    labelled: bool = True
    text_axis: bool = False  # Matplotlib was given strings, and spaced them evenly

    @classmethod
    def read(cls, data: Json) -> "Panel":
        series = [Series(unpack(points), kind) for kind, points in data["series"]]
        dots = [each for each in series if len(each.points) == 1 and each.marked]
        if len(dots) > 2:  # drawn a point at a time
            series = [each for each in series if len(each.points) > 1 or not each.marked]
            series.append(Series(np.vstack([each.points for each in dots]), "markers"))
        return cls(series, data["labelled"], data["text_axis"])

    def points(self, marked_only: bool = False) -> np.ndarray:
        return np.vstack([NO_POINTS, *(each.finite for each in self.series if each.marked or not marked_only)])

    def converted(self, x: Conversion, y: Conversion) -> "Panel":
        series = [
            replace(each, points=np.column_stack([x(each.points[:, 0]), y(each.points[:, 1])])) for each in self.series
        ]
        return replace(self, series=series)

    def transposed(self) -> "Panel":
        return replace(self, series=[replace(each, points=each.points[:, ::-1]) for each in self.series])


def drawn_right(panels: Sequence[Panel]) -> Verdict:
    remark = (
        ""
        if any(panel.labelled for panel in panels)
        else " Label both axes, with units, so that a reader knows what they show."
    )
    return Verdict("right", f"Right.{remark}")


def nothing_drawn(panels: Sequence[Panel]) -> Verdict | None:
    """The verdict if there is no data in these panels to judge."""
    if not panels:
        return wrong("Nothing was drawn. Run the cell with your plot, then this check.", "no-figure")
    if not any(each.kind != "note" for panel in panels for each in panel.series):
        return wrong("The figure has axes, but nothing is drawn on them.", "empty-figure")
    if any(panel.text_axis for panel in panels):
        return wrong(
            "An axis was given text, so its values are spaced evenly. Turn them into numbers.",
            "text-not-numbers",
        )
    return None


class Table:
    """Two columns of known data, whose values are whole multiples of `steps`."""

    def __init__(self, rows: Json, steps: Sequence[float], subsets: Sequence[slice] = ()) -> None:
        self.rows = np.asarray(rows, dtype=float)
        self._steps = np.asarray(steps)
        self._subsets = [self.rows, *(self.rows[subset] for subset in subsets)]
        self._keys = self._on_grid(self.rows)

    def _on_grid(self, points: np.ndarray) -> np.ndarray:
        x, y = np.round(points / self._steps).T
        return x + 1j * y

    def found(self, points: np.ndarray) -> np.ndarray:
        """For each row of the table, whether it is among the points."""
        return np.isin(self._keys, self._on_grid(points))

    def among(self, points: np.ndarray) -> np.ndarray:
        """For each point, whether it is a row of the table."""
        return np.isin(self._on_grid(points), self._keys)

    def holds(self, series: Series) -> bool:
        """Whether the series is mostly rows of the table."""
        points = series.finite
        return len(points) > 0 and bool(self.among(points).mean() > 0.5)

    def in_own_units(self, panel: Panel) -> Panel:
        """The panel in the table's units, if a change of units shows the table in it."""
        best, most = panel, max(self.found(panel.points()).sum(), 0.05 * len(self.rows))
        if most > 0.15 * len(self.rows):
            return panel
        for x, y in self._conversions(panel):
            candidate = panel.converted(x, y)
            if (count := self.found(candidate.points()).sum()) > most:
                best, most = candidate, count
        return best

    def _conversions(self, panel: Panel) -> Iterator[tuple[Conversion, Conversion]]:
        clouds = [each.finite for each in panel.series if len(each.finite) > 20 and not each.straight()][:6]
        if len(clouds) > 1 or not clouds:
            clouds.append(np.vstack(clouds) if clouds else panel.points(marked_only=True))
        for cloud in clouds:
            if 20 < len(cloud) <= 2 * len(self.rows):
                yield from product(self._along(cloud, 0), self._along(cloud, 1))

    def _along(self, cloud: np.ndarray, axis: int) -> Iterator[Conversion]:
        """The ways back from one drawn axis that land most of its values on the table's."""
        step, known = self._steps[axis], np.round(self.rows[:, axis] / self._steps[axis])
        drawn = cloud[:, axis]
        ways: list[Conversion] = [np.asarray, np.exp, lambda values: 10**values]
        if np.ptp(drawn) > 0:
            # A subset may lack the largest values, so each of them is tried as the drawn maximum.
            ways += [_affine(top / drawn.max(), 0) for top in np.unique(self.rows[:, axis])[-8:]]
            for subset in (rows[:, axis] for rows in self._subsets if len(rows) == len(drawn)):
                scale = subset.std() / drawn.std()
                ways.append(_affine(scale, subset.mean() - scale * drawn.mean()))
        fits = [np.isin(np.round(way(drawn) / step), known).mean() for way in ways]
        return (way for way, fit in zip(ways, fits, strict=True) if fit > 0.9 and fit == max(fits))


def _affine(scale: float, shift: float) -> Conversion:
    return lambda values: values * scale + shift
