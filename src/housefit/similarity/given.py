"""What the handout gives to everyone, which is evidence of nothing."""

import re
from collections.abc import Sequence

from .phrases import Phrase, read
from .records import SourceCell
from .tokens import quoted_code

STUB = re.compile(r"^[ \t#*_]*(YOUR (CODE|ANSWER) HERE|raise NotImplementedError)", re.IGNORECASE | re.MULTILINE)


class Given:
    """The handout. A place is the index of one of its cells."""

    def __init__(self, cells: Sequence[SourceCell]) -> None:
        self.sources = {cell.source for cell in cells}
        self.answer_places = {place for place, cell in enumerate(cells) if STUB.search(cell.source)}
        if not self.answer_places:  # the course has its own stubs, so any cell may be for an answer
            self.answer_places = set(range(len(cells)))
        self.phrases: set[Phrase] = set()
        self._size = len(cells)
        self._by_id: dict[str, int] = {}
        self._by_source: dict[str, int] = {}
        for place, cell in enumerate(cells):
            self._learn_phrases(cell)
            # Two notebooks of one assignment may use the same id.
            if cell.id and (cell.id not in self._by_id or place in self.answer_places):
                self._by_id[cell.id] = place
            if cell.source.strip() and place not in self.answer_places:  # stubs look alike
                self._by_source.setdefault(cell.source, place)

    def places(self, cells: Sequence[SourceCell]) -> list[int | None]:
        """Which of our cells each one is; None for one that the student added."""
        places = [self._by_id.get(cell.id, self._by_source.get(cell.source)) for cell in cells]
        missing = set(range(self._size)).difference(places)
        # Some tools drop or replace the ids. Then a cell is known by the recognised one above it.
        for index, above in enumerate(places[:-1], start=1):
            if places[index] is None and above is not None and above + 1 in missing:
                places[index] = above + 1
                missing.remove(above + 1)
        return places

    def _learn_phrases(self, cell: SourceCell) -> None:
        self.phrases.update(read("text", cell.source).phrases)
        if cell.cell_type == "code":
            self.phrases.update(read("code", cell.source).phrases)
        else:
            for code in quoted_code(cell.source):
                self.phrases.update(read("code", code).phrases)
