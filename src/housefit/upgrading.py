"""Brings the lessons of a course that an earlier release made up to date."""

import json
import shutil
import tomllib
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from .assignment import SELFCHECK, Assignment
from .course import Course, packaged_course
from .files import digest, fill_folder, read_folder
from .handins.history import check_format
from .results import Cell

Digests = Mapping[str, str]  # of the files, or of a notebook's cells, as they were released


def upgrade_course(course: Course) -> list[str]:
    """Gives the lines that say what was done."""
    check_format(course)
    packaged = Course(packaged_course())
    released = tomllib.loads((packaged.root / "upgrades.toml").read_text(encoding="utf-8"))
    backups = (course.root / "replaced" / str(number) for number in count(1))
    backup = next(folder for folder in backups if not folder.exists())
    lines = []
    for name in course.assignments():
        if not Assignment(course, name).is_old_style:
            continue
        if name not in released["cells"]:
            lines.append(f'{name} is your own, so it was left. Follow "Upgrading" in housefit\'s CHANGELOG.md.')
            continue
        old = _old_files(course, name)
        changed = [path for path, content in old.items() if text_digest(content) != released["files"].get(path)]
        kept = _replace_lesson(course, packaged, name, backup, released["cells"][name])
        lines.append(f"Upgraded {name}. What it replaced is in {backup.relative_to(course.root)}.")
        lines += [f"  You had changed {path}. Carry your changes over from the copy." for path in changed]
        lines += [f"  Kept your own version of these cells: {', '.join(kept)}."] if kept else []
    if backup.exists():
        for name in sorted(set(packaged.assignments()) - released["cells"].keys() - set(course.assignments())):
            _write(course, name, _lesson_files(packaged, name))
            lines.append(f"Added the new lesson {name}.")
        lines.append("Handouts that students already have still grade. For new ones, run: housefit release")
    return lines or ["This course is up to date."]


def text_digest(content: bytes) -> str:
    return digest(*content.decode("utf-8-sig", errors="replace").splitlines())


def cell_digest(cell: Cell) -> str:
    """Of what its author wrote. Running and saving a notebook does not change that."""
    return digest(f"{float(cell['metadata'].get('nbgrader', {}).get('points', 0))} {''.join(cell['source'])}")


def _place(course: Course, name: str, path: str) -> Path:
    """Where this course keeps what the usual layout has at `path`."""
    if path.startswith("source/"):
        return course.source(name) / Path(path).relative_to("source", name)
    return course.solutions / Path(path).relative_to("solutions")


def _write(course: Course, name: str, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        place = _place(course, name, path)
        fill_folder(place.parent, {place.name: content})


def _old_files(course: Course, name: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for folder in (f"solutions/{name}", f"source/{name}/{SELFCHECK}"):
        files |= {f"{folder}/{path}": data for path, data in read_folder(_place(course, name, folder)).items()}
    return files


def _lesson_files(packaged: Course, name: str) -> dict[str, bytes]:
    files = {f"source/{name}/{path}": data for path, data in read_folder(packaged.source(name)).items()}
    solutions = read_folder(packaged.solutions).items()
    return files | {f"solutions/{path}": data for path, data in solutions if path.startswith((f"{name}/", f"{name}."))}


def _replace_lesson(course: Course, packaged: Course, name: str, backup: Path, released: Digests) -> list[str]:
    """Gives the cells that were kept. The old rubric goes last, so that after a kill the lesson is upgraded again."""
    path, old = f"source/{name}/{name}.ipynb", _old_files(course, name)
    theirs = _place(course, name, path).read_bytes()
    fill_folder(backup, old | {path: theirs})
    shutil.rmtree(course.solutions / name, ignore_errors=True)
    new = _lesson_files(packaged, name)
    notebook = json.loads(new[path])
    notebook["cells"], kept = _merged(json.loads(theirs)["cells"], notebook["cells"], released)
    # A data file that is there already stays.
    new = {file: data for file, data in new.items() if file in old or not _place(course, name, file).exists()}
    _write(course, name, new | {path: (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()})
    for file in sorted(old.keys() - new.keys(), key=lambda file: file.endswith("rubric.py")):
        _place(course, name, file).unlink(missing_ok=True)
    return kept


def _merged(theirs: list[Cell], ours: list[Cell], released: Digests) -> tuple[list[Cell], list[str]]:
    """Our new cells, with what the instructor changed, added or deleted. Also gives the ids of their own cells."""
    present = {cell.get("id") for cell in theirs}
    cells = [cell for cell in ours if cell["id"] in present or cell["id"] not in released]
    kept, place = [], 0
    for number, cell in enumerate(theirs, start=1):
        id = cell.setdefault("id", f"cell-{number}")
        ids = [each["id"] for each in cells]
        known = (released.get(id), cell_digest(cells[ids.index(id)]) if id in ids else None)
        place = ids.index(id) if id in ids else place
        if cell_digest(cell) not in known:
            cells[place : place + (id in ids)] = [cell]
            kept.append(id)
        place += id in ids or id in kept
    return cells, kept
