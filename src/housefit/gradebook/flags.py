"""nbgrader's `needs_manual_grade`: which cells carry it, and which of a run's notes it keeps open."""

from collections.abc import Collection
from dataclasses import replace

from ..results import Note, PartScore, Result
from .by_hand import part_of, unconfirmed
from .decisions import Decisions, Field, Slot
from .ledger import GRADES, Account, Ledger


def cells_to_flag(account: Account, result: Result) -> set[str]:
    grades = account.grades
    first = set(list(grades)[:1])  # a flag has to sit on some cell
    flagged = {cell for cell, row in grades.items() if row["auto_score"] is None and row["manual_score"] is None}
    for note in result.notes:
        if note.review and note.cell in grades:
            flagged.add(note.cell)
        elif note.review:
            flagged |= {mark.key for mark in result.marks if mark.share != 1} or first
    if result.outdated:
        flagged |= {each.cell for each in result.outdated} & grades.keys() or first
    return flagged


def open_cells(account: Account) -> set[str]:
    return {cell for cell, row in account.grades.items() if row["needs_manual_grade"] and row["manual_score"] is None}


def follow_groups(
    ledger: Ledger, decisions: Decisions, student: str, result: Result, parts: list[PartScore], agreed: Collection[str]
) -> None:
    """A group's score clears a cell's flag, for as long as the answer is in that group."""
    account = ledger.accounts[student]
    asked = [note for note in result.notes if note.review and note.text not in agreed]
    # Whoever marks a group has not read what is flagged about one member's whole notebook.
    may_lift = all(note.cell for note in asked)
    for part in parts:
        row, lifted = account.grades[part.mark.key], Slot(Field.LIFTED, student, part.mark.key)
        if part.by_group:
            if row["needs_manual_grade"] and may_lift:
                if any(note.cell == part.mark.key for note in asked):
                    decisions.set(lifted, result.attempt)
                ledger.change(GRADES, row, needs_manual_grade=False)
        elif part.waiting:
            ledger.change(GRADES, row, needs_manual_grade=True)
        elif asked and decisions.stored(lifted) == result.attempt:
            decisions.set(lifted, None)
            ledger.change(GRADES, row, needs_manual_grade=row["manual_score"] is None)


def open_points(result: Result, account: Account, parts: list[PartScore]) -> list[Note]:
    """The run's notes and what waits for a person. Scoring or resolving a cell in Formgrader settles it."""
    unresolved = open_cells(account)
    notes = []
    for note in result.notes:
        is_open = note.cell in unresolved if note.cell in account.grades else bool(unresolved)
        notes.append(replace(note, review=note.review and is_open))
    if waiting := [part.part for part in parts if part.waiting]:
        notes.append(Note(f"To be marked by hand: {', '.join(waiting)}", review=True, about="written"))
    if stale := dict.fromkeys(part_of(each.cell) for each in unconfirmed(account, result)):
        text = f"A score or comment given by hand to an older attempt still stands: {', '.join(stale)}"
        notes.append(Note(text, review=True))
    return notes
