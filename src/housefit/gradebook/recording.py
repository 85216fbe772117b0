"""Enters new results, and flags the cells that a person should look at in Formgrader."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..results import Result, Submission
from .answer_groups import keep_places, with_groups
from .book import Book
from .by_hand import EARLIER_POINTS, EarlierPoints, at_other_points, given_to_other_work
from .decisions import Decisions
from .flags import cells_to_flag, open_cells
from .ledger import GRADES, Account, Ledger


def record(book: Book, finished: Sequence[tuple[Submission, Result]], before: Mapping[str, Result]) -> None:
    """Enter a batch of results in one transaction."""
    students = [submission.student.id for submission, _ in finished]
    ledger, decisions = Ledger(book, students), Decisions(book, students)
    earlier_points = book.setting(EARLIER_POINTS, EarlierPoints)
    results = {}
    for submission, result in finished:
        id = submission.student.id
        old = before.get(id)
        result = with_groups(book.assignment, submission, result)
        results[id] = replace(result, outdated=())
        if old and id in ledger.accounts:
            results[id] = replace(result, outdated=given_to_other_work(ledger.accounts[id], old, result.attempt))
            keep_places(decisions, id, old, result)
        ledger.restate(submission, result)
        account = ledger.accounts.get(id)
        if account and not (old and _asks_the_same(old, result, account)):  # what was resolved stays so
            flagged = cells_to_flag(account, results[id])
            flagged |= at_other_points(account, book.assignment.points_by_cell, earlier_points).keys()
            for cell, row in account.grades.items():
                ledger.change(GRADES, row, needs_manual_grade=cell in flagged)
    ledger.flush()
    book.save_results(results)
    book.commit()


def _asks_the_same(old: Result, new: Result, account: Account) -> bool:
    def questions(result: Result) -> object:
        shares = [(mark.key, mark.share) for mark in result.marks]
        return result.attempt, shares, [note.text for note in result.notes if note.review]

    def cells(result: Result) -> list[str]:
        return [note.cell for note in result.notes if note.review]

    # The notes of release 0.1.0 named no cell, so a flag of theirs that is still open has to move.
    return questions(old) == questions(new) and (cells(old) == cells(new) or not open_cells(account))
