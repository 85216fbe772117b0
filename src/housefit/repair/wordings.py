"""Remembers the text cells of every handout, so that an earlier wording is not taken for a student's own."""

from contextlib import suppress

from ..course import Course
from ..errors import Unreadable
from ..files import digest, write_file
from .notebooks import read_cells


def wording_of(text: str) -> str:
    return digest("".join(text.split()).encode(errors="replace"))


def wordings_given_out(course: Course, name: str) -> set[str]:
    """Those of the handout that is in `release/`, and of all that it has replaced."""
    stored = course.wordings(name)
    wordings = set(stored.read_text(encoding="ascii").split()) if stored.exists() else set()
    for path in course.release(name).glob("*.ipynb"):
        with suppress(Unreadable):  # then no student could open it either
            wordings |= {wording_of(cell.source) for cell in read_cells(path.read_bytes()) if cell.cell_type != "code"}
    return wordings


def remember_wordings(course: Course, name: str) -> None:
    """Call it before the handout is replaced."""
    if wordings := wordings_given_out(course, name):
        write_file(course.wordings(name), "\n".join(sorted(wordings)), course.staging)
