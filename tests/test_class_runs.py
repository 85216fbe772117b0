"""A class with slow members, and libraries that are loaded once for all."""

import pytest
from office import source
from running import error_of, fork_runner, run_cells, shown
from support import needs_isolation

from housefit import class_run, grading
from housefit.course import Limits
from housefit.runner.preloading import modules_in
from housefit.samples import as_file, filled_in


def work(score, seconds=0):
    spin = f"import time\nstart = time.process_time()\nwhile time.process_time() < start + {seconds}: pass\n"
    return as_file(filled_in(source("alpha"), {"alpha": f"{spin}alpha = {score}"}))


def test_the_others_are_published_first_and_a_slow_answer_keeps_its_mark(office, plain_runner, monkeypatch):
    monkeypatch.setattr(class_run, "SHORTEST_TURN", 0.7)
    monkeypatch.setattr(class_run, "USUAL_TIMES_A_TURN", 0)
    office.grade({"ana.ipynb": work(1), "ben.ipynb": work(2)})
    seen = []

    def waiting(students):
        seen.append((students, office.totals("alpha"), "30" in office.page("cy", "alpha")))

    folder = office.put("more", {"ana.ipynb": work(10, 1.5), "ben.ipynb": work(20), "cy.ipynb": work(30)})
    request = grading.Request(grading.Sources(folder), waiting=waiting)
    outcome = grading.grade(office.assignment(), plain_runner, request, lambda done, total: None)
    assert seen == [(["ana"], {"ana": None, "ben": 20, "cy": 30}, True)]
    assert office.totals("alpha") == {"ana": 10, "ben": 20, "cy": 30}
    assert sorted(outcome.moved) == [("ana", 1, 10), ("ben", 2, 20)]


def test_a_library_is_there_before_the_notebook_imports_it(plain_runner):
    probe = "import sys; print('sklearn.svm' in sys.modules)"
    first, _ = run_cells(plain_runner, probe, "from sklearn import svm")
    assert shown(first) == "True\n"


@needs_isolation
@pytest.mark.parametrize(
    "module",
    ["this", "housefit.cli", "sklearn.experimental.enable_iterative_imputer", "sklearn.conftest", "scipy.none"],
)
def test_a_student_cannot_have_anything_else_loaded_for_the_class(plain_runner, module):
    run_cells(plain_runner, f"if False:\n    import {module}")
    (answer,) = run_cells(plain_runner, f"import sys; assert {module!r} not in sys.modules")
    assert error_of(answer) is None


def test_imports_are_found_in_any_form():
    cell = (
        "import os, scipy.stats as st\nfrom sklearn import (svm, tree as t)\n  from sklearn.metrics.pairwise import f"
    )
    assert modules_in(cell, is_ours=False) == ["scipy.stats", "sklearn.svm", "sklearn.tree", "sklearn.metrics"]
    assert modules_in(cell, is_ours=True)[0] == "os"
    assert modules_in("from scipy.stats import *\nfrom seaborn import (\n  load_dataset)", False) == [
        "scipy.stats",
        "seaborn",
    ]


def test_garbage_that_python_would_collect_in_time_is_not_held_against_a_student():
    rings = "for _ in range(20_000):\n    ring = [bytearray(100_000)]\n    ring.append(ring)\nprint('done')"
    with fork_runner(Limits(memory_mb=400)) as runner:
        first, second = run_cells(runner, "print('once')", rings)
    assert (shown(first), shown(second)) == ("once\n", "done\n")


def test_a_cell_may_await_and_use_magics(plain_runner):
    waiting = "import asyncio\nawait asyncio.sleep(0, 'done')"
    answers = run_cells(plain_runner, waiting, "if 1 != 2:\n    said = !echo 7\nsaid[0]")
    assert list(map(shown, answers)) == ["'done'", "'7'"]
