"""One source notebook: its cells as the instructor wrote them, and as students get them."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from .course import Course
from .errors import HousefitError
from .generation.pipeline import generate
from .nbgrader_settings.execution import skipping_tag
from .results import Cell
from .screening.cleaning import clean
from .screening.search import Search
from .screening.secrets import Secrets, notebook_secrets

# "answer" is for the student to fill in; "given" and "test" cells are ours and are run;
# "probed" is the test cell of a task in the reference module; "lesson" is text, or code that no mark depends on.
Role = Literal["answer", "given", "test", "probed", "lesson"]
CHECK = re.compile(r"""(?m)^(?:check|hidden_test)\(["'](\w+)["']\)""")
CHECKING_LINE = re.compile(rf"(?m)^\s*#.*|^from (housefit|selfcheck)\b.*|{CHECK.pattern.removeprefix('(?m)')};?")
STATEMENT = re.compile(r"(?=.{12})(assert|[\w.]*\.assert|\w+ = .*\()")
USES_CHECKS = re.compile(r"(?m)^from (selfcheck|housefit\.judge\.in_kernel) import ")


@dataclass(frozen=True)
class MasterCell:
    role: Role
    full: Cell  # with its hidden tests, as the gradebook stores it
    handout: Cell
    is_skipped: bool = False  # it has the tag with which nbgrader does not run a cell

    @cached_property
    def grade_id(self) -> str:
        return str(self.full["metadata"].get("nbgrader", {}).get("grade_id", ""))

    @property
    def part(self) -> str:
        return self.grade_id.removeprefix("test_") if self.role == "probed" else self.grade_id

    @cached_property
    def graded(self) -> bool:
        return bool(utils.is_grade(self.full) or utils.is_task(self.full))

    @property
    def is_test(self) -> bool:
        """Whether it is run as a test. A task's cell is, if it holds more than its checks."""
        has_more = self.role == "probed" and bool(CHECKING_LINE.sub("", self.full["source"]).strip())
        return self.role == "test" or has_more

    @property
    def runs(self) -> bool:
        is_needed = self.role in ("answer", "given") or self.is_test
        return self.full["cell_type"] == "code" and is_needed and not self.is_skipped

    @cached_property
    def points(self) -> float:
        return float(self.full["metadata"]["nbgrader"]["points"]) if self.graded else 0.0


@dataclass(frozen=True)
class Master:
    """One notebook of an assignment."""

    name: str
    cells: list[MasterCell]
    handout: NotebookNode
    secrets: Secrets  # what the source has and the handout lacks
    removed: list[str]  # the attachments and metadata that were taken out of the handout

    @cached_property
    def graded(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.graded]

    @cached_property
    def checked(self) -> list[str]:
        """The tasks that it checks, with marks or without."""
        if not any(USES_CHECKS.search(cell.full["source"]) for cell in self.cells):
            return []
        code = [cell.full["source"] for cell in self.cells if cell.full["cell_type"] == "code"]
        return list(dict.fromkeys(name for source in code for name in CHECK.findall(source)))

    @cached_property
    def hidden_lines(self) -> list[str]:
        """The statements of its hidden tests. A line of bare data could also be a student's own result."""
        shown = "\n".join(cell.handout["source"] for cell in self.cells)
        lines = [line.strip() for cell in self.cells if cell.is_test for line in cell.full["source"].splitlines()]
        return [line for line in dict.fromkeys(lines) if STATEMENT.match(line) and line not in shown]

    @cached_property
    def task_numbers(self) -> dict[str, str]:
        """By answer cell, how the heading above it starts, such as "Task 2.1"."""
        numbers, number = {}, ""
        for cell in self.cells:
            if cell.role == "lesson" and cell.full["cell_type"] == "markdown":
                for heading in re.findall(r"(?m)^#+ +(.*)", cell.handout["source"]):
                    numbered = re.match(r"[^\W\d]+ \d+(\.\d+)*[a-z]?\b", heading)
                    number = numbered[0] if numbered else ""
            elif cell.role == "answer" and cell.grade_id:
                numbers[cell.grade_id] = number
        return numbers


def read_master(path: Path, course: Course, assignment: str, config: Config) -> Master:
    source, full, handout = generate(path, course, assignment, config)
    secrets = notebook_secrets(path.name, source, handout, config)
    search = Search(secrets)
    clean(full, search)  # its cells reach students too, in their feedback
    removed = clean(handout, search)
    uses_checks = any(USES_CHECKS.search(cell.source) for cell in full.cells)
    cells, tag = [], skipping_tag(course.config)
    for cell, given in zip(full.cells, handout.cells, strict=True):
        role = _role(cell, uses_checks, course.shown(path))
        cells.append(MasterCell(role, cell, given, is_skipped=tag in cell.metadata.get("tags", [])))
    return Master(path.stem, cells, handout, secrets, removed)


def _role(cell: NotebookNode, uses_checks: bool, notebook: str) -> Role:
    if utils.is_solution(cell):
        return "answer"
    if cell.cell_type != "code" or "ungraded" in cell.metadata.get("tags", []):
        return "lesson"
    if not utils.is_grade(cell):
        # Students may edit a code cell that is not locked, and nbgrader runs their version.
        return "given" if utils.is_locked(cell) else "answer"
    id, checked = cell.metadata.nbgrader.grade_id, set(CHECK.findall(cell.source) if uses_checks else ())
    if checked and checked != {id.removeprefix("test_")} or (checked and not id.startswith("test_")):
        name = min(checked - {id.removeprefix("test_")} or checked)
        raise HousefitError(f"{notebook}: the test cell {id} checks {name}. Only the cell with the id test_{name} may.")
    return "probed" if checked else "test"
