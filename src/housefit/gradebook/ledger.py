"""One assignment's submissions in the gradebook: read in a few queries, and written in bulk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api, utils
from sqlalchemy import Table, bindparam, insert, select, update

from ..results import GivenByHand, Result, Student, Submission
from .book import Book

Row = dict[str, Any]
STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = TABLES = [
    kind.__table__ for kind in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
]
BY_HAND = ("manual_score", "extra_credit", "manual_comment")


@dataclass
class Account:
    """One student's rows. Grades and comments are keyed by "notebook/cell"."""

    submission: Row
    notebooks: dict[str, Row] = field(default_factory=dict)
    grades: dict[str, Row] = field(default_factory=dict)
    comments: dict[str, Row] = field(default_factory=dict)

    def row_of(self, given: GivenByHand) -> Row | None:
        return (self.comments if given.column == "manual_comment" else self.grades).get(given.cell)

    def given_by_hand(self) -> list[GivenByHand]:
        given = []
        for cell, row in (*self.grades.items(), *self.comments.items()):
            given += [GivenByHand(cell, name, row[name]) for name in BY_HAND if row.get(name) not in (None, "")]
        return given

    def still_holds(self, given: GivenByHand) -> bool:
        row = self.row_of(given)
        return row is not None and row[given.column] == given.value


class Ledger:
    """It writes only the columns that it changes, so an edit made meanwhile in Formgrader survives."""

    def __init__(self, book: Book, students: Sequence[str] | None = None) -> None:
        self._book, assignment = book, book.row
        self._assignment_id = assignment.id
        self._notebooks = {notebook.id: notebook.name for notebook in assignment.notebooks}
        self._cells = {
            table: {
                cell.id: (notebook.name, cell.name)
                for notebook in assignment.notebooks
                for kind in (own, "task_cells")
                for cell in getattr(notebook, kind)
            }
            for table, own in ((GRADES, "grade_cells"), (COMMENTS, "solution_cells"))
        }
        self._new: dict[Table, list[Row]] = defaultdict(list)
        self._changed: dict[tuple[Table, str], list[Row]] = defaultdict(list)
        wanted = select(STUDENTS) if students is None else select(STUDENTS).where(STUDENTS.c.id.in_(students))
        self._students = {row["id"]: row for row in self._read(wanted)}
        self.accounts = self._read_accounts(students)

    def _read(self, query: Any) -> list[Row]:
        return [dict(row) for row in self._book.db.execute(query).mappings()]

    def _read_accounts(self, students: Sequence[str] | None) -> dict[str, Account]:
        ours = [SUBMISSIONS.c.assignment_id == self._assignment_id]
        ours += [] if students is None else [SUBMISSIONS.c.student_id.in_(students)]
        accounts = {row["id"]: Account(row) for row in self._read(select(SUBMISSIONS).where(*ours))}
        owners = {}
        for row in self._read(select(NOTEBOOKS).join(SUBMISSIONS).where(*ours)):
            owners[row["id"]] = accounts[row["assignment_id"]]
            owners[row["id"]].notebooks[self._notebooks[row["notebook_id"]]] = row
        for table, cells in self._cells.items():
            for row in self._read(select(table).select_from(table.join(NOTEBOOKS).join(SUBMISSIONS)).where(*ours)):
                account = owners[row["notebook_id"]]
                (account.grades if table is GRADES else account.comments)["/".join(cells[row["cell_id"]])] = row
        return {account.submission["student_id"]: account for account in accounts.values()}

    def enrol(self, students: Iterable[Student]) -> None:
        for student in students:
            values = student_columns(student)
            row = self._students.get(student.id) or self._add(STUDENTS, id=student.id)
            self._students[student.id] = row
            self.change(STUDENTS, row, **{column: row[column] or value or None for column, value in values.items()})

    def restate(self, submission: Submission, result: Result, shared: Sequence[GivenByHand] = ()) -> None:
        """Bring the automatic scores in line with a result, at today's points.

        What was given by hand to a teammate, or to a group of answers, is `shared`, and stands as automatic here.
        """
        if result.problem and submission.student.id not in self.accounts:
            return  # rows of empty scores would read as a zero
        self.enrol([submission.student])
        account = self._account(submission.student.id)
        self.change(SUBMISSIONS, account.submission, timestamp=_as_nbgrader_reads(submission))
        shares = {mark.key: mark.share for mark in result.marks}
        given = {(each.cell, each.column): each.value for each in shared}
        for cell, points in self._book.assignment.points_by_cell.items():
            share = shares.get(cell)
            earned = None if share is None else round(share * points, 9)
            self.change(GRADES, account.grades[cell], auto_score=given.get((cell, "manual_score"), earned))
        for cell, row in account.comments.items():
            remark = "No response." if cell in result.unanswered else None
            self.change(COMMENTS, row, auto_comment=given.get((cell, "manual_comment"), remark))

    def spread(self, student: str, share: float) -> None:
        """Give every cell the same share of its points: nbgrader has no total but the sum of the cells."""
        account = self._account(student)
        for cell, points in self._book.assignment.points_by_cell.items():
            self.change(GRADES, account.grades[cell], auto_score=round(share * points, 9), needs_manual_grade=False)
        for row in account.notebooks.values():
            self.change(NOTEBOOKS, row, late_submission_penalty=None)

    def _account(self, student: str) -> Account:
        if student not in self.accounts:
            self.accounts[student] = Account(
                self._add(SUBMISSIONS, assignment_id=self._assignment_id, student_id=student)
            )
        account = self.accounts[student]
        for id, name in self._notebooks.items():
            if name not in account.notebooks:
                account.notebooks[name] = self._add(
                    NOTEBOOKS, assignment_id=account.submission["id"], notebook_id=id, flagged=False
                )
        for table, rows, more in (
            (GRADES, account.grades, {"needs_manual_grade": True}),
            (COMMENTS, account.comments, {}),
        ):
            for id, (notebook, cell) in self._cells[table].items():
                if f"{notebook}/{cell}" not in rows:
                    rows[f"{notebook}/{cell}"] = self._add(
                        table, notebook_id=account.notebooks[notebook]["id"], cell_id=id, **more
                    )
        return account

    def _add(self, table: Table, **values: Any) -> Row:
        row = dict.fromkeys(table.c.keys()) | {"id": api.new_uuid(), "is_new": True} | values
        self._new[table].append(row)
        return row

    def change(self, table: Table, row: Row, **values: Any) -> None:
        for column, value in values.items():
            if row[column] != value:
                row[column] = value
                if not row.get("is_new"):
                    self._changed[table, column].append({"row": row["id"], column: value})

    def flush(self) -> None:
        for table in TABLES:
            if rows := self._new.pop(table, None):
                for row in rows:
                    del row["is_new"]
                self._book.db.execute(insert(table), rows)
        for (table, _), changes in self._changed.items():
            self._book.db.execute(update(table).where(table.c.id == bindparam("row")), changes)
        self._changed.clear()


def student_columns(student: Student) -> dict[str, str]:
    # Formgrader puts a name into its pages without escaping it.
    name, email = (text.translate(str.maketrans('<>"', "‹›”")) for text in (student.name, student.email))
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.rpartition(" ")
    return {"first_name": first.strip(), "last_name": last.strip(), "email": email, "lms_user_id": student.lms_id}


def _as_nbgrader_reads(submission: Submission) -> datetime | None:
    """Formgrader shows a submission as graded only if this equals its own reading of timestamp.txt."""
    try:
        return utils.parse_utc(submission.bookkeeping["timestamp.txt"].decode().strip())
    except (KeyError, ValueError, OverflowError):
        return None
