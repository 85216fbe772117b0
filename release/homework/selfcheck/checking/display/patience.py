"""Interrupts a check whose student's function does not finish."""

import _thread
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOOK_SECONDS = 0.1


@contextmanager
def interrupted_after(seconds: float) -> Iterator[None]:
    """Time spent importing a library does not count."""
    done, checking = threading.Event(), threading.get_ident()

    def watch() -> None:
        left = seconds
        while left > 0 and not done.wait(LOOK_SECONDS):
            frames = traceback.walk_stack(sys._current_frames()[checking])
            if not any("importlib" in frame.f_code.co_filename for frame, _ in frames):
                left -= LOOK_SECONDS
        if not done.is_set():
            _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def late_after(seconds: float) -> Callable[[], bool]:
    """Gives a test of whether this thread has computed for so long. It stops nothing by itself."""
    deadline = time.thread_time() + seconds
    return lambda: time.thread_time() > deadline
