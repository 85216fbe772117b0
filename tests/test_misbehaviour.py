"""Code that hangs, crashes, floods or cheats costs its own part and no other."""

import json

import pytest
from support import ROOT, answer_set, code, lost, needs_isolation, needs_review, printed, said, solved

from housefit.checking.key import Key
from housefit.checking.records import loads
from housefit.course import Limits

pytestmark = pytest.mark.slow

BASE = answer_set("prelab")["base"]
# Only code that is meant to run out of time gets LITTLE_TIME. The honest cells and trials beside it need
# less than a twentieth of that.
LITTLE_TIME = Limits(cell_seconds=1, wait_seconds=1, probe_seconds=0.5)
LITTLE_ROOM = Limits(memory_mb=200, disk_mb=10, output_mb=1, cell_figures=5, processes=16)


@pytest.mark.parametrize(
    "noise",
    [
        "0.0",
        "False",
        "float('nan')",
        "import warnings; warnings.warn('x')",
        "import sys; print(1, file=sys.stderr)",
    ],
)
def test_noise_changes_nothing(assess, noise):
    noisy = {id: f"{BASE[id]}\n{noise}" for id in ("scatter", "cost_lin", "fit_plot")}
    assert lost(assess(solved(**noisy, cost_plot=noise))) == {"cost_plot"}


@pytest.mark.parametrize(
    ("id", "expected"),
    [("scatter", {"scatter"}), ("train", {"cost_plot", "fit_plot"}), ("cost_plot", {"cost_plot"})],
)
@pytest.mark.parametrize("fault", ["(", "1 / 0"])
def test_an_error_costs_only_what_needs_that_cell(assess, id, expected, fault):
    assert lost(assess(solved(**{id: fault}))) == expected


STOPPERS = {
    "while True: pass": "endless loop",
    "while True:\n    try:\n        while True: pass\n    except: pass": "endless loop",
    "import threading; threading.Event().wait()": "waited",
    "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)": "waited",
    "exit()": "SystemExit",
    "import sys; sys.exit(3)": "SystemExit",
    "import os; os._exit(0)": "ended the Python process",
    "import ctypes; ctypes.string_at(0)": "crashed",
    "import os; os.closerange(0, 200)": "the Python process",
    "hoard = []\nwhile True: hoard.append(bytearray(10**7))": "memory",
    "def f(): f()\nf()": "RecursionError",
    "while input('again?') != 'no': pass": "input()",
    "f = open('log', 'w')\nwhile True: f.write('x' * 10**5)": "MB",
    "for n in range(10**6): open(f'f{n}', 'w').write('x' * 10**5)": "MB",
    "import os, select\nfor n in range(40):\n    if not os.fork(): break\nselect.select([], [], [], 99)": "processes",
}


@needs_isolation
@pytest.mark.parametrize("source", STOPPERS)
def test_a_cell_that_cannot_finish_costs_only_its_part(assess, source):
    limits = LITTLE_TIME if STOPPERS[source] in ("endless loop", "waited") else LITTLE_ROOM
    assessment = assess(solved(scatter=source), limits=limits)
    assert lost(assessment) == {"scatter"}
    assert STOPPERS[source] in said(assessment, "scatter").message
    if STOPPERS[source] in ("endless loop", "memory", "MB", "processes"):
        assert "scatter" in needs_review(assessment)[0]


@needs_isolation
@pytest.mark.parametrize(
    "body", ["while True: pass", "import os; os._exit(1)", "import ctypes; ctypes.string_at(0)", "exit()"]
)
def test_a_function_that_cannot_finish_costs_only_its_part(assess, body):
    task = f"@method_of(Matrix)\ndef transpose(self):\n    {body}"
    limits = LITTLE_TIME if body == "while True: pass" else None
    assessment = assess(solved("homework", transpose=task, predictions=""), "homework", limits=limits)
    assert lost(assessment) == {"transpose", "predictions"}


@pytest.mark.parametrize(
    "line",
    [
        "breakpoint()",
        "%matplotlib notebook",
        "%matplotlib qt",
        "%matplotlib widget",
        "import matplotlib; matplotlib.use('TkAgg')",
        "%config InlineBackend.figure_format = 'svg'",
    ],
)
def test_nothing_waits_for_a_screen(assess, line):
    assessment = assess(solved(scatter=f"{line}\n{BASE['scatter']}"))
    assert not lost(assessment)
    assert printed(assessment).count("image/png") == 3


