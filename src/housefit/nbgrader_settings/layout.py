"""Where nbgrader's settings put each step's folders."""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

from traitlets.config import Config

from ..errors import HousefitError
from .loading import CONFIG, STEPS, setting

USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
OUR_FOLDERS = ("handins", "reports", ".housefit")
NOBODY = "."  # nbgrader's student id for source and release
BLANK = "\x01"  # stands for the name that is looked for


@dataclass(frozen=True)
class Layout:
    root: Path
    structure: str  # CourseDirectory.directory_structure
    directories: dict[str, str]  # by step, such as "source"

    def folder(self, step: str, student: str, assignment: str) -> Path:
        names = {"nbgrader_step": self.directories[step], "student_id": student, "assignment_id": assignment}
        return self.root / self.structure.format(**names)

    def top(self, step: str) -> Path:
        """The folder that holds all of a step's folders."""
        folder = self.folder(step, NOBODY if step in ("source", "release") else BLANK, BLANK)
        return next(parent for parent in folder.parents if BLANK not in str(parent))

    def assignments(self) -> list[str]:
        """Those with a folder in the source directory."""
        return _names_at(self.folder("source", NOBODY, BLANK))

    def students(self, step: str, assignment: str) -> list[str]:
        return _names_at(self.folder(step, BLANK, assignment))


def read_layout(root: Path, config: Config) -> Layout:
    structure = str(setting(config, "CourseDirectory.directory_structure", USUAL_STRUCTURE))
    directories = {step: str(setting(config, f"CourseDirectory.{step}_directory", step)) for step in STEPS}
    if sorted(re.findall(r"{.*?}|[{}]", structure)) != sorted(USUAL_STRUCTURE.split("/")):
        raise HousefitError(
            f"{CONFIG}: CourseDirectory.directory_structure must hold each of {{nbgrader_step}}, "
            "{student_id} and {assignment_id} once, and no other braces."
        )
    layout = Layout(root, structure, directories)
    taken = {(root / name).resolve(): "housefit keeps for itself" for name in OUR_FOLDERS}
    for step in STEPS:
        place = layout.folder(step, NOBODY, ".").resolve()
        if place in taken:
            raise HousefitError(
                f"{CONFIG}: CourseDirectory.{step}_directory is {directories[step]!r}, which {taken[place]}. "
                "Give it a folder of its own."
            )
        taken[place] = f"is {step}_directory too"
    return layout


def _names_at(template: Path) -> list[str]:
    """The names that make a folder of the template, when put in its blank. Hidden ones do not count."""
    before, _, after = str(template).partition(BLANK)
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207 (it may be absolute)
    return sorted(path.removeprefix(before).removesuffix(after) for path in found if Path(path).is_dir())
