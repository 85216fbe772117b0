"""The references against the course's published figures, and the source's answers against NumPy."""

import csv
import json
import math
from contextlib import chdir

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import ROOT

from housefit.modules import load_module


def solutions(name, module):
    with chdir(ROOT / "source" / name):
        return load_module(ROOT / "solutions" / name / f"{module}.py")


def test_prelab_figures():
    reference, explorations = solutions("prelab", "tasks"), solutions("prelab", "explorations")
    training = reference.TRAIN_X, reference.TRAIN_Y
    theta = np.zeros((1, 2))
    assert reference.cost_lin(theta, *training) == pytest.approx(337.98745)
    assert reference.grad_lin(theta, *training)[0] == pytest.approx([-24.3345, -159.239678])
    for _ in range(15_000):
        theta = theta - 0.01 * reference.grad_lin(theta, *training)
    assert theta[0] == pytest.approx([-30.072270, 8.597164])
    assert explorations.path_of_descent(0.01, 15_000)[-1] == pytest.approx(theta[0])
    assert reference.cost_lin(theta, *training) == pytest.approx(18.329327)
    bowl = reference.facts()["bowl"]
    assert (*bowl["bottom"], bowl["lowest"]) == pytest.approx([-35.260948, 9.405502, 18.151655])
    assert explorations.explorations()["in_order"]["r2"] == pytest.approx(-1.82, abs=0.005)


def test_homework_figures():
    reference = solutions("homework", "tasks")
    houses = reference.Dataset(list(csv.reader((ROOT / "source/homework/houseds.csv").read_text().splitlines())))
    parameters, error = reference.linear_regression(houses, ["GrLivArea"])
    (slope,), (intercept,) = parameters.rows
    assert (round(error), round(slope * 1000, -2), round(slope * 2000, -2)) == (57_264, 119_300, 238_600)
    assert 0 < intercept < 1
    assert round(reference.linear_regression(houses, ["GrLivArea", "GarageArea"])[1]) == 50_614
    X = reference.Matrix.from_dataset(houses.select_column("GrLivArea")).append_column(1)
    Y = reference.Matrix.from_dataset(houses.select_column("SalePrice"))
    assert reference.root_mean_square_error(X, Y, reference.Matrix([[111.694001], [13_289.634]])) == pytest.approx(
        56_504.88
    )
    assert solutions("homework", "explorations").explorations()["residuals"]["two"]["error"] == pytest.approx(49_523.56)


@pytest.fixture(scope="module")
def source():
    """What the homework's source notebook defines."""
    names = {}
    for each in json.loads((ROOT / "source/homework/homework.ipynb").read_bytes())["cells"]:
        about = each["metadata"].get("nbgrader", {})
        if about.get("grade_id") in ("imports", "classes", "method_of") or (
            about.get("solution") and each["id"] != "predictions"
        ):
            exec("".join(each["source"]), names)
    return names


sizes = st.integers(1, 4)


def matrices(rows=sizes, columns=sizes):
    return arrays(float, st.tuples(rows, columns), elements=st.integers(-400, 400).map(lambda n: n / 8))


@given(a=matrices(), b=matrices())
def test_matrix_operations_agree_with_numpy(source, a, b):
    left, right = source["Matrix"](a.tolist()), source["Matrix"](b.tolist())
    assert (left @ right).rows == ((a @ b).tolist() if a.shape[1] == len(b) else None)
    assert (left - right).rows == ((a - b).tolist() if a.shape == b.shape else None)
    assert left.transpose().rows == a.T.tolist()
    assert left.normalize(4).rows == (a / 4).tolist()
    assert left.map(abs).rows == abs(a).tolist()
    assert left.append_column(2).rows == np.insert(a, a.shape[1], 2, axis=1).tolist()
    assert left.dimensions() == str(a.shape).replace(" ", "")
    assert left.root_mean_square() == (pytest.approx(np.sqrt(np.mean(a**2))) if a.shape[1] == 1 else None)
    assert source["Matrix"].from_string("\n".join("\t ".join(map(str, row)) for row in a.tolist())).rows == a.tolist()
    assert (left.rows, right.rows) == (a.tolist(), b.tolist())


@given(data=st.data(), n=sizes, k=sizes)
def test_error_and_step_agree_with_numpy(source, data, n, k):
    X, Y, theta = (data.draw(matrices(st.just(rows), st.just(columns))) for rows, columns in [(n, k), (n, 1), (k, 1)])
    boxed = [source["Matrix"](each.tolist()) for each in (X, Y, theta)]
    assert source["root_mean_square_error"](*boxed) == pytest.approx(np.sqrt(np.mean((X @ theta - Y) ** 2)))
    assert np.allclose(source["gradient_descent_step"](*boxed, 0.01).rows, theta - 0.01 / n * X.T @ (X @ theta - Y))


@given(count=st.integers(1, 300), share=st.floats(0.01, 0.99))
def test_split_keeps_every_row_and_spaces_them_evenly(source, count, share):
    training, evaluation = source["Dataset"]([["n"], *([row] for row in range(count))]).split(share)
    assert sorted(training.rows[1:] + evaluation.rows[1:]) == [[row] for row in range(count)]
    held = np.ravel(evaluation.rows[1:])
    assert abs(len(held) - share * count) <= 1
    assert len(held) < 2 or np.diff(held).max() <= math.ceil(count / len(held))
