"""Keeps the gradebook's copy of an assignment's cells in step with `source/`.

nbgrader refuses to add or remove a cell once there are submissions. This allows it.
"""

import json
from collections.abc import Iterator
from typing import Any

from nbgrader import api, utils

from ..errors import HousefitError
from ..masters import Master
from .answer_groups import group_of
from .book import Book
from .by_hand import flag_scores_by_hand
from .decisions import Decisions


def sync_cells(book: Book) -> None:
    masters = {master.name: master for master in book.assignment.masters}
    row = book.row
    if row is None:
        row = api.Assignment(name=book.assignment.name, course_id=book.course_id)
        book.db.add(row)
    notebooks = {notebook.name: notebook for notebook in row.notebooks}
    for name in notebooks.keys() - masters.keys():
        _sync_notebook(book, notebooks[name], {})
        for doomed in (*notebooks[name].submissions, notebooks[name]):
            book.db.delete(doomed)
    for name, master in masters.items():
        notebook = notebooks.get(name) or api.Notebook(name=name, assignment=row)
        notebook.kernelspec = json.dumps(master.handout.metadata.get("kernelspec", {}))
        book.db.add(notebook)
        _sync_notebook(book, notebook, dict(_wanted(master)))
    book.commit()


def _wanted(master: Master) -> Iterator[tuple[tuple[type, str], dict[str, Any]]]:
    for cell in (cell for cell in master.cells if cell.grade_id):
        full = cell.full
        graded = {"max_score": cell.points, "cell_type": full["cell_type"]}
        stored = {"cell_type": full["cell_type"], "locked": utils.is_locked(full), "source": full["source"]}
        for kind, applies, values in (
            (api.GradeCell, utils.is_grade(full), graded),
            (api.TaskCell, utils.is_task(full), graded),
            (api.SolutionCell, utils.is_solution(full), {}),
            (api.SourceCell, True, stored | {"checksum": full["metadata"]["nbgrader"].get("checksum")}),
        ):
            if applies:
                yield (kind, cell.grade_id), values


def _sync_notebook(book: Book, notebook: Any, wanted: dict[tuple[type, str], dict[str, Any]]) -> None:
    stored = (*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells, *notebook.source_cells)
    present = {(type(cell), cell.name): cell for cell in stored}
    for key in present.keys() - wanted.keys():
        _remove(book, present[key])
    for (kind, name), values in wanted.items():
        cell = present.get((kind, name)) or kind(name=name, notebook=notebook)
        if getattr(cell, "max_score", None) not in (None, values.get("max_score")):
            flag_scores_by_hand(book, cell)
        for attribute, value in values.items():
            setattr(cell, attribute, value)
        book.db.add(cell)


def _has_a_marked_group(book: Book, cell: Any) -> bool:
    decisions, key = Decisions(book), f"{cell.notebook.name}/{cell.name}"
    for student, result in book.results().items():
        groups = [group_of(decisions, student, result.attempt, mark) for mark in result.marks if mark.key == key]
        if any(map(decisions.group_mark, groups)):
            return True
    return False


def _remove(book: Book, cell: Any) -> None:
    grades, comments = (book.db.query(kind).filter_by(cell_id=cell.id).all() for kind in (api.Grade, api.Comment))
    is_scored = any(grade.manual_score is not None or grade.extra_credit for grade in grades)
    if is_scored or any(each.manual_comment for each in comments) or (grades and _has_a_marked_group(book, cell)):
        raise HousefitError(
            f"The cell {cell.name} is gone from source/{book.assignment.name}, but has scores or comments "
            "given by hand. Put it back (0 points will do), or clear them on the desk or in Formgrader first."
        )
    for doomed in (*grades, *comments, cell):
        book.db.delete(doomed)
