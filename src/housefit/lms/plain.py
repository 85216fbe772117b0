"""Work that came from no LMS: `<student>.ipynb` or `<student>/…`, perhaps in a folder that wraps the class."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from ..errors import HousefitError
from .downloads import Claim, Download, Reading
from .identity import Identity, Key, Kind, squashed

Parts = tuple[str, ...]

WORK = re.compile(r"(?i)(\.ipynb.*|\.(zip|pdf|html?|py|docx?|json|txt|rtf|rar|7z|tar|t?gz|tar\.gz))$")
NOT_A_STUDENT = re.compile(r"(?i)readme|index|licen[cs]e.*|notes?|roster|timestamp|requirements|start.here")
COLLECTIVE = re.compile(r"(?i).*(submi(tted|ssions?)|hand-?ins?|downloads?|students|class|notebooks).*")
# Words that anyone might call their own file. "My" alone is also a name.
ANYONES = "untitled final copy old (?:my.?)?(?:work|answers?|solutions?|submission|notebook|assignment|lab|hw) my(?=.)"
DATE = r"(?<![^\W_])(?:20\d\d[_.-]\d\d?[_.-]\d\d?|\d\d?[_.-]\d\d?[_.-]20\d\d)(?!\d)"
LEAST_CLASS = 3  # named notebooks, beside which a nameless one is taken for the handout


def read_download(download: Download) -> Reading:
    paths = dict(enumerate(entry.parts for entry in download.entries))
    wrapper = _wrapper(list(paths.values()), download)
    inner = {place: parts[len(wrapper) :] for place, parts in paths.items()}
    holders = _holders(inner.values())
    known = {*download.groups, *(name for who in download.people for name in who.values(Kind.FILE))}
    nameless = {top for top in holders if not _name_in(top, download) and stem_of(top) not in known}
    numbered = {top for top in nameless if re.search(r"(?i)(?<!untitled)(?<!v)\d$", stem_of(top))}
    if len(numbered) > 1:  # lab_1, lab_2 and so on, side by side, are a class
        nameless -= numbered
    if holders and (nameless == holders or _is_named_for_a_student(download, holders)):
        return _one_students(download, inner, min(holders))
    if nameless and len(holders - nameless) < LEAST_CLASS and not COLLECTIVE.fullmatch(download.name):
        raise _whose(download, min(nameless))
    nested = {parts[:2] for parts in inner.values()}
    claims = {place: _claim(parts, download, nested) for place, parts in inner.items() if parts[0] not in nameless}
    return Reading({place: claim for place, claim in claims.items() if claim})


def read_strays(download: Download, places: Collection[int]) -> dict[int, Claim]:
    """The claims on notebooks that lie among an LMS's files, without its names."""
    paths = [entry.parts for entry in download.entries]
    shared = 0
    while len({parts[: shared + 1] for parts in paths}) == 1 and all(len(parts) > shared + 1 for parts in paths):
        shared += 1
    named = [place for place in places if _name_in(paths[place][shared], download)]
    claims = {place: _claim(paths[place][shared:], download, set()) for place in named}
    return {place: claim for place, claim in claims.items() if claim}


def stem_of(name: str) -> str:
    return re.sub(r"^Copy of | ?\(\d+\)$| - Copy$", "", WORK.sub("", name)).strip() or name


def _student(name: str, download: Download) -> Identity:
    """A name with a date or the assignment's name in it will not come again, but the rest of it may."""
    assignment = rf"(?<![^\W_]){re.escape(download.assignment)}(?![^\W_])"
    rest = re.sub(rf"(?i){assignment}|{DATE}", "", name).strip(" _-.")
    if rest in ("", name):
        return Identity((Key(Kind.FILE, name),), (), (name,), name)
    return Identity((Key(Kind.FILE, name, download.assignment),), (), (name, rest), name)


def _claim(parts: Parts, download: Download, nested: set[Parts]) -> Claim | None:
    top, *below = parts
    if top in download.our_files:
        return None
    if not below:
        is_work = bool(WORK.search(top)) or "." not in top
        if not is_work or NOT_A_STUDENT.fullmatch(stem_of(top)):
            return None
        return Claim(_student(stem_of(top), download), top)
    if below[0] in download.assignments and len(below) > 1:  # nbgrader's own layout
        if below[0] != download.assignment and (top, download.assignment) in nested:
            return None
        below = below[1:]
    return Claim(_student(top, download), "/".join(below))


def _holders(paths: Collection[Parts]) -> set[str]:
    """The outermost names that are, or hold, a notebook or a zip."""
    return {parts[0] for parts in paths if re.search(r"(?i)\.ipynb|\.zip$", parts[-1])}


def _name_in(file: str, download: Download) -> str:
    """What a name says about its owner: "" for one such as `Untitled1.ipynb`, or for our own."""
    ours = [
        PurePosixPath(name).parts[0].removesuffix(".ipynb") for name in (*download.our_files, *download.assignments)
    ]
    common = "|".join([*map(re.escape, sorted(ours, key=len, reverse=True)), *ANYONES.split()])
    stem = stem_of(file)
    rest = re.sub(rf"(?i)(?<![^\W\d_])(?:{common})(?![^\W\d_])", "", stem)
    if rest != stem and re.fullmatch(r"v?\d?", squashed(rest)):
        return ""
    return squashed(rest) or stem


def _is_named_for_a_student(download: Download, holders: set[str]) -> bool:
    """Whether the course knows the download's own name, and none of the names inside it."""
    known = {name for who in download.people for name in (*who.loose_names, squashed(who.wanted_id))}
    return squashed(download.name) in known - {""} and not known & {squashed(stem_of(top)) for top in holders}


def _one_students(download: Download, paths: dict[int, Parts], notebook: str) -> Reading:
    if not _name_in(download.name, download) or COLLECTIVE.fullmatch(download.name):
        raise _whose(download, notebook)
    who = _student(stem_of(download.name), download)
    return Reading({place: Claim(who, "/".join(parts)) for place, parts in paths.items()})


def _whose(download: Download, notebook: str) -> HousefitError:
    return HousefitError(
        f"Nothing says whose work {notebook} in {download.name} is. Name it <student>.ipynb, or put each student's "
        "files in a folder with their name, inside the folder that you import."
    )


def _wrapper(paths: list[Parts], download: Download) -> Parts:
    """The leading folders that hold the whole class, not one student."""
    wrapper: Parts = ()
    while len({parts[0] for parts in paths}) == 1 and all(len(parts) > 1 for parts in paths):
        top, inner = paths[0][0], [parts[1:] for parts in paths]
        students = {_name_in(name, download) for name in _holders(inner)} - {""}
        is_collective = COLLECTIVE.fullmatch(top) or top == download.name or not _name_in(top, download)
        if len(students) <= 1 and not is_collective:
            break
        paths, wrapper = inner, (*wrapper, top)
    return wrapper
