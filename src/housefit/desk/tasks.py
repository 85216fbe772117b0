"""An assignment's graded parts, each with what was asked and what the reference gives."""

import json
import logging
from dataclasses import dataclass, field

from ..assignment import Assignment
from ..checking.compare.describing import show
from ..checking.evidence import Panel
from ..checking.key import Key, TestCase
from ..errors import HousefitError
from ..gradebook.answer_groups import comment_cells
from ..judge.keys.answer_key import AnswerKey
from ..judge.keys.loading import answer_key
from ..masters import MasterCell
from ..pages.sections import Section, sections_of, with_work
from ..samples import answers_in

MOST_CASES = 3


@dataclass(frozen=True)
class Reference:
    source: str = ""
    is_text: bool = False  # a model answer or a mark scheme, in Markdown
    results: list[tuple[str, str]] = field(default_factory=list)  # a call, and what it gives
    panels: list[Panel] = field(default_factory=list)
    test: str = ""  # the whole test cell, in an ordinary nbgrader assignment


@dataclass(frozen=True)
class Task:
    key: str  # as "notebook/cell"
    name: str  # its column
    place: int  # among a student's parts
    points: float
    is_written: bool  # only a person can mark it
    comment_cell: str
    section: Section
    reference: Reference

    @property
    def notebook(self) -> str:
        return self.key.partition("/")[0]


def tasks_of(assignment: Assignment) -> dict[str, Task]:
    try:
        answers = answer_key(assignment)
    except HousefitError as error:  # a reference that is being edited must not shut the desk
        logging.getLogger("housefit").error("The desk shows only the notebook's own answers. %s", error)
        answers = AnswerKey()
    tasks: dict[str, Task] = {}
    homes = comment_cells(assignment)
    for master in assignment.masters:
        source = json.loads((assignment.course.source(assignment.name) / f"{master.name}.ipynb").read_bytes())
        own_answers = answers_in(source)
        for section in sections_of(master):
            for cell in section.graded:
                key, name = f"{master.name}/{cell.grade_id}", assignment.column(master, cell)
                reference = _reference(cell, own_answers.get(section.id, ""), answers)
                is_written = cell.role not in ("test", "probed")
                tasks[key] = Task(key, name, len(tasks), cell.points, is_written, homes[key], section, reference)
    return tasks


def _reference(cell: MasterCell, own_answer: str, answers: AnswerKey) -> Reference:
    if cell.role == "lesson":
        return Reference(cell.full["source"], is_text=True)
    if cell.role == "test":
        return Reference(own_answer, test=cell.full["source"])
    task = next((each for each in answers.key.tasks if each.name == cell.part), None)
    if cell.role != "probed" or task is None:
        return Reference(own_answer, is_text=cell.full["cell_type"] == "markdown")
    cases = [case for case in task.cases if not case.by_rule][:MOST_CASES]
    results = [(_call(case, answers.key), show(case.expected, answers.key.classes, 300)) for case in cases]
    # The notebook's own answer is written as a student would write it.
    return Reference(own_answer or answers.sources.get(task.name, ""), results=results, panels=task.panels)


def _call(case: TestCase, key: Key) -> str:
    if not case.call.arguments:
        return case.call.function
    return f"{case.call.function}({', '.join(show(each, key.classes, 50) for each in case.call.arguments)})"


def work_of(assignment: Assignment, student: str, notebook: str) -> dict[str, Section]:
    """The student's cells as they ran, by task. Empty if they have not."""
    try:
        ran = json.loads((assignment.course.autograded(student, assignment.name) / f"{notebook}.ipynb").read_bytes())
    except FileNotFoundError:
        return {}
    master = next(each for each in assignment.masters if each.name == notebook)
    return {section.id: section for section in with_work(sections_of(master), ran)}
