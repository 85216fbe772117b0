"""Due dates, extensions and the late policy."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from nbgrader import api

from ..errors import HousefitError, Unreadable
from ..nbgrader_settings.late_plugin import LatePlugin
from ..results import Submission
from ..times import read_time
from .book import Book
from .decisions import StatedTime
from .ledger import SUBMISSIONS, Ledger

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


@dataclass(frozen=True)
class TypedDue:
    """What `housefit due` was given, so that a time without a zone can follow the course's."""

    text: str = ""
    zone: str = ""
    stored: str = ""  # what that made of nbgrader's column, which Formgrader may have changed since


@dataclass(frozen=True)
class Lateness:
    share_lost: float = 0  # of the assignment's points
    text: str = ""  # for the student
    doubt: str = ""  # why a person should look
    seconds: float = 0  # past the due date and any extension


class Deadlines:
    """nbgrader's columns hold the due date and extensions, so that Formgrader shows and edits the same ones."""

    def __init__(self, book: Book) -> None:
        self._book, self._row, self._zone = book, book.row, book.assignment.course.zone
        self.policy = book.setting("policy", Policy)
        self.plugin = LatePlugin(book.assignment.course.root, book.assignment.course.config)  # if no policy is set
        self._typed = book.setting("due", TypedDue)
        self._waiting = book.setting("extensions", dict[str, float])  # nbgrader needs a submission to hold one

    @property
    def due(self) -> datetime | None:
        if self._row.duedate is None:
            return None
        if self._is_ours and self._typed.zone != self._zone.key:
            return read_deadline(self._typed.text, self._zone)
        return self._row.duedate.replace(tzinfo=UTC)

    @property
    def uses_plugin(self) -> bool:
        return self.plugin.is_active and not self.policy.per_day

    @property
    def _is_ours(self) -> bool:
        return self._typed.stored == str(self._row.duedate)

    @property
    def _other_reading(self) -> timedelta:
        """How much later the due date is if it was meant as the course's time. Formgrader takes it as UTC."""
        if self.due is None or self._is_ours:
            return timedelta()
        local = self.due.astimezone(self._zone)
        if local.hour == 23 and local.minute >= 55:  # the end of the course's day is no accident
            return timedelta()
        return self.due.replace(tzinfo=self._zone) - self.due

    def _formgrader_doubt(self) -> str:
        name, clock = self._book.assignment.name, f"{self._row.duedate:%Y-%m-%d %H:%M}"
        return (
            f"The due date was set in Formgrader as {clock} UTC, which may have been meant for {self._zone.key}. "
            f'Say which: housefit due {name} "{clock}", or housefit due {name} "{clock} UTC"'
        )

    def describe(self) -> str:
        name, policy = self._book.assignment.name, self.policy
        if self.due is None:
            return no_due_date(name)
        text = f"{name} is due {self.local(self.due)}. "
        if policy.per_day:
            text += f"Each day or part of one costs {100 * policy.per_day:g}% of the points, "
            text += f"up to {100 * policy.cap:g}%, after {policy.grace_minutes:g} minutes of grace."
        elif self.plugin.is_active:
            text += "Late work is penalised by the plugin in nbgrader_config.py."
        else:
            text += "Late work is noted, with no penalty."
        if self._other_reading:
            text += f"\n{self._formgrader_doubt()}"
        return text

    def follow_zone(self) -> None:
        """Store the due date anew, if the course's zone has changed."""
        if self._is_ours and self._typed.zone != self._zone.key:
            self.set_due(self._typed.text)

    def local(self, instant: datetime) -> str:
        return f"{instant.astimezone(self._zone):%Y-%m-%d %H:%M %Z}"

    def set_due(self, text: str | None) -> None:
        self._row.duedate = None if text is None else read_deadline(text, self._zone).replace(tzinfo=None)
        self._typed = TypedDue(text, self._zone.key, str(self._row.duedate)) if text else TypedDue()
        self._book.set("due", self._typed)
        if text is None:  # nbgrader cannot add an extension to no date
            for each in self._row.submissions:
                if each.extension:
                    self._waiting[each.student_id], each.extension = each.extension.total_seconds(), None
            self._book.set("extensions", self._waiting)
        self._book.db.flush()

    def set_policy(self, **changes: float) -> None:
        self.policy = replace(self.policy, **changes)
        self._book.set("policy", self.policy)

    def length_of_extension(self, by: timedelta, until: str | None) -> timedelta:
        if self.due is None:
            raise HousefitError(f"{self._book.assignment.name} has no due date to extend. Set one with `housefit due`.")
        length = read_deadline(until, self._zone) - self.due if until else by
        if length < timedelta():
            raise HousefitError(f"That is before the due date, {self.local(self.due)}.")
        return length

    def extended_date(self, length: timedelta) -> str:
        return self.local(self.due + length) if self.due else ""

    def extend(self, student: str, by: timedelta) -> None:
        """Set one student's extension, in place of any earlier one."""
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

    def hand_over_extensions(self, ledger: Ledger) -> None:
        for student in self._waiting.keys() & ledger.accounts.keys() if self.due else ():
            ledger.change(
                SUBMISSIONS,
                ledger.accounts[student].submission,
                extension=timedelta(seconds=self._waiting.pop(student)),
            )
        self._book.set("extensions", self._waiting)

    def may_cost_points(self, written: str) -> bool:
        """Whether work that was handed in at this time could be penalised."""
        if self.due is None or not (self.policy.per_day or self.uses_plugin):
            return False
        try:
            late = read_time(written, self._zone).instant - self.due
            return late > timedelta() if self.uses_plugin else self.policy.share_lost(late) > 0
        except Unreadable:
            return True

    def lateness(self, submission: Submission, extension: timedelta, stated: StatedTime | None) -> Lateness:
        if stated and stated.time:
            submission = replace(submission, time=stated.time)
        elif stated and stated.days and self.due:
            days = "1 day" if stated.days == 1 else f"{stated.days:g} days"
            late = stated.days * DAY
            return Lateness(self.policy.share_lost(late), f"Late by {days}", seconds=late.total_seconds())
        elif stated:
            return Lateness()
        if submission.time is None:
            if submission.time_doubt and self.due and (self.policy.per_day or self.uses_plugin):
                advice = "Say how late it was on the marking desk, or give a roster with a column Submitted at"
                return Lateness(doubt=f"{submission.time_doubt}, so no penalty was applied. {advice}")
            return Lateness(text=submission.time_doubt and f"{submission.time_doubt}, so no penalty was applied")
        if self.due is None:
            return Lateness()
        stored = self.due + extension
        earlier, due = sorted([stored, stored + self._other_reading])
        share = self.policy.share_lost(submission.time - due)
        text = f"Late: handed in {self.local(submission.time)}, due {self.local(due)}" if submission.time > due else ""
        lateness = Lateness(share, text, seconds=max(0, (submission.time - due).total_seconds()))
        plugin_may_differ = self.uses_plugin and earlier < due and submission.time > earlier
        if share == self.policy.share_lost(submission.time - earlier) and not plugin_may_differ:
            return lateness
        return replace(lateness, doubt=f"{self._formgrader_doubt()}. Until then the kinder reading holds")


def read_deadline(text: str, zone: ZoneInfo) -> datetime:
    moment = read_time(text, zone)
    if moment.doubt:
        raise HousefitError(f"{moment.doubt}. Add an offset, such as -0500.")
    return moment.instant


def no_due_date(name: str) -> str:
    return f"{name} has no due date, so nobody is penalised."
