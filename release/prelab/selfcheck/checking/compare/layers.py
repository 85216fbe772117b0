"""Whether a panel shows one layer of the reference's figure, and what is amiss if it does not."""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from ..evidence import Layer, Panel
from ..key import Options
from .known_points import NO_POINTS, ROUNDED, KnownPoints


class Fit(IntEnum):
    """The nearer to the reference, the higher."""

    ABSENT = 0  # nothing of that kind is drawn
    OTHER_DATA = 1
    OTHER_X = 2
    OTHER_Y = 3
    OTHER_VALUES = 4  # under the right labels
    OTHER_GROUPS = 5  # the right bars, put together otherwise
    PAIRS_BROKEN = 6
    EXTRA_ROWS = 7
    ROWS_MISSING = 8
    OTHER_BINS = 9
    OUT_OF_ORDER = 10
    OTHER_STYLE = 11  # markers for a line, or a line for markers
    SHOWN = 12


def family(layer: Layer) -> str:
    """What a reader would call it."""
    if layer.sample is not None:
        return "histogram"
    names = {
        "markers": "scatter plot",
        "bars": "bar chart",
        "steps": "histogram",
        "boxes": "box plot",
        "grid": "heat map",
    }
    return names.get(layer.kind, "line")


def fit(wanted: Layer, home: Panel, panels: Sequence[Panel], options: Options) -> Fit:
    """`home` is the reference's panel. Markers may be spread over the student's."""
    if wanted.kind == "markers":
        return _markers(wanted, home, panels, options.enough)
    by_family: dict[str, Callable[[Panel], Fit]] = {
        "line": lambda panel: _line(wanted, home, panel),
        "histogram": lambda panel: _histogram(wanted, panel, options.same_bins),
        "bar chart": lambda panel: _by_label(wanted, merged(panel, "bars")),
        "box plot": lambda panel: _by_label(wanted, merged(panel, "boxes")),
        "heat map": lambda panel: _grid(wanted, panel),
    }
    return max(map(by_family[family(wanted)], panels), default=Fit.ABSENT)


def merged(panel: Panel, kind: str) -> Layer | None:
    """All the bars, or boxes, of a panel as one layer: some libraries draw each colour by itself."""
    layers = [layer for layer in panel.layers if layer.kind == kind and len(layer.labels) == len(layer.points)]
    if not layers:
        return None
    points = np.vstack([layer.points for layer in layers])
    labels = [label for layer in layers for label in layer.labels]
    drawn = np.isfinite(points).all(axis=1) & ((points[:, 1] != 0) | (kind == "boxes"))
    return Layer(
        layers[0].kind, points[drawn], labels=[label for label, kept in zip(labels, drawn, strict=True) if kept]
    )


def _alike(got: np.ndarray, wanted: np.ndarray, share: float = ROUNDED) -> bool:
    if got.shape != wanted.shape or not np.isfinite(wanted).any():
        return False
    reach = share * (float(np.nanmax(wanted) - np.nanmin(wanted)) or float(np.nanmax(abs(wanted))))
    return bool(np.allclose(got, wanted, rtol=1e-9, atol=reach, equal_nan=True))


def _markers(wanted: Layer, home: Panel, panels: Sequence[Panel], enough: float) -> Fit:
    own, everything = KnownPoints(wanted.finite), KnownPoints(home.points(marked_only=True))
    series = [layer for panel in panels for layer in panel.series if layer.kind != "note" and len(layer.finite)]
    marked = [layer for layer in series if layer.marked]

    def shown_by(layers: Sequence[Layer]) -> float:
        return float(own.found(np.vstack([NO_POINTS, *(layer.finite for layer in layers)])).mean())

    if shown_by([layer for layer in marked if everything.among(layer.finite).mean() >= enough]) >= enough:
        return Fit.SHOWN
    if shown_by(marked) >= enough:
        return Fit.EXTRA_ROWS
    if shown_by([layer for layer in series if layer.joined]) >= enough:
        return Fit.OTHER_STYLE
    if not marked:
        return Fit.ABSENT
    return _other_points(everything, np.vstack([layer.finite for layer in marked]))


def _other_points(known: KnownPoints, points: np.ndarray) -> Fit:
    if known.among(points).mean() > 0.9:
        return Fit.ROWS_MISSING
    right_x, right_y = ((known.places(points[:, axis], axis) >= 0).mean() > 0.9 for axis in (0, 1))
    if right_x and right_y and np.ptp(points, axis=0).all():
        return Fit.PAIRS_BROKEN
    if right_x or right_y:
        return Fit.OTHER_Y if right_x and np.ptp(points[:, 0]) else Fit.OTHER_X
    return Fit.OTHER_DATA


