"""Brings the lessons of a course that an earlier release made up to date."""

import json
import shutil
import tomllib
from itertools import count
from pathlib import Path

from .assignment import SELFCHECK, Assignment
from .course import Course, packaged_course
from .files import digest, fill_folder, read_folder
from .handins.history import check_format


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
        if name not in packaged.assignments():
            lines.append(f'{name} is your own, so it was left. Follow "Upgrading" in housefit\'s CHANGELOG.md.')
            continue
        changed = [path for path in _old_files(course, name) if _digest_of(course.root / path) != released.get(path)]
        _replace_lesson(course, packaged, name, backup, keeps_notebook=f"source/{name}/{name}.ipynb" in changed)
        lines.append(f"Upgraded {name}. What it replaced is in {backup.relative_to(course.root)}.")
        for path in changed:
            fate = "It was kept as it is" if path.endswith(".ipynb") else "Carry your changes over from the copy"
            lines.append(f"  You had changed {path}. {fate}.")
    if backup.exists():
        lines.append("Handouts that students already have still grade. For new ones, run: housefit release")
    return lines or ["This course is up to date."]


def _old_files(course: Course, name: str) -> list[str]:
    folders = (f"solutions/{name}", f"source/{name}/{SELFCHECK}")
    files = [f"{folder}/{path}" for folder in folders for path in read_folder(course.root / folder)]
    return [f"source/{name}/{name}.ipynb", *files]


def _digest_of(path: Path) -> str:
    """Of what its author wrote. Running and saving a notebook does not change that."""
    if not path.exists():
        return ""
    if path.suffix != ".ipynb":
        return digest(*path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    cells = json.loads(path.read_bytes())["cells"]
    return digest(
        *(f"{cell['metadata'].get('nbgrader', {}).get('points')} {''.join(cell['source'])}" for cell in cells)
    )


def _replace_lesson(course: Course, packaged: Course, name: str, backup: Path, keeps_notebook: bool) -> None:
    """The old rubric goes last, so that after a kill the lesson is upgraded again."""
    notebook, checks = f"source/{name}/{name}.ipynb", f"source/{name}/{SELFCHECK}"
    old = [path for path in _old_files(course, name) if (course.root / path).exists()]
    fill_folder(backup, {path: (course.root / path).read_bytes() for path in old})
    shutil.rmtree(course.solutions / name, ignore_errors=True)
    new = {
        f"solutions/{path}": data
        for path, data in read_folder(packaged.solutions).items()
        if path.startswith((f"{name}/", f"{name}."))
    }
    new |= {f"{checks}/{path}": data for path, data in read_folder(packaged.root / checks).items()}
    if not keeps_notebook:
        new[notebook] = (packaged.root / notebook).read_bytes()
    fill_folder(course.root, new)
    for path in sorted(old, key=lambda path: path.endswith("rubric.py")):
        if path.startswith(checks) and path not in new:
            (course.root / path).unlink()
