"""An assignment as the instructor wrote it, and its cells as students get them."""

import copy
import logging
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import nbformat
from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from .course import Course
from .errors import HousefitError
from .files import digest, digest_files, read_folder
from .modules import load_module
from .probe.rubric import Rubric
from .results import Cell
from .screening.cleaning import clean
from .screening.search import Search
from .screening.secrets import Secrets, notebook_secrets, solutions_secrets
from .screening.selection import Selection, notebook_paths, select_files

# "answer" is for the student to fill in; "given" and "test" cells are ours and are run;
# "probed" is the test cell of a rubric's part; "lesson" is text, or code that no mark depends on.
Role = Literal["answer", "given", "test", "probed", "lesson"]
SELFCHECK = "selfcheck"
NO_MARKS = re.compile(r"^(explore\.py|explorations\.py|samples\.toml)$|templates/")
BEFORE_HIDING = (
    "IncludeHeaderFooter",
    "LockCells",
    "ClearSolutions",
    "ClearOutput",
    "CheckCellMetadata",
    "ComputeChecksums",
)
HIDING = ("ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums", "CheckCellMetadata")


@dataclass(frozen=True)
class MasterCell:
    role: Role
    full: Cell  # with its hidden tests, as the gradebook stores it
    handout: Cell

    @cached_property
    def grade_id(self) -> str:
        return str(self.full["metadata"].get("nbgrader", {}).get("grade_id", ""))

    @property
    def part(self) -> str:
        return self.grade_id.removeprefix("test_") if self.role == "probed" else self.grade_id

    @cached_property
    def graded(self) -> bool:
        return bool(utils.is_grade(self.full) or utils.is_task(self.full))

    @cached_property
    def points(self) -> float:
        return float(self.full["metadata"]["nbgrader"]["points"]) if self.graded else 0.0


