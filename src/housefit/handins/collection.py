"""One assignment's hand-ins: the way in to this room."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..assignment import Assignment
from ..lms.identity import Identity, Key, Kind
from ..results import Collection, ImportReport, Pick, Student
from .counting import Counting
from .examiner import Examiner
from .history import Draft, History
from .importing import Sources, import_sources
from .migration import migrated
from .records import Import, Origin
from .register import Register
from .submitted import Placed, SubmittedFolders


class Handins:
    """Use it with the course locked."""

    def __init__(self, assignment: Assignment, history: History) -> None:
        self._assignment, self.history = assignment, history
        self._folders = SubmittedFolders(history)

    @classmethod
    def up_to_date(
        cls, assignment: Assignment, in_gradebook: Sequence[Student], picks: Mapping[str, Pick] | None = None
    ) -> "Handins":
        """The hand-ins, with the students and the work that have turned up in nbgrader's places."""
        history = migrated(assignment, History.read(assignment.course, assignment.name))
        handins = cls(assignment, replace(history, picks=picks or {}))
        handins._take_from_nbgrader(in_gradebook)
        return handins

    def take_in(self, sources: Sources) -> ImportReport:
        self.history, report = import_sources(self._assignment, self.history, sources)
        return report

    def collect(self) -> Collection:
        """Who has handed in what. `submitted/` is made to show the same."""
        collection = Counting(self.history).collection()
        self._folders.show(collection.submissions)
        return collection

    def take_back(self, record: Import) -> Path:
        """Gives the folder where its files are kept."""
        folder = self.history.set_aside(record)
        self.history = self.history.without(record)
        return folder

    def expect(self, name: str) -> str:
        """Make an id for a student whom nothing has named yet."""
        register = Register(self.history)
        who = Identity(names=(name,)) if " " in name else Identity(spellings=(name,), wanted_id=name)
        with Draft(self.history, Origin.COURSE) as draft:
            (id,) = register.enrol([who], register.find([who], {}))
            draft.record.people[id] = who
            self.history = draft.commit()
        return id

    def _take_from_nbgrader(self, in_gradebook: Sequence[Student]) -> None:
        before, examiner = Counting(self.history), Examiner(self._assignment)
        seen: dict[str, Placed] = {}
        with Draft(self.history, Origin.COURSE) as draft:
            record = draft.record
            for student in in_gradebook:
                if student.id not in before.register.people:
                    record.people[student.id] = _identity(student)
                    record.joined.append(student.id)
            for folder in self._folders.changed():
                seen[folder.student] = Placed(folder.content, timestamp=folder.timestamp)
                if not folder.holds_what_counts(before):
                    record.attempts.append(self._folders.as_attempt(folder, before, examiner, draft))
            if record.people or record.attempts:
                self.history = draft.commit()
        if seen:
            self._folders.accept(seen, Counting(self.history))


def _identity(student: Student) -> Identity:
    written = {Kind.EMAIL: student.email.casefold(), Kind.CANVAS: student.lms_id}
    keys = tuple(Key(kind, value) for kind, value in written.items() if value)
    return Identity(keys, (student.name,) if student.name else (), (student.id,))
