"""Marks one attempt: rebuild, run, probe, judge. It writes nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .assignment import Assignment, Master
from .judge.keys import Solutions
from .judge.marking import mark_parts
from .judge.plain_cells import mark_plain_cell
from .judge.review import review_notes
from .pages.autograded import autograded_notebook
from .probe.story import Run
from .probe.verdicts import Verdict
from .repair.identify import Identifier, is_untouched
from .repair.notebooks import TypedCell, read_cells
from .repair.rebuild import rebuild
from .results import Json, Mark, Note, Step
from .runner.execution import Execution
from .runner.sessions import Runner


@dataclass(frozen=True)
class Assessment:
    marks: list[Mark]
    notes: list[Note]
    unanswered: list[str]
    notebooks: dict[str, Json]  # as they ran, safe to show


class Assessor:
    """Safe to use from several threads."""

    def __init__(self, assignment: Assignment, runner: Runner) -> None:
        self._assignment, self._runner = assignment, runner
        self._identifiers = [Identifier(master) for master in assignment.masters]
        self.solutions = None
        if assignment.rubric:
            self.solutions = Solutions(assignment.course.solutions(assignment.name), assignment.rubric)
            # Building a key swaps functions in the reference module, so it cannot be left to the threads.
            self.solutions.prepare()

    def assess(self, notebooks: Mapping[str, bytes], files: Mapping[str, bytes]) -> Assessment:
        assignment = self._assignment
        editable = assignment.config.Autograde.get("exclude_overwriting", {}).get(assignment.name, [])
        theirs = {name: content for name, content in files.items() if not name.startswith("selfcheck")}
        folder = theirs | assignment.support | {name: files[name] for name in editable if name in files}
        edited = [name for name in assignment.support if name in files and folder[name] != files[name]]
        whole = Assessment([], [Note(f"Used our copy of {', '.join(edited)}, not theirs")] * bool(edited), [], {})
        for identifier in self._identifiers:
            name = identifier.master.name
            if name not in notebooks:
                whole.notes.append(Note(f"{name}.ipynb was not handed in, and scores 0", review=True))
            self._assess_notebook(identifier, read_cells(notebooks[name]) if name in notebooks else [], folder, whole)
        return whole

    def _assess_notebook(
        self, identifier: Identifier, cells: list[TypedCell], folder: Mapping[str, bytes], whole: Assessment
    ) -> None:
        master = identifier.master
        rebuilt = rebuild(cells, identifier, self._assignment.support)
        steps = rebuilt.steps
        with Execution(self._runner, folder) as execution:
            execution.run(steps)
            runs = [
                Run(answer["record"], step.source, step.home, step.section)
                for step, answer in execution.answers
                if step.own
            ]
            verdicts: dict[str, Verdict] = {}
            if self.solutions and any(cell.role == "probed" for cell in master.cells):
                verdicts = mark_parts(self.solutions, runs, execution.probe)
        outputs = {step: answer["outputs"] for step, answer in execution.answers}
        untouched = {
            step.home
            for step in steps
            if step.home
            and step.master is not None
            and is_untouched(TypedCell(step.cell_type, step.source), master.cells[step.master])
        }
        marks = list(_marks(master, steps, outputs, verdicts, untouched))
        if not cells:
            marks = [replace(mark, share=0.0, message="This notebook was not handed in.") for mark in marks]
        whole.marks.extend(marks)
        whole.notes.extend([*(rebuilt.notes if cells else []), *review_notes(marks, verdicts, runs)])
        whole.unanswered.extend(f"{master.name}/{cell}" for cell in sorted(untouched))
        whole.notebooks[master.name] = autograded_notebook(master, steps, outputs, marks)


def _marks(
    master: Master,
    steps: list[Step],
    outputs: Mapping[Step, Json],
    verdicts: Mapping[str, Verdict],
    untouched: set[str],
) -> Iterator[Mark]:
    by_index = {step.master: step for step in steps}
    for index, cell in enumerate(master.cells):
        if cell.role == "probed":
            verdict = verdicts[cell.part]
            yield Mark(master.name, cell.grade_id, float(verdict.state == "right"), verdict.message, verdict.mistake)
        elif cell.graded:
            yield mark_plain_cell(master.name, cell, outputs.get(by_index[index]), cell.grade_id in untouched)
