"""What `handins/` stores about each import. Everything else about hand-ins is worked out from these."""

from dataclasses import dataclass, field
from enum import StrEnum

from ..lms.identity import Identity
from ..results import Note


@dataclass(frozen=True)
class Findings:
    """What was found among one attempt's files."""

    work: str  # a digest of the notebooks that count and the files beside them
    notebooks: dict[str, str]  # our notebook's name: the path of theirs, which may lead into a zip
    notes: tuple[Note, ...] = ()
    problem: str = ""  # why there is nothing to mark
    foreign: str = ""  # with a problem: what its notebook is, if that is sound but not ours


@dataclass(frozen=True)
class Attempt:
    """One hand-in."""

    student: str
    folder: str  # of its files as they came, from the assignment's folder in `handins/`
    content: str  # a digest of those files
    findings: Findings
    time: str = ""  # as it was written, so perhaps without a zone
    late: bool = False  # the LMS says so
    order: int = 0  # the LMS's number for the upload, larger for a later one
    return_as: dict[str, str] = field(default_factory=dict)  # by file: the prefix under which the LMS takes feedback
    doubts: tuple[str, ...] = ()  # each asks for a review
    bookkeeping: dict[str, str] = field(default_factory=dict)  # nbgrader's files, if it came from `submitted/`
    # An attempt found in `submitted/` overrules the one that counted then, which had this content.
    replaces: str = ""
    is_mend: bool = False  # it brought no new time, so it is the instructor's repair, not a hand-in


@dataclass(frozen=True)
class SheetRow:
    """What a roster says about one student's latest hand-in."""

    time: str = ""
    draft: bool = False


class Origin(StrEnum):
    IMPORT = "import"  # a download or a sheet. Only these can be undone
    REPEAT = "repeat"  # a download with nothing new, noted so that it is known as old later
    COURSE = "course"  # students and work that turned up in the gradebook or in `submitted/`
    MIGRATION = "migration"


@dataclass
class Import:
    """One step in the history of an assignment's hand-ins."""

    number: int  # counted across the whole course
    assignment: str
    origin: Origin
    files: list[str] = field(default_factory=list)  # the names of the download and the sheets
    title: str = ""  # the LMS's name for the assignment, if the download gave it
    people: dict[str, Identity] = field(default_factory=dict)  # by id, as this import knew them
    attempts: list[Attempt] = field(default_factory=list)
    stamps: list[str] = field(default_factory=list)  # one for each undated hand-in, by which it is known again
    roster: list[str] | None = None  # replaces the earlier one
    joined: list[str] = field(default_factory=list)  # added to the roster
    groups: dict[str, list[str]] | None = None  # ids by the group's name; replaces the earlier groups
    rows: dict[str, SheetRow] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return f"import-{self.number:04}"
