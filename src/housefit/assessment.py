"""Marks one attempt: rebuild, run, probe, judge. It writes nothing."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from .assignment import Assignment
from .checking.compare.run_history import Run, RunHistory
from .checking.display.cell_log import source_digest
from .checking.key import Key, TestCase
from .judge.cell_outputs import outputs_of
from .judge.keys.answer_key import AnswerKey
from .judge.keys.loading import answer_key
from .judge.marking import Judged, mark_tasks
from .judge.plain_cells import mark_plain_cell
from .judge.review import review_notes
from .judge.rules import rules_of
from .masters import Master
from .messages import CellAnswer
from .pages.autograded import autograded_notebook
from .repair.identify import Identifier
from .repair.notebooks import TypedCell, read_cells
from .repair.rebuild import Rebuilt, rebuild
from .repair.wordings import wordings_given_out
from .repair.written_answers import unanswered, with_answers_in_place
from .results import Mark, Note, Notebook, Output, Step
from .runner.execution import Execution
from .runner.sessions import Runner

log = logging.getLogger("housefit")


@dataclass(frozen=True)
class Assessment:
    marks: list[Mark] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # answer cells left as given, as "notebook/cell"
    notebooks: dict[str, Notebook] = field(default_factory=dict)  # as they ran, safe to show
    # Each cell that ran, by notebook. For the instructor only: it can quote a hidden test.
    runs: dict[str, list[tuple[Step, CellAnswer]]] = field(default_factory=dict)


class Assessor:
    """Safe to use from several threads."""

    def __init__(self, assignment: Assignment, runner: Runner, answers: AnswerKey | None = None) -> None:
        self._assignment, self._runner = assignment, runner
        wordings = wordings_given_out(assignment.course, assignment.name)
        self._identifiers = [Identifier(master, wordings) for master in assignment.masters]
        self.answers = answers or answer_key(assignment)
        self.rules = rules_of(self.answers, assignment.course.source(assignment.name))
        self._watched = _without_answers(self.answers.key)

    def assess(self, notebooks: Mapping[str, bytes], files: Mapping[str, bytes]) -> Assessment:
        assignment, whole = self._assignment, Assessment()
        theirs = {name: content for name, content in files.items() if not name.startswith("selfcheck")}
        edits = {name: files[name] for name in assignment.editable_files if name in files}
        folder = theirs | assignment.files_at_grading | edits
        folder |= {f"{name}.ipynb": content for name, content in notebooks.items()}  # as handed in: no hidden tests
        if edited := [name for name in assignment.support if name in files and folder[name] != files[name]]:
            whole.notes.append(Note(f"Used our copy of {', '.join(edited)}, not theirs"))
        for identifier in self._identifiers:
            name = identifier.master.name
            if name not in notebooks:
                whole.notes.append(Note(f"{name}.ipynb was not handed in, and scores 0", review=True))
            cells = read_cells(notebooks[name]) if name in notebooks else []
            folder = self._assess_notebook(identifier, cells, folder, whole)
        return whole

    @contextmanager
    def running(
        self, identifier: Identifier, cells: list[TypedCell], folder: Mapping[str, bytes]
    ) -> Iterator[tuple[Rebuilt, Execution]]:
        """A notebook that has been rebuilt and run, and whose functions can now be probed."""
        rebuilt = with_answers_in_place(identifier.master, rebuild(cells, identifier, self._assignment.support))
        with Execution(self._runner, folder, self._watched) as execution:
            execution.run(rebuilt.steps)
            yield rebuilt, execution

    def _assess_notebook(
        self, identifier: Identifier, cells: list[TypedCell], folder: dict[str, bytes], whole: Assessment
    ) -> dict[str, bytes]:
        """Gives the next notebook's folder. As in nbgrader, it has the files that this one wrote."""
        master = identifier.master
        with self.running(identifier, cells, folder) as (rebuilt, execution):
            runs = [
                Run(answer.record, step.source, step.home, step.section)
                for step, answer in execution.answers
                if step.own
            ]
            tasks = [cell.part for cell in master.cells if cell.role == "probed"]
            judged = mark_tasks(self.answers, self.rules, tasks, RunHistory(runs), execution.probe)
            # After a task's trials, a file could carry its hidden cases.
            if cells and not tasks and master is not self._assignment.masters[-1]:
                folder = folder | execution.files_left()
        for run in runs:
            if run.record.fault:
                log.error("A figure could not be read:\n%s", run.record.fault)
        outputs = outputs_of(master, execution.answers, self._assignment.stderr_filter)
        untouched = unanswered(master, rebuilt.steps)
        marks = list(_marks(master, rebuilt.steps, outputs, judged, untouched))
        if cells:
            whole.notes.extend(rebuilt.notes)
        else:
            marks = [replace(mark, share=0.0, message="This notebook was not handed in.") for mark in marks]
        whole.marks.extend(marks)
        whole.notes.extend(review_notes(marks, judged, runs, _passed_at_home(cells)))
        whole.unanswered.extend(f"{master.name}/{cell}" for cell in sorted(untouched))
        whole.notebooks[master.name] = autograded_notebook(master, rebuilt, outputs, marks, folder)
        whole.runs[master.name] = execution.answers
        return folder


def _without_answers(key: Key) -> Key:
    """What a student's process is told before its cells run."""
    tasks = []
    for task in key.tasks:
        calls = [TestCase(case.call) for case in task.cases if task.kind != "function"]
        tasks.append(replace(task, cases=calls, mistakes=[], panels=[], stub=""))
    return Key(tasks, key.classes)


def _passed_at_home(cells: Sequence[TypedCell]) -> set[str]:
    """The tasks whose saved check passed, unless it is seen to be about an earlier version of their cell."""
    checks = [check for cell in cells for check in cell.passed_checks]
    sources = {"", *(source_digest(cell.source) for cell in cells if checks)}
    return {task for task, source in checks if source in sources}


def _marks(
    master: Master,
    steps: Sequence[Step],
    outputs: Mapping[Step, list[Output]],
    judged: Mapping[str, Judged],
    untouched: set[str],
) -> Iterator[Mark]:
    by_index = {step.master: step for step in steps}
    for index, cell in enumerate(master.cells):
        if not cell.graded:
            continue
        shown = outputs.get(by_index[index], [])
        if cell.role != "probed":
            yield mark_plain_cell(master.name, cell, shown, cell.grade_id in untouched)
            continue
        verdict, behaviour = judged[cell.part].verdict, judged[cell.part].behaviour
        if verdict.share and any(output["output_type"] == "error" for output in shown):  # from the cell's own asserts
            yield Mark(master.name, cell.grade_id, 0.0, "It fails one of the further tests of this task.")
        elif verdict.state == "right":
            yield Mark(master.name, cell.grade_id, 1.0, f"Right. {verdict.message}".strip())
        else:
            yield Mark(master.name, cell.grade_id, float(verdict.share), verdict.message, verdict.mistake, behaviour)
