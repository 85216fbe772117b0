"""Draws a notebook's figures as pictures."""

import base64
import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 80
MOST_PIXELS_A_SIDE = 2000


def picture_of(figure: Figure) -> str:
    """A PNG, as base64."""
    dpi = min(DPI, MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    canvas, raw, png = figure.canvas, io.BytesIO(), io.BytesIO()
    canvas.print_figure(raw, format="raw", dpi=dpi, bbox_inches=None)
    pixels = np.asarray(canvas.buffer_rgba()) if isinstance(canvas, FigureCanvasAgg) else None
    # Cropping to the content, as Jupyter does, lays the figure out twice. Do it only when needed.
    if pixels is None or _spills(figure, pixels):
        canvas.print_figure(png, format="png", dpi=dpi, bbox_inches="tight")
    else:
        Image.fromarray(pixels).convert("RGB").save(png, "png", compress_level=1)
    return base64.b64encode(png.getvalue()).decode()


def _spills(figure: Figure, pixels: np.ndarray) -> bool:
    """Whether anything may lie outside the figure's own frame."""
    edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
    legends = (axes.get_legend() for axes in figure.axes)
    return (
        bool(figure.legends or figure.texts or pixels[0, 0, 3] < 255)
        or any((edge != pixels[0, 0]).any() for edge in edges)
        or any(legend is not None and legend._bbox_to_anchor is not None for legend in legends)  # type: ignore[attr-defined]
    )
