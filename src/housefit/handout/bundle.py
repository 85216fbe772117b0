"""The autograder zip for Gradescope: the engine, and the course's sources and solutions."""

import json
from importlib.metadata import requires, version
from pathlib import Path

from ..assignment import Assignment
from ..course import SETTINGS, packaged_course
from ..files import as_zip, read_folder
from ..judge.keys.answer_key import AnswerKey
from ..screening.selection import include_entry
from .contents import libraries_of, packages_in

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")


def gradescope_bundle(assignment: Assignment, answers: AnswerKey, visibility: str) -> bytes:
    root = assignment.course.root
    files = {name: (HERE / "templates" / name).read_bytes() for name in SCRIPTS}
    files |= {f"engine/housefit/{name}": content for name, content in read_folder(HERE.parent).items()}
    for folder in ("source", "solutions", "datasets"):
        files |= {f"course/{folder}/{name}": content for name, content in read_folder(root / folder).items()}
    files |= {
        f"course/{name}": (root / name).read_bytes()
        for name in (SETTINGS, "nbgrader_config.py")
        if (root / name).exists()
    }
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
    kept = {*assignment.selection.shipped, *(f"{master.name}.ipynb" for master in assignment.masters)}
    for name in list(files):
        if name.startswith(prefix) and name.removeprefix(prefix) not in kept:
            del files[name]
    vouched = ["*", *(include_entry(folder, name) for name in sorted(kept))]
    config = files.get("course/nbgrader_config.py", b"")
    files["course/nbgrader_config.py"] = config + f"\nc.CourseDirectory.include = {vouched!a}\n".encode()
