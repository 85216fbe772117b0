"""The flows that show and change due dates and extensions. No student code is run."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from .assignment import Assignment
from .gradebook.book import read_book
from .gradebook.lateness import Deadlines, no_due_date, read_deadline
from .handins.counting import Counting
from .handins.history import check_format
from .publishing import opened, publish, read_handins, republish
from .results import Outcome


@dataclass(frozen=True)
class Extended:
    students: list[str]  # the one who was named, or their whole group
    was_known: bool
    until: str
    outcome: Outcome


def describe(assignment: Assignment) -> str:
    """It writes nothing."""
    check_format(assignment.course)
    with read_book(assignment) as book:
        return Deadlines(book).describe() if book and book.row else no_due_date(assignment.name)


def change(assignment: Assignment, time: str | None, policy: Mapping[str, float]) -> list[Outcome]:
    """Set the due date, the policy and the course's new zone, each if given."""
    course = assignment.course
    removes = time is not None and time.lower() == "none"
    if time and not removes:
        read_deadline(time, course.zone)  # a slip is refused before anything is written
    with opened(assignment, read_handins(assignment)) as (book, collection):
        deadlines = Deadlines(book)
        if time:
            deadlines.set_due(None if removes else time)
        deadlines.set_policy(**policy)
        outcomes = [publish(book, collection)]
    if course.new_zone:
        course.save_zone()
        for other in course.assignments():
            if other != assignment.name and course.reports(other).exists():
                outcomes.append(republish(Assignment(course, other)))
    return outcomes


def extend(assignment: Assignment, who: str, by: timedelta, until: str | None) -> Extended:
    """A group has one hand-in, so all its members get the time."""
    handins = read_handins(assignment)
    counting = Counting(handins.history)
    known = counting.register.named(who)
    with opened(assignment, handins) as (book, collection):
        deadlines = Deadlines(book)
        length = deadlines.length_of_extension(by, until)
        student = known or handins.expect(who)
        students = counting.piles[student].members if student in counting.piles else [student]
        for id in students:
            deadlines.extend(id, length)
        return Extended(students, known is not None, deadlines.extended_date(length), publish(book, collection))
