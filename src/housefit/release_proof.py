"""Proves an assignment before it is given out. Its key has proved itself as it was built."""

import json
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import nbformat

from .assessment import Assessor
from .assignment import Assignment
from .checking.compare.functions import judge_function
from .checking.compare.run_history import RunHistory
from .errors import HousefitError
from .files import fill_folder
from .handout.contents import handout_files
from .handout.listing import left_out
from .handout.strays import refuse_stray_notebooks
from .judge.keys.answer_key import AnswerKey
from .judge.keys.loading import answer_key
from .judge.source_faults import failure_lines
from .masters import Master, Role
from .messages import TrialRequest
from .repair.identify import Identifier
from .repair.notebooks import read_cells
from .results import Mark
from .runner.sessions import Runner

IMPORT_ALONE = """
import importlib, pkgutil, sys
sys.modules.update(housefit=None, nbgrader=None)
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
import selfcheck
for module in pkgutil.iter_modules(selfcheck.__path__):
    importlib.import_module("selfcheck." + module.name)
"""


@dataclass(frozen=True)
class Proved:
    answers: AnswerKey
    files: dict[str, bytes]  # the handout
    warnings: list[str]


def prove(assignment: Assignment, runner: Runner, anyway: bool = False) -> Proved:
    """Raises the first fault. With `anyway`, a test that the source's own answers fail is only a warning."""
    refuse_stray_notebooks(assignment)
    answers = answer_key(assignment, thorough=True)
    assessor, files = Assessor(assignment, runner, answers), handout_files(assignment, answers)
    proofs = []
    if assignment.checked:
        proofs = [_handout_imports_alone, _blank_earns_nothing, _stand_ins_work]
    else:
        _needs_no_reference(assignment)
    with ThreadPoolExecutor(2) as pool:
        own = pool.submit(_own_answers_pass, assignment, assessor, anyway)
        faults = pool.map(lambda proof: proof(assignment, assessor, files), proofs)
        warnings = own.result()
        if fault := next(filter(None, faults), ""):
            raise HousefitError(f"Nothing was written. {fault}")
    return Proved(answers, files, [*answers.warnings, *warnings])


def _needs_no_reference(assignment: Assignment) -> None:
    module = assignment.course.solutions / f"{assignment.name}.py"
    if module.exists() and "from housefit import" in module.read_text(encoding="utf-8-sig"):
        raise HousefitError(
            f"{assignment.course.shown(module)} has tasks, but the notebook checks none. It needs a cell with "
            '`from selfcheck import check`, and for each task a test cell test_<name> with `check("<name>")`.'
        )


def _marks_of(assignment: Assignment, marks: list[Mark], *roles: Role) -> list[Mark]:
    cells = {
        (master.name, cell.grade_id) for master in assignment.masters for cell in master.graded if cell.role in roles
    }
    return [mark for mark in marks if (mark.notebook, mark.cell) in cells]


def _own_answers_pass(assignment: Assignment, assessor: Assessor, anyway: bool) -> list[str]:
    """Gives the warnings."""
    own = {master.name: _as_handed_in(assignment, master) for master in assignment.masters}
    assessment = assessor.assess(own, {})
    partly = [mark for mark in _marks_of(assignment, assessment.marks, "test") if 0 < (mark.share or 0) < 1]
    warnings = [f"In {mark.notebook}.ipynb, the source earns only {mark.share:.0%} of {mark.cell}." for mark in partly]
    tested = _marks_of(assignment, assessment.marks, "test", "probed")
    failed = [mark for mark in tested if mark.share != 1 and mark not in partly]
    if not failed:
        return warnings
    lines = [f"The answers in {assignment.shown_source} fail its own tests:"]
    for master in assignment.masters:
        its_own = [mark for mark in failed if mark.notebook == master.name]
        lines += failure_lines(master, its_own, assessment.runs[master.name])
    lines += [f"  {note.text}" for note in assessment.notes if note.review]
    if anyway:
        return [*warnings, "\n  ".join("\n".join(lines).splitlines())]
    lines += left_out(assignment)  # an answer may need one of those files
    lines.append(f"To release it as it is: housefit release {shlex.quote(assignment.name)} --anyway")
    raise HousefitError("Nothing was written. " + "\n".join(lines))


def _as_handed_in(assignment: Assignment, master: Master) -> bytes:
    """The source notebook, with its test cells as a student would have them."""
    path = assignment.course.source(assignment.name) / f"{master.name}.ipynb"
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    tests = {cell.grade_id: cell.handout["source"] for cell in master.cells if cell.is_test}
    for cell in notebook.cells:
        cell.source = tests.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        cell.pop("outputs", None)
    return json.dumps(notebook).encode()


def _blank_earns_nothing(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    blank = {master.name: files[f"{master.name}.ipynb"] for master in assignment.masters}
    for mark in _marks_of(assignment, assessor.assess(blank, {}).marks, "probed"):
        if mark.share:
            return (
                f"In {assignment.shown_source}/{mark.notebook}.ipynb, the untouched handout earns {mark.cell}. Put "
                "the answer between ### BEGIN SOLUTION and ### END SOLUTION, in a cell of the type Autograded answer."
            )
    return ""


def _stand_ins_work(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    """In the blank handout, and confined, as they will have to."""
    answers = assessor.answers
    for master in assignment.masters:
        tasks = [task for task in answers.key.of_kind("function") if task.points and task.name in master.checked]
        stand_ins = [answers.stand_ins[task.name] for task in tasks]
        cells = read_cells(files[f"{master.name}.ipynb"])
        with assessor.running(Identifier(master), cells, assignment.files_at_grading) as (_, execution):
            for task in tasks:
                calls, seconds = [case.call for case in task.cases], answers.seconds[task.name]
                trial = execution.probe(TrialRequest(task.name, calls, stand_ins=stand_ins, reference_seconds=seconds))
                verdict = judge_function(answers.key, task, trial, RunHistory([]), assessor.rules)
                if verdict.state != "right":
                    module = assignment.reference_module.relative_to(assignment.course.root)
                    return (
                        f"{module}: {task.name} cannot stand in for a student's. {verdict.message} "
                        "There it reads only the files that students get, and uses the notebook's classes."
                    )
    return ""


def _handout_imports_alone(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        fill_folder(Path(folder), files)
        done = subprocess.run([sys.executable, "-B", "-c", IMPORT_ALONE], cwd=folder, capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    lines = done.stderr.replace(folder, assignment.shown_source).strip().splitlines()
    place = next((line.strip() for line in reversed(lines) if assignment.shown_source in line), "")
    advice = "Of housefit, a file in selfcheck/ may import only `from housefit.checking…`."
    return "\n".join(
        [f"The self-check cannot be imported by itself. {place}: {lines[-1]}. {advice}", *left_out(assignment)]
    )
