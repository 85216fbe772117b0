"""What the checks say in a real kernel, as a student edits, runs and deletes cells."""

import random
import re
from contextlib import ExitStack, closing

import pytest
from student import FRONT_ENDS, Student
from support import HALF_MISSING, QUICK_TRAINING, answer_set

PRELAB = answer_set("prelab")["base"] | {"train": QUICK_TRAINING}
HOMEWORK = answer_set("homework")["base"]
ASCENT = QUICK_TRAINING.replace("theta - 0.045", "theta + 0.0001")
everywhere = pytest.mark.parametrize(
    "front_end", [pytest.param(each, marks=[pytest.mark.slow] * (each != "lab")) for each in FRONT_ENDS]
)


@pytest.fixture
def start(tmp_path):
    """A student with the right answers typed in, apart from `changes`, who has run the notebook down to a cell."""
    with ExitStack() as kernels:

        def start(down_to, front_end="lab", skipping=(), **changes):
            name, answers = ("homework", HOMEWORK) if down_to in HOMEWORK else ("prelab", PRELAB)
            student = kernels.enter_context(closing(Student(tmp_path, name, front_end, answers | changes)))
            student.run_down_to(down_to, skipping)
            return student

        yield start


@everywhere
def test_a_task_that_passed_and_is_then_broken(start, front_end):
    student, right = start("transpose", front_end), HOMEWORK["transpose"]
    for broken, words in [
        (right.replace("(self):", "(self)"), "SyntaxError"),
        (right.replace("def transpose", "def transpos"), "`Matrix.transpose` is not defined"),
        (right.replace("@method_of(Matrix)", ""), "the line above `def`"),
    ]:
        student.run("transpose", right)
        assert student.check("transpose").state == "right"
        student.run("transpose", broken)
        said = student.check("transpose")
        assert said.state != "right"
        assert words in said.text
        assert "✓ transpose" not in student.summary()


@everywhere
def test_a_right_plot_in_a_cell_that_was_deleted(start, front_end):
    student = start("split_data", front_end)
    student.run("scratch", PRELAB["scatter"], after="split_data")
    student.delete("scratch")
    student.run("scatter", "plt.scatter(y, x)")
    said = student.check("scatter")
    assert said.state == "wrong" or "the cell that ran as [" in said.text
    assert "are swapped" in said.text


@everywhere
def test_the_training_is_checked(start, front_end):
    student = start("train", front_end)
    assert student.check("train").state == "right"
    for source, mistake in [
        (ASCENT, "ascent"),
        (QUICK_TRAINING.replace("0.045", "0.5"), "divergence"),
        (QUICK_TRAINING.replace("2500", "50"), "too-few-steps"),
        ("theta, costs = np.zeros((1, 2)), []", "no-descent"),
    ]:
        student.run("train", source)
        assert student.check("train").mistake == mistake


@everywhere
def test_cells_that_were_skipped_or_run_again(start, front_end):
    student = start("matmul", front_end, skipping=["transpose", "test_transpose"])
    said = student.check("matmul")
    assert (said.state, "`transpose` (Task 2.2)" in said.text, "Run its cell" in said.text) == ("blocked", True, True)
    student.run("transpose")
    assert student.check("matmul").state == "right"
    student.run("classes")
    said = student.check("matmul")
    assert (said.state, "Run every cell from that one" in said.text) == ("blocked", True)


@pytest.mark.slow
def test_a_given_cell_that_was_skipped(start):
    said = start("train", skipping=["add_ones"]).check("train")
    assert (said.state, "Run the cell that starts `train_X =" in said.text) == ("blocked", True)


@pytest.mark.slow
def test_the_summary_counts_what_is_waiting(start, assess):
    others = {name: source for name, source in HOMEWORK.items() if name != "constructors"}
    student = start("zip_with")
    student.type("constructors", "raise NotImplementedError()")
    student.run_down_to("predictions")
    earned, waiting, lost = map(float, re.findall(r"([\d.]+) (?:of 10 e|wai|still)", student.summary().split("\n")[0]))
    assert (earned, waiting, lost) == (2, 7.5, 0.5)
    assert sum(mark.share for mark in assess(student.notebook, "homework").marks) == len(others) - 1


def test_what_the_code_prints_is_shown_for_one_case(start):
    printing = "def cost_lin(theta, X, y):\n    print('shapes', X.shape, y.shape)\n    return X @ theta"
    assert start("cost_lin", cost_lin=printing).check("cost_lin").text.count("shapes (") == 1


@pytest.mark.slow
def test_a_column_gradient_with_a_row_theta(start):
    column = PRELAB["grad_lin"].replace("reshape(1, -1)", "reshape(-1, 1)")
    said = start("train", grad_lin=column).check("train")
    assert "(2, 2)" in said.text


