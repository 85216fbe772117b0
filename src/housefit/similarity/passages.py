"""Finds the lines to show side by side, for a pair that is named."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from .own_work import OwnCell, OwnWork
from .phrases import PHRASE_LENGTH, Phrase
from .records import Lines, Match


def matching_passages(a: OwnWork, b: OwnWork, rare: set[Phrase]) -> list[Match]:
    """Each passage that is the same in both and holds a rare phrase."""
    in_b: dict[Phrase, tuple[OwnCell, int]] = {}
    for cell in b.cells:
        for position, phrase in enumerate(cell.reading.phrases):
            if phrase in rare:
                in_b.setdefault(phrase, (cell, position))
    lines_a, lines_b = _LineFinder(a), _LineFinder(b)
    matches = []
    for cell in a.cells:
        for start, other, other_start, length in _runs(cell, in_b):
            tokens = length + PHRASE_LENGTH[cell.kind] - 1
            matches.append(Match(cell.kind, lines_a.of(cell, start, tokens), lines_b.of(other, other_start, tokens)))
    return list(dict.fromkeys(matches))


def matching_ids(a: OwnWork, b: OwnWork, ids: Iterable[str]) -> list[Match]:
    return [Match("cell-id", _whole_cell(a, a.ids[id]), _whole_cell(b, b.ids[id])) for id in ids]


def every_own_cell(work: OwnWork) -> list[Match]:
    """The matches between two identical hand-ins."""
    return [Match(cell.kind, _whole_cell(work, cell.index), _whole_cell(work, cell.index)) for cell in work.cells]


def _runs(cell: OwnCell, in_b: dict[Phrase, tuple[OwnCell, int]]) -> Iterator[tuple[int, OwnCell, int, int]]:
    """Grows each rare phrase both ways. Gives its start, the other cell, the start there and the length."""
    ours = cell.reading.phrases
    done = 0  # the phrases before this one are in a run already
    for position, phrase in enumerate(ours):
        if position < done or phrase not in in_b:
            continue
        other, other_position = in_b[phrase]
        theirs, shift = other.reading.phrases, other_position - position
        start, end = position, position + 1
        while start > max(done, -shift) and ours[start - 1] == theirs[start - 1 + shift]:
            start -= 1
        while end < min(len(ours), len(theirs) - shift) and ours[end] == theirs[end + shift]:
            end += 1
        done = end
        yield start, other, start + shift, end - start


def _whole_cell(work: OwnWork, index: int) -> Lines:
    return Lines(index, 1, work.handin.cells[index].source.rstrip("\n").count("\n") + 1)


class _LineFinder:
    def __init__(self, work: OwnWork) -> None:
        self._cells = work.handin.cells
        self._line_ends: dict[int, list[int]] = {}

    def of(self, cell: OwnCell, first_token: int, tokens: int) -> Lines:
        starts = cell.reading.starts
        if cell.index not in self._line_ends:
            source = self._cells[cell.index].source[: starts[-1]]
            self._line_ends[cell.index] = [found.start() for found in re.finditer("\n", source)]
        ends = self._line_ends[cell.index]
        first, last = starts[first_token], starts[first_token + tokens - 1]
        return Lines(cell.index, bisect_left(ends, first) + 1, bisect_left(ends, last) + 1)
