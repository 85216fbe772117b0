"""Lets a submission that takes long give up its turn, so that a class does not wait for it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_seconds_left = ContextVar("seconds_left", default=math.inf)


class TurnIsOver(Exception):
    """It says nothing about the work, which has to be run again with its full limits."""


@contextmanager
def turn_of(seconds: float) -> Iterator[None]:
    """For the submission that this thread is running."""
    token = _seconds_left.set(seconds)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def use_up(seconds: float) -> None:
    _seconds_left.set(_seconds_left.get() - seconds)
    if _seconds_left.get() < 0:
        raise TurnIsOver
