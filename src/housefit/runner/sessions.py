"""The seam between grading and whatever runs the code."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ..course import Limits
from .watchdog import Watchdog

if TYPE_CHECKING:
    from ..checking.evidence import Trial
    from ..checking.key import Key
    from ..messages import CellAnswer, RunCell, TrialRequest


class Session(Protocol):
    """One fresh Python process in one folder. Its methods raise `Stopped` when they lose it."""

    watchdog: Watchdog
    alive: bool

    def begin(self, watched: "Key") -> None:
        """Say which tasks to observe. The key holds no cases."""

    def run(self, request: "RunCell") -> "CellAnswer": ...

    def trial(self, request: "TrialRequest", in_a_copy: bool) -> "Trial":
        """`in_a_copy` asks that the session outlive the trial, whatever that does."""

    def close(self) -> object: ...


class Runner(Protocol):
    limits: Limits
    scratch: Path

    def preload(self, modules: Iterable[str]) -> None:
        """A hint: a notebook is about to import these."""

    def open(self, folder: Path) -> Session:
        """Raises `CannotConfine` if no session can be trusted on this machine."""

    def close(self) -> None:
        """Stop every session. May be called from another thread."""
