"""The commands that deal with a class. nbgrader is imported late, while the runner is already warming up."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from ..course import Course, zone_named
from ..errors import HousefitError
from ..results import Outcome
from ..runner.choice import required_isolation, start_runner, usable_cores
from ..runner.sessions import Runner
from . import summary

if TYPE_CHECKING:
    from ..assignment import Assignment


@contextmanager
def _running(course: Course, arguments: Namespace, secrets: Sequence[Path] = ()) -> Iterator[Runner]:
    isolation = "none" if arguments.no_isolation else required_isolation()
    with course.locked(), closing(start_runner(course, isolation, secrets)) as runner:
        yield runner


def _assignment(course: Course, name: str) -> "Assignment":
    """Call it with the course locked. A gradebook that was put into a fresh course brings its time zone."""
    from ..assignment import Assignment
    from ..gradebook.book import read_book

    assignment = Assignment(course, name)
    if course.new_zone or course.zone.key != "UTC" or (course.root / "reports").exists():
        return assignment
    with read_book(assignment) as book:
        zones = [zone for zone in (book.zones_of_due_dates() if book else []) if zone != "UTC"]
    if not zones:
        return assignment
    course = replace(course, new_zone=zone_named(zones[0]))
    course.save_zone()
    print(f"The gradebook's due dates are in {course.zone.key}, so that is now the course's zone.")
    return Assignment(course, name)


def grade(arguments: Namespace) -> int:
    course = Course.here(arguments.name)
    download = arguments.download
    if download and not download.exists():
        raise HousefitError(f"{download} does not exist.")
    if download and download.resolve() == course.layout.top("submitted").resolve():
        download = None
    secrets = [path for path in (download, arguments.roster, arguments.groups) if path]
    with _running(course, arguments, secrets) as runner, summary.progress() as progress:
        from .. import grading

        sources = grading.Sources(download, arguments.roster, arguments.groups, arguments.layout, dict(arguments.who))
        jobs = arguments.jobs or usable_cores()
        request = grading.Request(sources, arguments.student, arguments.force, jobs, summary.still_running)
        outcome = grading.grade(_assignment(course, arguments.name), runner, request, progress)
    summary.after_grading(course, arguments.name, outcome, arguments.student)
    return _exit_status(outcome, arguments.student)


def undo(arguments: Namespace) -> int:
    course = Course.here(arguments.name)
    with _running(course, arguments) as runner, summary.progress() as progress:
        from .. import grading

        assignment = _assignment(course, arguments.name)
        summary.after_undo(course, grading.undo(assignment))
        request = grading.Request(jobs=arguments.jobs or usable_cores(), waiting=summary.still_running)
        outcome = grading.grade(assignment, runner, request, progress)
    summary.after_grading(course, arguments.name, outcome, ())
    return 0


def _exit_status(outcome: Outcome, students: Sequence[str]) -> int:
    unmarked = {each.student.id for each in outcome.standings if each.status == "no-mark"}
    return int(bool(unmarked & set(students) if students else unmarked))


def feedback(arguments: Namespace) -> None:
    from ..publishing import republish

    course = Course.here(arguments.name)
    with course.locked():
        summary.moves(republish(_assignment(course, arguments.name)))
    summary.places(course, arguments.name)


def review(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    from ..desk.server import serve

    serve(course, arguments.name or "", arguments.port, not arguments.no_browser, arguments.no_isolation)


def due(arguments: Namespace) -> None:
    from .. import deadlines
    from ..assignment import Assignment

    course = Course.here(arguments.name)
    given = {name: getattr(arguments, name) for name in ("grace_minutes", "per_day", "cap")}
    policy = {name: value for name, value in given.items() if value is not None}
    if not (arguments.time or arguments.timezone or policy):
        print(deadlines.describe(Assignment(course, arguments.name)))
        return
    if arguments.timezone:
        course = replace(course, new_zone=zone_named(arguments.timezone))
    with course.locked():
        assignment = _assignment(course, arguments.name)
        outcomes = deadlines.change(assignment, arguments.time, policy)
        print(deadlines.describe(assignment))
    for outcome in outcomes:
        summary.moves(outcome)


def extend(arguments: Namespace) -> None:
    course = Course.here(arguments.name)
    if bool(arguments.until) == (arguments.days is not None or arguments.hours is not None):
        raise HousefitError("Say how much more time: either --days and --hours, or --until.")
    from .. import deadlines

    by = timedelta(days=arguments.days or 0, hours=arguments.hours or 0)
    with course.locked():
        extended = deadlines.extend(_assignment(course, arguments.name), arguments.student, by, arguments.until)
    print(summary.printable(f"{arguments.name} is due {extended.until} for {', '.join(extended.students)}."))
    if not extended.was_known:
        print(f"Nobody called {arguments.student!r} has handed in or is on a roster yet. Check the spelling.")
    summary.moves(extended.outcome)


def export(arguments: Namespace) -> int:
    from .. import exporting

    course = Course.here(arguments.name)
    with course.locked():
        done = exporting.export(
            _assignment(course, arguments.name), arguments.sheet, arguments.output, arguments.column
        )
    if done.filled:
        print(f"Filled in {done.filled} marks under {done.column!r} in {arguments.output}.")
    else:
        print(f"No mark could be filled in, so {arguments.output} was not written.")
    if done.feedback:
        print(f"Feedback: {done.feedback}")
    for reason, students in done.lists.items():
        print(f"{reason} ({len(students)}): {summary.printable('; '.join(students))}")
    print(*done.advice, sep="\n")
    return int(not done.filled)
