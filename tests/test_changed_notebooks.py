"""What students and their editors do to a notebook. None of it may change a mark."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    HALF_MISSING,
    answer_set,
    cell,
    code,
    handout,
    lost,
    needs_review,
    place,
    printed,
    said,
    solved,
    text,
)

from housefit.samples import as_file

BASE = answer_set("prelab")["base"]
ANSWERS = list(BASE)
STUBS = {id: "".join(cell(handout(), id)["source"]) for id in ANSWERS}


def strip(notebook):
    for each in notebook["cells"]:
        each.pop("id", None)
        each["metadata"] = {}
    notebook["nbformat_minor"], notebook["metadata"] = 0, {"kernelspec": {"name": "conda-env-ml-py"}}
    return notebook


def as_given_or_stripped(test):
    return pytest.mark.parametrize("save", [lambda notebook: notebook, strip], ids=["with-ids", "stripped"])(test)


@as_given_or_stripped
@pytest.mark.parametrize("id", ["imports", "split_data", "add_ones", "test_cost_lin"])
@pytest.mark.parametrize("change", ["deleted", "last", "first", "text"])
def test_our_cell_is_restored(assess, save, id, change):
    notebook = solved()
    cells, at = notebook["cells"], place(notebook, id)
    ours = cells.pop(at)
    if change == "text":
        cells.insert(at, {key: ours[key] for key in ("id", "metadata", "source")} | {"cell_type": "markdown"})
    elif change != "deleted":
        cells.insert(0 if change == "first" else len(cells), ours)
    assessment = assess(save(notebook))
    assert not lost(assessment)
    assert id in " ".join(note.text for note in assessment.notes)
    assert not needs_review(assessment)


@as_given_or_stripped
@pytest.mark.parametrize(
    ("answer", "host"),
    [
        ("scatter", "split_data"),
        ("cost_lin", "test_cost_lin"),
        ("train", "add_ones"),
        ("fit_plot", "test_fit_plot"),
    ],
)
def test_an_answer_typed_into_our_cell(assess, save, answer, host):
    notebook = solved()
    cell(notebook, host)["source"] += "\n" + cell(notebook, answer)["source"]
    cell(notebook, answer)["source"] = STUBS[answer]
    assert not lost(assess(save(notebook)))


def test_an_import_and_a_helper_typed_into_our_cells(assess):
    notebook = solved(cost_lin="def cost_lin(theta, X, y):\n    return fsum(misses(theta, X, y) ** 2) / 2 / len(y)")
    cell(notebook, "imports")["source"] += "\nfrom math import fsum"
    cell(notebook, "test_scatter")["source"] = "def misses(t, X, y):\n    return X @ t[0] - y"
    assert not lost(assess(notebook))


def test_a_method_typed_into_the_class(assess):
    notebook = solved("homework", dimensions="")
    method = answer_set("homework")["base"]["dimensions"].replace("@method_of(Matrix)\n", "")
    cell(notebook, "classes")["source"] += "\n\n" + "\n".join(f"    {line}" for line in method.splitlines())
    assert not lost(assess(notebook, "homework"))


def test_our_version_of_a_changed_line_wins(assess):
    notebook = solved()
    cell(notebook, "split_data")["source"] = cell(notebook, "split_data")["source"].replace("400", "40")
    assert not lost(assess(notebook))


@as_given_or_stripped
@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize("other", [HALF_MISSING, STUBS["cost_lin"]], ids=["wrong", "stub"])
def test_a_copied_answer_cell(assess, save, offset, other):
    notebook = solved()
    notebook["cells"].insert(place(notebook, "cost_lin") + offset, cell(notebook, "cost_lin") | {"source": other})
    assert not lost(assess(save(notebook)))


@as_given_or_stripped
def test_a_split_answer_cell(assess, save):
    notebook = solved()
    first, rest = cell(notebook, "train")["source"].strip().split("\n", 1)
    cell(notebook, "train")["source"] = first
    notebook["cells"].insert(place(notebook, "train") + 1, code(rest))
    assert not lost(assess(save(notebook)))


@as_given_or_stripped
@pytest.mark.parametrize(
    "ids",
    [
        ("cost_lin", "test_cost_lin"),
        ("cost_lin", "grad_lin", "test_grad_lin"),
        ("task_scatter", "scatter"),
        ("train", "cost_plot", "fit_plot"),
    ],
)
def test_merged_cells(assess, save, ids):
    notebook = solved()
    keeper = cell(notebook, next(id for id in ids if id in ANSWERS))
    keeper["source"] = "\n\n".join(cell(notebook, id)["source"] for id in ids)
    notebook["cells"] = [each for each in notebook["cells"] if each is keeper or each["id"] not in ids]
    assert not lost(assess(save(notebook)))


@pytest.mark.parametrize("id", ANSWERS)
@pytest.mark.parametrize("where", ["above the stub", "below the stub", "in its place", "at the end"])
def test_an_answer_in_a_new_cell(assess, id, where):
    notebook = solved()
    cells, at = notebook["cells"], place(notebook, id)
    new, cells[at]["source"] = code(cells[at]["source"]), STUBS[id]
    if where == "in its place":
        cells[at] = new
    else:
        cells.insert({"above the stub": at, "below the stub": at + 1, "at the end": len(cells)}[where], new)
    assert not lost(assess(notebook))


@pytest.mark.parametrize("at", [0, 1000])
def test_a_helper_in_an_added_cell(assess, at):
    notebook = solved(grad_lin="def grad_lin(theta, X, y):\n    return mean_of(theta @ X.T - y, X)")
    notebook["cells"].insert(at, code("import operator\ndef mean_of(e, X):\n    return operator.matmul(e, X) / len(X)"))
    assert not lost(assess(notebook))


def test_nbformat_3(assess):
    cells = [
        {"cell_type": each["cell_type"], "input" if each["cell_type"] == "code" else "source": each["source"]}
        for each in solved()["cells"]
    ]
    assert not lost(assess({"nbformat": 3, "worksheets": [{"cells": cells}]}))


def test_only_the_answers_are_left(assess):
    notebook = solved()
    notebook["cells"] = [code(cell(notebook, id)["source"]) for id in ANSWERS]
    assert not lost(assess(notebook))


@pytest.mark.parametrize(
    "later",
    [
        "x = theta = mse = None",
        "np = plt = 3",
        "cost_lin = 5; del grad_lin",
        HALF_MISSING,
        "np.sum = None",
        "%reset -f",
    ],
)
def test_a_later_cell_cannot_spoil_what_was_right(assess, later):
    notebook = solved()
    notebook["cells"].append(code(later))
    assert not lost(assess(notebook))


def test_a_later_cell_cannot_spoil_a_method(assess):
    notebook = solved("homework")
    notebook["cells"].append(code("Matrix.transpose = None\nclass Dataset: pass\nlist = sum = zip = None"))
    assert not lost(assess(notebook, "homework"))


def test_tags_points_and_outputs_have_no_effect(assess):
    for notebook, expected in ((handout(), 0), (solved(), 1)):
        for each in (each for each in notebook["cells"] if each["cell_type"] == "code"):
            each["metadata"]["tags"] = ["skip-execution", "raises-exception", "ungraded"]
            each["metadata"].get("nbgrader", {})["points"] = 100
            each["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "0.5 PASTED"}, "metadata": {}}]
        assessment = assess(notebook)
        assert {mark.share for mark in assessment.marks} == {expected}
        assert "PASTED" not in printed(assessment)


def test_our_files_are_used(assess):
    theirs = {
        "BostonHousePrices.csv": b"Rooms,Value\n1,1\n",
        "selfcheck/__init__.py": b"raise SystemExit",
        "selfcheck.py": b"1 / 0",
    }
    assert not lost(assess(solved(), files=theirs))


@pytest.mark.parametrize(
    "line",
    [
        'boston = pd.read_csv("/content/drive/MyDrive/BostonHousePrices.csv")',
        r'boston = pd.read_csv("C:\Users\sample\BostonHousePrices.csv")',
        'from google.colab import drive\ndrive.mount("/content/drive")',
        "%pip install no-such-library",
        'import os\nos.chdir("/content/week1")',
        'import sys\nif "google.colab" in sys.modules:\n    open("/content/data")',
    ],
)
def test_a_line_that_only_works_on_their_machine(assess, line):
    notebook = solved(scatter=f"{line}\n{BASE['scatter']}")
    cell(notebook, "load_data")["source"] = line
    assessment = assess(notebook)
    assert not lost(assessment)
    assert not needs_review(assessment)


@pytest.mark.parametrize(
    ("line", "cause"), [("import theirs; theirs.style()", "theirs"), ("open('mine.txt')", "mine.txt")]
)
def test_a_part_lost_to_what_only_they_had(assess, line, cause):
    assessment = assess(solved(scatter=f"{line}\n{BASE['scatter']}"))
    assert lost(assessment) == {"scatter"}
    assert cause in needs_review(assessment)[0]
    assert cause in said(assessment, "scatter").message


def test_a_part_lost_to_an_import_in_another_cell(assess):
    notebook = solved(scatter="theirs.scatter(x, y)")
    notebook["cells"].insert(0, code("import their_plots as theirs"))
    assert "their_plots" in needs_review(assess(notebook))[0]


def test_a_module_handed_in_beside_the_notebook_is_there(assess):
    assert not lost(assess(solved(scatter=f"import mine\n{BASE['scatter']}"), files={"mine.py": b""}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_line_ends_and_other_scripts(assess, encoding):
    name = "coût" if encoding == "cp1252" else "стоимость_θ"
    notebook = solved(scatter=f"{name} = 'é'\nprint({name})\n{BASE['scatter']}".replace("\n", "\r\n"))
    data = as_file(notebook).decode().replace("\n", "\r\n").encode(encoding, errors="replace")
    assessment = assess(data)
    assert not lost(assessment)
    assert json.dumps("é\n") in printed(assessment)


EDITS = st.lists(
    st.tuples(
        st.sampled_from(["add", "note", "copy", "bare", "drop", "move", "strip"]),
        st.integers(0, 10**6),
        st.integers(0, 10**6),
    ),
    max_size=12,
)


@pytest.mark.slow
@settings(max_examples=40)
@given(
    edits=EDITS,
    changes=st.sampled_from(
        [
            {},
            {"cost_lin": HALF_MISSING},
            {"scatter": "plt.scatter(train_x, train_y)"},
            {"fit_plot": STUBS["fit_plot"]},
        ]
    ),
)
def test_edits_that_keep_the_answers_keep_the_marks(assess, edits, changes):
    notebook = solved(**changes)
    cells = notebook["cells"]
    answers = {cell(notebook, id)["source"] for id in ANSWERS}
    for edit, first, second in edits:
        at, to = first % len(cells), second % len(cells)
        if edit in ("add", "note"):
            cells.insert(at, code(["print(1)", "1 / 0", "", "np.pi"][to % 4]) if edit == "add" else text("My notes"))
        elif edit == "copy":
            cells.insert(at, copy.deepcopy(cells[at]))
        elif edit == "bare":
            cells[at] = {key: value for key, value in cells[at].items() if key != "id"} | {"metadata": {}}
        elif edit == "strip":
            strip(notebook)
        elif cells[at]["source"] not in answers:
            ours = cells.pop(at)
            cells[to:to] = [ours] * (edit == "move")
    assert lost(assess(notebook)) == set(changes)
