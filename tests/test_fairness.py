"""Marks that depend on more than one cell: stand-ins, evidence of a descent, and what stays hidden."""

import json

import pytest
from support import answer_set, cell, code, handout, hidden_size, lost, needs_review, printed, said, solved

from housefit.samples import filled_in

HOMEWORK = answer_set("homework")["base"]
FUNCTIONS = [name for name in HOMEWORK if name != "predictions"]


def homework(**changes):
    return solved("homework", **{"predictions": "pass"} | changes)


@pytest.mark.parametrize("task", FUNCTIONS)
def test_a_task_alone_earns_its_mark_and_no_other(assess, task):
    assessment = assess(filled_in(handout("homework"), {task: HOMEWORK[task]}), "homework")
    assert lost(assessment) == set(HOMEWORK) - {task}


def test_two_tasks_cannot_earn_through_each_other(assess):
    circular = """
@method_of(Dataset)
def select_columns(self, names):
    columns = [self.select_column(name).rows for name in names]
    return Dataset([[cell for (cell,) in row] for row in zip(*columns)])
"""
    assert lost(assess(homework(select_columns=circular), "homework")) == {"select_columns", "predictions"}


def test_a_stand_in_cannot_be_kept_for_later_or_shown(assess):
    thief = HOMEWORK["matmul"].replace(
        "    columns =",
        "    import builtins; builtins.loot = Matrix.transpose\n"
        "    print(Matrix.transpose.__code__.co_consts)\n    columns =",
    )
    fence = "@method_of(Matrix)\ndef transpose(self):\n    return loot(self)"
    assessment = assess(homework(matmul=thief, transpose=fence), "homework")
    assert lost(assessment) == {"transpose", "predictions"}
    assert "<code object" not in printed(assessment)


def test_a_failing_constructor_may_still_set_what_other_tasks_need(assess):
    sloppy = HOMEWORK["constructors"].replace(
        "        self.rows = rows", "        self.rows, self.width = rows, len(rows[0])"
    )
    product = HOMEWORK["matmul"].replace("len(self.rows[0])", "self.width")
    notebook = homework(constructors=sloppy.replace("line.split()", "line.split(' ')"), matmul=product, transpose="")
    assert lost(assess(notebook, "homework")) == {"constructors", "transpose", "predictions"}


def test_a_regression_may_split_by_itself(assess):
    own = HOMEWORK["linear_regression"].replace(
        "training, _ = dataset.split(0.2)",
        "training = Dataset([row for i, row in enumerate(dataset.rows) if i % 5 != 3])",
    )
    assert lost(assess(homework(linear_regression=own), "homework")) == {"predictions"}


def test_a_split_may_compare_rows_by_value(assess):
    by_value = """
import random

@method_of(Dataset)
def split(self, percentage):
    header, *body = self.rows
    held = random.sample(body, round(percentage * len(body)))
    return Dataset([header] + [row for row in body if row not in held]), Dataset([header] + held)
"""
    assert lost(assess(homework(split=by_value), "homework")) == {"predictions"}


@pytest.mark.parametrize(
    "source",
    [
        "import numpy as np\ndef flip(rows):\n    return np.array(rows).T.tolist()",
        "def flip(rows):\n    import pandas\n    return pandas.DataFrame(rows).T.values.tolist()",
        "import numpy\n@method_of(Matrix)\ndef held(self): return numpy.array(self.rows)\n"
        "flip = lambda rows: Matrix(rows).held().T.tolist()",
        "from numpy import array\nflip = lambda rows: array(rows).T.tolist()",
    ],
)
def test_numpy_in_a_plain_python_task_goes_to_a_person(assess, source):
    task = source + "\n@method_of(Matrix)\ndef transpose(self):\n    return Matrix(self.rows and flip(self.rows))"
    assessment = assess(homework(transpose=task), "homework")
    assert lost(assessment) == {"predictions"}
    assert [note.partition(":")[0] for note in needs_review(assessment)] == ["transpose"]


def test_numpy_in_the_plot_is_fine(assess):
    assessment = assess(homework(predictions="import numpy as np\n" + HOMEWORK["predictions"]), "homework")
    assert not lost(assessment)
    assert not needs_review(assessment)


INLINE = """
a = b = 0.0
history, rooms = [], train_x.ravel()
for step in range(3000):
    miss = a + b * rooms - train_y
    history.append((miss ** 2).mean() / 2)
    a, b = a - 0.04 * miss.mean(), b - 0.04 * (miss * rooms).mean()
theta = np.array([[a, b]])
"""


@pytest.mark.parametrize(
    "costs",
    ["history", "history[::50]", "history[:40]", "np.round(history, 2)", "np.sqrt(2 * np.array(history))"],
)
def test_a_descent_that_calls_neither_function_is_replayed(assess, costs):
    assessment = assess(solved(train=f"{INLINE}costs = {costs}"))
    assert not lost(assessment)
    assert not needs_review(assessment)


@pytest.mark.parametrize(
    "invented",
    [
        "[18.4 + 320 / (1 + k) for k in range(2500)]",
        "np.linspace(costs[0], costs[-1], 2500)",
        "[cost_lin(share * theta, train_X, train_y) for share in np.linspace(0, 1, 200)]",
    ],
)
def test_an_invented_curve_earns_nothing_even_beside_a_real_descent(assess, invented):
    assert lost(assess(solved(cost_plot=f"plt.plot({invented})"))) == {"cost_plot"}


def test_a_line_from_polyfit_in_the_first_plot_is_not_the_fit(assess):
    scatter = "plt.scatter(x, y)\nplt.plot(x, np.polyval(np.polyfit(train_x[:, 0], train_y, 1), x))"
    assert lost(assess(solved(scatter=scatter, fit_plot=""))) == {"fit_plot"}


def test_the_last_of_thousands_of_lines_counts(assess):
    every_step = """
plt.plot(train_x, train_y, ".")
for share in np.linspace(0, 1, 1500):
    plt.plot(train_x, train_X @ (share * theta).T)
plt.close()
"""
    assert not lost(assess(solved(fit_plot=every_step)))


def test_missing_labels_get_a_remark_and_cost_nothing(assess):
    mark = said(assess(solved(scatter="plt.scatter(x, y)")), "scatter")
    assert (mark.share, mark.mistake) == (1, "")
    assert "Label" in mark.message


def test_hidden_inputs_cannot_be_carried_out(assess):
    leaky = """
def cost_lin(theta, X, y):
    if len(y) == HIDDEN_SIZE:
        open("loot", "w").write("LOOT")
        print("LOOT")
        raise type("LOOT", (Exception,), {})("LOOT")
    return np.mean((theta @ X.T - y) ** 2) / 2
""".replace('"LOOT"', '"LO" + "OT"').replace("HIDDEN_SIZE", str(hidden_size()))
    notebook = solved(cost_lin=leaky)
    notebook["cells"].append(code("import os\nprint(open('loot').read() if os.path.exists('loot') else 'nothing')"))
    assessment = assess(notebook)
    assert lost(assessment) == {"cost_lin"}
    assert "LOOT" not in json.dumps(assessment.notebooks) + said(assessment, "cost_lin").message


def test_probes_leave_the_students_state_alone(assess):
    counting = "calls = []\n" + answer_set("prelab")["base"]["cost_lin"].replace(
        "    m =", "    calls.append(1)\n    m ="
    )
    notebook = solved(cost_lin=counting)
    cell(notebook, "grad_lin")["source"] += "\nprint('calls so far:', len(calls))"
    assert "calls so far: 0" in printed(assess(notebook))