def _line(wanted: Layer, home: Panel, panel: Panel) -> Fit:
    best = Fit.ABSENT
    for layer in panel.series[:200]:
        if (layer.joined or layer.marked) and len(layer.finite) > 1:
            # Each library has numbers of its own for dates and words.
            found = _one_line(wanted, layer, by_order="number" not in (home.x_axis, panel.x_axis))
            if not layer.joined and not wanted.marked:
                found = Fit.OTHER_STYLE if found is Fit.SHOWN else Fit.ABSENT
            best = max(best, found)
    return best


def _one_line(wanted: Layer, layer: Layer, by_order: bool) -> Fit:
    goal, drawn = wanted.finite, layer.finite
    for points in (drawn, drawn[::-1]) if not by_order else (drawn,):
        counts_from_one = np.array_equal(goal[:, 0], np.arange(len(goal))) and np.array_equal(
            points[:, 0], goal[:, 0] + 1
        )
        if _alike(points[:, 1], goal[:, 1]) and (by_order or counts_from_one or _alike(points[:, 0], goal[:, 0])):
            return Fit.SHOWN
    if np.ptp(goal[:, 0]) == 0:  # an upright line
        return Fit.SHOWN if np.allclose(drawn[:, 0], goal[0, 0], rtol=ROUNDED) else Fit.OTHER_DATA
    if _follows(wanted, layer):
        return Fit.SHOWN
    known = KnownPoints(goal)
    if known.found(drawn).all():
        return Fit.OUT_OF_ORDER if known.among(drawn).all() else Fit.EXTRA_ROWS
    return _other_points(known, drawn)


def _follows(wanted: Layer, layer: Layer) -> bool:
    """Whether it is the same straight line or smooth curve, worked out at other places."""
    goal, drawn = (points[points[:, 0].argsort()] for points in (wanted.finite, layer.finite))
    if np.ptp(drawn[:, 0]) == 0:
        return False
    shared = min(goal[-1, 0], drawn[-1, 0]) - max(goal[0, 0], drawn[0, 0])
    ends = np.interp(goal[:, 0], goal[[0, -1], 0], goal[[0, -1], 1])
    if _alike(ends, goal[:, 1], 1e-7):
        slope = (goal[-1, 1] - goal[0, 1]) / np.ptp(goal[:, 0])
        miss = abs(goal[0, 1] + slope * (drawn[:, 0] - goal[0, 0]) - drawn[:, 1]).max()
        return bool(shared > 0 and miss <= ROUNDED * (np.ptp(goal[:, 1]) or abs(goal[0, 1])))
    steps = np.diff(goal[:, 0])
    is_a_grid = len(goal) >= 20 and np.allclose(steps, steps[0]) and not np.allclose(goal[:, 0], goal[:, 0].round())
    in_order = len(set(np.sign(np.diff(layer.finite[:, 0]))) - {0}) == 1
    if not is_a_grid or not in_order or len(drawn) < 15 or shared < 0.8 * np.ptp(goal[:, 0]):
        return False
    inside = drawn[(goal[0, 0] <= drawn[:, 0]) & (drawn[:, 0] <= goal[-1, 0])]
    return bool(np.all(abs(np.interp(inside[:, 0], *goal.T) - inside[:, 1]) <= 0.01 * np.ptp(goal[:, 1])))


def tidy_label(label: str) -> str:
    text = label.replace("\N{MINUS SIGN}", "-").strip().casefold()
    try:
        return f"{float(text):.6g}"
    except ValueError:
        return " ".join(text.replace("_", " ").split())


def _by_label(wanted: Layer, drawn: Layer | None) -> Fit:
    if drawn is None or not len(drawn.points):
        return Fit.ABSENT

    def in_order(layer: Layer, only: set[str] | None = None) -> tuple[list[str], np.ndarray]:
        values = layer.points if layer.kind == "boxes" else layer.points[:, 1:]
        rows = sorted(zip(map(tidy_label, layer.labels), values.tolist(), strict=True))
        rows = [row for row in rows if only is None or row[0] in only]
        return [label for label, _ in rows], np.array([numbers for _, numbers in rows])

    (labels, goal), (own_labels, values) = in_order(wanted), in_order(drawn)
    if own_labels == labels and (_alike(values, goal) or _is_rounded(values, goal)):
        return Fit.SHOWN
    shared = set(labels) & set(own_labels)
    if _alike(np.sort(values, axis=0), np.sort(goal, axis=0)):
        if not _alike(_totals(own_labels, values), _totals(labels, goal)) and len(set(labels)) < len(labels):
            return Fit.OTHER_GROUPS
        # Under other words, the same values are taken for the same bars. A label that is kept has to be right.
        keeps_pairs = not shared or _alike(in_order(drawn, shared)[1], in_order(wanted, shared)[1])
        are_only_places = all(label.lstrip("-").replace(".", "").isdigit() for label in (*labels, *own_labels))
        return Fit.SHOWN if keeps_pairs or (are_only_places and wanted.kind == "boxes") else Fit.PAIRS_BROKEN
    if shared and _alike(in_order(drawn, shared)[1], in_order(wanted, shared)[1]):
        return Fit.ROWS_MISSING if set(labels) - shared else Fit.EXTRA_ROWS
    return Fit.OTHER_VALUES if own_labels == labels else Fit.OTHER_DATA


