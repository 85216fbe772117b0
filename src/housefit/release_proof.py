"""Proves an assignment before it is given out. Its key has proved itself as it was built."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
from .masters import Role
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


def prove(assignment: Assignment, runner: Runner) -> tuple[AnswerKey, dict[str, bytes]]:
    """Gives the key and the handout's files, or raises the first fault."""
    refuse_stray_notebooks(assignment)
    answers = answer_key(assignment, thorough=True)
    assessor, files = Assessor(assignment, runner, answers), handout_files(assignment, answers)
    proofs = [_own_answers_pass]
    if assignment.checked:
        proofs += [_handout_imports_alone, _blank_earns_nothing, _stand_ins_work]
    else:
        _needs_no_reference(assignment)
    with ThreadPoolExecutor(2) as pool:
        for fault in pool.map(lambda proof: proof(assignment, assessor, files), proofs):
            if fault:
                raise HousefitError(f"Nothing was written. {fault}")
    return answers, files


def _needs_no_reference(assignment: Assignment) -> None:
    module = assignment.course.solutions / f"{assignment.name}.py"
    if module.exists() and "from housefit import" in module.read_text(encoding="utf-8-sig"):
        raise HousefitError(
            f"solutions/{module.name} has tasks, but the notebook checks none. It needs a cell with "
            '`from selfcheck import check`, and for each task a test cell test_<name> with `check("<name>")`.'
        )


def _marks_of(assignment: Assignment, marks: list[Mark], *roles: Role) -> list[Mark]:
    cells = {
        (master.name, cell.grade_id) for master in assignment.masters for cell in master.graded if cell.role in roles
    }
    return [mark for mark in marks if (mark.notebook, mark.cell) in cells]


def _own_answers_pass(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    source = assignment.course.source(assignment.name)
    own = {master.name: (source / f"{master.name}.ipynb").read_bytes() for master in assignment.masters}
    assessment = assessor.assess(own, {})
    failed = [mark for mark in _marks_of(assignment, assessment.marks, "test", "probed") if mark.share != 1]
    if not failed:
        return ""
    lines = [f"The answers in source/{assignment.name} fail its own tests:"]
    lines += [f"  {mark.notebook}.ipynb, cell {mark.cell}: {mark.message}" for mark in failed]
    lines += [f"  {note.text}" for note in assessment.notes if note.review]
    return "\n".join([*lines, *left_out(assignment)])  # an answer may need one of those files


def _blank_earns_nothing(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    blank = {master.name: files[f"{master.name}.ipynb"] for master in assignment.masters}
    for mark in _marks_of(assignment, assessor.assess(blank, {}).marks, "probed"):
        if mark.share:
            return (
                f"In source/{assignment.name}/{mark.notebook}.ipynb, the untouched handout earns {mark.cell}. Put the "
                "answer between ### BEGIN SOLUTION and ### END SOLUTION, in a cell of the type Autograded answer."
            )
    return ""


def _stand_ins_work(assignment: Assignment, assessor: Assessor, files: dict[str, bytes]) -> str:
    """In the blank handout, and confined, as they will have to."""
    answers = assessor.answers
    for master in assignment.masters:
        tasks = [task for task in answers.key.of_kind("function") if task.points and task.name in master.checked]
        stand_ins = [answers.stand_ins[task.name] for task in tasks]
        cells = read_cells(files[f"{master.name}.ipynb"])
        with assessor.running(Identifier(master), cells, assignment.support) as (_, execution):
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
    lines = done.stderr.replace(folder, f"source/{assignment.name}").strip().splitlines()
    place = next((line.strip() for line in reversed(lines) if f"source/{assignment.name}" in line), "")
    advice = "Of housefit, a file in selfcheck/ may import only `from housefit.checking…`."
    return "\n".join(
        [f"The self-check cannot be imported by itself. {place}: {lines[-1]}. {advice}", *left_out(assignment)]
    )
