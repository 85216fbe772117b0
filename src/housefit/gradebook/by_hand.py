"""Scores and comments that a person gave: when they need another look, and how a group shares them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nbgrader import api

from ..results import GivenByHand, Note, Result
from .book import Book
from .ledger import GRADES, Account, Ledger

EARLIER_POINTS = "earlier_points"


@dataclass(frozen=True)
class GivenAtOtherPoints:
    """A score by hand, and what its cell was worth then."""

    score: float
    points: float


EarlierPoints = dict[str, GivenAtOtherPoints]  # by the id of nbgrader's grade


def flag_scores_by_hand(book: Book, cell: api.GradeCell | api.TaskCell) -> None:
    """Call it before a cell's points change."""
    earlier = book.setting(EARLIER_POINTS, EarlierPoints)
    for grade in book.db.query(api.Grade).filter(api.Grade.cell_id == cell.id, api.Grade.manual_score.is_not(None)):
        was_settled = grade.id not in earlier or earlier[grade.id].score != grade.manual_score
        if was_settled or not grade.needs_manual_grade:
            earlier[grade.id] = GivenAtOtherPoints(grade.manual_score, cell.max_score)
        grade.needs_manual_grade = True
    book.set(EARLIER_POINTS, earlier)


def at_other_points(account: Account, points: dict[str, float], earlier: EarlierPoints) -> dict[str, Note]:
    """By cell, the scores by hand that no longer fit its points. Saving one again in Formgrader settles it."""
    notes = {}
    for cell, row in account.grades.items():
        score, then = row["manual_score"], earlier.get(row["id"])
        if score is None:
            continue
        has_moved = then and then.score == score and then.points != points[cell] and row["needs_manual_grade"]
        if has_moved or score > points[cell]:
            text = f"{part_of(cell)} was given {score:g} by hand, but is now worth {points[cell]:g}"
            notes[cell] = Note(text, review=True, cell=cell)
    return notes


def given_to_other_work(account: Account, before: Result, attempt: str) -> tuple[GivenByHand, ...]:
    """What was given by hand to work other than this attempt. An undo may bring that work back."""
    known = {replace(each, attempt=""): each for each in before.outdated}
    given = [known.get(each, replace(each, attempt=before.attempt)) for each in account.given_by_hand()]
    return tuple(each for each in given if each.attempt != attempt)


def unconfirmed(account: Account, result: Result | None) -> list[GivenByHand]:
    """What was given by hand to other work, and still stands with no person having looked again."""
    if result is None or not any(row["needs_manual_grade"] for row in account.grades.values()):
        return []
    return [replace(each, attempt="") for each in result.outdated if account.still_holds(each)]


def share_in_group(
    ledger: Ledger, accounts: Sequence[Account], results: Mapping[str, Result]
) -> tuple[list[GivenByHand], list[GivenByHand]]:
    """What one member was given holds for those who were given nothing. Gives that, and what is in dispute."""
    values: dict[tuple[str, str], list[GivenByHand]] = defaultdict(list)
    up_to_date = []  # the members who have brought nothing along from other work
    for account in accounts:
        brought = unconfirmed(account, results.get(account.submission["student_id"]))
        if not brought:
            up_to_date.append(account)
        for each in account.given_by_hand():
            if each.column != "extra_credit" and each not in (*brought, *values[each.cell, each.column]):
                values[each.cell, each.column].append(each)
    for cell in {cell for account in up_to_date for cell in account.grades}:
        rows = [account.grades[cell] for account in up_to_date if cell in account.grades]
        if not all(row["needs_manual_grade"] for row in rows):  # resolved for one is resolved for all
            for row in rows:
                if row["manual_score"] is None:
                    ledger.change(GRADES, row, needs_manual_grade=False)
    agreed = [given[0] for given in values.values() if len(given) == 1]
    return agreed, [given[0] for given in values.values() if len(given) > 1]


def part_of(cell: str) -> str:
    return cell.rpartition("/")[2].removeprefix("test_")
