"""Marks on the ways in which people really write regression code, and on plots that skip the work."""

import re

import pytest
from support import (
    QUICK_TRAINING,
    answer_set,
    cell,
    code,
    handout,
    lost,
    needs_review,
    notebook_of,
    printed,
    said,
    solved,
)

from housefit.checking.display.cell_log import source_digest

PRELAB, HOMEWORK = answer_set("prelab")["base"], answer_set("homework")["base"]
ASCENT = QUICK_TRAINING.replace("theta - 0.045", "theta + 0.00001")
COLUMNS = {
    "cost_lin": "def cost_lin(theta, X, y):\n    miss = X @ theta - y\n    return (miss.T @ miss)[0, 0] / (2 * len(y))",
    "grad_lin": "def grad_lin(theta, X, y):\n    return X.T @ (X @ theta - y) / len(y)",
}


def training(theta, X, y):
    return f"""
theta, X, Y, costs = {theta}, {X}, {y}, []
for i in range(2500):
    theta = theta - 0.045 * grad_lin(theta, X, Y)
    costs.append(cost_lin(theta, X, Y))
theta = np.asarray(theta).reshape(1, 2)
"""


HABITS = {
    "a prompt": {"train": f"input('Press enter')\n{QUICK_TRAINING}input()"},
    "an animation": {"train": f"import time\n{QUICK_TRAINING}    time.sleep(0.5)\n    plt.pause(0.1)"},
    "an unused import": {"train": f"import numpy, absent\nfrom absent.tools import progress\n{QUICK_TRAINING}"},
    "seaborn": {
        "scatter": "import seaborn as sns\nsns.scatterplot(boston, x='Rooms', y='Value')",
        "cost_plot": "sns.lineplot(costs)",
        "fit_plot": "sns.scatterplot(x=train_x[:, 0], y=train_y)\nsns.lineplot(x=test_x[:, 0], y=test_X @ theta[0])",
    },
    "scipy and scikit-learn": {
        "cost_lin": "import scipy.stats\nfrom sklearn.metrics import mean_squared_error\n"
        "def cost_lin(theta, X, y):\n    return mean_squared_error(y, X @ theta.ravel()) / 2"
    },
    "np.matrix": {
        "cost_lin": "def cost_lin(theta, X, y):\n    return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))",
        "grad_lin": "def grad_lin(theta, X, y):\n    return (X * theta.T - y).T * X / len(X)",
        "train": training("np.matrix([0.0, 0.0])", "np.matrix(train_X)", "np.matrix(train_y).T"),
    },
    "one example a column": {
        "cost_lin": "def cost_lin(theta, X, y):\n    return np.sum((theta.T @ X - y) ** 2) / (2 * X.shape[1])",
        "grad_lin": "def grad_lin(theta, X, y):\n    return X @ (theta.T @ X - y).T / X.shape[1]",
        "train": training("np.zeros((2, 1))", "train_X.T", "train_y[None, :]"),
    },
    "lists": {
        "grad_lin": "def grad_lin(theta, X, y):\n    miss = [sum(t * v for t, v in zip(theta, row)) - b "
        "for row, b in zip(X, y)]\n    return np.array(miss) @ X / len(X)",
        "cost_lin": "def cost_lin(theta, X, y):\n    return np.mean((np.array(X) @ theta - y) ** 2) / 2",
        "train": training("np.zeros(2)", "train_X[::8].tolist()", "train_y[::8].tolist()") + "theta = None",
        "fit_plot": "plt.scatter(train_x, train_y)\nplt.plot(x, np.polyval(np.polyfit(train_x[:, 0], train_y, 1), x))",
    },
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_costs_nothing(assess, habit):
    assessment = assess(solved(**HABITS[habit]))
    assert (lost(assessment), needs_review(assessment)) == (set(), [])


@pytest.mark.parametrize("before", ["", "    oops\n"])
def test_column_functions_are_earned_though_the_training_stops(assess, before):
    stops = training("np.zeros((2, 1))", "train_X", "train_y[:, None]").replace("(2500):\n", f"(2500):\n{before}")
    assessment = assess(solved(**COLUMNS, train=stops.replace("costs.append", "costs.add")))
    assert lost(assessment) == {"cost_plot", "fit_plot"}


def test_functions_for_another_layout_are_wrong_if_the_training_does_not_use_it(assess):
    assert {"cost_lin", "grad_lin"} <= lost(assess(solved(**COLUMNS)))


def test_work_that_passed_at_home_and_fails_here_goes_to_a_person(assess):
    source = "def cost_lin(theta, X, y):\n    miss = theta @ X.T - y\n    return float(miss @ miss.T) / (2 * len(y))"
    notebook = solved(cost_lin=source)
    assert not needs_review(assess(notebook))
    saved = {"cost_lin": {"state": "right", "mistake": "", "source": source_digest(source)}}
    cell(notebook, "test_cost_lin")["outputs"] = [
        {"output_type": "display_data", "data": {"text/plain": "✓ Passed"}, "metadata": {"selfcheck": saved}}
    ]
    assert "passed its check on the student's machine" in needs_review(assess(notebook))[0]


def test_the_given_cells_first_and_then_the_answers_in_a_new_notebook(assess):
    given = ["".join(cell(handout(), id)["source"]) for id in ("imports", "load_data", "split_data", "add_ones")]
    answers = (PRELAB | {"train": QUICK_TRAINING}).values()
    assert not lost(assess(notebook_of(*map(code, [*given, *answers]))))


def test_unseeded_random_numbers_are_the_same_every_time(assess):
    draw = "import random\nprint(np.random.default_rng().random(), np.random.rand(), random.Random().random())"
    first, second = (printed(assess(solved(scatter=draw))) for _ in range(2))
    assert first == second
    assert len(set(re.findall(r"0\.\d{9,}", first))) == 3


@pytest.mark.parametrize("costs", ["costs[::-1]", "sorted(costs, reverse=True)"])
def test_an_ascent_drawn_backwards(assess, costs):
    assert "cost_plot" in lost(assess(solved(train=ASCENT, cost_plot=f"plt.plot({costs})")))


@pytest.mark.parametrize(
    "train",
    [
        "theta = np.array([[-34.0, 9.2]])\ncosts = [337, 50, 18.3]",
        "theta = np.array([[-34.0, 9.2]])\ncosts = [cost_lin(theta * k, train_X, train_y) for k in (0, 0.5, 1)]",
    ],
)
def test_chosen_costs_and_a_typed_line(assess, train):
    assert lost(assess(solved(train=train))) == {"cost_plot", "fit_plot"}


@pytest.mark.parametrize("own", ["raise NotImplementedError()", "plt.plot(costs[::-1])"])
def test_a_falling_line_in_the_next_task_is_no_cost_curve(assess, own):
    falling = f"{PRELAB['fit_plot']}\nplt.plot([0, 1], [costs[0], costs[-1]])"
    assert lost(assess(solved(cost_plot=own, fit_plot=falling))) == {"cost_plot"}


def test_typed_predictions(assess):
    typed = HOMEWORK["predictions"].split("\n", 2)[2].replace("slope * a + intercept", "119.3 * a")
    assert lost(assess(solved("homework", predictions=typed), "homework")) == {"predictions"}


@pytest.mark.parametrize(
    ("task", "source"),
    [
        (
            "zip_with",
            "def zip_with(op, xs, ys):\n"
            "    return [op(xs[0], ys[0])] + zip_with(op, xs[1:], ys[1:]) if xs and ys else []",
        ),
        ("transpose", HOMEWORK["transpose"].replace("list(column)", "column")),
    ],
)
def test_the_task_that_would_break_a_later_one_fails(assess, task, source):
    assessment = assess(solved("homework", **{task: source}), "homework")
    assert lost(assessment) - {"predictions"} == {task}
    assert said(assessment, task).mistake


def test_a_library_that_nests_its_calls_is_not_taken_for_recursion(assess):
    deep = "import copy\nnested = []\nfor _ in range(60):\n    nested = [nested]\n"
    deep += HOMEWORK["zip_with"].replace("    return", "    copy.deepcopy(nested)\n    return")
    assert lost(assess(solved("homework", zip_with=deep, predictions=""), "homework")) == {"predictions"}


def test_plots_are_alike_by_a_named_fault_or_else_by_their_data(assess):
    def look(source):
        return said(assess(solved(scatter=source)), "scatter").behaviour

    assert look("plt.scatter(y, x)") == look("plt.plot(y, x, 'o')")
    assert look("plt.scatter([1, 2], [60, 70])") != look("plt.scatter([1, 2], [80, 90])")
