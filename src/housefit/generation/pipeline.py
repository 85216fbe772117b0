"""Runs the course's list of release steps, which is nbgrader's own unless its config has another."""

import copy
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.warnings import DuplicateCellId, MissingIDFieldWarning
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError
from nbgrader.preprocessors import ClearHiddenTests, IncludeHeaderFooter, InstantiateTests, SaveCells
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from ..course import Course
from ..errors import HousefitError
from ..nbgrader_settings.loading import importing_from, setting
from .autotests import instantiate_tests

Resources = dict[str, Any]
Preprocessor = Callable[[NotebookNode, Resources], tuple[NotebookNode, Resources]]
QUIET = logging.getLogger("housefit.quiet")
QUIET.disabled = True  # what nbgrader logs here, it also raises
for mended in (DuplicateCellId, MissingIDFieldWarning):  # nbformat gives such a cell a new id
    warnings.filterwarnings("ignore", category=mended)


class Generated(NamedTuple):
    source: NotebookNode
    full: NotebookNode  # with its hidden tests, and without its answers
    handout: NotebookNode


def generate(path: Path, course: Course, assignment: str, config: Config) -> Generated:
    shown = course.shown(path)
    steps = _steps(course, config)
    # nbgrader stores the cells at this point of the list, and grades with what it stored.
    hiding = (place for place, step in enumerate(steps) if isinstance(step, SaveCells | ClearHiddenTests))
    stored_at = next(hiding, len(steps))
    resources = {
        "metadata": {"name": path.stem, "path": str(path.parent)},
        "nbgrader": {"student": ".", "assignment": assignment, "notebook": path.stem},
    }
    try:
        source = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        _require_python(source)
        full = _apply(steps[:stored_at], source, resources, course)
        handout = _apply(steps[stored_at:], full, resources, course)
    except HousefitError as error:
        raise HousefitError(f"{shown}: {error}") from None
    except SchemaTooOldError:
        raise HousefitError(
            f"{shown}, or its header or footer, has the cell metadata of an older nbgrader. Keep a copy of the course, "
            f"then run: nbgrader update {course.shown(course.layout.top('source'))}"
        ) from None
    except SchemaTooNewError:
        raise HousefitError(f"{shown} has the cell metadata of a newer nbgrader. Upgrade nbgrader.") from None
    except Exception as error:
        cause = getattr(error.__context__, "message", "")  # nbgrader hides which rule a cell broke
        raise HousefitError(f"{shown} is not a valid nbgrader notebook: {cause or error}") from None
    if len(full.cells) != len(handout.cells):
        raise HousefitError("GenerateAssignment.preprocessors: a step that adds or drops cells must precede SaveCells.")
    return Generated(source, full, handout)


def _require_python(source: NotebookNode) -> None:
    language = source.metadata.get("kernelspec", {}).get("language", "python")
    if language != "python":
        raise HousefitError(
            f"housefit grades Python notebooks, and this is {language}. "
            "Keep this assignment in a course that uses nbgrader's own steps."
        )


def _steps(course: Course, config: Config) -> list[Preprocessor]:
    usual = GenerateAssignment.class_traits()["preprocessors"].default()
    steps = []
    for entry in setting(config, "GenerateAssignment.preprocessors", usual):
        try:
            with importing_from(course.root):
                step = import_item(entry) if isinstance(entry, str) else entry
            steps.append(step(config=config, log=QUIET) if isinstance(step, type) else step)
        except Exception as error:  # a bad setting, or the course's own code
            raise HousefitError(f"nbgrader_config.py: the step {getattr(entry, '__name__', entry)}: {error}") from None
    for step in steps:
        if isinstance(step, IncludeHeaderFooter) and step.enabled:
            _find_header_and_footer(step, course)
    return steps


def _find_header_and_footer(step: IncludeHeaderFooter, course: Course) -> None:
    """nbgrader opens them from the course's folder, wherever the command was typed."""
    for part in ("header", "footer"):
        if name := getattr(step, part):
            if not (course.root / name).is_file():
                raise HousefitError(f"nbgrader_config.py: IncludeHeaderFooter.{part} is {name}, which does not exist.")
            setattr(step, part, str(course.root / name))


def _apply(steps: list[Preprocessor], notebook: NotebookNode, resources: Resources, course: Course) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for step in steps:
        if isinstance(step, InstantiateTests):
            instantiate_tests(step, notebook, resources, course)
        elif not isinstance(step, SaveCells):  # the gradebook is written once the release is proved
            notebook, resources = step(notebook, resources)
    return notebook
