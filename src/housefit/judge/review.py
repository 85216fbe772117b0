"""Finds the marks that evidence cannot settle, and says why."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ..checking.compare.run_history import Run
from ..checking.compare.verdicts import ABSENT
from ..checking.evidence import Failure
from ..results import Mark, Note
from .marking import Judged

# A task with a mistake of its own was not lost to something that happened elsewhere.
UNEXPLAINED = ("", "not-defined", "undefined-name", "no-figure", "stopped")


def review_notes(
    marks: Sequence[Mark], judged: Mapping[str, Judged], runs: Sequence[Run], passed_at_home: Collection[str]
) -> Iterator[Note]:
    """`passed_at_home` are the tasks whose saved check says that they passed."""
    unexplained = any(mark.share is not None and mark.share < 1 and mark.mistake in UNEXPLAINED for mark in marks)
    unexplained = unexplained or any(_is_not_their_fault(each.verdict.failure) for each in judged.values())
    causes = dict.fromkeys(_causes(runs, unexplained))
    yield from causes
    cells = {mark.cell: mark.key for mark in marks}
    for name, each in judged.items():
        verdict, cell = each.verdict, cells.get(f"test_{name}", "")
        if verdict.review:
            yield Note(f"{name}: {verdict.review}", review=True, cell=cell)
        elif any(cause.review for cause in causes):
            continue
        elif _is_not_their_fault(verdict.failure):
            yield Note(f"{name}: {verdict.message}", review=True, cell=cell)
        elif name in passed_at_home and each.fails_self_check and not verdict.share and verdict.state != "unattempted":
            doubt = "passed its check on the student's machine, and fails that check here"
            yield Note(f"{name} {doubt}: {verdict.message}", review=True, cell=cell)


def _causes(runs: Sequence[Run], matters: bool) -> Iterator[Note]:
    for run in runs:
        where = f"cell {run.home}" if run.home else "an added cell"
        if run.error and run.error.stopped:
            yield Note(f"Stopped {where}: {run.error.text}", review=matters and _is_not_their_fault(run.error))
        elif run.error and run.error.name in ABSENT:
            yield Note(f"In {where}, {run.error.name}: {run.error.text}", review=matters)


def _is_not_their_fault(error: Failure | None) -> bool:
    """One of our limits, or something that only the student's machine had."""
    return error is not None and (error.stopped not in (None, "crash") or error.name in (*ABSENT, "MemoryError"))
