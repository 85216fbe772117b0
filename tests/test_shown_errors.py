"""What a student is shown of an error or a warning, under either runner."""

import logging
import sys
import tempfile
from pathlib import Path

import pytest
from running import error_of, fork_runner, kernel_runner, run_cells, shown
from support import ROOT, said, solved

from housefit.checking.records import dumps
from housefit.cli import _Printable
from housefit.runner.private_paths import PrivatePaths


@pytest.fixture(scope="module", params=[fork_runner, kernel_runner])
def runner(request):
    with request.param() as runner:
        yield runner


@pytest.mark.parametrize("source", ["def f(): f()\nf()", "def f(): g()\ndef g(): f()\nf()"])
def test_a_deep_stack_is_shown_by_its_ends_and_only_they_are_looked_up(runner, source):
    counting = "import linecache\nlookups, real = [], linecache.getlines\n"
    counting += "linecache.getlines = lambda *a, **k: lookups.append(a) or real(*a, **k)"
    _, failed, count = run_cells(runner, counting, source, "len(lookups)")
    assert error_of(failed) == "RecursionError"
    assert "Cell, line 1, in f\n    def f(): " in shown(failed)
    assert "more calls]" in shown(failed)
    assert len(shown(failed).splitlines()) < 25
    assert int(shown(count)) < 100


def test_an_error_inside_a_library_shows_the_students_line_and_the_cause(runner):
    (failed,) = run_cells(
        runner, "import pandas as pd\ndef price(table): return table['b']\nprice(pd.DataFrame({'a': [1]}))"
    )
    cause, _, last = shown(failed).partition("That led to the next error.")
    assert "KeyError: 'b'" in cause
    assert "Cell, line 2, in price\n    def price(table): return table['b']" in last
    assert last.count("File ") == 2
    assert last.endswith("KeyError: 'b'")


# A cell, and what must be left of the path that it shows.
REVEALING = {
    "from sklearn.linear_model import LogisticRegression\n"
    "LogisticRegression(max_iter=1).fit([[0], [50], [9]], [0, 1, 0]);": "sklearn/linear_model/_logistic.py:",
    "LogisticRegression().fit([[0]], [0, 1])": "File sklearn/utils/validation.py, line",
    "import warnings; warnings.warn('mine')": "<ipython-input-",
    "import json; json.loads('{')": "File json/decoder.py, line",
    "from numpy import absent": "(numpy/__init__.py)",
    "import os; open(os.path.abspath('absent.csv'))": "'./absent.csv'",
    "open('own.py', 'w').write('1 / 0')\nimport own": "File ./own.py, line 1",
    "open('bad.py', 'w').write('(')\nimport bad": "bad.py",
    "import traceback\ntry: json.loads('{')\nexcept ValueError: traceback.print_exc()": 'File "json/decoder.py"',
    "raise ExceptionGroup('both', [ValueError(1), KeyError(2)])": "KeyError: 2",
    "json": "from 'json/__init__.py'",
}


def test_no_path_of_the_graders_is_kept(runner):
    answers = run_cells(runner, *REVEALING)
    for answer, expected in zip(answers, REVEALING.values(), strict=True):
        assert expected in shown(answer)
    for private in (sys.prefix, sys.base_prefix, ROOT, f"{tempfile.gettempdir()}/", "site-packages", "joblib"):
        assert str(private) not in dumps(answers)


def test_no_path_reaches_a_marks_message(assess):
    mark = said(assess(solved(cost_lin="def cost_lin(theta, X, y):\n    from numpy import absent")), "cost_lin")
    assert "(numpy/__init__.py)" in mark.message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in /srv/grader/run/ana/a.csv", "in ./a.csv"),
        ("in /srv/grader/run/ana", "in ."),
        ("cut at /srv/grader/r", "cut at …"),
        ("/srv/grader/running is another folder", "/srv/grader/running is another folder"),
        ("1/2 and /usr, /srv", "1/2 and /usr, /srv"),
    ],
)
def test_only_the_graders_paths_are_changed(text, expected):
    assert PrivatePaths(Path("/srv/grader/run/ana")).hide(text) == expected


def test_a_logged_traceback_cannot_steer_the_terminal():
    record = logging.makeLogRecord({"msg": "A figure could not be read:\n%s", "args": ("\x1b[2Jforged\r",)})
    assert _Printable().format(record) == "A figure could not be read:\n [2Jforged "
