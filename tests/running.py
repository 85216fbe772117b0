"""Runs a few cells through a runner, with no assignment around them."""

import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from unittest.mock import patch

import psutil

from housefit.checking.key import Key
from housefit.course import Limits
from housefit.results import Step
from housefit.runner import forking
from housefit.runner.choice import best_isolation
from housefit.runner.execution import Execution
from housefit.runner.kernels import KernelRunner

PATIENCE = 60  # seconds for what takes a moment; only a failing test waits that long


@contextmanager
def fork_runner(limits=None, first=""):
    """`first` is code for the warm process to run before all else, to make it see another kind of machine."""
    with patch.object(forking, "START", f"{first}\n{forking.START}"):
        runner = forking.ForkRunner(limits or Limits(), best_isolation(), [])
    with closing(runner):
        yield runner


def kernel_runner(limits=None):
    return closing(KernelRunner(limits or Limits()))


@contextmanager
def busy_machine():
    """Leaves another process about a quarter of a core."""
    # Linux shares the cores among sessions first, and student code has a session of its own.
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(4 * os.cpu_count())]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def still_running(wanted):
    """The wanted processes that do not end, however patiently we wait."""
    for _ in range(PATIENCE * 10):
        processes = psutil.process_iter(["cmdline", "status"])
        found = [each for each in processes if wanted(each) and each.info["status"] != psutil.STATUS_ZOMBIE]
        if not found:
            break
        time.sleep(0.1)
    return found


def run_cells(runner, *sources):
    """Each cell's answer: its `outputs` and its `record`."""
    with Execution(runner, {}, Key([], {})) as execution:
        execution.run([Step("code", source, own=True, runs=True) for source in sources])
    return [answer for _, answer in execution.answers]


def error_of(answer):
    """The limit that stopped the cell, or the name of its exception, or None."""
    error = answer.record.error
    return error and (error.stopped or error.name)


def shown(answer):
    """The text that a reader would see under the cell."""
    texts = []
    for output in answer.outputs:
        if output["output_type"] == "stream":
            texts.append(output["text"])
        elif output["output_type"] == "error":
            texts.append("\n".join(output["traceback"]))
        else:
            texts.append(output["data"]["text/plain"])
    return "".join(texts)