@dataclass(frozen=True)
class Master:
    """One notebook of an assignment."""

    name: str
    cells: list[MasterCell]
    handout: Any  # the whole NotebookNode
    secrets: Secrets  # what the source has and the handout lacks
    removed: list[str]  # the attachments and metadata that were taken out of the handout

    @cached_property
    def graded(self) -> list[MasterCell]:
        return [cell for cell in self.cells if cell.graded]


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @cached_property
    def config(self) -> Config:
        """The course's nbgrader settings, which our steps obey as nbgrader's would."""
        path = self.course.root / "nbgrader_config.py"
        try:
            return PyFileConfigLoader(str(path)).load_config() if path.exists() else Config()
        except Exception as error:
            raise HousefitError(f"nbgrader_config.py raised {error!r}. Mend it: nbgrader would ignore it.") from None

    @cached_property
    def file_settings(self) -> CourseDirectory:
        """For `ignore`, `include` and `max_file_size`, with nbgrader's defaults."""
        try:
            return CourseDirectory(config=self.config)
        except TraitError as error:
            raise HousefitError(f"nbgrader_config.py: {error}") from None

    @cached_property
    def rubric(self) -> Rubric | None:
        path = self.course.rubric(self.name)
        return load_module(path).RUBRIC if path.exists() else None

    @cached_property
    def masters(self) -> list[Master]:
        masters = [self._read(path) for path in notebook_paths(self.course.source(self.name), self.file_settings)]
        if not masters:
            raise HousefitError(f"Every notebook in source/{self.name} is hidden or matches CourseDirectory.ignore.")
        tested = {cell.part for master in masters for cell in master.cells if cell.role == "probed"}
        for part in self.rubric.parts if self.rubric else ():
            if part.name not in tested:
                raise HousefitError(
                    f"The rubric of {self.name} has {part.name}, but no test cell has the id test_{part.name}."
                )
        return masters

    @cached_property
    def selection(self) -> Selection:
        """Which of the files beside the notebooks students may have, and why not the others."""
        solutions = self.course.solutions(self.name).parent
        secrets = sum((master.secrets for master in self.masters), Secrets())
        secrets += solutions_secrets(solutions, self.name, secrets)
        return select_files(self.course.source(self.name), self.file_settings, secrets, solutions)

    @cached_property
    def selfcheck(self) -> dict[str, bytes]:
        """The author's part of the self-check, by path within its folder."""
        prefix = f"{SELFCHECK}/"
        shipped = self.selection.shipped
        return {name.removeprefix(prefix): data for name, data in shipped.items() if name.startswith(prefix)}

    @cached_property
    def support(self) -> dict[str, bytes]:
        """The files that go beside the notebooks, apart from the self-check."""
        ours = (f"{SELFCHECK}/",) if self.rubric else ()
        return {name: data for name, data in self.selection.shipped.items() if not name.startswith(ours)}

    @cached_property
    def points_by_cell(self) -> dict[str, float]:
        """By "notebook/cell", in the order of `columns`."""
        return {f"{master.name}/{cell.grade_id}": cell.points for master in self.masters for cell in master.graded}

    @property
    def points(self) -> float:
        return round(sum(self.points_by_cell.values()), 6)

    @cached_property
    def columns(self) -> list[str]:
        return [self.column(master, cell) for master in self.masters for cell in master.graded]

    def column(self, master: Master, cell: MasterCell) -> str:
        """What a graded cell is called in tables."""
        return cell.part if len(self.masters) == 1 else f"{master.name}/{cell.part}"

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a mark depends on. Text and a part's points are not among them."""
        cells = [
            repr((master.name, cell.role, cell.grade_id, cell.role == "test" and cell.points, cell.graded))
            + (cell.full["source"] if cell.full["cell_type"] == "code" else "")
            for master in self.masters
            for cell in master.cells
            if cell.role != "lesson" or cell.graded
        ]
        folders = (read_folder(self.course.solutions(self.name)), self.selfcheck, read_folder(Path(__file__).parent))
        code = [
            digest_files({name: data for name, data in folder.items() if not NO_MARKS.search(name)})
            for folder in folders
        ]
        return digest(*cells, *code, digest_files(self.support), repr(self.course.limits))

    def _read(self, path: Path) -> Master:
        try:
            source = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
            full = self._apply(BEFORE_HIDING, copy.deepcopy(source))
            handout = self._apply(HIDING, copy.deepcopy(full))
        except Exception as error:
            raise HousefitError(f"source/{self.name}/{path.name} is not a valid nbgrader notebook: {error}") from None
        language = source.metadata.get("kernelspec", {}).get("language", "python")
        if language != "python" or any(
            "### AUTOTEST" in cell.source or "### HASHED AUTOTEST" in cell.source for cell in full.cells
        ):
            raise HousefitError(
                f"source/{self.name}/{path.name}: housefit grades Python notebooks without AUTOTEST lines. "
                "Keep this assignment in a course that uses nbgrader's own steps."
            )
        secrets = notebook_secrets(path.name, source, handout, self.config)
        search = Search(secrets)
        clean(full, search)  # its cells reach students too, in their feedback
        removed = clean(handout, search)
        pairs = zip(full.cells, handout.cells, strict=True)
        cells = [MasterCell(self._role(cell), cell, given) for cell, given in pairs]
        return Master(path.stem, cells, handout, secrets, removed)

    def _apply(self, steps: tuple[str, ...], notebook: Any) -> Any:
        resources: dict[str, Any] = {}
        for name in steps:
            step = getattr(preprocessors, name)(config=self.config, log=logging.getLogger("housefit.quiet"))
            notebook, resources = step(notebook, resources)
        return notebook

    def _role(self, cell: Any) -> Role:
        if utils.is_solution(cell):
            return "answer"
        if cell.cell_type != "code" or "ungraded" in cell.metadata.get("tags", []):
            return "lesson"
        if not utils.is_grade(cell):
            # Students may edit a code cell that is not locked, and nbgrader runs their version.
            return "given" if utils.is_locked(cell) else "answer"
        parts = self.rubric.parts if self.rubric else ()
        return "probed" if any(cell.metadata.nbgrader.grade_id == f"test_{part.name}" for part in parts) else "test"


logging.getLogger("housefit.quiet").disabled = True  # what nbgrader logs here, it also raises
