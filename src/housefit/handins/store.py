"""Keeps every attempt byte for byte in `handins/`, and the one that counts in `submitted/`."""

import json
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from ..archives import folder_entries, load
from ..assignment import Assignment
from ..errors import Unreadable
from ..files import digest, digest_files, write_file, write_folder
from ..repair.notebooks import as_text
from ..results import Json, Note, Student, Submission
from ..times import read_time
from .examiner import BOOKKEEPING, Examiner, Findings

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Attempt:
    """What is known about one hand-in, apart from its bytes."""

    time: str = ""
    late: bool = False
    order: dict[str, int] = field(default_factory=dict)
    return_as: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # each asks for a review
    arrival: int = 0


@dataclass(frozen=True)
class Placement:
    """What a `submitted/` folder with a given content stands for."""

    chosen: str
    considered: list[str]
    attempt: Attempt
    notebooks: dict[str, str]  # our notebook's name: a path in the folder
    files: dict[str, str]
    sources: list[str]  # the paths, as handed in, of the notebooks in use
    notes: list[Note]
    problem: str


class Shelf:
    """One student's attempts at one assignment."""

    def __init__(self, assignment: Assignment, examiner: Examiner, student: str) -> None:
        self._course, self._examiner = assignment.course, examiner
        self._folder = self._course.handins / assignment.name / student
        self._submitted = self._course.submitted(student, assignment.name)
        self._work: dict[str, bytes] = {}
        self.placement: Placement | None = None
        if self._submitted.is_dir():
            self._read_submitted()

    def keep(self, files: dict[str, bytes], attempt: Attempt) -> str:
        """Store an attempt unless it is there already. Gives its id."""
        id = digest(
            digest_files(files),
            attempt.time,
            str(attempt.late),
            *attempt.refused,
            *map(str, attempt.order.values()),
        )
        if not (self._folder / id).exists():
            about = asdict(replace(attempt, arrival=len(self._attempt_ids())))
            names = {f"files/{name}": content for name, content in _without_clashes(files).items()}
            write_folder(self._folder / id, names | {"attempt.json": json.dumps(about).encode()}, self._course.staging)
        return id

    def place_latest(self) -> None:
        """Put the latest attempt that can be marked in `submitted/`, unless that was done before."""
        ids = self._attempt_ids()
        if self.placement and self.placement.considered == ids:
            return
        attempts = {id: Attempt(**json.loads((self._folder / id / "attempt.json").read_bytes())) for id in ids}
        timed = all(self._instant(attempt) != NEVER for attempt in attempts.values())
        numbered = all(any(attempt.order.values()) for attempt in attempts.values())
        latest_first = sorted(
            ids,
            key=lambda id: (
                timed and self._instant(attempts[id]),
                numbered and max(attempts[id].order.values()),
                attempts[id].arrival,
            ),
            reverse=True,
        )
        chosen = latest_first[0]
        found = latest = self._examine(chosen, attempts[chosen])
        for id in latest_first[1:] if latest.problem else ():
            if not (earlier := self._examine(id, attempts[id])).problem:
                chosen, found = id, earlier
                found.notes.append(
                    Note(f"An earlier attempt was marked, because in the latest {latest.problem}", review=True)
                )
                break
        if len(ids) > 1 and found is latest:
            found.notes.append(Note(f"Marked the latest of {len(ids)} attempts"))
        self._write_submitted(chosen, attempts[chosen], found)

    def submission(self, student: Student) -> Submission:
        placement = self.placement
        assert placement is not None
        notes = [*placement.notes, *(Note(text, review=True) for text in placement.attempt.notes)]
        time = None
        if placement.attempt.time:
            try:
                moment = read_time(placement.attempt.time, self._course.zone)
                time = moment.instant
                notes += (
                    [Note(f"The time {moment.doubt}. The earlier reading was used", review=True)]
                    if moment.doubt
                    else []
                )
            except Unreadable as error:
                notes.append(Note(f"No late penalty, because the time {error}", review=True))
        used = {f"{name}.ipynb": path for name, path in placement.notebooks.items()} | placement.files
        return Submission(
            student,
            digest_files({name: self._work[path] for name, path in used.items()}),
            {name: self._submitted / path for name, path in placement.notebooks.items()},
            {name: self._submitted / path for name, path in placement.files.items()},
            time,
            placement.attempt.late,
            placement.problem,
            tuple(notes),
            {name: self._work[name] for name in BOOKKEEPING if name in self._work},
            next(
                (
                    prefix
                    for path, prefix in placement.attempt.return_as.items()
                    if not placement.sources or placement.sources[0].startswith(path)
                ),
                "",
            ),
        )

    def _attempt_ids(self) -> list[str]:
        return sorted(path.parent.name for path in self._folder.glob("*/attempt.json"))

    def _instant(self, attempt: Attempt) -> datetime:
        try:
            return read_time(attempt.time, self._course.zone).instant if attempt.time else NEVER
        except Unreadable:
            return NEVER

    def _examine(self, id: str, attempt: Attempt) -> Findings:
        folder = self._folder / id / "files"
        files = load(list(folder_entries(folder)))[0] if folder.exists() else {}
        return self._examiner.examine(files, attempt.refused, attempt.order)

    def _record(self) -> Path:
        return self._folder / f"placed-{digest_files(self._work)}.json"

    def _read_submitted(self) -> None:
        self._work, refused = load([entry for entry in folder_entries(self._submitted) if not entry.is_litter])
        if (record := self._record()).exists():
            stored: Json = json.loads(record.read_bytes())
            stored |= {"attempt": Attempt(**stored["attempt"]), "notes": [Note(**note) for note in stored["notes"]]}
            self.placement = Placement(**stored)
            return
        # nbgrader collected it, or the instructor mended it by hand. Either way it is what counts.
        attempt = Attempt(time=as_text(self._work.get("timestamp.txt", b"")).strip(), refused=refused)
        before = sorted(self._folder.glob("placed-*.json"), key=lambda path: path.stat().st_mtime)
        if before:
            earlier = json.loads(before[-1].read_bytes())["attempt"]
            return_as = {"": next(iter(earlier["return_as"].values()), "")}
            attempt = replace(attempt, late=earlier["late"], return_as=return_as)
        id = self.keep(self._work, attempt)
        found = self._examiner.examine(self._work, refused, {})
        if all(path in self._work for path in found.notebooks.values()):
            files = {name: path for name, path in found.beside_notebooks().items() if path in self._work}
            self._save(id, attempt, found, found.notebooks, files)
        else:  # it is inside a zip
            self._write_submitted(id, attempt, found)

    def _write_submitted(self, id: str, attempt: Attempt, found: Findings) -> None:
        notebooks, beside = {name: f"{name}.ipynb" for name in found.notebooks}, found.beside_notebooks()
        self._work = {name: found.files[path] for name, path in beside.items()}
        self._work |= {f"{name}.ipynb": found.files[path] for name, path in found.notebooks.items()}
        self._work |= {name: found.files[name] for name in BOOKKEEPING[1:] if name in found.files}
        if (instant := self._instant(attempt)) != NEVER:
            self._work["timestamp.txt"] = f"{instant:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        self._save(id, attempt, found, notebooks, {name: name for name in beside})
        write_folder(self._submitted, self._work, self._course.staging)

    def _save(
        self, id: str, attempt: Attempt, found: Findings, notebooks: dict[str, str], files: dict[str, str]
    ) -> None:
        self.placement = Placement(
            id,
            self._attempt_ids(),
            attempt,
            notebooks,
            files,
            list(found.notebooks.values()),
            found.notes,
            found.problem,
        )
        write_file(self._record(), json.dumps(asdict(self.placement)), self._course.staging)


def _without_clashes(files: dict[str, bytes]) -> dict[str, bytes]:
    """A zip can hold a file and a folder of one name, which a disk cannot."""
    folders = {"/".join(name.split("/")[:depth]) for name in files for depth in range(1, name.count("/") + 1)}
    return {f"{name}~" if name in folders else name: content for name, content in files.items()}
