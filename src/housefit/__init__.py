"""The housefit engine: releases, grades and returns Jupyter assignments.

An assignment's reference module imports `function`, `value`, `plot` and `choice` from here.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .judge.authoring import Case, Edge, choice, function, plot, step, value

__all__ = ["Case", "Edge", "choice", "function", "plot", "step", "value"]


def __getattr__(name: str) -> object:
    """They are imported on first use, so that `housefit --help` is instant."""
    if name not in __all__:
        raise AttributeError(f"housefit has no {name!r}. An assignment is written with {', '.join(__all__)}.")
    from .judge import authoring

    return getattr(authoring, name)
