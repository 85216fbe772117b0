"""What a person has decided that nbgrader has no column for. Each decision names the work that it holds for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

import msgspec
from sqlalchemy import delete, insert, inspect, select

from ..results import Pick, Submission
from .book import Book
from .schema import DECISIONS

Value = TypeVar("Value")
EVERYONE = ""  # in place of a student, for what is decided about a group of answers


class Field(StrEnum):
    """What a person can set."""

    SCORE = "manual_score"  # the first four are nbgrader's columns
    EXTRA = "extra_credit"
    COMMENT = "manual_comment"
    FLAG = "needs_manual_grade"
    AGREED = "agreed"
    TIME = "time"
    OUTRIGHT = "outright"
    PICK = "pick"
    GROUP_MARK = "group_mark"
    PLACE = "place"
    COMPARED = "compared"  # a person has looked at this pair of similar hand-ins
    NOTED = "noted"  # what the log knows of, among the scores and comments by hand
    LIFTED = "lifted"  # the attempt whose flag on this cell is cleared only while its group has a score


@dataclass(frozen=True)
class Slot:
    """Where one value is kept."""

    field: Field
    student: str
    about: str = ""  # a cell as "notebook/cell", or the key of a group of answers or of a pair


@dataclass(frozen=True)
class Agreed:
    """The flags that a person has read and let stand."""

    edition: str
    texts: list[str]


@dataclass(frozen=True)
class StatedTime:
    """How late a hand-in was: either its time, or a number of days."""

    hand_in: str
    time: datetime | None = None
    days: float = 0


@dataclass(frozen=True)
class Outright:
    """The whole mark of someone who has no notebook that can be marked."""

    edition: str  # empty, if they have handed in nothing
    share: float  # of the assignment's points
    comment: str = ""


@dataclass(frozen=True)
class GroupMark:
    """What every answer of one group is given, now and when more join it."""

    share: float | None  # of the cell's points; None leaves the automatic score
    comment: str = ""


@dataclass(frozen=True)
class Place:
    """The group that one answer is in, where that is not the one that its behaviour gives."""

    attempt: str
    group: str  # empty, if it was taken out


class Decisions:
    """Those of one assignment. With `students`, only theirs and the groups'."""

    def __init__(self, book: Book, students: Sequence[str] | None = None) -> None:
        self._book = book
        query = select(DECISIONS).where(DECISIONS.c.assignment == book.assignment.name)
        if students is not None:
            query = query.where(DECISIONS.c.student.in_([*students, EVERYONE]))
        self._values = {(row.field, row.student, row.about): row.value for row in book.db.execute(query)}

    def stored(self, slot: Slot) -> object:
        return self._values.get((slot.field, slot.student, slot.about))

    def get(self, slot: Slot, kind: type[Value]) -> Value | None:
        stored = self.stored(slot)
        return None if stored is None else msgspec.convert(stored, kind)

    def set(self, slot: Slot, value: object) -> None:
        """None takes the decision away."""
        value = as_stored(value)
        if value == self.stored(slot):
            return
        key = {"assignment": self._book.assignment.name, "field": slot.field.value}
        key |= {"student": slot.student, "about": slot.about}
        self._book.db.execute(delete(DECISIONS).filter_by(**key))
        if value is not None:
            self._book.db.execute(insert(DECISIONS), [key | {"value": value}])
        self._values[slot.field, slot.student, slot.about] = value

    def agreed(self, submission: Submission) -> list[str]:
        agreed = self.get(Slot(Field.AGREED, submission.student.id), Agreed)
        return agreed.texts if agreed and agreed.edition == submission.edition else []

    def time(self, submission: Submission) -> StatedTime | None:
        stated = self.get(Slot(Field.TIME, submission.student.id), StatedTime)
        return stated if stated and stated.hand_in == submission.hand_in else None

    def group_mark(self, group: str) -> GroupMark | None:
        return self.get(Slot(Field.GROUP_MARK, EVERYONE, group), GroupMark) if group else None


def as_stored(value: object) -> object:
    """A value as it comes back from the database."""
    return msgspec.json.decode(msgspec.json.encode(value))


def picks(book: Book) -> dict[str, Pick]:
    return _by_student(book, Field.PICK, Pick)


def marked_without_work(book: Book) -> set[str]:
    return {id for id, given in _by_student(book, Field.OUTRIGHT, Outright).items() if not given.edition}


def _by_student(book: Book, field: Field, kind: type[Value]) -> dict[str, Value]:
    """It also reads a gradebook that has not been migrated."""
    if not inspect(book.db.connection()).has_table(DECISIONS.name):
        return {}
    query = select(DECISIONS).filter_by(assignment=book.assignment.name, field=field.value)
    return {row.student: msgspec.convert(row.value, kind) for row in book.db.execute(query)}
