"""Recognises whose file is whose from the names in a download. An LMS is one function in `LAYOUTS`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ..archives import Entry
from .identity import Identity


@dataclass(frozen=True)
class Claim:
    """What a file's path says about it."""

    who: Identity
    name: str  # the file's own path, without the LMS's additions
    time: str = ""
    late: bool = False
    order: int = 0  # larger for a later upload
    return_as: str = ""  # the start of the name under which the LMS takes feedback back


@dataclass(frozen=True)
class Context:
    assignment: str
    assignments: Collection[str]
    our_names: Collection[str]  # of the notebooks and the files beside them
    download: str
    paths: Sequence[tuple[str, ...]]


Layout = Callable[[Context], Callable[[tuple[str, ...]], Claim | None]]


def _first_match(pattern: str, parts: tuple[str, ...]) -> tuple[re.Match[str] | None, tuple[str, ...]]:
    for depth, part in enumerate(parts):
        if match := re.fullmatch(pattern, part):
            return match, parts[depth + 1 :]
    return None, ()


def canvas(context: Context) -> Callable[[tuple[str, ...]], Claim | None]:
    def claim(parts: tuple[str, ...]) -> Claim | None:
        ending = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
        match, below = _first_match(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)" + ending, parts)
        if not match:
            match, below = _first_match(r"(?P<name>.*?)_(?P<late>(?:LATE|late)_)?(?P<id>\d+)" + ending, parts)
        if not match:
            return None
        anonymous = match["name"] == "anon"
        key = f"canvas-anonymous-{context.assignment}" if anonymous else "canvas"
        who = Identity({key: match["id"]}, f"{match['name']}_{match['id']}", alias="" if anonymous else match["name"])
        prefix = match.string[: match.start("file")] if match["file"] else ""
        name = "/".join([match["file"] or match["typed"], *below])
        return Claim(who, name, late=bool(match["late"]), order=int(match["attachment"] or 0), return_as=prefix)

    return claim


def moodle(context: Context) -> Callable[[tuple[str, ...]], Claim | None]:
    def claim(parts: tuple[str, ...]) -> Claim | None:
        match, below = _first_match(
            r"(?P<folder>(?P<name>.+)_(?P<id>\d+)_assignsubmission_)(?P<plugin>[a-z]+)(?P<bar>_?)(?P<file>.*)",
            parts,
        )
        if not match or not (match["file"] or below):
            return None
        # The participant id changes with each assignment, so the name has to carry the student across.
        name = "" if match["name"] == "Participant" else match["name"].replace("_", " ")  # under blind marking
        who = Identity(
            {f"moodle-{context.assignment}": match["id"]}, "" if name else f"participant-{match['id']}", name
        )
        return Claim(
            who,
            "/".join(filter(None, [match["file"], *below])),
            return_as=f"{match['folder']}file{match['bar']}/",
        )

    return claim


def blackboard(context: Context) -> Callable[[tuple[str, ...]], Claim | None]:
    pattern = r"(?P<who>.+_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?:_(?P<file>.+)|\.txt)"
    stems = {match["who"] for parts in context.paths if (match := _first_match(pattern, parts)[0])}
    # Both the title and a user name may hold underscores. The title is what all the names share.
    title = os.path.commonprefix(list(stems)).rpartition("_")[0]

    def claim(parts: tuple[str, ...]) -> Claim | None:
        match, below = _first_match(pattern, parts)
        if not match:
            return None
        user = match["who"][len(title) + 1 :] if title else match["who"].rpartition("_")[2]
        time = f"{match['day']} {match['clock'].replace('-', ':')}"
        return Claim(Identity({"login": user}, user), "/".join([match["file"] or RECEIPT, *below]), time)

    return claim


def brightspace(context: Context) -> Callable[[tuple[str, ...]], Claim | None]:
    pattern = (
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>\w+\.? \d{1,2}, \d{4}|\d{1,2} \w+,? \d{4}) "
        r"(?P<hour>\d{1,2})[_:.-]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?(?: - (?P<file>.+))?"
    )

    def claim(parts: tuple[str, ...]) -> Claim | None:
        match, below = _first_match(pattern, parts)
        if not match or not (match["file"] or below):
            return None
        time = f"{match['day']} {match['hour']}:{match['minute']} {match['half'] or ''}".strip()
        return Claim(
            Identity({"brightspace": match["id"]}, "", name=match["name"]),
            "/".join(filter(None, [match["file"], *below])),
            time,
        )

    return claim


