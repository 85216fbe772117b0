"""The numbers that the prelab's and the homework's texts claim, and the homework's steps without points."""

import json
import re
import shutil
import subprocess
from contextlib import chdir

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import ROOT, cell, code, handout, lost, place, solved

from housefit.assignment import Assignment
from housefit.checking.display.boxes import LOOKS
from housefit.course import Course
from housefit.judge.keys.loading import answer_key
from housefit.modules import load_module

LESSONS = ["prelab", "homework"]
BOSTON = pd.read_csv(ROOT / "source/prelab/BostonHousePrices.csv")
AMES = pd.read_csv(ROOT / "source/homework/houseds.csv")
STEPS = {
    "held_out_error": """
def held_out_error(evaluation, features, parameters):
    X = Matrix.from_dataset(evaluation.select_columns(features)).append_column(1)
    return root_mean_square_error(X, Matrix.from_dataset(evaluation.select_column("SalePrice")), parameters)
""",
    "standardize": """
def standardize(column):
    mean = sum(row[0] for row in column.rows) / len(column.rows)
    centred = column.map(lambda x: x - mean)
    deviation = centred.root_mean_square()
    return centred.normalize(deviation), mean, deviation
""",
    "scaled_line": """
def scaled_line(training, steps, alpha):
    scaled, mean, deviation = standardize(Matrix.from_dataset(training.select_column("GrLivArea")))
    X, Y = scaled.append_column(1), Matrix.from_dataset(training.select_column("SalePrice"))
    parameters = Matrix([[0.0], [0.0]])
    for _ in range(steps):
        parameters = gradient_descent_step(X, Y, parameters, alpha)
    slope = parameters.rows[0][0] / deviation
    return slope, parameters.rows[1][0] - slope * mean
""",
}
RANDOM_SPLIT = """
import random

@method_of(Dataset)
def split(self, percentage):
    header, *body = self.rows
    random.shuffle(body)
    count = round(len(body) * percentage)
    return Dataset([header] + body[count:]), Dataset([header] + body[:count])
"""


def says(name, id, *claims):
    text = "".join(cell(handout(name), id)["source"])
    assert [claim for claim in claims if claim not in text] == []


def solutions(name, module):
    with chdir(ROOT / "source" / name):
        return load_module(ROOT / "solutions" / name / f"{module}.py")


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_the_prelabs_numbers():
    tasks, stored = solutions("prelab", "tasks"), solutions("prelab", "explorations")
    X, y = tasks.TRAIN_X, tasks.TRAIN_Y
    best, reached = tasks.best_fit(X, y), stored.path_of_descent(0.01, 15_000)[-1]
    lowest, final = tasks.cost_lin(best, X, y), tasks.cost_lin(reached, X, y)
    says("prelab", "gradient_text", f"{X[:, 1] @ y / (X[:, 1] @ X[:, 1]):.3f}, which is the bottom")
    says("prelab", "contours_text", f"above about {2 / np.linalg.eigvalsh(X.T @ X / len(X)).max():.3f}")
    says(
        "prelab",
        "least_squares_result",
        f"slope is {reached[1]:.2f} and its cost is {final:.2f}",
        f"slope of {best[1]:.2f} and a cost of {lowest:.2f}",
        f"twice its cost, {2 * lowest:.1f}",
        f"mean price gave {y.var():.1f}",
    )
    assert tasks.cost_lin(stored.path_of_descent(0.1, 100, scaled=True)[-1], X, y) < final
    residuals = tasks.VALUE - tasks.ALL_X @ best
    assert (residuals[:400][y == 50] > 0).all() and (X[y == 50, 1] < 6.5).sum() >= 3
    assert (residuals[400:] < 0).mean() > 0.8
    distance = BOSTON["Distance"]
    says("prelab", "shuffling_result", f"is {distance[400:].mean():.1f}, and", f"it is {distance[:400].mean():.1f}.")


def test_the_prelabs_worked_examples():
    tasks = solutions("prelab", "tasks")
    X, theta = np.array([[1, 3], [1, 5]]), np.array([[10, 2]])
    assert (X @ theta.T).tolist() == [[16], [20]]
    assert tasks.cost_lin(np.array([[0, 1]]), X, np.array([1, 5])) == 1
    assert tasks.grad_lin(theta, X, np.array([16 - 4, 20 - 2])).tolist() == [[3, 11]]
    says("prelab", "task_grad_lin", "errors are 4 and 2", "gradient is (3, 11)")


