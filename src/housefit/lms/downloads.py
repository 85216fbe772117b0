"""What a layout is given, and what it says about each file of a download."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ..archives import Entry
from .identity import Identity


@dataclass(frozen=True)
class Download:
    """The files, and all that the course already knows which could help to read their names."""

    name: str  # of the zip or folder, without its ending
    entries: Sequence[Entry]
    assignment: str
    assignments: Collection[str]
    our_files: Collection[str]  # the notebooks, and what we give out beside them
    people: Sequence[Identity] = ()  # everyone known, with the id that each has or will get
    handed_in: Sequence[Identity] = ()  # those who have handed in this assignment before
    groups: Collection[str] = ()  # the names of this assignment's groups
    titles: Collection[str] = ()  # what the LMS called the assignment in earlier downloads
    layout: str = ""  # as the instructor gave it


@dataclass(frozen=True)
class Claim:
    """What a file's path says about it."""

    who: Identity
    name: str  # the file's own path, without the LMS's additions
    time: str = ""
    late: bool = False
    order: int = 0  # larger for a later upload
    return_as: str = ""  # the start of the name under which the LMS takes feedback back


@dataclass
class Reading:
    """A whole download, read by one layout."""

    claims: dict[int, Claim] = field(default_factory=dict)  # by the file's place among the entries
    title: str = ""  # the LMS's name for the assignment, if the files give it


def first_match(pattern: str, parts: tuple[str, ...]) -> tuple[re.Match[str], tuple[str, ...]] | None:
    """The outermost part of a path that fits the pattern, and the parts below it."""
    for depth, part in enumerate(parts):
        if match := re.fullmatch(pattern, part):
            return match, parts[depth + 1 :]
    return None


def own_path(file: str | None, below: tuple[str, ...]) -> str:
    """The student's own name for a file, which an LMS puts after its prefix or in a folder."""
    return "/".join(filter(None, [file, *below]))