def _is_rounded(values: np.ndarray, goal: np.ndarray) -> bool:
    is_near = np.allclose(values, goal, rtol=0, atol=0.01 * abs(goal).max())
    return is_near and any(np.allclose(values, goal.round(digits)) for digits in range(-3, 4))


def _totals(labels: list[str], values: np.ndarray) -> np.ndarray:
    """Of the bars under each label, from the smallest."""
    return np.sort([values[np.array(labels) == label].sum() for label in set(labels)])


def _histogram(wanted: Layer, panel: Panel, same_bins: bool) -> Fit:
    best = Fit.ABSENT
    for layer in panel.layers:
        if layer.kind in ("bars", "steps") and layer.widths is not None and np.isfinite(layer.points).all():
            best = max(best, _one_histogram(wanted, layer, same_bins))
    return best


def _one_histogram(wanted: Layer, layer: Layer, same_bins: bool) -> Fit:
    middles, heights = layer.points.T
    if _alike(heights, wanted.points[:, 1], 1e-6) and _alike(middles, wanted.points[:, 0], 1 / len(middles)):
        return Fit.SHOWN
    if wanted.sample is None or layer.widths is None or len(heights) < min(3, len(wanted.points)) or not heights.any():
        return Fit.OTHER_DATA
    sample, gaps = np.sort(wanted.sample), np.diff(middles)
    # Bars may be drawn narrower than their bins.
    widths = np.full(len(middles), gaps[0]) if len(gaps) and np.allclose(gaps, gaps[0]) else layer.widths
    edges, slack = np.append(middles - widths / 2, middles[-1] + widths[-1] / 2), 1e-7 * (np.ptp(sample) or 1)
    fewest, most = np.searchsorted(sample, edges - slack), np.searchsorted(sample, edges + slack, side="right")
    are_counts = np.allclose(heights, heights.round()) and not np.isclose(heights.sum(), 100)
    for weights in (heights, heights * widths):  # counts or shares, then densities
        running = np.append(0, weights.cumsum()) / weights.sum() * len(sample)
        if np.all((fewest - 0.01 <= running) & (running <= most + 0.01)):
            if are_counts and heights.sum() != len(sample):
                break
            return Fit.OTHER_BINS if same_bins and len(heights) != len(wanted.points) else Fit.SHOWN
    room = most[1:] - fewest[:-1]
    if are_counts and heights.sum() < len(sample) and np.all(heights <= room):
        return Fit.ROWS_MISSING
    if np.all(np.diff(heights) >= 0) and np.isclose(heights[-1], len(sample)):
        return Fit.OTHER_DATA  # it is cumulative
    if are_counts and heights.sum() > len(sample) and fewest[0] == 0 and np.all(heights >= fewest[1:] - most[:-1]):
        return Fit.EXTRA_ROWS if most[-1] == len(sample) and np.count_nonzero(room) > 1 else Fit.OTHER_DATA
    return Fit.OTHER_DATA


def _grid(wanted: Layer, panel: Panel) -> Fit:
    return max((_one_grid(wanted, layer) for layer in panel.layers if layer.kind == "grid"), default=Fit.ABSENT)


def _one_grid(wanted: Layer, layer: Layer) -> Fit:
    goal, table = wanted.points, layer.points
    if table.shape != goal.shape:
        if table.shape == goal.shape[::-1]:
            return Fit.OTHER_DATA
        return Fit.ROWS_MISSING if table.size < goal.size else Fit.EXTRA_ROWS
    options = [table, table[::-1]]
    rows, columns = _order(layer.labels, wanted.labels), _order(layer.column_labels, wanted.column_labels)
    if rows and columns:
        options = [table[np.ix_(rows, columns)], *([] if rows != sorted(rows) or _has_words(layer) else options)]
    for option in options:
        if goal.shape[0] == goal.shape[1] and _alike(goal.T, goal):  # one half of it says everything
            option = np.where(np.isnan(option), option.T, option)
            option = np.where(np.isnan(option) & np.eye(len(goal), dtype=bool), goal, option)
        if _alike(np.where(np.isnan(goal), np.nan, option), goal, 0.006):
            return Fit.SHOWN
    return Fit.PAIRS_BROKEN if _alike(np.sort(table, axis=None), np.sort(goal, axis=None)) else Fit.OTHER_VALUES


def _order(labels: list[str], wanted: list[str]) -> list[int]:
    """Where each of the wanted labels is, if both have the same ones."""
    own = list(map(tidy_label, labels))
    if sorted(own) != sorted(map(tidy_label, wanted)) or len(set(own)) < len(own):
        return []
    return [own.index(tidy_label(label)) for label in wanted]


def _has_words(layer: Layer) -> bool:
    return any(letter.isalpha() for label in layer.labels for letter in label)
