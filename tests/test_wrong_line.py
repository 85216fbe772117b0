"""The search for the line at fault: what it finds, what it keeps to itself, and what it leaves alone."""

import ast
import json
import linecache
import random
import re
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient
from support import ROOT, code, hidden_size, lost, notebook_of, said, solved

from housefit.checking import key as keys
from housefit.checking.compare.functions import judge_function
from housefit.checking.compare.run_history import RunHistory
from housefit.checking.evidence import Suspect
from housefit.checking.observe.snapshots import snapshot
from housefit.checking.observe.trials import run_trial
from housefit.checking.search.bench import Bench
from housefit.checking.search.finding import find_lines
from housefit.checking.search.guard import GUARD, Guard, Guarded, OutOfWork
from housefit.checking.search.hints import is_written_in
from housefit.judge import marking

LISTS = [[3, 1, 4], [], [2, 7, 1, 8, 2], [5], [9, 9, 0, 3], [1, 2], [6, 3, 3, 8]]
RIGHT = """def f(xs):
    kept = []
    for i in range(len(xs)):
        if xs[i] > 2:
            kept.append(xs[i] * 3)
    kept.sort()
    return kept
"""
WRONG = RIGHT.replace("> 2", ">= 2")


def notebook_with(source):
    linecache.cache["cell"] = (len(source), None, source.splitlines(keepends=True), "cell")
    namespace = {"__name__": "__main__"}
    exec(compile(source, "cell", "exec"), namespace)
    return namespace


def task_for(right, inputs):
    reference = notebook_with(right)["f"]
    cases = [
        keys.TestCase(keys.Call("f", [snapshot(each, {})], ["xs"]), snapshot(reference(each), {})) for each in inputs
    ]
    return keys.Task("f", "function", defines=["f"], cases=cases), reference


def search(source, right=RIGHT, inputs=LISTS, work=600_000, grading=False, given=()):
    """The line and kind of each suspect, the notebook's names afterwards, and the work that was done."""
    task, reference = task_for(right, inputs)
    namespace, benches = notebook_with(source), []

    def set_up():
        key = keys.Key([task], given=[keys.GivenCell("given", each) for each in given])
        benches.append(Bench(namespace, key, task, {}, (), work))
        if grading:
            benches[0].add_neighbours({"f": reference})
        return benches[0]

    suspects = find_lines(set_up).suspects
    assert all(is_written_in([source], each) for each in suspects)
    return [(each.source, each.kind) for each in suspects], namespace, work - benches[0].left


@pytest.mark.parametrize(
    ("old", "new", "line", "kind"),
    [
        ("> 2", ">= 2", "if xs[i] >= 2:", "comparison"),
        ("* 3", "+ 3", "kept.append(xs[i] + 3)", "operator"),
        ("* 3", "* 4", "kept.append(xs[i] * 4)", "constant"),
        ("(xs[i] *", "(xs[i - 1] *", "kept.append(xs[i - 1] * 3)", "index"),
        ("return kept", "return xs", "return xs", "name"),
        ("kept.sort()", "kept = kept.sort()", "kept = kept.sort()", "result-of-method"),
        ("kept.sort()", "sorted(kept)", "sorted(kept)", "result-unused"),
        ("kept.sort()", "kept.sort", "kept.sort", "brackets"),
        ("    return kept", "    print(kept)", "print(kept)", "result-unused"),
        ("    kept.sort()\n    return", "        kept.sort()\n        return", "kept.sort()", "indentation"),
        ("    return kept", "    if xs:\n        return kept", "return kept", "indentation"),
        ("    return kept", "    kept.insert(0, 7)\n    return kept", "kept.insert(0, 7)", "extra"),
    ],
)
def test_a_slip_is_found(old, new, line, kind):
    assert search(RIGHT.replace(old, new))[0] == [(line, kind)]


def test_two_slips_are_both_found_only_with_enough_cases():
    source = WRONG.replace("kept.sort()", "kept = kept.sort()")
    assert search(source)[0] == []
    found = search(source, grading=True)[0]
    assert {line for line, _ in found} == {"if xs[i] >= 2:", "kept = kept.sort()"}


def test_a_missing_guard_is_found():
    right = "def f(xs):\n    return max(xs) if xs else 0"
    assert search("def f(xs):\n    return max(xs)", right)[0] == [("return max(xs)", "missing-guard")]


