"""The records that pass between the stages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, TypedDict

from .errors import HousefitError

# nbformat 4's own layouts, with each `source` as one string.
Notebook = dict[str, Any]
Cell = dict[str, Any]
Status = Literal["graded", "needs-review", "no-mark", "missing"]


class Output(TypedDict, total=False):
    """One output of a cell, in nbformat's layout. Its `output_type` says which other fields it has."""

    output_type: str
    name: str  # of a stream, with its `text`
    text: str
    data: dict[str, str]  # of a result or a display, by MIME type
    metadata: dict[str, str]
    execution_count: None
    ename: str  # of an error, with its `evalue` and `traceback`
    evalue: str
    traceback: list[str]


@dataclass(frozen=True)
class Note:
    """Something for the instructor to read. `review` asks a person to look at the submission."""

    text: str
    review: bool = False
    cell: str = ""  # as "notebook/cell", if a score for that one cell answers it
    about: Literal["work", "files", "time", "written", "not-run"] = "work"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""


@dataclass(frozen=True)
class Work:
    """What is run and marked of one attempt."""

    notebooks: dict[str, bytes]  # by our notebook's name, without `.ipynb`
    files: dict[str, bytes]  # the student's other files, by their path from the notebook

    def as_files(self) -> dict[str, bytes]:
        return self.files | {f"{name}.ipynb": content for name, content in self.notebooks.items()}


@dataclass(frozen=True)
class ReturnAddress:
    """Where an LMS takes feedback on one uploaded file."""

    prefix: str  # the start of the name that the feedback must have
    file: str = ""  # the student's name for the upload
    notebooks: tuple[str, ...] = ()  # which of ours it is, or holds
    is_a_teams: bool = False  # it was uploaded in the name of a group


@dataclass(frozen=True)
class Submission:
    """The attempt that counts for one student."""

    student: Student
    attempt: str  # a digest of the work: it changes when the work does, and only then
    read: Callable[[], Work]
    time: datetime | None = None  # aware; None when nothing says
    time_doubt: str = ""  # why it may be late, though there is no time
    problem: str = ""  # why there is nothing to mark
    notes: tuple[Note, ...] = ()
    bookkeeping: dict[str, bytes] = field(default_factory=dict)  # nbgrader's files, which follow the work
    addresses: tuple[ReturnAddress, ...] = ()
    group: str = ""
    hand_in: str = ""  # a digest of the upload that the work is from
    latest: str = ""  # likewise of their last upload, which need not be the one that counts

    @property
    def edition(self) -> str:
        """Changes with the work, and with each new upload."""
        return f"{self.attempt}-{self.latest}"


@dataclass(frozen=True)
class Pick:
    """The attempt, and the notebooks in it, that a person chose to have marked."""

    folder: str  # of that attempt
    notebooks: dict[str, str]  # our notebook's name: the path of theirs
    work: str  # a digest of those and the files beside them
    last: str  # the content of the last attempt at that time. Another one ends the pick


@dataclass(frozen=True)
class FileFate:
    """What became of one file of a download."""

    path: str
    fate: Literal["used", "kept", "ignored", "refused", "unassigned"]
    reason: str = ""


@dataclass
class ImportReport:
    """What an import found."""

    lms: str = ""  # such as "Canvas"; "" when only sheets were given
    fates: list[FileFate] = field(default_factory=list)
    new: int = 0  # students who had handed in nothing before
    changed: int = 0
    unchanged: int = 0
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Collection:
    """Everyone in one assignment."""

    submissions: list[Submission]
    missing: list[Student]  # on the roster, with nothing handed in
    teams: dict[str, str] = field(default_factory=dict)  # ids under which a whole group handed in, and the group

    def groups(self) -> list[list[Submission]]:
        """The submissions that share a hand-in, together. Most are alone."""
        groups: dict[tuple[str, str], list[Submission]] = {}
        for each in self.submissions:
            groups.setdefault((each.group, "" if each.group else each.student.id), []).append(each)
        return list(groups.values())

    def only(self, students: Sequence[str]) -> "Collection":
        ids = set(students)
        submissions = [each for each in self.submissions if each.student.id in ids]
        return Collection(submissions, [each for each in self.missing if each.id in ids], self.teams)

    def require(self, students: Sequence[str]) -> None:
        if unknown := set(students) - {each.student.id for each in self.submissions}:
            raise HousefitError(f"There is no submission from {', '.join(sorted(unknown))}. The ids are in grades.csv.")


