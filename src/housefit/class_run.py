"""Runs a class's submissions side by side, and enters the results."""

import json
import logging
import math
import statistics
import time
from collections import deque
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
from .runner.turns import TurnIsOver, turn_of

log = logging.getLogger("housefit")

BATCH_SECONDS = 3  # between commits, and so about what a kill can cost
SHORTEST_TURN, USUAL_TIMES_A_TURN = 1.5, 4
Progress = Callable[[int, int], None]
Waiting = Callable[[Sequence[str]], None]  # gets the students whose work is still to run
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


def run_all(
    book: Book, runner: Runner, groups: Sequence[Group], jobs: int, progress: Progress, before_the_slow: Waiting
) -> None:
    """Each group is run once, apart from the slow ones: they are stopped, and run again after the others."""
    if not groups:
        return
    run = _ClassRun(book, Assessor(book.assignment, runner), jobs, len(groups), progress)
    progress(0, len(groups))
    if slow := run.take_turns(groups, is_hurried=len(groups) > 1):
        before_the_slow([submission.student.id for group in slow for submission in group])
        run.take_turns(slow, is_hurried=False)


class _ClassRun:
    """Only the thread that made it writes to the gradebook."""

    def __init__(self, book: Book, assessor: Assessor, jobs: int, size: int, progress: Progress) -> None:
        self._book, self._assessor, self._jobs, self._size, self._progress = book, assessor, jobs, size, progress
        self._before = book.results()
        self._done = 0
        self._seconds: deque[float] = deque(maxlen=25)  # of the latest turns

    def take_turns(self, groups: Sequence[Group], is_hurried: bool) -> list[Group]:
        """Gives the groups that did not finish in their turn."""
        pool, slow = ThreadPoolExecutor(self._jobs), []
        try:
            futures = {pool.submit(self._turn, group, is_hurried): group for group in groups}
            batch, started = [], time.monotonic()
            for future in as_completed(futures):
                if (result := future.result()) is None:
                    slow.append(futures[future])
                    continue
                batch += [(submission, result) for submission in futures[future]]
                self._done += 1
                self._progress(self._done, self._size)
                if time.monotonic() - started > (BATCH_SECONDS if is_hurried else 0):
                    record(self._book, batch, self._before)
                    batch, started = [], time.monotonic()
            if batch:
                record(self._book, batch, self._before)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return slow

    def _turn(self, group: Group, is_hurried: bool) -> Result | None:
        # A turn that was cut short counts too, so turns soon grow where every submission is slow.
        usual = statistics.median_low(list(self._seconds) or [0])
        started = time.monotonic()
        try:
            with turn_of(max(SHORTEST_TURN, USUAL_TIMES_A_TURN * usual) if is_hurried else math.inf):
                return _assess(self._book.assignment, self._assessor, group)
        except TurnIsOver:
            return None
        finally:
            if not group[0].problem:
                self._seconds.append(time.monotonic() - started)


def _assess(assignment: Assignment, assessor: Assessor, group: Group) -> Result:
    submission, course = group[0], assignment.course
    if submission.problem:
        return Result(submission.attempt, assignment.fingerprint, problem=submission.problem)
    try:
        work = submission.read()
        assessment = assessor.assess(work.notebooks, work.files)
    except (CannotConfine, TurnIsOver):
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
