"""Draws a notebook's figures as pictures."""

import base64
import io
import os
import struct
import zlib

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL.PngImagePlugin import putchunk

DPI = 80
MOST_PIXELS_A_SIDE = 2000
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
PLAIN_RGBA = bytes([8, 6, 0, 0, 0])  # 8 bits for each of four channels, deflated, not interlaced
NO_FILTER = 0


def picture_of(figure: Figure) -> str:
    """A PNG, as base64."""
    dpi = min(DPI, MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    canvas = figure.canvas
    canvas.print_figure(os.devnull, format="raw", dpi=dpi, bbox_inches=None)  # the canvas keeps the pixels
    pixels = np.asarray(canvas.buffer_rgba()) if isinstance(canvas, FigureCanvasAgg) else None
    png = io.BytesIO()
    # Cropping to the content, as Jupyter does, lays the figure out twice. Do it only when needed.
    if pixels is None or _spills(figure, pixels):
        canvas.print_figure(png, format="png", dpi=dpi, bbox_inches="tight")
    else:
        _write_png(pixels, png)
    return base64.b64encode(png.getvalue()).decode()


def _write_png(pixels: np.ndarray, file: io.BytesIO) -> None:
    """Without PNG's filters. Pillow tries them on every row, which takes most of its time and gains a plot nothing."""
    height, width, _ = pixels.shape
    rows = np.insert(pixels.reshape(height, -1), 0, NO_FILTER, axis=1)
    file.write(PNG_SIGNATURE)
    putchunk(file, b"IHDR", struct.pack(">II", width, height), PLAIN_RGBA)
    putchunk(file, b"IDAT", zlib.compress(rows.data, level=1))
    putchunk(file, b"IEND")


def _spills(figure: Figure, pixels: np.ndarray) -> bool:
    """Whether anything may lie outside the figure's own frame."""
    edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
    legends = (axes.get_legend() for axes in figure.axes)
    return (
        bool(figure.legends or figure.texts or pixels[0, 0, 3] < 255)
        or any((edge != pixels[0, 0]).any() for edge in edges)
        or any(legend is not None and legend._bbox_to_anchor is not None for legend in legends)  # type: ignore[attr-defined]
    )