@dataclass(frozen=True, eq=False)
class Step:
    """One cell of a rebuilt notebook."""

    cell_type: str
    source: str
    master: int | None = None  # which of our cells it is; None for one that the student added or copied
    own: bool = False  # the student wrote it, or could have
    runs: bool = False
    is_test: bool = False
    home: str = ""  # the answer cell that it is, or is a copy of
    section: str = ""  # the last answer cell at or above it


@dataclass(frozen=True)
class Mark:
    """The autograder's word on one graded cell."""

    notebook: str
    cell: str
    share: float | None  # of the cell's points; None when a person marks it
    message: str = ""
    mistake: str = ""
    behaviour: str = ""  # of a wrong answer: the same for those that give the same results
    group: str = ""  # the same for answers that one score by hand can cover; empty if it has to be marked alone

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.cell}"


@dataclass(frozen=True)
class GivenByHand:
    """One score or comment that a person typed."""

    cell: str  # as "notebook/cell"
    column: str  # nbgrader's: manual_score, extra_credit or manual_comment
    value: float | str
    attempt: str = ""  # the work that it was given to, where that is known


@dataclass(frozen=True)
class Result:
    """What running and judging one attempt gave."""

    attempt: str
    fingerprint: str  # of everything that the marks depend on
    marks: tuple[Mark, ...] = ()
    notes: tuple[Note, ...] = ()
    problem: str = ""  # why there are no marks
    unanswered: tuple[str, ...] = ()  # answer cells left as given, as "notebook/cell"
    outdated: tuple[GivenByHand, ...] = ()  # what was given by hand to another attempt


@dataclass(frozen=True)
class PartScore:
    """One graded cell as it stands in the gradebook."""

    part: str
    mark: Mark
    score: float
    points: float
    by_hand: bool = False
    group: str = ""  # the mark's, unless a person has taken the answer out of that
    by_group: bool = False  # the score by hand is that of the group

    @property
    def waiting(self) -> bool:
        return self.mark.share is None and not self.by_hand

    @property
    def passed(self) -> bool:
        return self.score >= self.points if self.by_hand else self.mark.share == 1


@dataclass(frozen=True)
class Standing:
    """One student's row: the marks, with the instructor's changes and any late penalty."""

    WHOLE: ClassVar[str] = "the whole"  # in `comments`, for one that is about no cell

    student: Student
    status: Status
    maximum: float
    total: float | None = None  # after the penalty; None for `no-mark` and `missing`
    parts: tuple[PartScore, ...] = ()  # none, if the total was given by hand without a notebook
    late_penalty: float = 0.0
    lateness: str = ""
    comments: dict[str, str] = field(default_factory=dict)  # by "notebook/cell"
    notes: tuple[Note, ...] = ()
    group: str = ""

    @property
    def flags(self) -> list[Note]:
        """Why a person should look. Written answers have a queue of their own."""
        return [note for note in self.notes if note.review and note.about != "written"]

    @property
    def is_unfinished(self) -> bool:
        return any(part.waiting for part in self.parts)

    @property
    def mistakes(self) -> list[tuple[str, str]]:
        """Each diagnosis, as (part, id), unless a person has since given that part full marks."""
        return [(part.part, part.mark.mistake) for part in self.parts if part.mark.mistake and not part.passed]


@dataclass(frozen=True)
class Glance:
    """How far the marking of one assignment has come. The lists hold students' ids."""

    maximum: float = 0
    flagged: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)  # a written answer has no mark yet
    missing: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Term:
    students: list[Student]
    totals: dict[str, dict[str, float | None]]  # by assignment and student; None for no mark, or an unfinished one
    glances: dict[str, Glance]  # by assignment

    def marks(self, student: str) -> list[float | None]:
        return [totals.get(student) for totals in self.totals.values()]

    def total(self, student: str) -> float | None:
        marks = [mark for mark in self.marks(student) if mark is not None]
        return round(sum(marks), 6) if marks else None


Move = tuple[str, float | None, float | None]  # student, old total, new total


@dataclass(frozen=True)
class Outcome:
    collection: Collection
    standings: list[Standing]
    moved: list[Move]
    ran: int = 0  # hand-ins whose code was run
    imported: ImportReport | None = None


@dataclass(frozen=True)
class Undone:
    files: list[str]  # the names of what had been imported
    kept_in: Path
    withdrawn: list[str]  # the students who have no hand-in now
