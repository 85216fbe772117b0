"""The commands that deal with a class. nbgrader is imported late, while the runner is already warming up."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from ..course import Course
from ..errors import HousefitError
from ..runner.choice import required_isolation, start_runner, usable_cores
from . import summary

if TYPE_CHECKING:
    from ..gradebook.book import Book
    from ..results import Collection


def grade(arguments: Namespace) -> int:
    course = Course.here(arguments.name)
    if arguments.download and not arguments.download.exists():
        raise HousefitError(f"{arguments.download} does not exist.")
    isolation = "none" if arguments.no_isolation else required_isolation()
    secrets = [path for path in (arguments.download, arguments.roster) if path]
    with course.locked(), closing(start_runner(course, arguments.name, isolation, secrets)) as runner:
        from .. import grading
        from ..assignment import Assignment

        request = grading.Request(
            arguments.download,
            arguments.roster,
            arguments.student,
            arguments.force,
            arguments.jobs or usable_cores(),
        )
        with summary.progress() as progress:
            outcome = grading.grade(Assignment(course, arguments.name), runner, request, progress)
    summary.after_grading(course, arguments.name, outcome, arguments.student)
    return any(
        each.status == "no-mark" and each.student.id in (arguments.student or [each.student.id])
        for each in outcome.standings
    )


@contextmanager
def _gradebook(course: Course, name: str) -> Iterator[tuple["Book", "Collection"]]:
    from ..assignment import Assignment
    from ..gradebook.book import open_book
    from ..gradebook.cells import sync_cells
    from ..handins.collection import collect

    with course.locked(), open_book(Assignment(course, name)) as book:
        sync_cells(book)
        yield book, collect(book.assignment, book.students())


def feedback(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    from ..grading import publish

    with _gradebook(course, arguments.name) as (book, collection):
        outcome = publish(book, collection)
    summary.moves(outcome)
    summary.places(course, arguments.name)


def due(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    from ..gradebook.lateness import Deadlines
    from ..grading import publish

    if arguments.timezone:
        course = course.with_zone(arguments.timezone)
    with _gradebook(course, arguments.name) as (book, collection):
        deadlines = Deadlines(book)
        if arguments.time:
            deadlines.set_due(None if arguments.time.lower() == "none" else arguments.time)
        given = {name: getattr(arguments, name) for name in ("grace_minutes", "per_day", "cap")}
        deadlines.set_policy(**{name: value for name, value in given.items() if value is not None})
        print(deadlines.describe())
        summary.moves(publish(book, collection))
    for other in set(course.assignments()) - {arguments.name} if arguments.timezone else ():
        if course.reports(other).exists():
            with _gradebook(course, other) as (book, collection):
                summary.moves(publish(book, collection))


def extend(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    if bool(arguments.until) == (arguments.days is not None or arguments.hours is not None):
        raise HousefitError("Say how much more time: either --days and --hours, or --until.")
    from ..gradebook.lateness import Deadlines
    from ..grading import publish
    from ..handins.register import Register

    with _gradebook(course, arguments.name) as (book, collection):
        register, deadlines = Register(course), Deadlines(book)
        student, known = register.named(arguments.student)
        until = deadlines.extend(
            student, timedelta(days=arguments.days or 0, hours=arguments.hours or 0), arguments.until
        )
        register.save()
        print(f"{arguments.name} is due {deadlines.local(until)} for {student}.")
        if not known:
            print(f"Nobody called {arguments.student!r} has handed in or is on a roster yet. Check the spelling.")
        summary.moves(publish(book, collection))


def export(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    from ..exporting import export as fill_in
    from ..grading import publish
    from ..lms.sheets import read_sheet

    sheet = read_sheet(arguments.sheet)
    with _gradebook(course, arguments.name) as (book, collection):
        if not collection.submissions:
            raise HousefitError(f"Nothing has been handed in for {arguments.name}. Run `housefit grade` first.")
        standings = publish(book, collection).standings
        done = fill_in(book.assignment, sheet, standings, collection.submissions, arguments.output, arguments.column)
    print(
        f"Filled in {done.filled} marks under {done.column!r} in {arguments.output}.\nFeedback for {sheet.lms}: "
        f"{done.feedback}"
    )
    for reason, students in done.lists.items():
        print(f"{reason} ({len(students)}): {summary.printable('; '.join(students))}")
