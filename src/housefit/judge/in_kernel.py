"""Checks for a plain kernel: the source notebook in JupyterLab, or nbgrader without our config."""

from functools import cache
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from ..course import Course
from ..modules import load_module
from ..probe.live import CheckFailed, SelfCheck
from ..probe.rubric import Rubric
from .keys import Solutions


@cache
def _solutions(notebook_folder: Path) -> Solutions:
    """nbgrader runs a notebook in a folder that is named for its assignment, inside the course."""
    name = notebook_folder.name
    for course in map(Course, notebook_folder.parents):
        if course.solutions(name).is_dir():
            return Solutions(course.solutions(name), load_module(course.rubric(name)).RUBRIC)
    raise CheckFailed(f"solutions/{name} cannot be reached from here, so nothing can be marked.")


def source_check(rubric: Rubric, package_file: str) -> SelfCheck:
    """The self-check of a source notebook. It works out the results that a release has stored."""
    folder = Path(package_file).resolve().parents[1]
    return SelfCheck(rubric, lambda: _solutions(folder).shipped)


def hidden_test(part: str) -> None:
    """Raise unless the part passes its hidden cases."""
    shell: Any = get_ipython()
    verdict = shell.selfcheck.judge(part, _solutions(Path(shell.starting_dir)).hidden, {}, hidden=True)
    if verdict.state != "right":
        raise CheckFailed(f"{part}: {verdict.message}")
