"""Whose time counts. Slow work here burns a set amount of CPU time, so it is the same on every machine."""

import pytest
from running import busy_machine, error_of, fork_runner, kernel_runner, run_cells

from housefit.checking.key import Key
from housefit.course import Limits
from housefit.results import Step
from housefit.runner.execution import Execution

BURN = """
import time
def burn(*ignored, seconds=1):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return "burnt"
"""
# Kernels are slow to start, so one notebook holds every kind of work.
OUR_WORK = [
    "figure = Slow(); plt.show()",
    "figure = Slow()",
    "class Wordy(Exception):\n    @property\n    def __notes__(self): return [burn()]\nraise Wordy",
    "def record(result):\n    get_ipython().events.unregister('post_run_cell', record)\n    burn()\n"
    "get_ipython().events.register('post_run_cell', record)",
]
SLOW_FIGURE = """
import matplotlib.pyplot as plt
def Slow():
    figure, axes = plt.subplots()
    burns = iter([1])
    figure.canvas.mpl_connect("draw_event", lambda event: burn(seconds=next(burns, 0)))
    return figure
"""
FORGERY = """
from housefit.runner.overhead import OverheadFlag
flag = next(cell.cell_contents for cell in get_ipython().events.trigger.__closure__
            if isinstance(cell.cell_contents, OverheadFlag))
with flag.raised():
    while True: pass
"""


@pytest.mark.slow
@pytest.mark.parametrize("start", [fork_runner, pytest.param(kernel_runner, marks=pytest.mark.slow)])
def test_drawing_recording_and_tracebacks_are_not_the_students_time(start):
    with start(Limits(cell_seconds=0.5)) as runner:
        answers = run_cells(runner, BURN + SLOW_FIGURE, *OUR_WORK)
        _, own_work = run_cells(runner, BURN, "burn()")
    assert [error_of(answer) for answer in answers] == [None, None, None, "Wordy", None]
    assert error_of(own_work) == "endless"
    assert all("image/png" in answer.outputs[0]["data"] for answer in answers[1:3])


@pytest.fixture(scope="module")
def short_runner():
    with fork_runner(Limits(cell_seconds=0.2, submission_seconds=4)) as runner:
        yield runner


@pytest.mark.parametrize(
    "source",
    [
        "class Endless(Exception):\n    def __str__(self):\n        while True: pass\nraise Endless",
        "def hook(result):\n    while True: pass\nget_ipython().events.register('post_run_cell', hook)",
        FORGERY,
    ],
    ids=["__str__", "callback", "forged flag"],
)
def test_student_code_inside_our_work_is_still_stopped(short_runner, source):
    assert [error_of(answer) for answer in run_cells(short_runner, source, "1")] == ["endless", None]


@pytest.mark.slow
def test_the_allowance_is_one_for_the_whole_notebook(short_runner, monkeypatch):
    """It is not renewed for each cell, nor when the notebook is run again."""
    sessions, real_open = [], short_runner.open

    def remembering_open(folder):
        sessions.append(real_open(folder))
        return sessions[-1]

    monkeypatch.setattr(short_runner, "open", remembering_open)
    with Execution(short_runner, {}, Key([], {})) as execution:
        execution.run([Step("code", FORGERY, own=True, runs=True)] * 5)
    # The allowance is 1 second, and may be overrun by one look. Five first halves would be 2.5.
    assert 0.5 <= sum(session.watchdog.overhead for session in sessions) < 2


def test_waiting_for_a_busy_thread_is_not_sleep():
    source = "from threading import Thread\nthread = Thread(target=burn)\nthread.start()\nthread.join()"
    with fork_runner(Limits(wait_seconds=0.5)) as runner:
        assert error_of(run_cells(runner, BURN, source)[1]) is None


@pytest.mark.slow
def test_several_endless_cells_leave_time_for_the_rest():
    with fork_runner(Limits(cell_seconds=60, submission_seconds=8)) as runner:
        answers = run_cells(runner, "while True: pass", "while True: pass", "1")
    assert [error_of(answer) for answer in answers] == ["endless", "endless", None]


@pytest.mark.slow
def test_a_kernel_is_stopped_at_the_limit_and_started_again():
    with kernel_runner(Limits(cell_seconds=1)) as runner:
        answers = run_cells(runner, "kept = 1", "while True: pass", "kept")
    assert [error_of(answer) for answer in answers] == [None, "endless", None]


@pytest.mark.slow
def test_waiting_for_a_busy_machine_is_not_counted():
    until_late = "late = time.monotonic() + 3\nwhile time.monotonic() < late: pass"
    with fork_runner(Limits(cell_seconds=2, wait_seconds=2)) as runner:
        run_cells(runner, "1")  # so that the warm-up is not slowed as well
        with busy_machine():
            assert error_of(run_cells(runner, "import time", until_late)[1]) is None
