"""Looks through one attempt's files for the notebooks that count."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from ..archives import unpacked
from ..assignment import Assignment
from ..errors import HousefitError, Unreadable
from ..repair.identify import Identifier, is_untouched
from ..repair.notebooks import TypedCell, read_cells
from ..results import Note

BOOKKEEPING = ("timestamp.txt", "submission_secret.txt")  # nbgrader's, not the student's
MOST_CANDIDATES = 30


@dataclass
class Findings:
    notebooks: dict[str, str] = field(default_factory=dict)  # our notebook's name: the path of theirs
    files: dict[str, bytes] = field(default_factory=dict)  # everything, with zips opened
    notes: list[Note] = field(default_factory=list)
    problem: str = ""

    def beside_notebooks(self) -> dict[str, str]:
        """The student's other files, by their path from the notebook."""
        folder = PurePosixPath(next(iter(self.notebooks.values()), ".")).parent
        others = (
            path
            for path in self.files
            if ".ipynb" not in path.lower()
            and not path.lower().endswith(".zip")
            and path not in self.notebooks.values()
        )
        near = {
            str(PurePosixPath(path).relative_to(folder)): path
            for path in others
            if PurePosixPath(path).is_relative_to(folder)
        }
        folders = {str(parent) for name in near for parent in PurePosixPath(name).parents}
        return {
            name: path
            for name, path in near.items()
            if name.partition("/")[0] not in BOOKKEEPING and name not in folders and ".zip/" not in name
        }


@dataclass(frozen=True)
class _Candidate:
    path: str
    cells: list[TypedCell]
    answered: int
    signs: int


class Examiner:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._identifiers = {master.name: Identifier(master) for master in assignment.masters}

    @cached_property
    def _others(self) -> list[tuple[str, Identifier]]:
        course, others = self._assignment.course, []
        for name in set(course.assignments()) - {self._assignment.name}:
            try:
                others += [(name, Identifier(master)) for master in Assignment(course, name).masters]
            except HousefitError:  # an unfinished draft of another assignment must not stop this one
                continue
        return others

    def examine(self, handed_in: dict[str, bytes], refused: Mapping[str, str], order: Mapping[str, int]) -> Findings:
        files, refused_inside = unpacked(handed_in)
        found, refused = Findings(files=files), {**refused_inside, **refused}
        candidates: dict[str, list[_Candidate]] = {}
        rejected = dict(refused)
        for path in sorted(found.files, key=lambda each: ".ipynb" not in each.lower())[:MOST_CANDIDATES]:
            name = PurePosixPath(path).name
            if (
                name in BOOKKEEPING
                or name in self._assignment.support
                or "selfcheck/" in path
                or path in rejected
                or name.lower().endswith(".zip")
            ):
                continue
            try:
                ours, candidate = self._recognise(path, read_cells(found.files[path]))
                candidates.setdefault(ours, []).append(candidate)
            except Unreadable as error:
                rejected[path] = str(error)
        for ours, options in candidates.items():
            found.notebooks[ours] = self._choose(options, order, found.notes).path
        troubles = {path: why for path, why in rejected.items() if path in refused or ".ipynb" in path.lower()}
        if not candidates:
            causes = [f"{path} {why}" for path, why in (troubles or rejected).items()]
            found.problem = "; ".join(causes[:3]) or "There is no notebook among the files"
        for path, why in list(troubles.items())[:5] if candidates else ():
            found.notes.append(
                Note(f"Not used: {path} {why}", review=".ipynb" in path.lower() and "notebook of" not in why)
            )
        return found

    def _recognise(self, path: str, cells: list[TypedCell]) -> tuple[str, _Candidate]:
        stem = PurePosixPath(path).name.lower().partition(".ipynb")[0]
        signs = {name: identifier.likeness(cells) for name, identifier in self._identifiers.items()}
        name = max(signs, key=lambda each: (len(signs[each]), each.lower() == stem))
        identifier = self._identifiers[name]
        if 2 * len(signs[name]) <= len(identifier.master.cells):
            rivals = [(len(other.likeness(cells)), title) for title, other in self._others]
            if (rival := max(rivals, default=(0, "")))[0] > len(signs[name]):
                raise Unreadable(f"is the notebook of another assignment, {rival[1]}")
        if not signs[name]:
            raise Unreadable(
                f"is not the notebook of {self._assignment.name}: it has none of its cells"
                if cells
                else "is an empty notebook"
            )
        ours = identifier.master.cells
        pairs = zip(cells, identifier.identify(cells), strict=True)
        answered = sum(
            cell.cell_type == "code" and bool(cell.source.strip())
            if index is None
            else ours[index].role == "answer" and not is_untouched(cell, ours[index])
            for cell, index in pairs
        )
        return name, _Candidate(path, cells, answered, len(signs[name]))

    def _choose(self, options: list[_Candidate], order: Mapping[str, int], notes: list[Note]) -> _Candidate:
        def uploaded(option: _Candidate) -> int:
            return max((number for path, number in order.items() if option.path.startswith(path)), default=0)

        worked = [option for option in options if option.answered] or options
        chosen = max(worked, key=lambda option: (uploaded(option), option.answered, len(option.path), option.path))
        rivals = [
            option
            for option in worked
            if [cell.source for cell in option.cells] != [cell.source for cell in chosen.cells]
        ]
        if any(uploaded(option) == uploaded(chosen) for option in rivals):
            others = ", ".join(option.path for option in rivals[:4])
            rule = "the one with the most answers, then the longest name"
            notes.append(
                Note(
                    f"Several notebooks, and nothing says which is the latest: used {chosen.path} ({rule}), "
                    f"not {others}",
                    review=True,
                )
            )
        elif len(options) > 1:
            notes.append(Note(f"Of {len(options)} notebooks, used {chosen.path}"))
        if re.search(r"\.zip/|Copy of |\(\d+\)\.|(?<!\.ipynb)$", chosen.path):
            notes.append(Note(f"Found the notebook by its content, in {chosen.path}"))
        if chosen.signs <= 2 < len(next(iter(self._identifiers.values())).master.cells) / 4:
            notes.append(Note(f"{chosen.path} has almost none of the handout's cells", review=True))
        return chosen