def test_the_homeworks_numbers():
    area, price = AMES["GrLivArea"], AMES["SalePrice"]
    residuals = price - np.polyval(np.polyfit(area, price, 1), area)
    small, large = (f"{round(rms(residuals[rows]), -3):,.0f} dollars" for rows in (area < 1000, area > 2500))
    says("homework", "residuals_result", f"{small} for houses under 1,000", f"{large} for houses over 2,500")
    stored = solutions("homework", "explorations").explorations()
    for fit in stored["residuals"].values():
        assert (np.array(fit["values"])[area.nlargest(5).index] < -250).sum() == 3
    expensive, even = (each["evaluation"] / each["training"] for each in stored["splits"].values())
    assert expensive > 2 and 0.85 < even < 1.15
    assert np.all(np.diff(stored["rates"]["8.2e-07"]["errors"]) > 0)
    assert 0.99 < stored["scaled"]["errors"][-1] / stored["raw"]["errors"][-1] < 1
    assert stored["scaled"]["intercepts"][60] == pytest.approx(stored["scaled"]["intercepts"][-1], rel=0.01)


def test_the_homeworks_worked_examples():
    names = {}
    for each in solved("homework")["cells"]:
        if each["cell_type"] == "code" and re.search(r"(?m)^(def|class|ALPHA)\b", each["source"]):
            exec(STEPS.get(each["id"], each["source"]), names)
    Matrix, Dataset = names["Matrix"], names["Dataset"]
    two_houses = Dataset([["GrLivArea", "SalePrice"], ["1000", "99000"], ["2000", "207000"]])
    assert names["held_out_error"](two_houses, ["GrLivArea"], Matrix([[100], [0]])) == 5000
    scaled, *rest = names["standardize"](Matrix([[1000], [2000]]))
    assert (scaled.rows, *rest) == ([[-1], [1]], 1500, 500)
    on_a_line = Dataset([["GrLivArea", "SalePrice"], ["1000", "110000"], ["2000", "210000"]])
    assert names["scaled_line"](on_a_line, 1, 1) == (100, 10_000)
    step = names["gradient_descent_step"](Matrix([[1, 1], [2, 1]]), Matrix([[2], [4]]), Matrix([[0], [0]]), 0.1)
    assert np.allclose(step.rows, [[0.5], [0.3]])


def test_what_part_four_says_holds_for_any_students_split():
    X = np.column_stack([AMES["GrLivArea"], AMES["GarageArea"], np.ones(len(AMES))])
    y, rng = AMES["SalePrice"].to_numpy(), np.random.default_rng(0)

    def descend(X, y, alpha, steps):
        theta = np.zeros(X.shape[1])
        for _ in range(steps):
            theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
        return theta

    for _ in range(100):
        held, kept = np.split(rng.permutation(len(y)), [586])
        errors = []
        for inputs in (X[:, [0, 2]], X):
            theta = descend(inputs[kept], y[kept], 6e-7, 150)
            assert abs(theta[-1]) < 1
            errors.append([rms(inputs[rows] @ theta - y[rows]) for rows in (kept, held)])
        assert np.less(errors[1], errors[0]).all()
        assert 0.75 < errors[0][1] / errors[0][0] < 1.25
        area = X[kept, 0]
        scaled = np.column_stack([(area - area.mean()) / area.std(), np.ones(len(area))])
        best = np.linalg.lstsq(scaled, y[kept])[0]
        gaps = [rms(scaled @ (descend(scaled, y[kept], 0.1, steps) - best)) for steps in (110, 120)]
        assert gaps[0] > 1 > gaps[1]
    says("homework", "residuals_text", "about 120 steps")


@pytest.mark.parametrize("name", LESSONS)
def test_the_lesson_explains_every_word_that_a_check_starts_with(name):
    says(name, "checks_text", *(f"{sign} {word}" for sign, word, _ in LOOKS.values()))


@pytest.mark.parametrize("name", LESSONS)
def test_a_message_is_still_true_after_marking(name):
    tasks = answer_key(Assignment(Course(ROOT), name)).key.tasks
    messages = {mistake.message for task in tasks for mistake in task.mistakes}
    messages |= {case.edge.message for task in tasks for case in task.cases if case.edge}
    assert [each for each in messages if re.search(r"\b(yet|again|come back|a person)\b", each, re.IGNORECASE)] == []


