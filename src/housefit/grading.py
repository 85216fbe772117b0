"""The flows that run student code: grading a class, and taking an import back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from .assignment import Assignment
from .class_run import Progress, Waiting, groups_to_run, run_all
from .gradebook.removal import forget_details
from .gradebook.term import Totals
from .handins.counting import Counting
from .handins.importing import Sources
from .publishing import opened, publish, read_handins, withdraw, write_files_table
from .results import Outcome, Undone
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
    imported = handins.take_in(request.sources) if request.sources.paths else None
    if imported and imported.lms:
        write_files_table(assignment, imported)
    with opened(assignment, handins) as (book, collection):
        collection.require(request.students)
        due = groups_to_run(book, collection.groups(), request.students, request.force)
        earlier, published = book.setting("totals", Totals), []

        def publish_the_others(slow: Sequence[str]) -> None:
            published.append(publish(book, collection))
            request.waiting(slow)

        run_all(book, runner, due, request.jobs, progress, publish_the_others)
        published.append(publish(book, collection))
        ran = sum(not group[0].problem for group in due)
        return replace(published[-1], ran=ran, imported=imported, moved=_net_moves(published, earlier))


def _net_moves(published: Sequence[Outcome], earlier: Collection[str]) -> list[tuple[str, float | None, float | None]]:
    """How the totals of the students who had one before have moved, from first to last."""
    moves = [move for outcome in published for move in outcome.moved if move[0] in earlier]
    first, last = {id: old for id, old, _ in reversed(moves)}, {id: new for id, _, new in moves}
    return [(id, first[id], new) for id, new in last.items() if first[id] != new]


def undo(assignment: Assignment) -> Undone:
    """Take back the latest import. Work that counts again has still to be graded."""
    handins = read_handins(assignment)
    record = handins.history.latest_import()
    before, after = Counting(handins.history), Counting(handins.history.without(record))
    withdrawn = [id for id in sorted(before.piles) if before.submission(id) and not after.submission(id)]
    # The gradebook goes first: after a kill, students that it still had would be taken for a roster.
    with opened(assignment, handins) as (book, _):
        forget_details(book, before.register.students(), after.register.students())
        withdraw(book, withdrawn, leaving=before.register.people.keys() - after.register.people.keys())
    if record.attempts:
        (assignment.course.reports(assignment.name) / "files.csv").unlink(missing_ok=True)
    return Undone(record.files, handins.take_back(record), withdrawn)
