"""Looks through one attempt's files for the notebooks that count."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..archives import folder_entries, load, unpacked
from ..assignment import Assignment
from ..errors import HousefitError, NotOurs, Unreadable
from ..files import digest, digest_files
from ..repair.identify import Identifier, is_untouched
from ..repair.notebooks import TypedCell, read_cells
from ..results import Note, Work
from .records import Findings

BOOKKEEPING = ("timestamp.txt", "submission_secret.txt")  # nbgrader's, not the student's
MOST_CANDIDATES = 30


def content_of(files: Mapping[str, bytes], refused: Mapping[str, str]) -> str:
    return digest(digest_files(files), *sorted(refused))


def stored_files(folder: Path) -> dict[str, bytes]:
    """An attempt's files in `handins/`. If all were refused, a backup may have dropped its empty folder."""
    return load(list(folder_entries(folder)))[0] if folder.exists() else {}


def read_work(folder: Path, notebooks: Mapping[str, str]) -> Work:
    files = unpacked(stored_files(folder))[0]
    if lost := set(notebooks.values()) - files.keys():
        raise HousefitError(f"{folder / min(lost)} is gone. Restore handins/ from your backup.")
    return work_in(files, notebooks)


def work_in(files: Mapping[str, bytes], notebooks: Mapping[str, str]) -> Work:
    """The notebooks, and the files beside the first of them. `files` lists what its zips hold."""
    home = PurePosixPath(next(iter(notebooks.values()), ".")).parent
    beside = {}
    for path, content in files.items():
        is_other = ".ipynb" not in path.lower() and not path.lower().endswith(".zip") and path not in notebooks.values()
        if is_other and PurePosixPath(path).is_relative_to(home):
            beside[str(PurePosixPath(path).relative_to(home))] = content
    folders = {str(parent) for name in beside for parent in PurePosixPath(name).parents}
    for name in list(beside):
        if name.partition("/")[0] in BOOKKEEPING or name in folders or ".zip/" in name:
            del beside[name]
    return Work({name: files[path] for name, path in notebooks.items()}, beside)


@dataclass(frozen=True)
class _Candidate:
    path: str
    cells: list[TypedCell]
    answered: int
    signs: int


class Examiner:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    @cached_property
    def _identifiers(self) -> dict[str, Identifier]:
        return {master.name: Identifier(master) for master in self._assignment.masters}

    @cached_property
    def _others(self) -> list[tuple[str, Identifier]]:
        course, others = self._assignment.course, []
        for name in set(course.assignments()) - {self._assignment.name}:
            try:
                others += [(name, Identifier(master)) for master in Assignment(course, name).masters]
            except HousefitError:  # an unfinished draft of another assignment must not stop this one
                continue
        return others

    def examine(
        self, handed_in: Mapping[str, bytes], refused: Mapping[str, str], order: Mapping[str, int] | None = None
    ) -> Findings:
        """`order` has the LMS's number for each upload, if it gives any."""
        files, refused_inside = unpacked(handed_in)
        refused = {**refused_inside, **refused}
        candidates: dict[str, list[_Candidate]] = {}
        rejected, foreign = dict(refused), {}
        for path in sorted(files, key=lambda each: ".ipynb" not in each.lower())[:MOST_CANDIDATES]:
            if path in rejected or not self._could_be_a_notebook(path):
                continue
            try:
                ours, candidate = self._recognise(path, read_cells(files[path]))
                candidates.setdefault(ours, []).append(candidate)
            except Unreadable as error:
                rejected[path] = str(error)
                if isinstance(error, NotOurs):
                    foreign[path] = str(error)
        notes: list[Note] = []
        notebooks = {ours: self._choose(options, order or {}, notes).path for ours, options in candidates.items()}
        work = digest_files(work_in(files, notebooks).as_files())
        troubles = {path: why for path, why in rejected.items() if path in refused or ".ipynb" in path.lower()}
        if not candidates:
            causes = [f"{path} {why}" for path, why in (troubles or rejected).items()]
            problem = "; ".join(causes[:3]) or "There is no notebook among the files"
            return Findings(work, {}, (), problem, next(iter(foreign.values()), ""))
        for path, why in list(troubles.items())[:5]:
            notes.append(Note(f"Not used: {path} {why}", review=".ipynb" in path.lower() and path not in foreign))
        return Findings(work, notebooks, tuple(notes))

    def alternatives(self, files: Mapping[str, bytes]) -> list[tuple[str, str, int]]:
        """Each of our notebooks among unpacked files: our name for it, its path, and how many answers it has."""
        found = []
        for path in sorted(files, key=lambda each: ".ipynb" not in each.lower())[:MOST_CANDIDATES]:
            if self._could_be_a_notebook(path):
                with suppress(Unreadable):
                    ours, candidate = self._recognise(path, read_cells(files[path]))
                    found.append((ours, path, candidate.answered))
        return found

    def _could_be_a_notebook(self, path: str) -> bool:
        name = PurePosixPath(path).name
        is_ours = name in BOOKKEEPING or name in self._assignment.support or "selfcheck/" in path
        return not is_ours and not name.lower().endswith(".zip")

    def _recognise(self, path: str, cells: list[TypedCell]) -> tuple[str, _Candidate]:
        stem = PurePosixPath(path).name.lower().partition(".ipynb")[0]
        signs = {name: identifier.likeness(cells) for name, identifier in self._identifiers.items()}
        name = max(signs, key=lambda each: (len(signs[each]), each.lower() == stem))
        identifier = self._identifiers[name]
        if 2 * len(signs[name]) <= len(identifier.master.cells):
            rivals = [(len(other.likeness(cells)), title) for title, other in self._others]
            if (rival := max(rivals, default=(0, "")))[0] > len(signs[name]):
                raise NotOurs(f"is the notebook of another assignment, {rival[1]}")
        if not cells:
            raise Unreadable("is an empty notebook")
        if not signs[name]:
            raise NotOurs(f"is not the notebook of {self._assignment.name}: it has none of its cells")
        ours = identifier.master.cells
        answered = 0
        for cell, index in zip(cells, identifier.identify(cells), strict=True):
            if index is None:
                answered += cell.cell_type == "code" and bool(cell.source.strip())
            else:
                answered += ours[index].role == "answer" and not is_untouched(cell, ours[index])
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
