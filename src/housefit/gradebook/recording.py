"""Enters new results, and flags the cells that a person should look at in Formgrader."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..results import Result, Submission
from .book import Book
from .by_hand import EARLIER_POINTS, EarlierPoints, at_other_points, given_to_other_work
from .ledger import GRADES, Account, Ledger


def record(book: Book, finished: Sequence[tuple[Submission, Result]], before: Mapping[str, Result]) -> None:
    """Enter a batch of results in one transaction."""
    ledger = Ledger(book, [submission.student.id for submission, _ in finished])
    earlier_points = book.setting(EARLIER_POINTS, EarlierPoints)
    results = {}
    for submission, result in finished:
        id = submission.student.id
        old = before.get(id)
        results[id] = replace(result, outdated=())
        if old and id in ledger.accounts:
            results[id] = replace(result, outdated=given_to_other_work(ledger.accounts[id], old, result.attempt))
        ledger.restate(submission, result)
        if id in ledger.accounts and not (old and _asks_the_same(old, result)):  # what was resolved stays so
            account = ledger.accounts[id]
            flagged = _cells_to_flag(account, results[id])
            flagged |= at_other_points(account, book.assignment.points_by_cell, earlier_points).keys()
            for cell, row in account.grades.items():
                ledger.change(GRADES, row, needs_manual_grade=cell in flagged)
    ledger.flush()
    book.save_results(results)
    book.commit()


def _asks_the_same(old: Result, new: Result) -> bool:
    def questions(result: Result) -> object:
        shares = [(mark.notebook, mark.cell, mark.share) for mark in result.marks]
        return result.attempt, shares, [note for note in result.notes if note.review]

    return questions(old) == questions(new)


def _cells_to_flag(account: Account, result: Result) -> set[str]:
    grades = account.grades
    first = set(list(grades)[:1])  # a flag has to sit on some cell
    flagged = {cell for cell, row in grades.items() if row["auto_score"] is None and row["manual_score"] is None}
    if any(note.review for note in result.notes):
        flagged |= {f"{mark.notebook}/{mark.cell}" for mark in result.marks if mark.share != 1} or first
    if result.outdated:
        flagged |= {each.cell for each in result.outdated} & grades.keys() or first
    return flagged
