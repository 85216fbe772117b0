"""The whole key of an assignment, and what is needed to build it."""

import re
from dataclasses import dataclass, field

from ...checking.key import GivenCell, Key
from ...checking.records import Record

CLASS = re.compile(r"(?m)^(?:class +|(?=\w+ = \S*namedtuple))(\w+)")


@dataclass
class CheckedCell(Record):
    """A task as the notebook has it."""

    name: str
    title: str
    points: float
    cell_id: str
    stub: str | None  # None if no answer cell has its name


@dataclass
class KeyRequest(Record):
    module: str  # the path of the reference module
    notebook: str
    cells: list[CheckedCell]
    given: list[GivenCell]
    classes: list[str]  # those that the notebook defines
    points_by_hand: float
    thorough: bool = False  # for a release: also prove the cases and mistakes, and work out the explorations


@dataclass
class AnswerKey(Record):
    """It holds the answers. Only `public.public_key` of it is ever shipped."""

    key: Key = field(default_factory=Key)
    stand_ins: dict[str, str] = field(default_factory=dict)  # by task: what it defines, pickled
    private_rules: dict[str, str] = field(default_factory=dict)  # by task, pickled
    sources: dict[str, str] = field(default_factory=dict)  # by task: the reference's code, for the instructor
    seconds: dict[str, float] = field(default_factory=dict)  # by task: what the reference takes on its cases
    libraries: list[str] = field(default_factory=list)  # that the reference module imports
    warnings: list[str] = field(default_factory=list)
    error: str = ""  # why there is no key
    traceback: str = ""