def test_a_helper_is_searched_unless_it_was_given():
    helper = "def big(x):\n    return x >= 2\n"
    source = helper + RIGHT.replace("xs[i] > 2", "big(xs[i])")
    assert search(source)[0] == [("return x >= 2", "comparison")]
    assert "return x >= 2" not in dict(search(source, given=[helper])[0])


def test_numpy_code_is_searched():
    right = "import numpy as np\ndef f(xs):\n    return xs - np.mean(xs, axis=0)"
    tables = [np.random.default_rng(size).normal(size=(size, 3)) for size in (2, 3, 5)]
    assert search(right.replace(", axis=0", ""), right, tables)[0] == [("return xs - np.mean(xs)", "arguments")]


def test_too_few_yes_or_no_cases_give_no_line():
    right = "def f(xs):\n    return len(xs) > 2"
    assert search(right.replace(">", "<"), right, LISTS[:4])[0] == []


def test_a_change_that_only_fits_the_cases_is_rejected():
    right = "def f(xs):\n    return sum(xs)"
    source = "def f(xs):\n    if len(xs) > 3:\n        return xs[0] * 9\n    return sum(xs[:3])"
    inputs = [[1, 2], [4, 1, 2], [2, 2, 2, 10], [7]]
    assert search(source, right, inputs)[0] == [("return xs[0] * 9", "constant")]
    assert search(source, right, inputs, grading=True)[0] != [("return xs[0] * 9", "constant")]


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n        try:\n            xs = xs\n        except:\n            pass",
        "while True:\n        xs += xs + [1]",
        "while True:\n        xs.extend(xs or [1])",
        "return [0] * 10**11",
        "return 9**9**9",
        "return sum(range(10**13))",
        "return f(xs) + f(xs)",
        "import itertools\n    return list(itertools.count())",
        "import numpy as np\n    return np.ones((10**6, 10**6))",
        "for _ in range(9):\n        xs.append(xs)\n    return xs",
    ],
)
def test_runaway_code_is_cut_short_by_the_count(body):
    first, again = (search(f"def f(xs):\n    {body}", work=50_000) for _ in range(2))
    assert first[0] == [] and first[2] == again[2] < 60_000


def test_code_that_writes_a_file_is_not_run(tmp_path):
    for write in ("open({!r}, 'w')", "np.save({!r}, xs)", "np.array(xs).tofile({!r})", "save({!r}, xs)"):
        source = WRONG.replace("kept = []", f"kept = []; {write.format(str(tmp_path / 'out'))}")
        assert search(f"import numpy as np\nfrom numpy import save\n{source}")[0] == []
    assert not list(tmp_path.iterdir())


SLIPS = [
    ("> 2", "< 2"),
    ("> 2", "> 3"),
    ("* 3", "- 3"),
    ("len(xs)", "len(xs) - 1"),
    ("sort", "reverse"),
    ("[i] *", "[0] *"),
]
HABITS = ["log.append(xs)", "print(xs)", "random.random()", "Box.count += 1", "global n; n += 1", "box.items += xs"]
STATE = "import random\nlog, n = [], 0\nclass Box:\n    count = 0\nbox = Box()\nbox.items = []\n"


@settings(max_examples=25)
@given(st.sampled_from(SLIPS), st.lists(st.sampled_from(HABITS), unique=True, max_size=3), st.booleans())
def test_any_slip_is_placed_the_same_way_twice_and_leaves_no_trace(slip, habits, grading):
    source = STATE + RIGHT.replace(*slip).replace("(xs):\n", "(xs):\n" + "".join(f"    {each}\n" for each in habits), 1)
    before = random.getstate()
    found, names, work = search(source, grading=grading)
    assert len(found) == 1 and slip[1] in found[0][0]
    assert (names["log"], names["n"], names["Box"].count, names["box"].items) == ([], 0, 0, [])
    assert random.getstate() == before
    assert search(source, grading=grading)[::2] == (found, work)


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        ("kept = []", "kept = []; xs[0]", "empty-input"),
        ("xs[i] > 2", "xs[i + 1] > 2", "index-out-of-range"),
        ("xs[i] > 2", "xs(i) > 2", "not-a-function"),
        ("kept.append(xs[i] * 3)", "kept += xs[i]", "not-a-collection"),
        ("kept.append", "kept = kept.append", "none-used"),
        ("return kept", "return", "returns-none"),
    ],
)
def test_general_causes_are_named(old, new, mistake):
    task, _ = task_for(RIGHT, LISTS)
    key = keys.Key([task])
    trial = run_trial(notebook_with(RIGHT.replace(old, new)), key, task, [case.call for case in task.cases])
    assert judge_function(key, task, trial, RunHistory([]), {}).mistake == mistake


