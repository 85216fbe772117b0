"""What happened while a notebook ran, cell by cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..evidence import Calls, CellRecord, Failure, Panel
from ..key import Key, Task
from ..records import Record
from .verdicts import UNATTEMPTED, Verdict, blocked_by, from_error, wrong

RAISE = "raise NotImplementedError"


@dataclass(eq=False)
class Run(Record):
    """One of the student's cells, run once."""

    record: CellRecord
    source: str
    home: str = ""  # the answer cell that it is; "" for a cell that the student added
    section: str = ""  # the last answer cell at or above it

    @property
    def error(self) -> Failure | None:
        return self.record.error

    @property
    def panels(self) -> list[Panel]:
        return self.record.panels

    @property
    def did_something(self) -> bool:
        record = self.record
        return bool(record.panels or record.calls or record.loops or record.values)


@dataclass
class RunHistory(Record):
    runs: list[Run]
    failing: Sequence[str] = ()  # the function and value tasks that do not work

    def calls(self, *functions: str) -> list[Calls]:
        return [calls for run in self.runs for calls in run.record.calls if calls.function in functions]

    def section(self, name: str) -> list[Run]:
        return [run for run in self.runs if run.section == name]

    def error_in(self, section: str) -> Failure | None:
        """What stopped the work on an answer cell. A stub does not count if the work is beside it."""
        runs = self.section(section)
        start = max((index for index, run in enumerate(runs) if run.home), default=0)
        error = next((run.error for run in runs[start:] if run.error), None)
        if not error or not error.is_stub:
            return error
        beside = [run for run in runs if run.error is not error]
        real = [run.error for run in beside if run.error and not run.error.is_stub]
        if real:
            return real[-1]
        return None if any(run.did_something for run in beside) else error

    def untried(self, task: Task) -> Verdict:
        """The verdict on a task whose `raise` is still there, which may stand above an answer."""
        given = {line.strip() for line in task.stub.splitlines()}
        for run in self.section(task.name):
            lines = [line for line in run.source.splitlines() if line.strip() and not line.strip().startswith("#")]
            for line, following in zip(lines, lines[1:], strict=False):
                indentation = line[: len(line) - len(line.lstrip())]
                if (
                    line.strip().startswith(RAISE)
                    and following.startswith(indentation)
                    and following.strip() not in given
                ):
                    return wrong(
                        f"Your answer is below `{RAISE}()`, so it never runs. Delete the `raise`.", "stub-left-in"
                    )
        return UNATTEMPTED

    def stopped_cell(self, key: Key, task: Task, subject: str = "Your cell") -> Verdict | None:
        """The verdict on a task whose cell raised, which may be the fault of a function that it called."""
        error = self.error_in(task.name)
        if error is None:
            return None
        if error.is_stub:
            return self.untried(task)
        failing = [key.task(name) for name in self.failing if name != task.name]
        for other in failing:
            if {error.inside, error.missing} & {name.rpartition(".")[2] for name in other.defines}:
                return replace(blocked_by(other), failure=error)
        verdict = from_error(subject, error)
        after_a_call = any(run.record.calls for run in self.runs if run.error is error) or error.inside != "<module>"
        if failing and not verdict.mistake and after_a_call:
            return replace(verdict, message=f"{verdict.message} {failing[0].label} is wrong too, and may be the cause.")
        return verdict
