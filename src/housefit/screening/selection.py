"""Sorts the files of a source folder into those that students get and those left out."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import ignore_patterns

from ..files import CACHES
from .search import Finding, Search
from .secrets import Secrets

NOT_INCLUDED = "matches nothing in CourseDirectory.include"
HISTORIES = {".git", ".hg", ".svn", ".virtual_documents"}


@dataclass
class Selection:
    """Everything is by path within the source folder. A reason completes a sentence that starts with the path."""

    shipped: dict[str, bytes] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)  # shipped, though not all of it could be searched
    excluded: dict[str, str] = field(default_factory=dict)  # left out by nbgrader's rules
    for_grading: dict[str, bytes] = field(default_factory=dict)  # not shipped, but there when notebooks are run
    withheld: dict[str, str] = field(default_factory=dict)  # left out because it may hold an answer


def notebook_paths(folder: Path, settings: CourseDirectory) -> list[Path]:
    """The assignment's notebooks. Like nbgrader, this passes over hidden files, such as a save in progress."""
    names = sorted(path.name for path in folder.glob("[!.]*.ipynb"))
    ignored = ignore_patterns(exclude=settings.ignore)(folder, names)
    return [folder / name for name in names if name not in ignored]


def include_entry(folder: Path, name: str) -> str:
    """What the instructor adds to `CourseDirectory.include` to vouch for a file. To nbgrader, it matches nothing."""
    return f"{folder.name}/{name}"


def select_files(folder: Path, settings: CourseDirectory, secrets: Secrets, solutions: Path) -> Selection:
    """Every file but the assignment's own notebooks."""
    selection = Selection()
    search = Search(secrets)
    for name in _candidates(folder, settings, selection.excluded):
        path = folder / name
        content = path.read_bytes()
        if include_entry(folder, name) in settings.include:
            finding = Finding()
        elif path.resolve().is_relative_to(solutions.resolve()):
            finding = Finding("is a link into solutions/")
        elif name in secrets.pictures:
            finding = Finding("is a picture that only a hidden part of the notebook shows")
        elif export := _export_of(name, selection):
            finding = Finding(f"belongs to {export}")
        else:
            finding = search.in_file(content)
        if name in selection.excluded:
            if not finding.objection:
                selection.for_grading[name] = content
            continue
        if finding.objection:
            selection.withheld[name] = finding.objection
            continue
        selection.shipped[name] = content
        if finding.doubt:
            selection.doubts[name] = finding.doubt
    return selection


def _candidates(folder: Path, settings: CourseDirectory, excluded: dict[str, str]) -> list[str]:
    """The files that nbgrader has at grading, a folder's own before its subfolders'. Notes the others."""
    notebooks = notebook_paths(folder, settings)
    candidates = []
    for parent, subfolders, files in os.walk(folder):
        for entry in sorted(files) + sorted(subfolders):
            path = Path(parent, entry)
            name = path.relative_to(folder).as_posix()
            if path in notebooks:
                continue
            reason = _exclusion(path, settings)
            if reason and entry in subfolders:
                subfolders.remove(entry)
                name += "/"
            if reason and entry not in CACHES:
                excluded[name] = reason
            if reason in ("", NOT_INCLUDED) and entry in files:
                candidates.append(name)
    return candidates


def _exclusion(path: Path, settings: CourseDirectory) -> str:
    if path.name in CACHES | HISTORIES:
        return "keeps earlier versions of files"
    rules = {
        "matches CourseDirectory.ignore": ignore_patterns(exclude=settings.ignore),
        f"is over CourseDirectory.max_file_size, {settings.max_file_size:,} kB": ignore_patterns(
            max_file_size=settings.max_file_size
        ),
    }
    for reason, ignored in rules.items():
        if ignored(path.parent, [path.name]):
            return reason
    if path.is_dir() and path.is_symlink():
        return "is a link to a folder, which nbgrader does not follow"
    if path.is_dir():
        return ""
    if not path.is_file():
        return "is a broken link, or not a file"
    if path.suffix == ".ipynb":
        return "is a hidden notebook or one in a subfolder, which nbgrader does not release"
    return NOT_INCLUDED if ignore_patterns(include=settings.include)(path.parent, [path.name]) else ""


def _export_of(name: str, selection: Selection) -> str:
    """nbconvert and browsers put the pictures of `page.md` in `page_files/`. They show what the answers drew."""
    for other in selection.withheld:
        if name.startswith(f"{PurePosixPath(other).with_suffix('')}_files/"):
            return other
    return ""
