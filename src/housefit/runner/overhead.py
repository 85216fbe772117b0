"""A flag that is up while a student's process does the grader's work, such as drawing and recording figures.

It is one byte of a file that both sides hold. Student code can raise it too, so the watchdog believes it
only for as long as a fixed allowance lasts.
"""

import mmap
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import IO, Any

DOWN, UP = b"\0", b"\1"


def new_flag(folder: Path) -> IO[bytes]:
    """A flag that is down. Its file stays until the folder goes, or Windows would let no kernel open it."""
    file = tempfile.NamedTemporaryFile(dir=folder, buffering=0, delete=False)  # noqa: SIM115 - a session keeps it
    file.write(DOWN)
    return file


def is_up(file: IO[bytes]) -> bool:
    """The grader's side. It reads and does not map, because a mapped file that is cut short kills the reader."""
    file.seek(0)
    return file.read(1) == UP


class OverheadFlag:
    """The side that raises it."""

    def __init__(self, descriptor: int) -> None:
        self._byte = mmap.mmap(descriptor, 1)

    @contextmanager
    def raised(self) -> Iterator[None]:
        before = self._byte[:]
        self._byte[:] = UP
        try:
            yield
        finally:
            self._byte[:] = before

    def cover(self, shell: Any) -> None:
        """Raise the flag for all that the shell does around a cell's own code."""
        from matplotlib_inline import backend_inline  # slow to import, and the grader's side has no use for it

        shell.events.trigger = self._around(shell.events.trigger)  # recording, and the figures left open
        shell.InteractiveTB.structured_traceback = self._around(shell.InteractiveTB.structured_traceback)
        backend_inline.display = self._around(backend_inline.display)  # what plt.show() draws

    def _around(self, work: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(work)
        def flagged(*args: Any, **kwargs: Any) -> Any:
            with self.raised():
                return work(*args, **kwargs)

        return flagged