RECEIPT = "receipt.txt"
WORK = re.compile(r"(?i)(\.ipynb.*|\.(zip|pdf|html?|py|docx?|json|txt|rtf|rar|7z|tar|t?gz|tar\.gz))$")
NOT_A_STUDENT = re.compile(r"(?i)readme|index|licen[cs]e.*|notes?|roster|timestamp|requirements|start.here")
COLLECTIVE = re.compile(r"(?i).*(submi(tted|ssions?)|hand-?ins?|downloads?|students|class|notebooks).*")


def plain(context: Context) -> Callable[[tuple[str, ...]], Claim | None]:
    """`<student>.ipynb` or `<student>/…`, perhaps inside a folder that wraps the whole class."""
    wrapper = _wrapper(context)

    def claim(parts: tuple[str, ...]) -> Claim | None:
        top, *below = parts[len(wrapper) :]
        if below and below[0] in context.assignments and len(below) > 1:  # nbgrader's own layout
            if below[0] != context.assignment and (top, context.assignment) in nested:
                return None
            below = below[1:]
        student = top if below else _stem(top)
        if not below and (
            not WORK.search(top)
            and "." in top
            or NOT_A_STUDENT.fullmatch(student)
            or (top in context.our_names and ".ipynb" not in top)
        ):
            return None
        return Claim(Identity({"file": student}, student), "/".join(below) or top)

    nested = {parts[len(wrapper) : len(wrapper) + 2] for parts in context.paths}
    return claim


def _stem(name: str) -> str:
    return re.sub(r"^Copy of | ?\(\d+\)$| - Copy$", "", WORK.sub("", name)).strip() or name


def _wrapper(context: Context) -> tuple[str, ...]:
    """The leading folders that hold the whole class, not one student."""
    paths, wrapper = list(context.paths), ()  # type: tuple[list[tuple[str, ...]], tuple[str, ...]]
    ours = "|".join(
        re.escape(PurePosixPath(name).parts[0].removesuffix(".ipynb"))
        for name in (*context.our_names, *context.assignments)
    )
    while paths and len({parts[0] for parts in paths}) == 1 and all(len(parts) > 1 for parts in paths):
        top, inner = paths[0][0], [parts[1:] for parts in paths]
        holders = {parts[0] for parts in inner if re.search(r"(?i)\.ipynb|\.zip$", parts[-1])}
        names = {re.sub(rf"(?i){ours}|untitled|final|copy|old|[\W_]", "", _stem(name)) for name in holders}
        students = {name for name in names if name and not re.fullmatch(r"v?\d", name)}
        if not (
            len(students) > 1
            or (students and (COLLECTIVE.fullmatch(top) or top in (context.download, context.assignment)))
        ):
            break
        paths, wrapper = inner, (*wrapper, top)
    return wrapper


LAYOUTS: dict[str, Layout] = {
    "Moodle": moodle,
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "Canvas": canvas,
}


def claims_in(entries: Sequence[Entry], context: Context) -> tuple[str, list[Claim | None]]:
    """The kind of download, and each file's owner if it has one."""
    context = replace(context, paths=[entry.parts for entry in entries if not entry.refused or ".." not in entry.parts])
    readers = {kind: layout(context) for kind, layout in LAYOUTS.items()}
    kinds = [next((kind for kind, read in readers.items() if read(entry.parts)), "") for entry in entries]
    kind, count = (Counter(filter(None, kinds)).most_common(1) or [("", 0)])[0]
    others = sum(not each and ".ipynb" in entry.path.lower() for each, entry in zip(kinds, entries, strict=True))
    by_name = plain(context)
    if count == 0 or count < others:
        return "folder", [None if ".." in entry.parts else by_name(entry.parts) for entry in entries]
    # A notebook that the instructor dropped in beside the LMS's files is a student's too.
    return kind, [
        None
        if ".." in entry.parts
        else readers[each](entry.parts)
        if each
        else by_name(entry.parts)
        if ".ipynb" in entry.path.lower()
        else None
        for each, entry in zip(kinds, entries, strict=True)
    ]
