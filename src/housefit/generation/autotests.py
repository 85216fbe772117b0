"""Has nbgrader turn AUTOTEST lines into tests. That runs the source in a kernel, so the tests are kept."""

import json
import re
from pathlib import Path
from typing import Any

from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import InstantiateTests

from ..course import Course
from ..errors import HousefitError
from ..files import digest, write_file


def instantiate_tests(
    step: InstantiateTests, notebook: NotebookNode, resources: dict[str, Any], course: Course
) -> None:
    """Changes the notebook. Until its code or the templates change, it gets the same tests."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    directive = re.compile(rf"(?m)^\s*#.*{re.escape(step.autotest_delimiter)}")
    with_directives = [cell for cell in code if directive.search(cell.source)]
    if not step.enabled or not with_directives:
        return
    if step.enforce_metadata and not all(utils.is_grade(cell) for cell in with_directives):
        raise HousefitError(f"{step.autotest_delimiter} lines belong in cells of the type Autograder tests.")
    templates = _templates(step.autotest_filename, Path(resources["metadata"]["path"]), course)
    stamp = digest(templates.read_bytes(), step.hashed_delimiter, *(cell.source for cell in code))
    kept = course.autotests(resources["nbgrader"]["assignment"]) / f"{stamp}.json"
    if kept.exists():
        for cell, source in zip(code, json.loads(kept.read_bytes()), strict=True):
            cell.source = source
        return
    step.autotest_filename = str(templates)
    _run(step, notebook, resources)
    write_file(kept, json.dumps([cell.source for cell in code]), kept.parent)


def _templates(name: str, folder: Path, course: Course) -> Path:
    for path in (folder / name, course.root / name):
        if path.is_file():
            return path
    raise HousefitError(f"its AUTOTEST lines need {name}, beside it or in the course's folder.")


def _run(step: InstantiateTests, notebook: NotebookNode, resources: dict[str, Any]) -> None:
    try:
        step(notebook, resources)
    except CellExecutionError as error:
        raise HousefitError(f"its AUTOTEST lines need it to run, and it raised {error.ename}: {error.evalue}") from None
    finally:
        if step.kc:  # nbgrader leaves its kernel running after an error
            step.kc.shutdown()
            step.kc.stop_channels()
