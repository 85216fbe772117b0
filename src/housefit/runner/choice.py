"""Picks the runner that this machine allows. Importing this is cheap, so warm-up can start early."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..course import Course, Limits, packaged_course
from ..errors import HousefitError
from .confinement import Isolation, why_unavailable
from .forking import ForkRunner
from .sessions import Runner


def required_isolation() -> Isolation:
    """The isolation for other people's code."""
    if reason := why_unavailable():
        raise HousefitError(
            f"Student code cannot be confined here: {reason}. Grade on Linux, in WSL 2 on Windows or in a "
            "Linux virtual machine on a Mac. To run it with your own rights all the same, pass --no-isolation."
        )
    return "landlock"


def best_isolation() -> Isolation:
    """The isolation for the course's own code."""
    return "none" if why_unavailable() else "landlock"


def start_runner(
    course: Course,
    isolation: Isolation,
    secrets: Sequence[Path] = (),
    limits: Limits | None = None,
) -> Runner:
    limits = limits or course.limits
    if sys.platform == "darwin" or not hasattr(os, "fork"):  # macOS's own libraries do not survive a fork
        from .kernels import KernelRunner

        return KernelRunner(limits)
    linked = [child for child in course.root.iterdir() if child.is_symlink() and child.name != ".venv"]
    return ForkRunner(limits, isolation, [course.root, *linked, *course.outside_folders, packaged_course(), *secrets])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
