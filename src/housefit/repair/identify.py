"""Works out which of our cells each of a student's cells is, and whose notebook it is."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from ..masters import Master, MasterCell
from .notebooks import TypedCell
from .pictures import INLINE
from .statements import DEFINITION, essence
from .wordings import wording_of


class Identifier:
    def __init__(self, master: Master, wordings: Collection[str] = ()) -> None:
        self.master, self._wordings = master, wordings
        self._by_id: dict[str, int] = {}
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_definition: dict[str, int] = {}
        self._lines: dict[int, set[str]] = {}
        for index, cell in enumerate(master.cells):
            source = cell.handout["source"]
            self._by_id |= {name: index for name in (cell.handout.get("id"), cell.grade_id) if name}
            self._by_text[essence(source)].append(index)
            if cell.role == "answer":
                self._by_definition |= dict.fromkeys(DEFINITION.findall(source), index)
            elif cell.handout["cell_type"] == "code":
                self._lines[index] = set(essence(source).splitlines())
        self._by_text.pop("", None)

    def identify(self, cells: Sequence[TypedCell]) -> list[int | None]:
        """For each cell, the index of ours that it is a version of; None for one that was added."""
        found: list[int | None] = []
        for cell in cells:
            found.append(self._clearly(cell, after=next((each for each in reversed(found) if each is not None), -1)))
        for place, cell in enumerate(cells):
            if found[place] is None and cell.cell_type == "code":
                found[place] = self._by_likeness(cell, set(found))
        self._fill_gaps(cells, found)
        return found

    def likeness(self, cells: Sequence[TypedCell]) -> set[str]:
        """What the notebook has in common with ours, in signs that can be compared across assignments."""
        texts = {essence(cell.source) for cell in cells} & self._by_text.keys()
        names = {name for cell in cells for name in DEFINITION.findall(cell.source)} & self._by_definition.keys()
        ids = {name for cell in cells for name in cell.ids} & {
            cell.grade_id for cell in self.master.cells if cell.graded or cell.role == "answer"
        }
        return {text for text in texts if not text.startswith("import ") and "YOUR " not in text} | names | ids

    def was_given_out(self, text: str) -> bool:
        """Whether a text cell of any handout said this."""
        return wording_of(text) in self._wordings

    def _clearly(self, cell: TypedCell, after: int) -> int | None:
        claimed = next((self._by_id[name] for name in cell.ids if name in self._by_id), None)
        same_text = self._by_text.get(essence(cell.source), [])
        role = None if claimed is None else self.master.cells[claimed].role
        if claimed in same_text or role == "answer":
            return claimed
        if not same_text:  # changed; text of the lesson that was turned into code is the student's own
            was_text = claimed is not None and self.master.cells[claimed].full["cell_type"] != "code"
            return None if was_text and cell.cell_type == "code" else claimed
        return next((index for index in same_text if index > after), same_text[-1])

    def _by_likeness(self, cell: TypedCell, taken: set[int | None]) -> int | None:
        lines = set(essence(cell.source).splitlines())
        for name in DEFINITION.findall(cell.source):
            if name in self._by_definition and self._by_definition[name] not in taken:
                return self._by_definition[name]
        for index, ours in self._lines.items():
            if index not in taken and self.master.cells[index].role == "given" and 2 * len(ours & lines) > len(ours):
                return index
        return None

    def _fill_gaps(self, cells: Sequence[TypedCell], found: list[int | None]) -> None:
        """Unclaimed cells that stand where an answer cell is missing are taken for it."""
        for index, ours in enumerate(self.master.cells):
            if ours.role != "answer" or index in found:
                continue
            in_order = longest_rising(found)  # a cell that was moved says nothing about its neighbours
            known = [(each, place) for place, each in enumerate(found) if each is not None and place in in_order]
            start = max((pair for pair in known if pair[0] < index), default=(0, -1))[1] + 1
            end = next((place for each, place in known if place >= start and each > index), len(cells))
            free = [
                place
                for place in range(start, end)
                if found[place] is None
                and cells[place].cell_type == ours.full["cell_type"]
                and cells[place].source.strip()
            ]
            upto = found[end] if end < len(cells) else len(self.master.cells)
            more = sum(cell.role == "answer" for cell in self.master.cells[index + 1 : upto])
            # A stub that defines functions would have been recognised by their names.
            if free and not DEFINITION.search(ours.handout["source"]):
                found[free[0] if more else max(free, key=lambda place: len(cells[place].source))] = index


def _as_read(ours: MasterCell) -> str:
    """A notebook is read without the pictures that are written into its text."""
    source = ours.handout["source"]
    return essence(INLINE.sub("", source) if "data:image" in source else source)


def is_untouched(cell: TypedCell, ours: MasterCell) -> bool:
    """Whether it is as we gave it out, now or in an earlier release."""
    if essence(cell.source) in (essence(ours.handout["source"]), essence(ours.full["source"]), _as_read(ours)):
        return True
    return bool(cell.checksum and ours.grade_id) and cell.checksum == compute_checksum(
        from_dict({**ours.handout, "source": cell.source})
    )


def longest_rising(found: Sequence[int | None]) -> set[int]:
    """The places of the largest set of our cells that are still in our order."""
    tails: list[int] = []
    chains: list[tuple[int, ...]] = []
    for place, index in enumerate(found):
        if index is None:
            continue
        length = bisect_left(tails, index)
        if length < len(tails) and tails[length] == index:
            continue
        tails[length : length + 1] = [index]
        chains[length : length + 1] = [(*(chains[length - 1] if length else ()), place)]
    return set(chains[-1] if chains else ())
