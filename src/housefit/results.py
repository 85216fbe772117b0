"""The records that pass between the stages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from .errors import HousefitError

Json = Any
Cell = dict[str, Any]  # in nbformat 4's layout, with `source` as one string
Status = Literal["graded", "needs-review", "no-mark", "missing"]


@dataclass(frozen=True)
class Note:
    """Something for the instructor to read. `review` asks a person to look at the submission."""

    text: str
    review: bool = False


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""


@dataclass(frozen=True)
class Submission:
    """The attempt that counts for one student, as it lies in `submitted/`."""

    student: Student
    attempt: str  # a digest of the work: it changes when the work does, and only then
    notebooks: dict[str, Path] = field(default_factory=dict)  # by our notebook's name, without `.ipynb`
    files: dict[str, Path] = field(default_factory=dict)  # the student's other files, by relative path
    time: datetime | None = None  # aware; None when the hand-in does not say
    flagged_late: bool = False  # the LMS says late, without a time
    problem: str = ""  # why there is nothing to mark
    notes: tuple[Note, ...] = ()
    bookkeeping: dict[str, bytes] = field(default_factory=dict)  # nbgrader's files, which follow the work
    return_as: str = ""  # the start of the name under which the LMS takes feedback back


@dataclass(frozen=True)
class FileFate:
    """What became of one file of a download."""

    path: str
    fate: Literal["used", "kept", "ignored", "refused", "unassigned"]
    reason: str = ""


@dataclass(frozen=True)
class Collection:
    """Everyone in one assignment, after any download was taken in."""

    submissions: list[Submission]
    missing: list[Student]  # on the roster, with nothing handed in
    kind: str = ""  # of the download, such as "Canvas"
    fates: list[FileFate] = field(default_factory=list)

    def only(self, students: Sequence[str]) -> list[Submission]:
        """The submissions of these students, or all if none is named."""
        if unknown := set(students) - {each.student.id for each in self.submissions}:
            raise HousefitError(f"There is no submission from {', '.join(sorted(unknown))}. The ids are in grades.csv.")
        return [each for each in self.submissions if not students or each.student.id in students]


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


@dataclass(frozen=True)
class Result:
    """What running and judging one attempt gave."""

    attempt: str
    fingerprint: str  # of everything that the marks depend on
    marks: tuple[Mark, ...] = ()
    notes: tuple[Note, ...] = ()
    problem: str = ""  # why there are no marks
    unanswered: tuple[str, ...] = ()  # answer cells left as given, as "notebook/cell"
    outdated: dict[str, Any] = field(default_factory=dict)  # what was given by hand to an older attempt


@dataclass(frozen=True)
class PartScore:
    """One graded cell as it stands in the gradebook."""

    part: str
    mark: Mark
    score: float
    points: float
    by_hand: bool = False

    @property
    def waiting(self) -> bool:
        return self.mark.share is None and not self.by_hand

    @property
    def passed(self) -> bool:
        return self.score >= self.points if self.by_hand else self.mark.share == 1


@dataclass(frozen=True)
class Standing:
    """One student's row: the marks, with the instructor's changes and any late penalty."""

    student: Student
    status: Status
    maximum: float
    total: float | None = None  # after the penalty; None for `no-mark` and `missing`
    parts: tuple[PartScore, ...] = ()
    late_penalty: float = 0.0
    lateness: str = ""
    comments: dict[str, str] = field(default_factory=dict)  # by "notebook/cell"
    notes: tuple[Note, ...] = ()

    @property
    def mistakes(self) -> list[tuple[str, str]]:
        """Each diagnosis, as (part, id), unless a person has since given that part full marks."""
        return [(part.part, part.mark.mistake) for part in self.parts if part.mark.mistake and not part.passed]


@dataclass(frozen=True)
class Outcome:
    collection: Collection
    standings: list[Standing]
    ran: int  # submissions whose code was run
    moved: list[tuple[str, float | None, float | None]]  # student, old total, new total
