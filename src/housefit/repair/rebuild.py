"""Rebuilds a notebook from the student's own cells, in their order, and ours from the source."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ..results import Note, Step
from .colab_fixes import adapted
from .identify import Identifier, is_untouched, longest_rising
from .notebooks import TypedCell
from .pictures import Picture
from .statements import statements, typed_into


@dataclass(frozen=True)
class Rebuilt:
    steps: list[Step]
    notes: list[Note]
    pictures: dict[Step, tuple[Picture, ...]]  # pasted into the student's text


def rebuild(cells: Sequence[TypedCell], identifier: Identifier, data_files: Collection[str] = ()) -> Rebuilt:
    return _Rebuilder(cells, identifier, data_files).rebuild()


class _Rebuilder:
    def __init__(self, cells: Sequence[TypedCell], identifier: Identifier, data_files: Collection[str]) -> None:
        self._identifier, self._ours = identifier, identifier.master.cells
        self._repairs: dict[str, list[str]] = {}
        self._cells = [self._adapted(cell, data_files) for cell in cells]
        self._found = identifier.identify(self._cells)
        self._in_place = longest_rising(self._found)
        self._last_place = {index: place for place, index in enumerate(self._found)}
        self._steps: list[Step] = []
        self._emitted: set[int] = set()
        self._section = ""
        self._pictures: dict[Step, tuple[Picture, ...]] = {}

    def rebuild(self) -> Rebuilt:
        self._restore_what_follows(-1)
        for place, (cell, index) in enumerate(zip(self._cells, self._found, strict=True)):
            if index is None:
                self._add_whole(cell)
                continue
            if place in self._in_place:
                self._catch_up(index, place)
            if self._ours[index].role == "answer":
                self._answer(cell, index)
                self._keep_pictures(cell)
            else:
                self._locked(cell, index, place)
            if place in self._in_place:
                self._restore_what_follows(index)
        self._catch_up(len(self._ours), len(self._cells))
        ids = {ours.grade_id for ours in self._ours} - {""}
        if ids and self._cells and not any(ids.intersection(cell.ids) for cell in self._cells):
            self._repairs["The cells had lost their ids and were recognised by their content"] = []
        notes = [
            Note(f"{text}: {', '.join(dict.fromkeys(names))}" if names else text)
            for text, names in self._repairs.items()
        ]
        return Rebuilt(self._steps, notes, self._pictures)

    def _add_whole(self, cell: TypedCell) -> None:
        """A cell that is not as we have it now. It is the student's, unless an earlier handout had it."""
        if cell.cell_type == "code" or cell.pictures or not self._identifier.was_given_out(cell.source):
            self._add(cell.cell_type, cell.source)
            self._keep_pictures(cell)

    def _keep_pictures(self, cell: TypedCell) -> None:
        """For the step that was just made of it."""
        if cell.pictures and self._steps and self._steps[-1].own:
            self._pictures[self._steps[-1]] = cell.pictures

    def _catch_up(self, index: int, place: int) -> None:
        """Put in those of our cells that belong above `index` and are not there yet."""
        waiting = False  # for an answer that the student moved further down
        for earlier, ours in enumerate(self._ours[:index]):
            if ours.role == "answer" and self._last_place.get(earlier, -1) > place:
                waiting = waiting or earlier not in self._emitted
            elif earlier not in self._emitted and not (waiting and ours.is_test):
                self._restore(earlier)

    def _restore_what_follows(self, index: int) -> None:
        """Missing given cells and stubs go in early, above any cell that the student put in their place."""
        present = {self._found[place] for place in self._in_place}
        for later, ours in enumerate(self._ours[index + 1 :], start=index + 1):
            if later in present or ours.is_test or (ours.role == "answer" and later in self._last_place):
                return
            if later not in self._emitted:
                self._restore(later)
            if ours.role == "answer":
                return

    def _restore(self, index: int) -> None:
        ours = self._ours[index]
        if ours.grade_id and ours.role != "lesson":
            self._repair("Put back in place" if index in self._last_place else "Restored missing cells", index)
        self._emit(index, ours.handout["source"] if ours.role == "answer" else ours.full["source"])

    def _emit(self, index: int, source: str) -> None:
        ours = self._ours[index]
        own, kind = ours.role == "answer", ours.full["cell_type"]
        if own and ours.grade_id:
            self._section = ours.grade_id
        self._steps.append(
            Step(
                kind,
                source,
                index,
                own,
                ours.runs,
                ours.is_test,
                ours.grade_id if own else "",
                self._section,
            )
        )
        self._emitted.add(index)

    def _add(self, cell_type: str, source: str, home: str = "") -> None:
        if source.strip():
            self._steps.append(Step(cell_type, source, None, True, cell_type == "code", False, home, self._section))

    def _answer(self, cell: TypedCell, index: int) -> None:
        ours = self._ours[index]
        for earlier in range(index):  # an answer that was moved up still needs what we give
            if self._ours[earlier].role == "given" and earlier not in self._emitted:
                self._restore(earlier)
        source = cell.source
        for neighbour in self._ours[max(index - 1, 0) : index + 2]:  # merged with the text beside it
            text = neighbour.full["source"]
            if neighbour.role == "lesson" and neighbour.full["cell_type"] == "markdown" and len(text) > 40:
                source = source.replace(text, "")
        if index in self._emitted:
            self._repair("Ran every copy of", index)
            self._add(cell.cell_type, source, ours.grade_id if self._section == ours.grade_id else "")
            return
        if cell.cell_type != ours.full["cell_type"]:
            self._repair("Changed back to its own cell type", index)
        self._emit(index, source)

    def _locked(self, cell: TypedCell, index: int, place: int) -> None:
        ours = self._ours[index]
        before = after = ""
        if not is_untouched(cell, ours):
            if ours.full["cell_type"] != "code" or (cell.cell_type != "code" and statements(cell.source) is None):
                self._add_whole(cell)
            elif ours.grade_id:
                before, after = typed_into(cell.source, ours.handout["source"])
                self._repair("Ran our version, and what was typed into it", index)
            else:  # an exploration, which is there to be played with
                after, self._section = typed_into(cell.source, ours.handout["source"])[1], ""
        elif cell.cell_type != ours.full["cell_type"] and ours.grade_id:
            self._repair("Changed back to its own cell type", index)
        # A test may need what was typed into it; what was typed into a given cell may need that cell.
        early, late = ([before], [after]) if ours.role == "given" else ([before, after], [])
        for source in early:
            self._add("code", source)
        awaited = ours.is_test and any(
            each.role == "answer" and earlier not in self._emitted for earlier, each in enumerate(self._ours[:index])
        )
        if place in self._in_place and index not in self._emitted and not awaited:
            self._emit(index, ours.full["source"])
        for source in late:
            self._add("code", source)

    def _adapted(self, cell: TypedCell, data_files: Collection[str]) -> TypedCell:
        if cell.cell_type != "code" or any(
            is_untouched(cell, ours) for ours in self._ours if ours.grade_id in cell.ids
        ):
            return cell
        source, changes = adapted(cell.source, data_files)
        for change in changes:
            self._repairs.setdefault("Adapted to run here", []).append(change)
        return replace(cell, source=source)

    def _repair(self, text: str, index: int) -> None:
        self._repairs.setdefault(text, []).append(self._ours[index].grade_id or f"cell {index + 1}")
