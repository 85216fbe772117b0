"""Draws the data that a plot has to show."""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..checking.evidence import Layer, Panel

STYLES = {"markers": "o", "both": "o-", "line": "-", "band": "-", "note": "x"}


def as_png(panels: Sequence[Panel]) -> bytes:
    figure = Figure(figsize=(5.6, 3.8), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for layer in panel.layers:
            _draw(axes, layer)
    out = io.BytesIO()
    figure.savefig(out, format="png")
    return out.getvalue()


def _draw(axes: Axes, layer: Layer) -> None:
    if layer.kind == "grid":
        axes.imshow(layer.points, aspect="auto")
        axes.set_xticks(range(len(layer.column_labels)), layer.column_labels, rotation=90)
        axes.set_yticks(range(len(layer.labels)), layer.labels)
    elif layer.kind == "boxes":
        boxes = [{"q1": low, "med": mid, "q3": top, "whislo": low, "whishi": top} for low, mid, top in layer.points]
        axes.bxp(boxes, showfliers=False)
        axes.set_xticks(range(1, len(layer.labels) + 1), layer.labels)
    elif layer.kind in ("bars", "steps"):
        widths = 0.8 if layer.widths is None else layer.widths
        axes.bar(layer.points[:, 0], layer.points[:, 1], widths)
        if layer.labels:
            axes.set_xticks(layer.points[:, 0], layer.labels)
    else:
        axes.plot(layer.points[:, 0], layer.points[:, 1], STYLES[layer.kind], markersize=4)
