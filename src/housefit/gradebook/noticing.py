"""Enters in the log what was changed by hand away from the desk, which in practice is in Formgrader."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..results import GivenByHand, Result
from .book import Book
from .by_hand import part_of
from .changes import Edit, Proposal, enter
from .decisions import Decisions, Field, Slot
from .ledger import Ledger

AUTHOR = "Formgrader"
WORDS = {Field.SCORE: "score", Field.EXTRA: "extra credit", Field.COMMENT: "comment"}


@dataclass(frozen=True)
class Noted:
    """What one student had been given when the log was last up to date."""

    submission: str  # the id of nbgrader's row, which an undone import deletes
    given: list[GivenByHand]


def log_other_changes(book: Book, ledger: Ledger, decisions: Decisions, results: Mapping[str, Result]) -> None:
    for id, account in ledger.accounts.items():
        noted = decisions.get(Slot(Field.NOTED, id), Noted)
        before = _by_slot(id, noted.given if noted and noted.submission == account.submission["id"] else [])
        after = _by_slot(id, account.given_by_hand())
        for slot in before | after:
            old, new = before.get(slot), after.get(slot)
            if old == new:
                continue
            edits = [Edit(slot, old, new)]
            was_flagged = id in results and any(note.review for note in results[id].notes)
            if slot.field is Field.SCORE and old is None and was_flagged:  # so that an undo raises the flag again
                edits.append(Edit(Slot(Field.FLAG, id, slot.about), True, False))
            shown = "removed" if new is None else f"{new:g}" if isinstance(new, float) else f"“{str(new)[:80]}”"
            enter(book, Proposal(f"{part_of(slot.about)} {WORDS[slot.field]} {shown}", [id], edits), AUTHOR)


def note_as_logged(ledger: Ledger, decisions: Decisions) -> None:
    for id, account in ledger.accounts.items():
        given = sorted(account.given_by_hand(), key=lambda each: (each.cell, each.column))
        decisions.set(Slot(Field.NOTED, id), Noted(account.submission["id"], given) if given else None)


def _by_slot(student: str, given: list[GivenByHand]) -> dict[Slot, float | str]:
    return {Slot(Field(each.column), student, each.cell): each.value for each in given}
