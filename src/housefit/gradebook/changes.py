"""Changes by hand. Each is applied whole or not at all, is logged, and can be taken back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Row, Text, cast, insert, select, update

from ..errors import HousefitError
from .book import Book
from .decisions import Decisions, Field, Slot, as_stored
from .ledger import COMMENTS, GRADES, Ledger
from .removal import remove_blank_submissions
from .schema import CHANGES

NBGRADERS = (Field.SCORE, Field.EXTRA, Field.COMMENT, Field.FLAG)


@dataclass(frozen=True)
class Edit:
    slot: Slot
    before: object  # what the person saw there
    after: object


@dataclass(frozen=True)
class Proposal:
    """A change that has still to be applied."""

    summary: str
    students: list[str]  # everyone whose mark or flags it can move
    edits: list[Edit]
    undoes: int | None = None  # the number of the change that it takes back


@dataclass(frozen=True)
class Change:
    number: int
    time: datetime
    author: str
    summary: str
    edits: list[Edit]
    undoes: int | None
    is_undone: bool
    students: list[str]


class Conflict(HousefitError):
    """Someone else got there first."""


class Slots:
    """Reads and writes some students' slots, whether they are nbgrader's or ours."""

    def __init__(self, book: Book, students: Sequence[str]) -> None:
        self._ledger, self.decisions = Ledger(book, students), Decisions(book, students)

    def exists(self, slot: Slot) -> bool:
        return slot.field not in NBGRADERS or bool(self._row(slot))

    def read(self, slot: Slot) -> object:
        if slot.field not in NBGRADERS:
            return self.decisions.stored(slot)
        value = self._row(slot).get(slot.field)
        return None if value == "" else value

    def write(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            slot = edit.slot
            if slot.field in NBGRADERS:
                table = COMMENTS if slot.field is Field.COMMENT else GRADES
                self._ledger.change(table, self._row(slot), **{slot.field.value: edit.after})
            else:
                self.decisions.set(slot, edit.after)
        self._ledger.flush()

    def _row(self, slot: Slot) -> dict[str, object]:
        account = self._ledger.accounts.get(slot.student)
        if account is None:
            return {}
        return (account.comments if slot.field is Field.COMMENT else account.grades).get(slot.about, {})


def apply(book: Book, proposal: Proposal, author: str) -> int:
    """Gives the change's number. Nothing is saved until the caller commits."""
    # Writing first locks the database, so that not even Formgrader can come between the check and the change.
    number = enter(book, proposal, author)
    slots = Slots(book, sorted({edit.slot.student for edit in proposal.edits}))
    for edit in proposal.edits:
        if not slots.exists(edit.slot):
            raise Conflict("That work, or that part of it, is no longer in the gradebook. Nothing was changed.")
        if edit.slot.field is not Field.FLAG and slots.read(edit.slot) != as_stored(edit.before):
            raise Conflict(_overtaken(book, edit.slot, slots.read(edit.slot), number))
    slots.write(proposal.edits)
    unmarked = [edit.slot.student for edit in proposal.edits if edit.slot.field is Field.OUTRIGHT and not edit.after]
    if unmarked:
        remove_blank_submissions(book, unmarked)
    if proposal.undoes:
        book.db.execute(update(CHANGES).filter_by(number=proposal.undoes).values(is_undone=True))
    return number


def enter(book: Book, proposal: Proposal, author: str) -> int:
    """Write it in the log, and give its number there."""
    entry = {"assignment": book.assignment.name, "time": datetime.now(UTC).isoformat(), "author": author}
    logged = insert(CHANGES).values(
        **entry,
        summary=proposal.summary,
        edits=as_stored(proposal.edits),
        undoes=proposal.undoes,
        is_undone=False,
        students=proposal.students,
    )
    return book.db.execute(logged.returning(CHANGES.c.number)).scalar_one()


def _overtaken(book: Book, slot: Slot, found: object, own_number: int) -> str:
    for change in log(book, most=200):
        if change.number != own_number and any(edit.slot == slot and edit.after == found for edit in change.edits):
            return f"This has been changed in the meantime, so nothing was saved. {change.author}: {change.summary}"
    return "This has been changed in the meantime, perhaps in Formgrader, so nothing was saved."


def reversal(book: Book, number: int) -> Proposal:
    change = find(book, number)
    if change is None or change.is_undone or change.undoes:
        raise Conflict("That change has been undone already.")
    edits = [Edit(edit.slot, edit.after, edit.before) for edit in change.edits]
    return Proposal(f"Undid: {change.summary}", change.students, edits, undoes=number)


def find(book: Book, number: int) -> Change | None:
    row = book.db.execute(select(CHANGES).filter_by(assignment=book.assignment.name, number=number)).first()
    return _change(row) if row else None


def log(book: Book, student: str = "", most: int | None = None, before: int = 0) -> list[Change]:
    """The latest first."""
    query = select(CHANGES).filter_by(assignment=book.assignment.name).order_by(CHANGES.c.number.desc()).limit(most)
    if student:
        query = query.where(cast(CHANGES.c.students, Text).contains(json.dumps(student), autoescape=True))
    if before:
        query = query.where(CHANGES.c.number < before)
    return [_change(row) for row in book.db.execute(query) if not student or student in row.students]


def _change(row: Row) -> Change:
    return msgspec.convert(row, Change, from_attributes=True)