@everywhere
def test_cost_plots_that_are_not_the_curve(start, front_end):
    student = start("check_train", front_end)
    for source, mistake in [
        ("plt.plot(costs, range(len(costs)))", "axes-swapped"),
        ("plt.contour(np.arange(9).reshape(3, 3) ** 2)", "not-a-curve"),
        ("plt.plot(costs)", ""),
    ]:
        student.run("cost_plot", source)
        assert student.check("cost_plot").mistake == mistake
    student.run("train", QUICK_TRAINING.replace("2500", "2600"))
    student.check("train")
    assert "Run Task 5 again" in student.check("cost_plot").text


@pytest.mark.slow
def test_diagnoses_that_were_false(start):
    student = start("rmse", transpose=HOMEWORK["transpose"].replace("return Matrix()", "return None"))
    assert "`return Matrix()`" in student.check("transpose").text
    student.run("transpose", HOMEWORK["transpose"])
    student.run("rmse", HOMEWORK["rmse"].replace("X @ parameters", "parameters @ X"))
    assert student.check("rmse").mistake != "no-return"
    unpacking = HOMEWORK["constructors"].replace(
        "    try:\n        return Matrix([[float(cell) for cell in row] for row in dataset.rows[1:]])",
        "    return Matrix([[float(a), float(b)] for a, b, c, d, e in dataset.rows[1:]])\n    try: pass",
    )
    student.run("constructors", unpacking)
    said = student.check("constructors")
    assert ("unpack" in said.text, "header" in said.text) == (True, False)


@pytest.mark.slow
def test_only_a_shown_cause_is_blamed(start):
    doubled = PRELAB["grad_lin"].replace("/ m", "* 2 / m")
    student = start("fit_plot", grad_lin=doubled, train=QUICK_TRAINING.replace("0.045", "0.001"))
    for task in ("train", "fit_plot"):
        said = student.check(task)
        assert (said.mistake, "grad_lin" in said.text) == ("too-few-steps", False)


def test_stubs_tracebacks_and_cells_that_never_ran(start):
    student = start("split_data")
    assert student.check("scatter").text.startswith("○ To do")
    student.run("scatter", f"raise NotImplementedError()\n{PRELAB['scatter']}")
    assert "Delete the `raise`" in student.check("scatter").text
    student.run("cost_lin", PRELAB["cost_lin"].replace("    m =", "    raise NotImplementedError()\n    m ="))
    assert "Delete the `raise`" in student.check("cost_lin").text
    student.run("scatter", "plt.scatter(x, y)\nplt.xlable('Rooms')")
    assert "AttributeError" in student.check("scatter").text
    outputs = student.run("explore_line", "explore.a_line(intercept='none', slope=2)")
    assert [each["output_type"] for each in outputs] == ["stream"]


@pytest.mark.slow
def test_code_that_newer_libraries_will_refuse(start):
    warning = "def cost_lin(theta, X, y):\n    import warnings; warnings.warn('This will go.', DeprecationWarning)\n"
    said = start("cost_lin", cost_lin=warning + "    return np.mean((theta @ X.T - y) ** 2) / 2").check("cost_lin")
    assert (said.state, "Marking uses newer versions" in said.text) == ("right", True)


# For each cell, answers that are wrong by themselves.
WRONG = {
    "scatter": ["plt.scatter(y, x)", "plt.scatter(x, y", "plt.scatter(train_x, train_y)"],
    "cost_lin": [HALF_MISSING, PRELAB["cost_lin"].replace("):", ")", 1), PRELAB["cost_lin"].replace("_lin", "_line")],
    "grad_lin": [PRELAB["grad_lin"].replace("/ m", ""), PRELAB["grad_lin"].replace("return", "retrun")],
    "train": [ASCENT, QUICK_TRAINING.replace("2500", "20"), QUICK_TRAINING.replace("):", ")")],
    "cost_plot": ["plt.plot(costs[::-1])", "plt.plot(np.linspace(300, 18, 99))", "plt.plot(costs"],
    "fit_plot": ["plt.scatter(x, y)", "plt.scatter(x, y); plt.plot(x, 2 * x)", "plt.plot(x,, y)"],
}


@everywhere
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_random_edits_and_runs(start, assess, front_end, seed):
    rng, student = random.Random(f"{front_end} {seed}"), start("test_fit_plot", front_end)
    is_wrong = dict.fromkeys(WRONG, False)
    for _ in range(25):
        task = rng.choice(list(WRONG))
        if rng.random() < 0.8:
            is_wrong[task] = rng.random() < 0.5
            student.type(task, rng.choice(WRONG[task]) if is_wrong[task] else PRELAB[task])
        student.run(task)
        for checked in [task, rng.choice(list(WRONG))]:
            said = student.check(checked)
            assert not (is_wrong[checked] and said.state == "right"), (student.cells[checked]["source"], said)
    student.restart()
    student.run_down_to("test_fit_plot")
    points = {"scatter": 0.5, "cost_lin": 0.25, "grad_lin": 0.25, "cost_plot": 0.5, "fit_plot": 0.5}
    mark = sum(points[each.cell.removeprefix("test_")] * each.share for each in assess(student.notebook).marks)
    assert student.summary().startswith(f"Points: {mark:g} of 2 earned")