@pytest.mark.parametrize(
    "change",
    [{"source": "[7, 1, 9]"}, {"number": 3}, {"number": -4}, {"function": "g719"}, {"kind": "719"}, {"kind": []}],
)
def test_a_reply_may_hold_nothing_but_the_students_own_line(change):
    honest = {"function": "f", "number": 4, "source": "if xs[i] > 2:", "kind": "comparison"}
    assert is_written_in([RIGHT], Suspect(**honest))
    assert not is_written_in([RIGHT], Suspect(**honest | change))


COST = "def cost_lin(theta, X, y):\n    errors = theta @ X.T - y\n    return np.mean(errors ** 3) / 2"
MAP = """@method_of(Matrix)
def map(self, f):
    if self.rows is None:
        return Matrix()
    return Matrix([[f(x) for x in row] for row in self.rows[1:]])"""


@pytest.mark.parametrize(("name", "task", "source"), [("prelab", "cost_lin", COST), ("homework", "map", MAP)])
def test_grading_quotes_the_line_and_changes_no_mark(assess, monkeypatch, name, task, source):
    notebook = solved(name, **{task: source})
    assessment = assess(notebook, name)
    mark = said(assessment, task)
    assert task in lost(assessment) and mark.mistake == "wrong-line"
    assert f"`{source.splitlines()[-1].strip()}`" in mark.message
    assert not re.search(rf"\b{hidden_size()}\b", mark.message.partition("Look at")[2])
    monkeypatch.setattr(marking, "wants_a_line", lambda verdict: False)
    without = assess(notebook, name)
    assert [(each.share, each.behaviour) for each in without.marks] == [
        (each.share, each.behaviour) for each in assessment.marks
    ]
    assert without.notes == assessment.notes


LOOK = """import os, random, sys, warnings
def look():
    return repr([
        len(log), calls, Box.count, random.getstate(), np.random.get_state()[1].tolist(), rng.bit_generator.state,
        plt.get_fignums(), sorted(os.listdir()), sys.getrecursionlimit(), len(warnings.filters), np.geterr(),
        sorted(name for name in globals() if not name.startswith("_")), id(cost_lin.__wrapped__.__code__),
    ])
from selfcheck.checking.display import live_verdicts
live_verdicts.MOST_SEARCH_SECONDS = live_verdicts.PATIENCE_SECONDS = 600
find_lines, looks = live_verdicts.find_lines, []
def watched_search(set_up):
    before = look()
    trial = find_lines(set_up)
    looks.append(before == look())
    return trial
live_verdicts.find_lines = watched_search
log, calls, rng = [], 0, np.random.default_rng(1)
class Box:
    count = 0
"""
RESTLESS = "global calls; calls += 1; log.append(1); Box.count += 1; random.random(); np.random.rand(); rng.random()"


def test_a_live_search_leaves_the_kernel_as_it_was(tmp_path):
    shutil.copytree(ROOT / "release" / "prelab", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "src/housefit/checking", tmp_path / "selfcheck/checking", dirs_exist_ok=True)
    cells = [code("import numpy as np, matplotlib.pyplot as plt\nfrom selfcheck import check"), code(LOOK)]
    for habit in (f"{RESTLESS}; print('noise')", "plt.figure()", "open(f'{len(os.listdir())}.txt', 'w').close()"):
        cells += [code(COST.replace("    errors =", f"    {habit}\n    errors =")), code("check('cost_lin')")]
    notebook = nbformat.reads(json.dumps(notebook_of(*cells, code("looks"))), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (box,) = notebook.cells[3].outputs
    assert box.metadata.selfcheck.cost_lin.mistake == "wrong-line"
    assert "`return np.mean(errors ** 3) / 2`" in box.data["text/plain"] and "** 2" not in box.data["text/plain"]
    assert ast.literal_eval(notebook.cells[-1].outputs[0].data["text/plain"]) == [True] * 3


@pytest.mark.parametrize("sign", "&|^+-")
def test_no_version_may_spread_a_long_column_over_a_table(sign):
    code = compile(ast.fix_missing_locations(Guarded().visit(ast.parse(f"table {sign} table[0]"))), "", "exec")
    exec(code, {GUARD: Guard(1000), "table": pd.DataFrame(np.ones((3, 3), dtype=int))})
    with pytest.raises(OutOfWork):
        exec(code, {GUARD: Guard(1000), "table": pd.DataFrame(np.ones((400, 3), dtype=int))})
