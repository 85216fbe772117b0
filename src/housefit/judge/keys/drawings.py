"""Draws a reference's plot, and keeps the data that a student's has to show."""

from collections.abc import Callable
from functools import cache
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np

from ...checking.compare.plots import essentials
from ...checking.evidence import Layer, Panel
from ...checking.observe.figures import FigureWatcher
from ...checking.observe.trials import quietly

_watcher = cache(FigureWatcher)


def drawn_by(draw: Callable[[], object], seed: int = 0) -> list[Panel]:
    """Every library's histogram asks NumPy to count, which is how the values behind it are learned."""
    watcher, count = _watcher(), np.histogram
    counted: list[tuple[np.ndarray, np.ndarray]] = []

    def noting(values: Any, *args: Any, **kwargs: Any) -> Any:
        heights, edges = count(values, *args, **kwargs)
        sample = np.asarray(values, dtype=float).ravel()
        counted.append((sample[(edges[0] <= sample) & (sample <= edges[-1])], edges))
        return heights, edges

    try:
        with quietly(seed), patch.object(np, "histogram", noting):
            draw()
        panels, fault = watcher.take()
    finally:
        plt.close("all")
    if fault:
        raise RuntimeError(f"its figure could not be read:\n{fault}")
    for layer in (layer for panel in panels for layer in panel.layers if layer.kind in ("bars", "steps")):
        layer.sample = next((sample for sample, edges in counted if _counts(layer, sample, edges)), None)
    return essentials(panels)


def _counts(layer: Layer, sample: np.ndarray, edges: np.ndarray) -> bool:
    heights, counts = layer.points[:, 1], np.histogram(sample, edges)[0]
    if len(heights) != len(counts) or not heights.any():
        return False
    return any(np.allclose(heights / heights.sum(), each / each.sum()) for each in (counts, counts / np.diff(edges)))
