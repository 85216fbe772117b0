"""Runs a class's submissions side by side, and enters the results."""

import json
import logging
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from .assessment import Assessor
from .assignment import Assignment
from .files import write_folder
from .gradebook.book import Book
from .gradebook.recording import record
from .results import Result, Submission
from .runner.sessions import Runner
from .runner.soundness import CannotConfine

log = logging.getLogger("housefit")

BATCH_SECONDS = 3  # between commits, and so about what a kill can cost
Progress = Callable[[int, int], None]
Group = Sequence[Submission]  # students who share one hand-in; most are alone


def groups_to_run(book: Book, groups: Sequence[Group], students: Collection[str], force: bool) -> list[Group]:
    """Those that a change can have affected. With `students`, only theirs."""
    results = book.results()
    due = []
    for group in groups:
        is_asked = not students or any(each.student.id in students for each in group)
        is_current = all(_is_current(book.assignment, each, results.get(each.student.id)) for each in group)
        if is_asked and (force or not is_current):
            due.append(group)
    return due


def _is_current(assignment: Assignment, submission: Submission, result: Result | None) -> bool:
    if result is None or (result.attempt, result.fingerprint) != (submission.attempt, assignment.fingerprint):
        return False
    return bool(result.problem) or assignment.course.autograded(submission.student.id, assignment.name).exists()


def run_all(book: Book, runner: Runner, groups: Sequence[Group], jobs: int, progress: Progress) -> None:
    """Each group is run once. Only the calling thread writes to the gradebook."""
    if not groups:
        return
    assessor, before = Assessor(book.assignment, runner), book.results()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(_assess, book.assignment, assessor, group): group for group in groups}
        batch, started = [], time.monotonic()
        progress(0, len(groups))
        for done, future in enumerate(as_completed(futures), start=1):
            batch += [(submission, future.result()) for submission in futures[future]]
            progress(done, len(groups))
            if done == len(groups) or time.monotonic() - started > BATCH_SECONDS:
                record(book, batch, before)
                batch, started = [], time.monotonic()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _assess(assignment: Assignment, assessor: Assessor, group: Group) -> Result:
    submission, course = group[0], assignment.course
    if submission.problem:
        return Result(submission.attempt, assignment.fingerprint, problem=submission.problem)
    try:
        work = submission.read()
        assessment = assessor.assess(work.notebooks, work.files)
    except CannotConfine:
        raise
    except Exception as error:  # a fault of ours is never a zero; without a fingerprint, the next run tries again
        log.debug("The grader failed on %s", submission.student.id, exc_info=True)
        problem = f"The grader failed on this submission, and will try again next time: {error!r}"
        return Result(submission.attempt, "", problem=problem)
    log.debug("Ran %s", submission.student.id)
    ran = {f"{name}.ipynb": json.dumps(notebook).encode() for name, notebook in assessment.notebooks.items()}
    for member in group:
        write_folder(course.autograded(member.student.id, assignment.name), ran | member.bookkeeping, course.staging)
    marks, notes = tuple(assessment.marks), tuple(assessment.notes)
    return Result(submission.attempt, assignment.fingerprint, marks, notes, unanswered=tuple(assessment.unanswered))
