"""An assignment: its notebooks, the files beside them, and its reference module."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import IgnorePattern
from traitlets import TraitError
from traitlets.config import Config

from .course import Course
from .errors import HousefitError
from .files import digest, digest_files, read_folder
from .masters import Master, MasterCell, read_master
from .nbgrader_settings.loading import as_seen_by, setting
from .nbgrader_settings.refusals import refuse_what_is_not_obeyed
from .screening.secrets import Secrets, solutions_secrets
from .screening.selection import Selection, notebook_paths, select_files

SELFCHECK = "selfcheck"
NO_MARKS = re.compile(r"(^|/)(explore\.py|explorations\.py)$|\.samples\.toml$|templates/")


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @cached_property
    def config(self) -> Config:
        """The course's nbgrader settings, which our steps obey as nbgrader's would."""
        refuse_what_is_not_obeyed(self.course.config)
        config = as_seen_by("GenerateAssignment", self.course.config)
        if self.course.sqlite_file:  # that is the course's gradebook, from whatever folder we are run
            del config.CourseDirectory["db_url"]
        return config

    @property
    def shown_source(self) -> str:
        return self.course.shown(self.course.source(self.name))

    @property
    def editable_files(self) -> list[str]:
        """Ours, of which the student's copy is used."""
        return list(setting(self.config, "Autograde.exclude_overwriting", {}).get(self.name, []))

    @cached_property
    def stderr_filter(self) -> IgnorePattern:
        """Drops the warnings that the course has said should fail no test."""
        return IgnorePattern(config=as_seen_by("Autograde", self.course.config))

    @cached_property
    def file_settings(self) -> CourseDirectory:
        """For `ignore`, `include` and `max_file_size`, with nbgrader's defaults."""
        try:
            rules = ("ignore", "include", "max_file_size")
            given = {name: value for name, value in self.config.CourseDirectory.items() if name in rules}
            return CourseDirectory(config=Config({"CourseDirectory": given}))
        except TraitError as error:
            raise HousefitError(f"nbgrader_config.py: {error}") from None

    @cached_property
    def masters(self) -> list[Master]:
        paths = notebook_paths(self.course.source(self.name), self.file_settings)
        if not paths:
            raise HousefitError(f"Every notebook in {self.shown_source} is hidden or matches CourseDirectory.ignore.")
        return [read_master(path, self.course, self.name, self.config) for path in paths]

    @cached_property
    def checked(self) -> list[str]:
        """The names of its tasks. An ordinary nbgrader assignment has none."""
        return [name for master in self.masters for name in master.checked]

    @property
    def is_old_style(self) -> bool:
        """Whether it is written in the five files of release 0.1.0."""
        return (self.course.source(self.name) / SELFCHECK / "rubric.py").exists()

    @cached_property
    def reference_module(self) -> Path:
        if self.is_old_style:
            raise HousefitError(
                f"{self.name} is written in the five files of housefit 0.1.0, which one module has replaced. "
                "For the lessons that came with housefit, run `housefit upgrade`. For an assignment of your own, "
                'follow "Upgrading" in housefit\'s CHANGELOG.md.'
            )
        for path in (self.course.solutions / self.name / "__init__.py", self.course.solutions / f"{self.name}.py"):
            if path.exists():
                return path
        raise HousefitError(
            f"The notebook of {self.name} checks {', '.join(self.checked)}, "
            f"but {self.course.shown(self.course.solutions)}/{self.name}.py is missing."
        )

    def require_reference(self) -> Path | None:
        return self.reference_module if self.checked or self.is_old_style else None

    @cached_property
    def selection(self) -> Selection:
        """Which of the files beside the notebooks students may have, and why not the others."""
        solutions = self.course.solutions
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
        ours = (f"{SELFCHECK}/",) if self.checked else ()
        return {name: data for name, data in self.selection.shipped.items() if not name.startswith(ours)}

    @cached_property
    def files_at_grading(self) -> dict[str, bytes]:
        return self.support | self.selection.for_grading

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
            repr((master.name, cell.role, cell.grade_id, cell.role == "test" and cell.points, cell.graded, cell.runs))
            + (cell.full["source"] if cell.full["cell_type"] == "code" else "")
            for master in self.masters
            for cell in master.cells
            if cell.role != "lesson" or cell.graded
        ]
        folders = (self._solutions(), self.selfcheck, read_folder(Path(__file__).parent))
        code = [
            digest_files({name: data for name, data in folder.items() if not NO_MARKS.search(name)})
            for folder in folders
        ]
        ignored = self.stderr_filter.enabled and self.stderr_filter.pattern
        settings = (self.course.limits, self.editable_files, ignored)
        return digest(*cells, *code, digest_files(self.files_at_grading), repr(settings))

    def _solutions(self) -> dict[str, bytes]:
        """Its own files in solutions/, and the helpers there that belong to no other assignment."""
        others = set(self.course.assignments()) - {self.name}
        files = read_folder(self.course.solutions) if self.checked else {}
        return {name: data for name, data in files.items() if re.split(r"[./]", name)[0] not in others}
