"""The warm process. It imports the libraries once and forks a child for each submission.

It never holds the reference, the gradebook or anyone's work, because a fork inherits memory.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..course import Limits
from .agent import Agent
from .confinement import Confinement
from .outputs import Outputs
from .pools import prepare_pools
from .preloading import preload
from .quicker_plots import keep_fonts, spare_the_ticks
from .shell import NotebookShell
from .worker import Worker

# Loads, and fills the caches of, what nearly every notebook uses.
REHEARSAL = """
import csv, functools, io, itertools, math, operator, random, statistics
import matplotlib.pyplot as plt, numpy as np, pandas as pd
table = pd.read_csv(io.StringIO("a,b\\n1.5,2\\n3,40"))
plt.scatter(table[["a"]].to_numpy(), table["b"], label="a")
plt.plot(np.linspace(1, 3), np.linspace(2, 40), "r", label="b")
plt.xlabel("a"); plt.ylabel("b"); plt.title("c"); plt.legend(); plt.show()
table.plot(logy=True); plt.show()
table.a.sum() + undefined
"""


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(sys.argv[2])
    children: set[int] = set()
    try:
        with suppress(ConnectionError):
            _fork_on_request(control, _prepare(settings), children)
    finally:  # also when the grader was killed
        for child in children:
            _end(child)
        subprocess.run(
            ["sh", "-c", 'rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }', settings["scratch"]],
            stderr=subprocess.DEVNULL,
        )
    os._exit(0)


def _prepare(settings: dict[str, Any]) -> Worker:
    limits = Limits(**settings["limits"])
    prepare_pools(limits.memory_mb)
    spare_the_ticks()
    keep_fonts()
    shell = NotebookShell.start(Outputs(limits))
    agent = Agent(shell)
    names = set(shell.user_ns)
    shell.run_cell(REHEARSAL)
    for name in set(shell.user_ns) - names:
        del shell.user_ns[name]
    worker = Worker(
        shell, agent, Confinement(settings["isolation"], [Path(path) for path in settings["secrets"]]), limits
    )
    worker.forget_output()
    gc.enable()
    gc.freeze()  # a collection in a child would copy every page that it walks
    return worker


def _fork_on_request(control: socket.socket, worker: Worker, children: set[int]) -> None:
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 8192, 3)
        if not message:
            return
        request = json.loads(message)
        if "end" in request:
            children.discard(request["end"])
            answer = _end(request["end"])
        elif "preload" in request:
            preload(request["preload"])
            worker.forget_output()
            answer = 0
        else:
            answer = os.fork()
            if answer == 0:
                control.close()
                worker.live(Path(request["folder"]), *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            children.add(answer)
        control.sendall(str(answer).encode())


def _end(child: int) -> int:
    """Kill a child with all that it started, which confinement keeps in its process group."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
