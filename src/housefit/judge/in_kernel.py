"""Checks for a plain kernel: the source notebook in JupyterLab, or nbgrader without our config."""

from functools import cache
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from ..assignment import Assignment
from ..checking.compare.run_history import RunHistory
from ..checking.display.self_check import CheckFailed, SelfCheck
from ..checking.evidence import Trial
from ..checking.observe.trials import run_trial
from ..checking.records import loads
from ..course import Course, is_a_course
from ..errors import HousefitError
from ..messages import TrialRequest
from .keys.answer_key import AnswerKey
from .keys.loading import answer_key
from .keys.public import public_key
from .marking import mark_tasks
from .rules import rules_of


@cache
def _assignment(notebook_folder: Path) -> Assignment:
    """nbgrader runs a notebook inside the course, in a folder whose path names the assignment."""
    for course in map(Course, notebook_folder.parents):
        if not is_a_course(course.root):
            continue
        for name in reversed(notebook_folder.relative_to(course.root).parts):
            if name in course.assignments():
                return Assignment(course, name)
    raise CheckFailed(
        "The folder `selfcheck` is not beside this notebook. Open the notebook from inside the unzipped handout."
    )


@cache
def _answers(notebook_folder: Path) -> AnswerKey:
    try:
        return answer_key(_assignment(notebook_folder))
    except HousefitError as error:
        raise CheckFailed(str(error)) from None


def source_check(package: str) -> SelfCheck:
    """It works out the key that a release would ship. Restart the kernel after changing the reference module."""
    return SelfCheck(public_key(_answers(Path.cwd())), package)


def hidden_test(name: str) -> None:
    """Raise unless the task passes as it would at marking. There are no stand-ins, and no partial credit."""
    shell: Any = get_ipython()
    folder = Path(shell.starting_dir)
    answers, assignment = _answers(folder), _assignment(folder)

    def probe(request: TrialRequest) -> Trial:
        return run_trial(shell.user_ns, answers.key, answers.key.task(request.task), request.calls, request.layouts)

    history = loads(shell.selfcheck.history_as_text(), RunHistory)
    rules = rules_of(answers, assignment.course.source(assignment.name))
    try:
        verdict = mark_tasks(answers, rules, [name], history, probe)[name].verdict
    finally:
        shell.selfcheck.recorder.forget()
    if verdict.state != "right":
        raise CheckFailed(f"{name}: {verdict.message}")
