"""Decides whether what two hand-ins share is enough to name them.

Amounts are counts of different rare phrases. A line of code has about ten. Each limit is above
what independent work reached in the measurements of docs/similar-work.md.
"""

from dataclasses import dataclass

from .own_work import OwnWork
from .phrases import Kind, Phrase

LONG_CELL = 150  # enough in one cell; a sorting routine from a textbook has about 100
FAIR_CELL, SEVERAL_CELLS = 50, 3  # enough in each of so many cells
SOME_CODE, NEARLY_ALL = 70, 0.85  # enough when it is this part of what is unusual in each hand-in
SPREAD_CODE, MOST = 60, 0.6  # enough outside the best cell, when the whole is this part of one hand-in's
SEVERAL_MISTAKES = 2  # enough with SOME_CODE
LONG_TEXT = 30  # about 37 words in a row
OWN_WORK_OF_A_FILE = 120  # in less, two students may type the very same characters


@dataclass(frozen=True)
class Overlap:
    """How much that is rare two hand-ins share."""

    code: list[int]  # phrases in each cell, the most first
    text: list[int]
    ids: int
    mistaken_tasks: list[str]  # one for each different behaviour
    unusual: tuple[int, int]  # how many unusual phrases each hand-in has in all


def phrases_by_cell(work: OwnWork, kind: Kind, shared: set[Phrase]) -> list[int]:
    """A phrase counts once, however often it is repeated."""
    left = set(shared)
    counts = []
    for cell in work.cells:
        if cell.kind == kind and (found := left & cell.phrases):
            counts.append(len(found))
            left -= found
    return sorted(counts, reverse=True)


def is_enough(overlap: Overlap) -> bool:
    return overlap.ids > 0 or _enough_text(overlap) or _enough_code(overlap)


def _enough_text(overlap: Overlap) -> bool:
    return max(overlap.text, default=0) >= LONG_TEXT


def _enough_code(overlap: Overlap) -> bool:
    total = sum(overlap.code)
    if total < SOME_CODE:
        return False
    best = overlap.code[0]
    fair_cells = sum(count >= FAIR_CELL for count in overlap.code)
    return (
        best >= LONG_CELL
        or fair_cells >= SEVERAL_CELLS
        or total >= NEARLY_ALL * max(overlap.unusual)
        or (total - best >= SPREAD_CODE and total >= MOST * min(overlap.unusual))
        # Mistakes are never enough alone: any two students may forget `return` in the same tasks.
        or len(overlap.mistaken_tasks) >= SEVERAL_MISTAKES
    )