def homework_with(**cells):
    notebook = solved("homework")
    for id, source in cells.items():
        cell(notebook, id)["source"] = source
    return notebook


def without_part_four():
    notebook = solved("homework")
    del notebook["cells"][place(notebook, "part_4") : place(notebook, "recap")]
    return notebook


def first_handout(name):
    """The handout of housefit 0.1.0, with right answers."""
    old = json.loads(subprocess.check_output(["git", "show", f"44ed833:release/{name}/{name}.ipynb"], cwd=ROOT))
    answers = solved(name)
    for each in old["cells"]:
        if each["metadata"].get("nbgrader", {}).get("solution"):
            each["source"] = cell(answers, each["id"])["source"]
    return old


PART_FOUR = {
    "skipped": homework_with,
    "deleted": without_part_four,
    "first handout": lambda: first_handout("homework"),
    "done": lambda: homework_with(**STEPS, explore_scaled_line="explore.your_scaled_line(steps=10**6, alpha=0.1)"),
    "broken": lambda: homework_with(
        held_out_error="def held_out_error(:", standardize="def standardize(column):\n    while True:\n        pass"
    ),
}


@pytest.mark.parametrize("state", PART_FOUR)
def test_part_four_changes_no_mark_and_gets_no_note(assess, state):
    assessment = assess(PART_FOUR[state](), "homework")
    assert [mark.message for mark in assessment.marks] == [
        mark.message for mark in assess(solved("homework"), "homework").marks
    ]
    assert (lost(assessment), assessment.notes, assessment.unanswered) == (set(), [], [])


def test_a_trial_call_in_a_step_is_not_mentioned_at_the_plot(assess):
    tried = homework_with(standardize=STEPS["standardize"] + "\nprint(standardize(Matrix([[1.0], [2.0]])))")
    assert "NameError" not in assess(tried, "homework").marks[-1].message


def test_the_first_prelab_handout_gets_full_marks_and_no_note(assess):
    assessment = assess(first_handout("prelab"))
    assert (lost(assessment), assessment.notes) == (set(), [])


def shown(notebook, folder):
    """What each cell shows a student who runs them all."""
    shutil.copytree(ROOT / "release/homework", folder, dirs_exist_ok=True)
    notebook = nbformat.reads(json.dumps(notebook), 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    return {
        each.id: " ".join(output.get("text") or output.data["text/plain"] for output in each.outputs)
        for each in notebook.cells
        if each.cell_type == "code"
    }


@pytest.mark.slow
def test_the_steps_reach_the_least_squares_line_on_a_random_split(tmp_path):
    notebook = homework_with(**STEPS, split=RANDOM_SPLIT)
    notebook["cells"].append(code("explore.your_scaled_line(steps=120, alpha=0.1)") | {"id": "longer"})
    said = shown(notebook, tmp_path)
    for name in STEPS:
        assert f"Passed: {name}" in said[f"check_{name}"]
    training, evaluation = re.findall(r"(\d+),\d+ dollars", said["explore_held_out"])
    assert f"GrLivArea: {training}," in said["explore_features"] and f"and {evaluation}," in said["explore_features"]
    assert "dollars from the least-squares line" in said["explore_scaled_line"]
    assert "You have reached the least-squares line" in said["longer"]


@pytest.mark.slow
def test_skipped_steps_leave_the_pictures_and_the_summary_whole(tmp_path):
    said = shown(homework_with(), tmp_path)
    for name in STEPS:
        assert f"To do: {name}" in said[f"check_{name}"] and name not in said["summary"]
    assert "on evaluation" in said["explore_features"]
    assert "10 of 10 earned" in said["summary"]


@pytest.mark.slow
def test_a_skipped_step_is_not_blamed_for_a_wrong_plot(tmp_path):
    swapped = """
(slope,), (intercept,) = linear_regression(houses, ["GrLivArea"])[0].rows
plt.scatter(*Matrix.from_dataset(houses.select_columns(["GrLivArea", "SalePrice"])).transpose().rows)
plt.scatter([1000, 2000], [slope * 2000 + intercept, slope * 1000 + intercept])
"""
    said = shown(homework_with(predictions=swapped), tmp_path)["test_predictions"]
    assert "Not yet" in said and not any(name in said for name in STEPS)