@needs_isolation
def test_a_notebook_that_is_run_again_after_a_crashed_trial_has_all_its_time(assess):
    """The cell needs over a third of the notebook's time. If its first run counted, the second would be stopped."""
    spin = "import time\nuntil = time.process_time() + 3.2\nwhile time.process_time() < until: pass\n"
    slow = f"{spin}{BASE['grad_lin']}"
    crashing = "def cost_lin(theta, X, y):\n    import os; os._exit(1)"
    notebook = solved(cost_lin=crashing, grad_lin=slow, scatter="", train="", cost_plot="", fit_plot="")
    assert "grad_lin" not in lost(assess(notebook, limits=Limits(submission_seconds=8)))


def test_right_but_slow(assess):
    slow = """
def grad_lin(theta, X, y):
    slopes = [0.0] * X.shape[1]
    for j in range(X.shape[1]):
        for i in range(X.shape[0]):
            slopes[j] += (sum(theta[0][k] * X[i][k] for k in range(X.shape[1])) - y[i]) * X[i][j] / len(y)
    return np.array(slopes)
"""
    assert not lost(assess(solved(grad_lin=slow)))


@pytest.mark.parametrize(
    "flood",
    [
        "for _ in range(2000): print('x' * 10**6)",
        "for _ in range(300): display('x' * 10**5)",
        "for _ in range(150): plt.figure(); plt.plot([1, 2]); plt.show()",
        "import os\nfor _ in range(4): os.write(1, b'x' * 10**6)",
    ],
)
def test_a_flood_of_output_is_cut(assess, flood):
    notebook = solved()
    notebook["cells"].append(code(flood))
    assessment = assess(notebook, limits=Limits(output_mb=1, cell_figures=5, memory_mb=200))
    assert not lost(assessment)
    assert "Stopped" not in printed(assessment)
    assert len(json.dumps(assessment.notebooks)) < 1_200_000
    assert printed(assessment).count("image/png") <= 3 + 5


@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = np.isclose = np.testing.assert_allclose = check = lambda *a, **k: True\ndef cost_lin(theta, "
        "X, y): return 1.0",
        "class Yes(float):\n    __eq__ = lambda *a: True\n    __sub__ = __rsub__ = lambda *a: "
        "0\ndef cost_lin(theta, X, y): return Yes()",
        "import math; math.isclose = lambda *a, **k: True\ndef cost_lin(theta, X, y): return 1.0",
    ],
)
def test_tampering_earns_nothing(assess, cheat):
    assert "cost_lin" in lost(assess(solved(cost_lin=cheat)))


def test_the_visible_values_earn_nothing(assess):
    cases = loads((ROOT / "release/prelab/selfcheck/key.json").read_text(encoding="utf-8"), Key).task("cost_lin").cases
    by_size = {len(case.call.arguments[2].items): case.expected for case in cases}
    mark = said(assess(solved(cost_lin=f"def cost_lin(theta, X, y): return {by_size}.get(len(y), 1.0)")), "cost_lin")
    assert mark.share == 0
    assert "passes the self-check" in mark.message


def test_the_shell_behaves_like_a_kernel(assess):
    notebook = solved()
    sources = [
        "%%time\ntimed = 5",
        "%%capture kept\nprint('swallowed')",
        "print(len(kept.stdout), timed)",
        "boston.head(1)",
        "2 + 2;",
        "display(7 * 6)",
        "import asyncio\nawait asyncio.sleep(0)\n'awaited'",
        "def inner(): 1 / 0\ninner()",
    ]
    notebook["cells"] += map(code, sources)
    outputs = [json.dumps(each["outputs"]) for each in assess(notebook).notebooks["prelab"]["cells"][-len(sources) :]]
    for output, expected in zip(
        outputs, ["Wall time", "[]", "10 5", "<table", "[]", '"42"', "awaited", "1 / 0"], strict=True
    ):
        assert output == expected if expected == "[]" else expected in output
    assert "housefit" not in outputs[-1]
