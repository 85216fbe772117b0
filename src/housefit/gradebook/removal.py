"""Takes out submissions that no longer count. What a person gave them is kept until that work comes back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select, update

from ..results import GivenByHand, Student, Submission
from .book import Book
from .decisions import Field
from .ledger import COMMENTS, GRADES, NOTEBOOKS, STUDENTS, SUBMISSIONS, Account, Ledger, student_columns
from .schema import DECISIONS

SET_ASIDE = "set_aside"


@dataclass(frozen=True)
class SetAside:
    student: str
    attempt: str
    given: list[GivenByHand]
    extension_seconds: float


def remove_submissions(book: Book, students: Collection[str], leaving: Collection[str]) -> None:
    """`leaving` are those whose id will be free for someone else."""
    ledger, results = Ledger(book, [*students, *leaving]), book.results()
    set_aside = book.setting(SET_ASIDE, list[SetAside])
    waiting = book.setting("extensions", dict[str, float])
    for id, account in ledger.accounts.items():
        seconds = (account.submission["extension"] or timedelta()).total_seconds()
        if seconds and id not in leaving:
            waiting[id], seconds = seconds, 0
        if id in results and (account.given_by_hand() or seconds):
            set_aside.append(SetAside(id, results[id].attempt, account.given_by_hand(), seconds))
        _delete(book, account)
    book.delete_results(list(students))
    book.set(SET_ASIDE, set_aside)
    book.set("extensions", {id: seconds for id, seconds in waiting.items() if id not in leaving})
    # Every other decision names its work, and so cannot pass to someone else who gets the id.
    outright = delete(DECISIONS).filter_by(assignment=book.assignment.name, field=Field.OUTRIGHT.value)
    book.db.execute(outright.where(DECISIONS.c.student.in_(list(leaving))))
    with_work = select(SUBMISSIONS.c.student_id)
    book.db.execute(delete(STUDENTS).where(STUDENTS.c.id.in_(list(leaving)), STUDENTS.c.id.not_in(with_work)))


def remove_blank_submissions(book: Book, students: Sequence[str]) -> None:
    """Remove the rows that only held a mark given without a notebook. nbgrader would read empty ones as a zero."""
    results, waiting = book.results(students), book.setting("extensions", dict[str, float])
    for id, account in Ledger(book, students).accounts.items():
        if (id not in results or results[id].problem) and not account.given_by_hand():
            if account.submission["extension"]:
                waiting[id] = account.submission["extension"].total_seconds()
            _delete(book, account)
    book.set("extensions", waiting)


def _delete(book: Book, account: Account) -> None:
    notebooks = [row["id"] for row in account.notebooks.values()]
    for table in (GRADES, COMMENTS):
        book.db.execute(delete(table).where(table.c.notebook_id.in_(notebooks)))
    book.db.execute(delete(NOTEBOOKS).where(NOTEBOOKS.c.id.in_(notebooks)))
    book.db.execute(delete(SUBMISSIONS).where(SUBMISSIONS.c.id == account.submission["id"]))


def forget_details(book: Book, before: Mapping[str, Student], after: Mapping[str, Student]) -> None:
    """Clear the names and addresses that came only from an import which is taken back."""
    for id, student in after.items():
        now = student_columns(student)
        for column, value in student_columns(before[id]).items():
            if value != now[column]:
                filled_by_us = (STUDENTS.c.id == id, STUDENTS.c[column] == value)
                book.db.execute(update(STUDENTS).where(*filled_by_us).values({column: now[column] or None}))


def bring_back(book: Book, ledger: Ledger, groups: Sequence[Sequence[Submission]]) -> None:
    """Return what was set aside to the student who has the same work now, perhaps under another id."""
    left = []
    for entry in book.setting(SET_ASIDE, list[SetAside]):
        holders = [group for group in groups if group[0].attempt == entry.attempt]
        ids = [each.student.id for group in holders for each in group]
        if entry.student in ids:
            ids = [entry.student]
        elif len(holders) != 1:
            ids = []
        accounts = [ledger.accounts[id] for id in ids if id in ledger.accounts]
        if not accounts:
            left.append(entry)
            continue
        for given in entry.given:  # a group shares what its first member is given
            row = accounts[0].row_of(given)
            if row is not None and given.column == "manual_comment":
                ledger.change(COMMENTS, row, manual_comment=row["manual_comment"] or given.value)
            elif row is not None and row[given.column] is None:
                ledger.change(GRADES, row, needs_manual_grade=False, **{given.column: given.value})
        for account in accounts:
            if entry.extension_seconds and not account.submission["extension"]:
                ledger.change(SUBMISSIONS, account.submission, extension=timedelta(seconds=entry.extension_seconds))
    book.set(SET_ASIDE, left)
