"""The seam between grading and whatever runs the code."""

from pathlib import Path
from typing import Protocol

from ..course import Limits
from ..results import Json
from .watchdog import Watchdog


class Session(Protocol):
    """One fresh Python process in one folder. Its methods raise `Stopped` when they lose it."""

    watchdog: Watchdog
    alive: bool

    def run(self, source: str, history: bool) -> Json:
        """Run a cell. Gives its `outputs` and the agent's `record`."""

    def trial(self, request: Json) -> Json:
        """Call the student's functions."""

    def close(self) -> object: ...


class Runner(Protocol):
    rubric: Path | None
    limits: Limits
    scratch: Path

    def open(self, folder: Path) -> Session:
        """Raises `CannotConfine` if no session can be trusted on this machine."""

    def close(self) -> None:
        """Stop every session. May be called from another thread."""
