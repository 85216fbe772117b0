"""Watches a student's processes from outside, where their code cannot interfere."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import psutil

from ..course import Limits
from .overhead import is_up
from .turns import use_up

if TYPE_CHECKING:
    from ..checking.evidence import Stop

INTERVAL = 0.1
MOST_FILES = 2000
MB = 2**20


class Stopped(Exception):
    """Student code was killed, or killed itself."""

    def __init__(self, kind: "Stop", text: str) -> None:
        super().__init__(text)
        self.kind = kind

    @classmethod
    def crash(cls, status: int | None) -> "Stopped":
        how = "crashed" if status is None or status < 0 else "ended"
        return cls("crash", f"it {how} the Python process")

    @classmethod
    def memory(cls, limits: Limits) -> "Stopped":
        return cls("out-of-memory", f"it needed more than {limits.memory_mb:g} MB of memory")


class Watchdog:
    """Counts CPU time and time spent asleep, never time spent waiting for a busy machine."""

    def __init__(
        self, members: Callable[[], list[psutil.Process]], folder: Path, limits: Limits, flag: IO[bytes]
    ) -> None:
        self._members, self._folder, self._limits, self._flag = members, folder, limits, flag
        self._given_bytes = self._folder_size()[0]
        self._cpu = 0.0
        self.spent = 0.0  # the student's seconds of CPU and of sleep
        self.overhead = 0.0  # the seconds that went on the grader's own work

    def begin(self, seconds: float, wait_seconds: float, overhead_seconds: float = 0) -> None:
        """Start on a cell or a trial. Overhead beyond `overhead_seconds` counts as the student's time."""
        self._allowed, self._wait_allowed = seconds, wait_seconds
        self._most_overhead = self.overhead + overhead_seconds
        self._busy = self._asleep = 0.0
        self._first_look = True
        self._looked = time.monotonic()

    def forget_start_up(self) -> None:
        """The time so far was not the student's."""
        self._look()
        self.spent = 0.0

    def look_if_due(self) -> None:
        now = time.monotonic()
        if now - self._looked < INTERVAL:
            return
        elapsed, self._looked = min(now - self._looked, 2 * INTERVAL), now
        first_look, self._first_look = self._first_look, False
        ours = is_up(self._flag)
        busy, running = self._look()
        asleep = 0.0 if running else elapsed
        use_up(busy + asleep)
        if not self._charge(busy + asleep, ours):
            return
        if not first_look:  # the first also finds the time of earlier cells, which were too quick to be looked at
            self._busy += busy
        self._asleep += asleep
        if self._busy > self._allowed:
            raise Stopped(
                "endless", f"it was still running after {self._allowed:.3g} seconds. Look for an endless loop"
            )
        if self._asleep > self._wait_allowed:
            raise Stopped("endless", f"it waited for {self._wait_allowed:.3g} seconds without doing anything")

    def look_after_cell(self) -> None:
        """So that what a cell took is not blamed on the next. An instant one cannot have taken much."""
        if not self._first_look or time.monotonic() - self._looked > INTERVAL / 10:
            busy, _ = self._look()
            self._charge(busy, ours=True)  # every cell ends with our work

    def _charge(self, seconds: float, ours: bool) -> bool:
        """Book the time since the last look. Gives whether the student pays for it."""
        if ours and self.overhead < self._most_overhead:
            self.overhead += seconds
            return False
        self.spent += seconds
        return True

    def _look(self) -> tuple[float, bool]:
        """Raise if too much is in use. Gives the CPU time since the last look, and whether anything is running."""
        limits, members = self._limits, self._members()
        cpu, running, threads = 0.0, False, 0
        for member in members:
            with suppress(psutil.Error), member.oneshot():
                cpu += sum(member.cpu_times()[:4])
                running = running or _is_running(member)
                threads += member.num_threads()
        busy, self._cpu = max(0.0, cpu - self._cpu), cpu
        if threads > limits.processes:
            raise Stopped("too-many-processes", f"it started more than {limits.processes:g} processes or threads")
        if len(members) > 2 and sum(map(_own_memory, members)) > limits.memory_mb * MB:
            raise Stopped.memory(limits)
        size, files = self._folder_size()
        if size - self._given_bytes > limits.disk_mb * MB or files > MOST_FILES:
            raise Stopped("disk-full", f"it wrote more than {limits.disk_mb:g} MB, or more than {MOST_FILES} files")
        return busy, running

    def _folder_size(self) -> tuple[int, int]:
        size = count = 0
        waiting = [str(self._folder)]
        while waiting and count <= MOST_FILES:
            try:
                with os.scandir(waiting.pop()) as entries:
                    for entry in entries:
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            waiting.append(entry.path)
            except FileNotFoundError:
                continue
            except OSError:  # a folder that cannot be measured could hide anything
                return size, MOST_FILES + 1
        return size, count


def _is_running(process: psutil.Process) -> bool:
    """Whether any of its threads is. Linux gives the state of the main thread as that of the process."""
    if process.status() == psutil.STATUS_RUNNING:
        return True
    if sys.platform == "linux" and process.num_threads() > 1:
        for thread in process.threads():
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(thread.id).status() == psutil.STATUS_RUNNING:
                    return True
    return False


def _own_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().uss)
    except psutil.AccessDenied:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0
