"""Sorts answers into groups that one score and comment can cover."""

import json
import re
from dataclasses import replace

from ..assignment import Assignment
from ..files import digest
from ..repair.notebooks import read_cells
from ..results import Cell, Mark, Result, Submission
from .decisions import Decisions, Field, Place, Slot

ATTACHED = re.compile(r"!\[|<img|attachment:")  # the same words may come with different pictures
NAME = re.compile(r"\w+")
TARGET = re.compile(r"(?m)^(?:def|class) +(\w+)|^(\w[^=(\n]*)=")


def with_groups(assignment: Assignment, submission: Submission, result: Result) -> Result:
    """Gives a group to each answer that lost points, is flagged, or waits for a person."""
    flagged = {note.cell for note in result.notes if note.review}
    marks = []
    for mark in result.marks:
        likeness = ""
        if mark.share == 1:
            likeness = mark.message if mark.key in flagged else ""
        elif mark.behaviour:
            likeness = mark.behaviour
        elif mark.mistake == "unattempted":
            likeness = mark.mistake
        else:
            likeness = _as_written(assignment, submission, mark)
        if likeness:
            mark = replace(
                mark, group=digest(mark.key, likeness, repr((mark.mistake, mark.share, mark.key in flagged)))
            )
        marks.append(mark)
    return replace(result, marks=tuple(marks))


def _as_written(assignment: Assignment, submission: Submission, mark: Mark) -> str:
    """Where nothing is known of an answer's behaviour, only the same text is alike. Empty if that cannot be told."""
    path = assignment.course.autograded(submission.student.id, assignment.name) / f"{mark.notebook}.ipynb"
    cells: list[Cell] = json.loads(path.read_bytes())["cells"] if path.exists() else []
    graded = next((cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("grade_id") == mark.cell), None)
    if graded is None or graded["metadata"]["housefit"]["role"] == "lesson":  # a task's work may be anywhere
        return ""
    section = graded["metadata"]["housefit"]["section"]
    texts = [mark.message]
    for cell in cells:
        about = cell["metadata"]["housefit"]
        if about["section"] == section and about["role"] in ("answer", "added"):
            if about["role"] == "added" and cell["cell_type"] == "markdown":  # it may have held a picture
                return ""
            texts += [_without_layout(cell), json.dumps(cell.get("outputs"))]
    if graded["cell_type"] == "code":
        texts += _code_behind(cells[: cells.index(graded) + 1], section)
    elif mark.notebook in (notebooks := submission.read().notebooks):  # for its links and pictures
        typed = [cell for cell in read_cells(notebooks[mark.notebook]) if mark.cell in cell.ids]
        if not typed or any(ATTACHED.search(cell.source) for cell in typed):
            return ""
        texts += [" ".join(cell.source.split()) for cell in typed]
    return digest(json.dumps(texts))


def _code_behind(cells: list[Cell], section: str) -> list[str]:
    """The student's earlier cells that set a name which this section uses, however indirectly."""
    used: set[str] = set()
    found = []
    for cell in reversed(cells):
        about = cell["metadata"]["housefit"]
        if cell["cell_type"] == "code" and (about["section"] == section or used & _names_set(cell["source"])):
            used |= set(NAME.findall(cell["source"]))
            if about["role"] in ("answer", "added"):
                found.append(_without_layout(cell))
    return found


def _names_set(source: str) -> set[str]:
    return {name for target in TARGET.findall(source) for name in NAME.findall("".join(target))}


def _without_layout(cell: Cell) -> str:
    if cell["cell_type"] != "code":
        return " ".join(cell["source"].replace("&#10;", " ").split())
    return "\n".join(line.rstrip() for line in cell["source"].splitlines() if line.strip())


def group_of(decisions: Decisions, student: str, attempt: str, mark: Mark) -> str:
    if not mark.group:
        return ""
    place = decisions.get(Slot(Field.PLACE, student, mark.key), Place)
    return place.group if place and place.attempt == attempt else mark.group


def keep_places(decisions: Decisions, student: str, old: Result, new: Result) -> None:
    """New test cases give the same work another behaviour. It stays in the group that a person has marked."""
    if old.attempt != new.attempt:
        return
    groups = {mark.key: mark.group for mark in new.marks}
    for mark in old.marks:
        group = group_of(decisions, student, old.attempt, mark)
        if groups.get(mark.key) not in (None, "", mark.group) and decisions.group_mark(group):
            decisions.set(Slot(Field.PLACE, student, mark.key), Place(new.attempt, group))


def comment_cells(assignment: Assignment) -> dict[str, str]:
    """For each graded cell, the cell that holds the comment on it: nbgrader comments on answers, not on tests."""
    homes = {}
    for master in assignment.masters:
        home = ""
        for cell in master.cells:
            is_task = cell.graded and cell.role == "lesson"
            if is_task or (cell.role == "answer" and cell.grade_id) or (cell.graded and not home):
                home = cell.grade_id
            if cell.graded:
                homes[f"{master.name}/{cell.grade_id}"] = f"{master.name}/{home}"
    return homes
