"""One assignment's class, held in memory so that a page needs no query. It is replaced, never changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..assignment import Assignment
from ..files import digest
from ..handins.counting import Counting
from ..handins.examiner import Examiner
from ..pages.feedback import FeedbackWriter
from ..results import Collection, Standing, Submission
from ..similarity.records import SimilarPair
from .messages import NotFound
from .tasks import Task, tasks_of


class Materials:
    """What comes from `source/` and `solutions/`."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.examiner, self.feedback = Examiner(assignment), FeedbackWriter(assignment)
        self.tasks: dict[str, Task] = tasks_of(assignment)  # by "notebook/cell"


class Arrived:
    """What comes from `handins/`."""

    def __init__(self, counting: Counting, collection: Collection) -> None:
        self.counting, self.collection = counting, collection
        self.submissions: dict[str, Submission] = {each.student.id: each for each in collection.submissions}
        everyone = [*self.submissions, *(each.id for each in collection.missing)]
        self.aliases = {id: digest(counting.history.assignment, id) for id in everyone}  # for when names are hidden
        self.by_alias = {alias: id for id, alias in self.aliases.items()}


@dataclass(frozen=True)
class Stamp:
    """Each part changes when those files do."""

    materials: object
    handins: object
    gradebook: object


@dataclass(frozen=True)
class ClassView:
    materials: Materials
    arrived: Arrived
    standings: dict[str, Standing]
    pairs: list[SimilarPair]
    stamp: Stamp
    load: int  # which reading of the disk it goes back to

    @property
    def assignment(self) -> Assignment:
        return self.materials.assignment

    @cached_property
    def queue(self) -> list[Standing]:
        """Those with no mark first. Then those with the same flag stand together."""
        flagged = [each for each in self.standings.values() if each.flags]
        return sorted(flagged, key=lambda each: (each.total is not None, each.flags[0].text))

    @cached_property
    def waiting(self) -> int:
        """How many written answers have no mark yet."""
        return sum(part.waiting for each in self.standings.values() for part in each.parts)

    def standing(self, student: str) -> Standing:
        if student not in self.standings:
            raise NotFound(f"There is no student {student!r} in {self.assignment.name}.")
        return self.standings[student]

    def task(self, cell: str) -> Task:
        if cell not in self.materials.tasks:
            raise NotFound(f"{self.assignment.name} has no part {cell!r}.")
        return self.materials.tasks[cell]

    def edition(self, student: str) -> str:
        submission = self.arrived.submissions.get(student)
        return submission.edition if submission else ""

    def team(self, student: str) -> list[str]:
        """Everyone who shares this student's hand-in, the student included."""
        pile = self.arrived.counting.piles.get(student)
        return [id for id in pile.members if id in self.standings] if pile else [student]

    def with_standings(self, standings: Sequence[Standing]) -> "ClassView":
        return replace(self, standings=self.standings | {each.student.id: each for each in standings})
