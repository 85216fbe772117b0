"""Spares Matplotlib work that it repeats in every figure or every fork. No pixel changes."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any

import matplotlib.axis
import matplotlib.font_manager
import matplotlib.markers

# All three are used through private names, which a test watches.
Axis: Any = matplotlib.axis.Axis
MarkerStyle: Any = matplotlib.markers.MarkerStyle
font_manager: Any = matplotlib.font_manager


def spare_the_ticks() -> None:
    """They are most of the work in an ordinary figure."""
    draw, set_marker = Axis.draw, MarkerStyle._set_marker

    @wraps(draw)
    def draw_with_one_layout(axis: Any, renderer: Any) -> None:
        # Matplotlib places the ticks three times to draw an axis, and lays each of their labels out as often.
        if not axis.get_visible():
            return
        with ExitStack() as once:
            once.enter_context(_first_result_only(axis, "_update_ticks"))
            once.enter_context(_first_result_only(axis, "_get_ticklabel_bboxes"))
            for tick in axis._update_ticks():
                once.enter_context(_first_result_only(tick.label1, "_get_layout"))
            draw(axis, renderer)

    def share_strokes(style: Any, marker: Any) -> None:
        # Each new tick would make three deep copies of a shape that never changes.
        if isinstance(marker, MarkerStyle) and not marker.is_filled():
            vars(style).update(vars(marker))
        else:
            set_marker(style, marker)

    Axis.draw, MarkerStyle._set_marker = draw_with_one_layout, share_strokes


@contextmanager
def _first_result_only(artist: Any, method: str) -> Iterator[None]:
    work, results = getattr(artist, method), list[Any]()

    def first_result(*args: Any, **kwargs: Any) -> Any:
        if not results:
            results.append(work(*args, **kwargs))
        return results[0]

    vars(artist)[method] = first_result
    try:
        yield
    finally:
        del vars(artist)[method]


class _FileInMemory(io.BytesIO):
    def __init__(self, name: str, mode: str) -> None:
        with io.FileIO(name, mode) as file:
            super().__init__(file.read())
        self.name = name


def keep_fonts() -> None:
    """The fonts that this process loads are held in memory, and its forks use them.

    Matplotlib would read the file for each letter, and open it anew in a fork, so as not to share a position in it.
    """
    load, warm_process = font_manager._get_font, os.getpid()
    kept: dict[object, Any] = {}

    def kept_or_loaded(*args: Any, **kwargs: Any) -> Any:
        key = (args, tuple(kwargs.items()))
        if key not in kept and os.getpid() == warm_process:
            # Given an open file, a font would not know its path, which a PDF needs.
            with _opening_in_memory():
                kept[key] = load(*args, **kwargs)
        return kept.get(key) or load(*args, **kwargs)

    font_manager._get_font = kept_or_loaded


@contextmanager
def _opening_in_memory() -> Iterator[None]:
    usual = io.open
    vars(io)["open"] = _FileInMemory
    try:
        yield
    finally:
        vars(io)["open"] = usual
