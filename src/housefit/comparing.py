"""Runs the search for similar work on a class, and keeps what it finds until the work changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .errors import HousefitError
from .files import digest
from .gradebook.book import Book
from .repair.notebooks import read_cells
from .results import Collection, Standing, Submission
from .similarity.records import HandIn, SimilarPair, SourceCell, WrongAnswer
from .similarity.search import find_similar


@dataclass(frozen=True)
class Found:
    stamp: str = ""  # of all that the search was given
    pairs: list[SimilarPair] = field(default_factory=list)


def stored_pairs(book: Book) -> list[SimilarPair]:
    return book.setting("similar", Found).pairs


def similar_pairs(book: Book, collection: Collection, standings: Sequence[Standing]) -> list[SimilarPair]:
    """A team counts as one hand-in, under its first member. The caller commits."""
    wrong = {each.student.id: _wrong_answers(each) for each in standings}
    readable = [group[0] for group in collection.groups() if not group[0].problem]
    handout = []
    for master in book.assignment.masters:
        handout += [SourceCell(cell.get("id", ""), cell.cell_type, cell.source) for cell in master.handout.cells]
    given = [(each.student.id, each.attempt, wrong[each.student.id]) for each in readable]
    stamp, found = digest(book.assignment.fingerprint, repr((handout, given))), book.setting("similar", Found)
    if found.stamp != stamp:
        handins = [HandIn(each.student.id, typed_cells(each), wrong[each.student.id]) for each in readable]
        found = Found(stamp, find_similar(handins, handout))
        book.set("similar", found)
    return found.pairs


def typed_cells(submission: Submission) -> tuple[SourceCell, ...]:
    """The cells as they were handed in. Work that cannot be read is reported where it is graded."""
    try:
        notebooks = submission.read().notebooks
        cells = [cell for name in sorted(notebooks) for cell in read_cells(notebooks[name])]
    except HousefitError:
        return ()
    return tuple(SourceCell(cell.ids[-1] if cell.ids else "", cell.cell_type, cell.source) for cell in cells)


def _wrong_answers(standing: Standing) -> tuple[WrongAnswer, ...]:
    wrong = [part for part in standing.parts if part.mark.behaviour and part.mark.share != 1]
    return tuple(WrongAnswer(part.part, part.mark.mistake, part.mark.behaviour) for part in wrong)
