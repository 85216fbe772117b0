"""The files that students get."""

import re
from pathlib import Path

import nbformat

from ..assignment import SELFCHECK, Assignment
from ..checking.records import dumps
from ..files import as_zip, read_folder
from ..judge.keys.answer_key import AnswerKey
from ..judge.keys.public import public_key
from ..libraries import imported_by

HERE = Path(__file__).parent
REQUIREMENTS = "requirements.txt"
FOR_THE_CHECKS = {"matplotlib", "numpy"}


def handout_files(assignment: Assignment, answers: AnswerKey) -> dict[str, bytes]:
    files = {f"{master.name}.ipynb": (nbformat.writes(master.handout) + "\n").encode() for master in assignment.masters}
    files |= assignment.support
    if assignment.checked:
        package = {
            name: code.replace(b"from housefit.checking", b"from .checking")
            for name, code in assignment.selfcheck.items()
        }
        package |= {f"checking/{name}": code for name, code in read_folder(HERE.parent / "checking").items()}
        package["__init__.py"] = (HERE / "templates" / "selfcheck_init.txt").read_bytes()
        package["key.json"] = dumps(public_key(answers)).encode()
        files |= {f"{SELFCHECK}/{name}": content for name, content in package.items()}
        files[REQUIREMENTS] = _requirements(assignment, libraries_of(assignment, answers))
    return files


def libraries_of(assignment: Assignment, answers: AnswerKey) -> set[str]:
    """What its notebooks, the Python files beside them and its reference module import."""
    sources = [
        cell.full["source"]
        for master in assignment.masters
        for cell in master.cells
        if cell.full["cell_type"] == "code"
    ]
    sources += [
        code.decode(errors="replace") for name, code in assignment.selection.shipped.items() if name.endswith(".py")
    ]
    libraries = imported_by(sources) | set(answers.libraries) | (FOR_THE_CHECKS if assignment.checked else set())
    return libraries - {"ipython"}  # which comes with any kernel


def packages_in(requirements: list[str]) -> set[str]:
    return {re.split(r"[^\w.-]", line.strip())[0].lower() for line in requirements}


def _requirements(assignment: Assignment, libraries: set[str]) -> bytes:
    """The author's own file, if there is one, and then what it lacks."""
    lines = assignment.support.get(REQUIREMENTS, b"").decode("utf-8-sig").splitlines()
    return "".join(f"{line}\n" for line in [*lines, *sorted(libraries - packages_in(lines))]).encode()


def handout_zip(assignment: Assignment, answers: AnswerKey, files: dict[str, bytes]) -> bytes:
    """The handout in one folder, with the few lines that a student needs to start."""
    start = (HERE / "templates" / "START-HERE.txt").read_text(encoding="utf-8")
    libraries = " ".join(sorted(libraries_of(assignment, answers)))
    start = start.format(name=assignment.name, notebook=f"{assignment.masters[0].name}.ipynb", libraries=libraries)
    return as_zip(
        {f"{assignment.name}/{name}": content for name, content in (files | {"START-HERE.txt": start.encode()}).items()}
    )
