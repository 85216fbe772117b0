"""The autograder zip for Gradescope: the engine, and the course's sources and solutions."""

import json
from importlib.metadata import requires, version
from pathlib import Path

from ..assignment import Assignment
from ..course import SETTINGS, packaged_course
from ..files import as_zip, read_folder
from ..judge.keys.answer_key import AnswerKey
from ..nbgrader_settings.layout import USUAL_STRUCTURE
from ..nbgrader_settings.loading import CONFIG, STEPS, setting
from ..screening.selection import include_entry
from .contents import libraries_of, packages_in

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")


def gradescope_bundle(assignment: Assignment, answers: AnswerKey, visibility: str) -> bytes:
    course, root = assignment.course, assignment.course.root
    files = {name: (HERE / "templates" / name).read_bytes() for name in SCRIPTS}
    files |= {f"engine/housefit/{name}": content for name, content in read_folder(HERE.parent).items()}
    folders = {"source": root / "source", "solutions": course.solutions, "datasets": root / "datasets"}
    folders |= {f"source/{name}": course.source(name) for name in course.assignments()}
    folders[f".housefit/autotests/{assignment.name}"] = course.autotests(assignment.name)
    for place, folder in folders.items():
        files |= {f"course/{place}/{name}": content for name, content in read_folder(folder).items()}
    for path in (root / SETTINGS, root / CONFIG, root / "autotests.yml"):
        if path.is_file():
            files[f"course/{path.name}"] = path.read_bytes()
    for path in root.glob("*.py"):
        if path.stem.encode() in files.get(f"course/{CONFIG}", b""):  # a module that the config names
            files[f"course/{path.name}"] = path.read_bytes()
    _fix_places(assignment, files)
    _fix_selection(assignment, files)
    needed = [line for line in requires("housefit") or [] if "extra ==" not in line]
    needed += [f"{name}=={version(name)}" for name in sorted(libraries_of(assignment, answers) - packages_in(needed))]
    files["requirements.txt"] = "\n".join([*needed, ""]).encode()
    files["constraints.txt"] = (packaged_course() / "requirements.txt").read_bytes()
    files["bundle.json"] = json.dumps({"assignment": assignment.name, "visibility": visibility}).encode()
    return as_zip(files, executable=SCRIPTS)


def _fix_selection(assignment: Assignment, files: dict[str, bytes]) -> None:
    """Give students' code there the same files as here. Screening again could differ: a zip keeps no links."""
    folder, prefix = assignment.course.source(assignment.name), f"course/source/{assignment.name}/"
    kept = {
        *assignment.selection.shipped,
        *assignment.selection.for_grading,
        *(f"{master.name}.ipynb" for master in assignment.masters),
    }
    for name in list(files):
        if name.startswith(prefix) and name.removeprefix(prefix) not in kept:
            del files[name]
    vouched = ["*", *(include_entry(folder, name) for name in sorted(kept))]
    _configure(files, "CourseDirectory.include", vouched)


def _fix_places(assignment: Assignment, files: dict[str, bytes]) -> None:
    """There, the course has nbgrader's usual layout, wherever its settings put things here."""
    files[f"course/{CONFIG}"] = files.get(f"course/{CONFIG}", b"") + b"\nc.NbGrader.clear()  # earlier spellings\n"
    _configure(files, "CourseDirectory.directory_structure", USUAL_STRUCTURE)
    for step in STEPS:
        _configure(files, f"CourseDirectory.{step}_directory", step)
    for part in ("header", "footer"):
        if name := setting(assignment.config, f"IncludeHeaderFooter.{part}"):
            files[f"course/{part}.ipynb"] = (assignment.course.root / name).read_bytes()
            _configure(files, f"GenerateAssignment.IncludeHeaderFooter.{part}", f"{part}.ipynb")


def _configure(files: dict[str, bytes], name: str, value: object) -> None:
    files[f"course/{CONFIG}"] = files.get(f"course/{CONFIG}", b"") + f"\nc.{name} = {value!a}\n".encode()
