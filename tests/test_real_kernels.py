"""The sample answer sets in real Jupyter kernels: as the grader would run them, and as a student does."""

import json
import os
import shutil
from contextlib import closing

import nbformat
import pytest
from nbclient import NotebookClient
from running import busy_machine
from support import HALF_MISSING, NAMES, ROOT, answer_set, answered, cell, code, lost, needs_isolation, solved

from housefit.assessment import Assessor
from housefit.assignment import Assignment
from housefit.course import Course, Limits
from housefit.runner.kernels import KernelRunner
from housefit.samples import as_file

ANSWERS = [
    pytest.param(name, answer, id=f"{name}:{answer['name']}")
    for name in NAMES
    for answer in answer_set(name)["answer"][::8]
]


def in_a_kernel(notebook, name):
    course = Course(ROOT)
    with closing(KernelRunner(Limits())) as runner:
        return Assessor(Assignment(course, name), runner).assess({name: as_file(notebook)}, {})


def as_a_student(notebook, name, folder):
    """Run all, in a copy of the release where housefit cannot be imported. Gives each check's output."""
    shutil.copytree(ROOT / "release" / name, folder, dirs_exist_ok=True)
    cells = [each for each in notebook["cells"] if not each["id"].startswith("explore")]
    blocker = code("import sys; sys.modules.update(housefit=None, nbgrader=None)") | {"id": "blocker"}
    notebook = nbformat.reads(json.dumps(notebook | {"cells": [blocker, *cells]}), 4)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute(
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    return {
        each.id: output
        for each in notebook.cells
        for output in each.get("outputs", [])
        if "selfcheck" in output.get("metadata", {})
    }


@pytest.mark.slow
@pytest.mark.parametrize(("name", "answer"), ANSWERS)
def test_a_kernel_and_the_closing_summary_agree_with_the_mark(assess, tmp_path, name, answer):
    notebook = answered(name, answer)
    marks = assess(notebook, name).marks
    assert [(mark.share, mark.mistake) for mark in in_a_kernel(notebook, name).marks] == [
        (mark.share, mark.mistake) for mark in marks
    ]
    summary = as_a_student(notebook, name, tmp_path)["summary"].metadata.selfcheck
    for mark in marks:
        verdict = summary[mark.cell.removeprefix("test_")]
        if verdict.state == "blocked":
            assert answer["loses"]
        else:
            assert (verdict.state == "right") == (mark.share == 1), mark.cell
            # Marking has more cases, so it may find a line that the check cannot.
            assert verdict.mistake == mark.mistake or mark.mistake == "wrong-line", mark.cell


def test_the_checks_speak_plainly(tmp_path):
    grad = "def grad_lin(theta, X, y):\n    return X @ thetta"
    notebook = solved(cost_lin=HALF_MISSING, grad_lin=grad, fit_plot="raise NotImplementedError()")
    said = {id: output.data["text/plain"] for id, output in as_a_student(notebook, "prelab", tmp_path).items()}
    assert said["test_scatter"] == "✓ Passed: scatter (Task 1)."
    assert "exactly twice" in said["test_cost_lin"]
    assert "NameError at the line `return X @ thetta`" in said["test_grad_lin"]
    assert "Waiting: cost_plot (Task 5). This needs `grad_lin`" in said["test_cost_plot"]
    assert "Not attempted" in said["test_fit_plot"]
    assert said["summary"].startswith(
        "Points: 0.5 of 2 earned, 0.5 waiting for other tasks, 0.5 still to do, 0.5 lost."
    )
    assert "`prelab.ipynb`" in said["summary"]


@pytest.mark.slow
def test_a_check_in_the_same_cell_as_the_plot(tmp_path):
    notebook = solved(scatter="plt.scatter(x, y)\nplt.show()\ncheck('scatter')")
    said = as_a_student(notebook, "prelab", tmp_path)
    assert {said[id].metadata.selfcheck.scatter.state for id in ("scatter", "test_scatter", "summary")} == {"right"}


@pytest.mark.slow
def test_a_blocked_check_names_the_task_and_an_endless_one_ends(tmp_path):
    endless = "@method_of(Matrix)\ndef dimensions(self):\n    while True: pass"
    notebook = solved(
        "homework",
        transpose="@method_of(Matrix)\ndef transpose(self):\n    raise NotImplementedError()",
        dimensions=endless,
    )
    cell(notebook, "summary")["source"] = ""
    cell(notebook, "test_predictions")["source"] = ""
    said = {id: output.data["text/plain"] for id, output in as_a_student(notebook, "homework", tmp_path).items()}
    assert said["test_matmul"].startswith("… Waiting: matmul (Task 2.3). This needs `transpose` (Task 2.2), which")
    assert "endless loop" in said["test_dimensions"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["import os; os._exit(1)", "exit()"])
def test_a_lost_kernel_costs_only_that_part(source):
    assert lost(in_a_kernel(solved(scatter=source), "prelab")) == {"scatter"}


@pytest.mark.slow
@needs_isolation
def test_marks_do_not_depend_on_jobs_or_load(course):
    answers = answer_set("prelab")["answer"][::12]
    folder = course.put("in", {f"{each['name']}.ipynb": as_file(answered("prelab", each)) for each in answers})
    course.run("grade", "prelab", folder, "--jobs", 1)
    calm = course.grades()
    with busy_machine():
        course.run("grade", "prelab", "--force", "--jobs", 2)
    assert course.grades() == calm
