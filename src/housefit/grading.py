"""The whole flow: collect, rebuild, run, judge, record, publish."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from .assessment import Assessor
from .assignment import Assignment
from .files import write_file, write_folder
from .gradebook.book import Book, open_book
from .gradebook.cells import sync_cells
from .gradebook.ledger import record
from .gradebook.totals import settle
from .handins.collection import collect
from .pages.feedback import FeedbackWriter
from .pages.report import report_page
from .pages.tables import files_csv, grades_csv
from .results import Collection, Outcome, Result, Submission
from .runner.sessions import Runner

BATCH_SECONDS = 3  # between commits, and so about what a kill can cost
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Request:
    download: Path | None = None
    roster: Path | None = None
    students: Sequence[str] = ()  # all, if empty
    force: bool = False
    jobs: int = 1


def grade(assignment: Assignment, runner: Runner, request: Request, progress: Progress) -> Outcome:
    with open_book(assignment) as book:
        sync_cells(book)
        collection = collect(assignment, book.students(), request.download, request.roster)
        before = book.results()
        asked = collection.only(request.students)
        due = [
            each for each in asked if request.force or not _is_current(assignment, each, before.get(each.student.id))
        ]
        for batch in _assess_all(assignment, runner, due, request.jobs, progress):
            record(book, batch, before)
        return publish(book, collection, ran=sum(not each.problem for each in due))


def publish(book: Book, collection: Collection, ran: int = 0) -> Outcome:
    """Bring totals, feedback and reports in line with the gradebook. No student code is run."""
    assignment, course = book.assignment, book.assignment.course
    standings = settle(book, collection)
    feedback = FeedbackWriter(assignment)
    by_id = {each.student.id: each for each in standings}
    for submission in collection.submissions:
        feedback.write(by_id[submission.student.id], submission)
    reports = course.reports(assignment.name)
    write_file(reports / "grades.csv", grades_csv(assignment, standings).encode(errors="replace"), course.staging)
    write_file(
        reports / "index.html",
        report_page(assignment, standings, feedback.plots_of).encode(errors="replace"),
        course.staging,
    )
    if collection.kind:
        write_file(reports / "files.csv", files_csv(collection.fates).encode(errors="replace"), course.staging)
    earlier = book.setting("totals")
    book.set("totals", {each.student.id: each.total for each in standings if each.status != "missing"})
    book.commit()
    moved = [(id, total, by_id[id].total) for id, total in earlier.items() if id in by_id and by_id[id].total != total]
    return Outcome(collection, standings, ran, moved)


def _is_current(assignment: Assignment, submission: Submission, result: Result | None) -> bool:
    if result is None or (result.attempt, result.fingerprint) != (submission.attempt, assignment.fingerprint):
        return False
    return bool(result.problem) or assignment.course.autograded(submission.student.id, assignment.name).exists()


def _assess_all(
    assignment: Assignment, runner: Runner, submissions: Sequence[Submission], jobs: int, progress: Progress
) -> Iterator[list[tuple[Submission, Result]]]:
    """The results in batches, so that only the calling thread writes to the gradebook."""
    if not submissions:
        return
    assessor = Assessor(assignment, runner)
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(_assess, assignment, assessor, each): each for each in submissions}
        batch, started = [], time.monotonic()
        progress(0, len(submissions))
        for done, future in enumerate(as_completed(futures), start=1):
            batch.append((futures[future], future.result()))
            progress(done, len(submissions))
            if done == len(submissions) or time.monotonic() - started > BATCH_SECONDS:
                yield batch
                batch, started = [], time.monotonic()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _assess(assignment: Assignment, assessor: Assessor, submission: Submission) -> Result:
    if submission.problem:
        return Result(submission.attempt, assignment.fingerprint, problem=submission.problem)
    try:
        notebooks, files = (
            {name: path.read_bytes() for name, path in paths.items()}
            for paths in (submission.notebooks, submission.files)
        )
        assessment = assessor.assess(notebooks, files)
    except Exception as error:  # a fault of ours is never a zero; without a fingerprint, the next run tries again
        return Result(
            submission.attempt,
            "",
            problem=f"The grader failed on this submission, and will try again next time: {error!r}",
        )
    ran = {f"{name}.ipynb": json.dumps(notebook).encode() for name, notebook in assessment.notebooks.items()}
    write_folder(
        assignment.course.autograded(submission.student.id, assignment.name),
        ran | submission.bookkeeping,
        assignment.course.staging,
    )
    marks, notes = tuple(assessment.marks), tuple(assessment.notes)
    return Result(submission.attempt, assignment.fingerprint, marks, notes, unanswered=tuple(assessment.unanswered))
