"""Due dates, extensions and the late policy."""

import math
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta

from nbgrader import api

from ..errors import HousefitError
from ..results import Submission
from ..times import read_time
from .book import Book
from .ledger import SUBMISSIONS, Account, Ledger

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Policy:
    grace_minutes: float = 0
    per_day: float = 0  # a share of the assignment's points, for each day or part of one
    cap: float = 1

    def share_lost(self, late: timedelta) -> float:
        return (
            0 if late <= timedelta(minutes=self.grace_minutes) else min(self.cap, self.per_day * math.ceil(late / DAY))
        )


class Deadlines:
    """nbgrader's columns hold the due date and extensions, so that Formgrader shows and edits the same ones."""

    def __init__(self, book: Book) -> None:
        self._book, self._row, self._zone = book, book.row, book.assignment.course.zone
        self.policy = Policy(**book.setting("policy"))
        self._waiting = book.setting("extensions")  # nbgrader cannot hold one until there is a submission
        typed = book.setting("due")
        if typed and typed["zone"] != self._zone.key and typed["stored"] == str(self._row.duedate):
            self.set_due(typed["text"])

    @property
    def due(self) -> datetime | None:
        return self._row.duedate and self._row.duedate.replace(tzinfo=UTC)

    def describe(self) -> str:
        name, policy = self._book.assignment.name, self.policy
        if self.due is None:
            return f"{name} has no due date, so nobody is penalised."
        cost = (
            f"Each day or part of one costs {100 * policy.per_day:g}% of the points, up to {100 * policy.cap:g}%, "
            f"after {policy.grace_minutes:g} minutes of grace."
        )
        return f"{name} is due {self.local(self.due)}. " + (
            cost if policy.per_day else "Late work is noted, with no penalty."
        )

    def local(self, instant: datetime) -> str:
        return f"{instant.astimezone(self._zone):%Y-%m-%d %H:%M %Z}"

    def set_due(self, text: str | None) -> None:
        self._row.duedate = None if text is None else self._instant(text).replace(tzinfo=None)
        self._book.set("due", {"text": text, "zone": self._zone.key, "stored": str(self._row.duedate)} if text else {})
        if text is None:  # nbgrader cannot add an extension to no date
            for each in self._row.submissions:
                if each.extension:
                    self._waiting[each.student_id], each.extension = each.extension.total_seconds(), None
            self._book.set("extensions", self._waiting)
        self._book.db.flush()

    def set_policy(self, **changes: float) -> None:
        self.policy = replace(self.policy, **changes)
        self._book.set("policy", asdict(self.policy))

    def extend(self, student: str, by: timedelta, until: str | None) -> datetime:
        """Set one student's extension, in place of any earlier one. Gives their due date."""
        if self.due is None:
            raise HousefitError(f"{self._book.assignment.name} has no due date to extend. Set one with `housefit due`.")
        by = self._instant(until) - self.due if until else by
        if by < timedelta():
            raise HousefitError(f"That is before the due date, {self.local(self.due)}.")
        self._waiting.pop(student, None)
        submission = (
            self._book.db.query(api.SubmittedAssignment)
            .filter_by(assignment_id=self._row.id, student_id=student)
            .one_or_none()
        )
        if submission:
            submission.extension = by or None
        elif by:
            self._waiting[student] = by.total_seconds()
        self._book.set("extensions", self._waiting)
        self._book.db.flush()
        return self.due + by

    def hand_over_extensions(self, ledger: Ledger) -> None:
        for student in self._waiting.keys() & ledger.accounts.keys() if self.due else ():
            ledger.change(
                SUBMISSIONS,
                ledger.accounts[student].submission,
                extension=timedelta(seconds=self._waiting.pop(student)),
            )
        self._book.set("extensions", self._waiting)

    def lateness(self, submission: Submission, account: Account) -> tuple[float, str]:
        """The share of the points that is lost, and a sentence about it."""
        if submission.time is None:
            return (
                0,
                "The LMS flags this as late, but gives no time, so no penalty was applied" * submission.flagged_late,
            )
        if self.due is None:
            return 0, ""
        due = self.due + (account.submission["extension"] or timedelta())
        if submission.time <= due:
            return 0, ""
        return self.policy.share_lost(
            submission.time - due
        ), f"Late: handed in {self.local(submission.time)}, due {self.local(due)}"

    def _instant(self, text: str) -> datetime:
        moment = read_time(text, self._zone)
        if moment.doubt:
            raise HousefitError(f"{moment.doubt}. Add an offset, such as -0500.")
        return moment.instant
