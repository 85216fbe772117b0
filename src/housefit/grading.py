"""The flows that run student code: grading a class, and taking an import back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .assignment import Assignment
from .class_run import Progress, Waiting, groups_to_run, run_all
from .gradebook.removal import forget_details
from .gradebook.term import Totals
from .handins.collection import Handins
from .handins.counting import Counting
from .handins.importing import Sources
from .publishing import moves_since, opened, publish, publish_marks, read_handins, withdraw, write_files_table
from .results import ImportReport, Outcome, Undone
from .runner.sessions import Runner


@dataclass(frozen=True)
class Request:
    sources: Sources = field(default_factory=Sources)
    students: Sequence[str] = ()  # all, if empty
    force: bool = False
    jobs: int = 1
    waiting: Waiting = lambda students: None  # called when all but these have been published


def grade(assignment: Assignment, runner: Runner, request: Request, progress: Progress) -> Outcome:
    assignment.require_reference()  # before an import is stored that could not be graded
    handins = read_handins(assignment)
    imported = _take_in(assignment, handins, request.sources) if request.sources.paths else None
    with opened(assignment, handins) as (book, collection):
        collection.require(request.students)
        due = groups_to_run(book, collection.groups(), request.students, request.force)
        earlier = book.setting("totals", Totals)

        def publish_the_others(slow: Sequence[str]) -> None:
            publish_marks(book, collection)
            request.waiting(slow)

        run_all(book, runner, due, request.jobs, progress, publish_the_others)
        outcome = publish(book, collection)
        ran = sum(not group[0].problem for group in due)
        return replace(outcome, ran=ran, imported=imported, moved=moves_since(earlier, outcome.standings))


def _take_in(assignment: Assignment, handins: Handins, sources: Sources) -> ImportReport:
    before = Counting(handins.history)
    imported = handins.take_in(sources)
    if imported.lms:
        write_files_table(assignment, imported)
    after = Counting(handins.history)
    # Such as someone who has left a group. A team that now has members passes its result on to them instead.
    if withdrawn := [id for id in _left_without_work(before, after) if id not in after.teams]:
        with opened(assignment, handins) as (book, _):
            withdraw(book, withdrawn, leaving=())
    return imported


def _left_without_work(before: Counting, after: Counting) -> list[str]:
    return [id for id in sorted(before.piles) if before.submission(id) and not after.submission(id)]


def undo(assignment: Assignment) -> Undone:
    """Take back the latest import. Work that counts again has still to be graded."""
    handins = read_handins(assignment)
    record = handins.history.latest_import()
    before, after = Counting(handins.history), Counting(handins.history.without(record))
    withdrawn = _left_without_work(before, after)
    # The gradebook goes first: after a kill, students that it still had would be taken for a roster.
    with opened(assignment, handins) as (book, _):
        forget_details(book, before.register.students(), after.register.students())
        withdraw(book, withdrawn, leaving=before.register.people.keys() - after.register.people.keys())
    if record.attempts:
        (assignment.course.reports(assignment.name) / "files.csv").unlink(missing_ok=True)
    return Undone(record.files, handins.take_back(record), withdrawn)
