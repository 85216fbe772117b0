"""Picks out of each hand-in what the handout did not give."""

import re
from dataclasses import dataclass, field

from .given import Given
from .phrases import Kind, Phrase, Reading, read
from .records import HandIn

MOST_IN_A_CELL = 20_000  # characters that are read
MOST_IN_A_HANDIN = 60_000
KINDS: dict[str, Kind] = {"code": "code", "markdown": "text"}
JUPYTER_ID = re.compile(r"[0-9a-f]{8,32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
COLAB_ID = re.compile(r"(?=.{12}$)(?=(.*[A-Z]){3})(?=(.*[a-z]){2})[\w-]{12}")


@dataclass(frozen=True)
class OwnCell:
    index: int  # in `HandIn.cells`
    kind: Kind
    place: int | None  # in the handout; None when the student added it
    reading: Reading
    phrases: frozenset[Phrase]  # those that the handout does not have


@dataclass
class OwnWork:
    handin: HandIn
    cells: list[OwnCell] = field(default_factory=list)
    ids: dict[str, int] = field(default_factory=dict)  # the random ids of added cells, with each cell's index
    mistakes: set[tuple[str, str]] = field(default_factory=set)  # the task and behaviour of those with no name

    def phrases(self) -> set[Phrase]:
        return set().union(*(cell.phrases for cell in self.cells))


class Reader:
    """Reads the hand-ins of one class, and each different source only once."""

    def __init__(self, given: Given) -> None:
        self._given = given
        self._known: dict[tuple[Kind, str], tuple[Reading, frozenset[Phrase]]] = {}

    def own_work(self, handin: HandIn) -> OwnWork:
        work = OwnWork(handin)
        places = self._given.places(handin.cells)
        if self._given.answer_places and self._given.answer_places.isdisjoint(places):
            return work  # another assignment's notebook, whose given cells would look like shared work
        room = MOST_IN_A_HANDIN
        for index, (cell, place) in enumerate(zip(handin.cells, places, strict=True)):
            if place is None and looks_random(cell.id):
                work.ids[cell.id] = index
            if place is not None and place not in self._given.answer_places:
                continue  # if it differs from ours, it may be from an earlier release
            if cell.source in self._given.sources or cell.cell_type not in KINDS:
                continue
            kind, source = KINDS[cell.cell_type], cell.source[: min(room, MOST_IN_A_CELL)]
            room -= len(source)
            reading, phrases = self._read(kind, source)
            if phrases:
                work.cells.append(OwnCell(index, kind, place, reading, phrases))
        # A mistake has a name because its author expected students to make it.
        work.mistakes = {(each.task, each.behaviour) for each in handin.wrong if each.behaviour and not each.mistake}
        return work

    def _read(self, kind: Kind, source: str) -> tuple[Reading, frozenset[Phrase]]:
        if (kind, source) not in self._known:
            reading = read(kind, source)
            self._known[kind, source] = reading, frozenset(reading.phrases) - self._given.phrases
        return self._known[kind, source]


def looks_random(id: str) -> bool:
    """Unlike `cell-12` or `00000001`, which a tool gives to everyone."""
    if len(id) > 36 or len(set(id)) < 5:
        return False
    return bool(JUPYTER_ID.fullmatch(id) or COLAB_ID.fullmatch(id))
