"""What the grader and a student's process say to each other."""

from dataclasses import dataclass, field

from .checking.evidence import CellRecord, Layout
from .checking.key import Call, GivenCell, Task
from .checking.records import Record
from .results import Output

LAST = -1  # the version of the notebook's names after its last cell


@dataclass
class Envelope(Record):
    number: int  # a reply has that of its request
    body: Record


@dataclass
class Greeting(Record):
    """The first word of a new process. With neither field, it is confined and ready."""

    cannot_confine: str = ""
    fault: str = ""


@dataclass
class Ready(Record):
    """The reply to a request that has no result."""


@dataclass
class RunCell(Record):
    source: str
    keeps_history: bool = True  # a test's source must not be left for later cells to read
    section: str = ""  # the answer cell that it is work on, if it is the student's
    collects_rarely: bool = False  # garbage: that is faster, and may take more memory


@dataclass
class CellAnswer(Record):
    record: CellRecord
    outputs: list[Output]
    was_stopped: bool = False


@dataclass
class Search(Record):
    """Look for the line at fault. It holds the answers, so it is sent only when every mark is decided."""

    task: Task  # with all its cases
    given: list[GivenCell]
    work: int
    rule: str = ""  # the task's private rule, packed


@dataclass
class TrialRequest(Record):
    """Call one task's functions, or look at its variable. The reply is a `Trial`."""

    task: str
    calls: list[Call]
    layouts: list[Layout | None] = field(default_factory=list)  # to give the arguments
    version: int = LAST
    stand_ins: list[str] = field(default_factory=list)  # packed
    cells: list[str] = field(default_factory=list)  # to run again first
    reference_seconds: float = 0
    search: Search | None = None  # in place of the calls. Then the first stand-in is the task's own reference


@dataclass
class Branch(Record):
    """Fork, and let the copy answer until it is told to `Leave`."""


@dataclass
class Leave(Record):
    """The reply is `Ended`, from the process that branched."""


@dataclass
class Ended(Record):
    status: int
