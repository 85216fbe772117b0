"""What the search for similar work takes and gives."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class SourceCell:
    """One cell, as it was typed."""

    id: str  # the notebook format's own id, or Colab's; "" when it has none
    cell_type: str  # "code", "markdown" or "raw"
    source: str


@dataclass(frozen=True)
class WrongAnswer:
    task: str  # as the instructor should read it
    mistake: str  # the named mistake; "" when it has no name
    behaviour: str  # `Mark.behaviour`


@dataclass(frozen=True)
class HandIn:
    """The work of one student, or of one group."""

    student: str
    cells: tuple[SourceCell, ...]  # of all its notebooks, one after another
    wrong: tuple[WrongAnswer, ...] = ()


@dataclass(frozen=True, order=True)
class Lines:
    """Some lines of one cell."""

    cell: int  # an index into `HandIn.cells`
    first: int  # counted from 1, in `source.split("\n")`
    last: int  # included


@dataclass(frozen=True)
class Match:
    """Lines to show side by side."""

    kind: Literal["code", "text", "cell-id"]
    a: Lines  # in the work of `student_a`
    b: Lines


@dataclass(frozen=True)
class SimilarPair:
    student_a: str  # sorts before `student_b`
    student_b: str
    evidence: str  # one sentence, which quotes nothing that a student typed
    matches: tuple[Match, ...]  # in the order of the cells of `student_a`
