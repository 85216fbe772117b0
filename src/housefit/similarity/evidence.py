"""Says in a sentence why a pair is named. It states what was seen, and quotes nothing that a student typed."""

from collections.abc import Sequence

from .records import Match
from .weighing import Overlap


def shared_sentence(overlap: Overlap, matches: Sequence[Match]) -> str:
    found = []
    if overlap.code:
        found.append(f"{_extent(matches, 'code')} with the same code, apart from names, comments and spacing")
    if overlap.text:
        found.append(f"{_extent(matches, 'text')} with the same written words")
    if overlap.ids:
        found.append(f"the same random id on {_count(overlap.ids, 'added cell')}")
    if overlap.mistaken_tasks:
        found.append(f"the same wrong results in {', '.join(overlap.mistaken_tasks)}")
    return f"They share what is rare in this class and not in the handout: {'; '.join(found)}."


def identical_sentence(holders: int) -> str:
    sentence = "Every cell is identical, with its names, comments and spacing"
    if holders > 2:
        return f"{sentence}, in these two and {_count(holders - 2, 'other hand-in')}."
    return f"{sentence}."


def _extent(matches: Sequence[Match], kind: str) -> str:
    passages = [match.a for match in matches if match.kind == kind]
    lines = {(each.cell, line) for each in passages for line in range(each.first, each.last + 1)}
    cells = {each.cell for each in passages}
    return f"{_count(len(lines), 'line')} in {_count(len(cells), 'cell')}"


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}" if number == 1 else f"{number} {thing}s"
