"""Reads the `handins/` of housefit 0.1.0 into one import for each assignment. Its files stay where they are."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from ..assignment import Assignment
from ..files import digest_files
from ..lms.identity import Identity, Key, Kind
from ..lms.rosters import ROUNDED
from ..repair.notebooks import as_text
from .counting import Counting
from .examiner import BOOKKEEPING, Examiner, content_of, stored_files
from .history import Draft, History
from .records import Attempt, Origin
from .submitted import Placed, SubmittedFolders

KINDS = {kind.value: kind for kind in (Kind.CANVAS, Kind.BRIGHTSPACE, Kind.LOGIN, Kind.EMAIL, Kind.FILE)}
SCOPED_KINDS = {"moodle-": Kind.PARTICIPANT, "canvas-anonymous-": Kind.ANONYMOUS}


@dataclass
class _OldPerson:
    """An entry of `students.json`."""

    keys: dict[str, str]
    aliases: list[str]  # loose ones start with "~"
    name: str
    email: str
    listed: bool


@dataclass
class _OldAttempt:
    """`<student>/<digest>/attempt.json`."""

    time: str
    late: bool
    order: dict[str, int]
    return_as: dict[str, str]
    refused: dict[str, str]
    notes: list[str]
    arrival: int


@dataclass
class _OldPlacement:
    """`<student>/placed-<digest>.json`: which attempt a `submitted/` folder with that digest stood for."""

    chosen: str
    considered: list[str] = field(default_factory=list)


def migrated(assignment: Assignment, history: History) -> History:
    register = history.course.handins / "students.json"
    if not register.exists() or any(record.origin is Origin.MIGRATION for record in history.imports):
        return history
    people = msgspec.convert(json.loads(register.read_bytes()), dict[str, _OldPerson])
    folders, examiner = SubmittedFolders(history), Examiner(assignment)
    present = folders.students()
    with Draft(history, Origin.MIGRATION) as draft:
        record = draft.record
        record.people = {id: _identity(person) for id, person in people.items()}
        record.roster = [id for id, person in people.items() if person.listed]
        counted = {}
        # In 0.1.0, deleting a student's folder took them out. With no folders at all, this is a backup.
        for student in present or people:
            placements = _placements(history.folder / student)
            attempts = _attempts(history.folder, student, placements, examiner)
            if not attempts:
                continue
            record.attempts += attempts.values()
            shown = list(placements)[-1:]
            if student in present and digest_files((folder := folders.read(student)).files) in placements:
                shown = [digest_files(folder.files)]
                folders.placed[student] = Placed(folder.content, timestamp=folder.timestamp)
            if shown:
                counted[student] = attempts[placements[shown[0]].chosen]
        counting = Counting(history.with_import(record))
        for student, attempt in counted.items():
            choice = counting.choice(student)
            if choice and choice.attempt.folder != attempt.folder:
                record.attempts.append(replace(attempt, replaces=choice.latest.content, is_mend=True))
        folders.save()
        return draft.commit()


def _identity(person: _OldPerson) -> Identity:
    keys = []
    for system, value in person.keys.items():
        if system in KINDS and not ROUNDED.fullmatch(value):
            keys.append(Key(KINDS[system], value if system == "file" else value.casefold()))
        for prefix, kind in SCOPED_KINDS.items():
            if system.startswith(prefix):
                keys.append(Key(kind, value, system.removeprefix(prefix)))
    spellings = tuple(alias[1:] for alias in person.aliases if alias.startswith("~"))
    return Identity(tuple(keys), (person.name,) if person.name else (), spellings)


def _placements(folder: Path) -> dict[str, _OldPlacement]:
    """By the digest of the folder in `submitted/`, oldest first."""
    found = {}
    for path in sorted(folder.glob("placed-*.json"), key=lambda path: path.stat().st_mtime):
        found[path.stem.removeprefix("placed-")] = msgspec.convert(json.loads(path.read_bytes()), _OldPlacement)
    return dict(sorted(found.items(), key=lambda item: len(item[1].considered)))


def _attempts(root: Path, student: str, placements: dict[str, _OldPlacement], examiner: Examiner) -> dict[str, Attempt]:
    paths = (root / student).glob("*/attempt.json")
    stored = {path.parent.name: msgspec.convert(json.loads(path.read_bytes()), _OldAttempt) for path in paths}
    attempts: dict[str, Attempt] = {}
    handed_in = None
    for id, old in sorted(stored.items(), key=lambda item: item[1].arrival):
        folder = f"{student}/{id}/files"
        files = stored_files(root / folder)
        attempt = Attempt(
            student,
            folder,
            content_of(files, old.refused),
            examiner.examine(files, old.refused, old.order),
            old.time,
            old.late,
            max(old.order.values(), default=0),
            {name: prefix for name, prefix in old.return_as.items() if name},
            tuple(old.notes),
        )
        # One that was found in submitted/ has the very files that a placement is named after.
        if "" in old.return_as or (digest_files(files) in placements and not old.return_as):
            bookkeeping = {name: as_text(files[name]) for name in BOOKKEEPING if name in files}
            attempt = replace(attempt, bookkeeping=bookkeeping)
        if "" in old.return_as and handed_in:  # only a changed folder was given an address for no file
            was_collected = "timestamp.txt" in handed_in.bookkeeping and attempt.time != handed_in.time
            attempt = replace(attempt, replaces=handed_in.content, is_mend=not was_collected)
        if not attempt.is_mend:
            handed_in = attempt
        attempts[id] = attempt
    return attempts
