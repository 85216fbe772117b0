"""Takes in a download and a roster, and says who has handed in what."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..archives import Entry, entries_of, load
from ..assignment import Assignment
from ..errors import HousefitError
from ..lms.layouts import RECEIPT, Claim, Context, claims_in
from ..lms.sheets import read_sheet
from ..repair.notebooks import as_text
from ..results import Collection, FileFate, Student, Submission
from .examiner import Examiner
from .register import Identity, Register
from .store import Attempt, Shelf

Owned = list[tuple[Entry, Claim]]


def collect(
    assignment: Assignment, known: Sequence[Student], download: Path | None = None, roster: Path | None = None
) -> Collection:
    """`known` are the gradebook's students. Those who came from no hand-in are a roster too."""
    course = assignment.course
    register, examiner = Register(course), Examiner(assignment)
    present = sorted(
        folder.parent.name for folder in course.root.glob(f"submitted/[!.]*/{assignment.name}") if folder.is_dir()
    )
    for student in known:
        register.adopt(student, listed=True)
    for id in present:
        register.adopt(Student(id), listed=False)
    if download and download.resolve() == course.root / "submitted":
        download = None
    kind, fates, owners = _sort_out(assignment, download) if download else ("", [], {})
    if roster:
        _enrol_roster(register, roster, assignment.name)
    arrivals: dict[str, Owned] = defaultdict(list)
    for id, owned in zip(register.enrol(list(owners)), owners.values(), strict=True):
        arrivals[id] += owned
    register.save()

    submissions: list[Submission] = []
    for id in sorted({*present, *arrivals}):
        shelf = Shelf(assignment, examiner, id)
        if id in arrivals:
            fates += _take_in(shelf, arrivals[id], from_lms=kind != "folder", doubtful=register.people[id].doubtful)
        submissions.append(shelf.submission(register.student(id)))
    handed_in = {*present, *arrivals}
    missing = [
        register.student(id) for id, person in sorted(register.people.items()) if person.listed and id not in handed_in
    ]
    return Collection(submissions, missing, kind, fates)


def _enrol_roster(register: Register, roster: Path, assignment: str) -> None:
    sheet = read_sheet(roster)
    listed = list(dict.fromkeys(filter(None, (sheet.identity(row, assignment) for row in sheet.rows))))
    if not listed:
        raise HousefitError(f"{roster.name} lists no students.")
    ids = set(register.enrol(listed))
    for id, person in register.people.items():  # the new roster replaces the old, so those who left drop off
        person.listed = id in ids


def _sort_out(assignment: Assignment, download: Path) -> tuple[str, list[FileFate], dict[Identity, Owned]]:
    everything = entries_of(download)
    fates = [
        FileFate(entry.path, "ignored", "litter from an editor or a zip tool")
        for entry in everything
        if entry.is_litter
    ]
    entries = [entry for entry in everything if not entry.is_litter]
    ours = [*(f"{master.name}.ipynb" for master in assignment.masters), *assignment.support, "selfcheck"]
    kind, claims = claims_in(
        entries, Context(assignment.name, assignment.course.assignments(), ours, download.stem, [])
    )
    owners: dict[Identity, Owned] = defaultdict(list)
    for entry, claim in zip(entries, claims, strict=True):
        if claim:
            owners[claim.who].append((entry, claim))
        elif entry.refused:
            fates.append(FileFate(entry.path, "refused", entry.refused))
        elif entry.parts[-1] == "index.html":
            fates.append(FileFate(entry.path, "ignored", "the LMS's own index"))
        else:
            fates.append(
                FileFate(entry.path, "unassigned", "its name does not say whose work for this assignment it is")
            )
    return (
        kind,
        fates,
        {_with_receipt(who, owned) if kind == "Blackboard" else who: owned for who, owned in owners.items()},
    )


def _with_receipt(who: Identity, owned: Owned) -> Identity:
    text = "\n".join(map(as_text, load([entry for entry, claim in owned if claim.name == RECEIPT])[0].values()))
    named = re.search(r"^Name: (.{1,200}) \(", text, re.MULTILINE)
    return replace(who, name=named[1]) if named else who


def _take_in(shelf: Shelf, owned: Owned, from_lms: bool, doubtful: bool) -> Iterator[FileFate]:
    by_time: dict[str, Owned] = defaultdict(list)
    for entry, claim in owned:
        by_time[claim.time].append((entry, claim))
    kept = []
    for time, group in by_time.items():
        names = _own_names(group)
        files, refused = load([replace(entry, parts=tuple(name.split("/"))) for name, (entry, _) in names.items()])
        attempt = Attempt(
            # In an LMS's download, a timestamp.txt could only be the student's own.
            time if from_lms else as_text(files.get("timestamp.txt", b"")).strip(),
            any(claim.late for _, claim in group),
            {name: claim.order for name, (_, claim) in names.items() if claim.order},
            {name: claim.return_as for name, (_, claim) in names.items() if claim.return_as},
            refused,
            ["Shares a name with another student, so was given a new id. A roster with emails tells them apart"]
            * doubtful,
        )
        kept.append((shelf.keep(files, attempt), names, refused))
    shelf.place_latest()
    placement = shelf.placement
    assert placement is not None
    for id, names, refused in kept:
        for name, (entry, _) in names.items():
            if name in refused:
                yield FileFate(entry.path, "refused", refused[name])
            elif id == placement.chosen and any(
                source == name or source.startswith(f"{name}/") for source in placement.sources
            ):
                yield FileFate(entry.path, "used")
            else:
                yield FileFate(
                    entry.path,
                    "kept",
                    "beside the notebook" if id == placement.chosen else "another attempt counts",
                )


def _own_names(group: Owned) -> dict[str, tuple[Entry, Claim]]:
    names: dict[str, tuple[Entry, Claim]] = {}
    for entry, claim in group:
        name = "/".join(part if part.strip(".") else "_" for part in claim.name.split("/"))
        names[f"{len(names)}/{name}" if name in names else name] = entry, claim
    return names
