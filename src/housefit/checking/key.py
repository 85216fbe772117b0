"""What a notebook is checked against. The grader has all of a key, and a handout the part that gives nothing away."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from .evidence import Outcome, Panel
from .records import Record
from .values import CourseClass, Value

TaskKind = Literal["function", "value", "choice", "plot", "step"]
Watched = bool | Literal["arguments", "results"]  # which of them has to be recorded for every call
Facts = dict[str, Any]  # whatever an assignment's own rules and explorations want, as JSON


@dataclass
class Edge(Record):
    """The mistake that a case shows when it fails while all the ordinary cases pass."""

    id: str
    message: str


@dataclass
class Call(Record):
    function: str  # such as "f" or "Box.method"
    arguments: list[Value]
    names: list[str]  # of the parameters, as the reference has them
    keywords: int = 0  # how many of the last go by name
    is_method: bool = False  # the first argument is the object
    probes: list[Value] = field(default_factory=list)  # inputs on which a returned model is asked to predict


@dataclass
class TestCase(Record):
    call: Call
    expected: Value = None
    about: str = ""  # opens the sentence when the arguments are too long to show
    edge: Edge | None = None
    by_rule: bool = False  # it has many right results, so the task's rule judges it
    hidden: bool = False


@dataclass
class KnownMistake(Record):
    """What a wrong version gives. An answer that gives the same has made this mistake."""

    id: str
    message: str
    credit: float = 0
    outcomes: list[Outcome | None] = field(default_factory=list)  # by case; None where it was not tried
    panels: list[Panel] = field(default_factory=list)


@dataclass
class Options(Record):
    """What an author may set on a task. docs/writing-assignments.md explains each."""

    tolerance: float = 1e-6
    ordered: bool | None = None
    keeps_inputs: bool = False
    any_layout: bool = False
    most_depth: int = 0
    discouraged: list[str] = field(default_factory=list)
    watched: Watched = False
    enough: float = 1
    any_units: bool = False
    same_bins: bool = False
    same_layout: bool | None = None
    public: bool = False
    needs: list[str] = field(default_factory=list)
    rule: str = ""  # as "module.function" in the assignment's selfcheck/ folder


@dataclass
class Task(Record):
    name: str  # also the id of its answer cell
    kind: TaskKind
    options: Options = field(default_factory=Options)
    defines: list[str] = field(default_factory=list)  # its functions, or its variable
    cases: list[TestCase] = field(default_factory=list)  # a value has one, with no arguments
    mistakes: list[KnownMistake] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)  # what a plot has to show
    form_only: bool = False  # this key holds the form of the answer, and not the answer
    digests: list[str] = field(default_factory=list)  # of a plot's layers, when it holds only their form
    is_heavy: bool = False  # the reference itself takes a while, so a check has to wait longer
    title: str = ""  # such as "Task 2.1"
    points: float = 0  # 0 for a task that is checked but not marked
    cell_id: str = ""  # Jupyter's id for its answer cell, which need not be nbgrader's
    stub: str = ""  # its answer cell as students get it

    @property
    def label(self) -> str:
        return f"`{self.name}` ({self.title})" if self.title else f"`{self.name}`"


@dataclass
class GivenCell(Record):
    """A code cell of the handout that is not an answer."""

    id: str
    source: str


@dataclass
class Key(Record):
    tasks: list[Task] = field(default_factory=list)  # in the notebook's order
    classes: dict[str, CourseClass] = field(default_factory=dict)
    facts: Facts = field(default_factory=dict)
    explorations: Facts = field(default_factory=dict)
    notebook: str = ""  # the file to hand in
    given: list[GivenCell] = field(default_factory=list)
    points_by_hand: float = 0  # what the notebook's other cells are worth

    def task(self, name: str) -> Task:
        for task in self.tasks:
            if task.name == name:
                return task
        raise KeyError(f"There is no task {name!r}. The tasks are {', '.join(task.name for task in self.tasks)}.")

    def of_kind(self, *kinds: TaskKind) -> list[Task]:
        return [task for task in self.tasks if task.kind in kinds]
