"""Finds a copy of a notebook that lies beside it, and would be released as a notebook of the assignment."""

from difflib import SequenceMatcher
from itertools import permutations

from ..assignment import Assignment
from ..errors import HousefitError
from ..masters import Master
from ..screening.search import Search
from ..screening.selection import include_entry

SAME_LINES = 0.7  # the share of their handouts' lines that makes two notebooks one


def refuse_stray_notebooks(assignment: Assignment) -> None:
    folder = assignment.course.source(assignment.name)
    for suspect, original in permutations(assignment.masters, 2):
        name = f"{suspect.name}.ipynb"
        entry = include_entry(folder, name)
        if entry in assignment.file_settings.include:
            continue
        if objection := _objection(suspect, original):
            raise HousefitError(
                f"{assignment.shown_source}/{name} {objection}, so nothing was written. Move it out of that folder, "
                f'or add it to CourseDirectory.ignore. If students should get it, add "{entry}" to '
                "CourseDirectory.include."
            )


def _objection(suspect: Master, original: Master) -> str:
    search = Search(original.secrets)
    text = _text(suspect)
    if secret := search.secret_in(text):
        return secret
    # Notebooks made from one template look alike. Only one with no answer cell of its own is judged by its looks.
    if not suspect.secrets.tasks:
        return search.filled_in_copy(text)
    if original.name in suspect.name and _hides_the_same(suspect, original):
        return f"is a copy of {original.name}.ipynb"
    return ""


def _hides_the_same(suspect: Master, original: Master) -> bool:
    """The same tasks with mostly the same text. It would leak nothing, but every point would count twice."""
    if suspect.secrets.tasks != original.secrets.tasks:
        return False
    return SequenceMatcher(None, _text(suspect).splitlines(), _text(original).splitlines()).ratio() >= SAME_LINES


def _text(master: Master) -> str:
    return "\n".join(cell.handout["source"] for cell in master.cells)
