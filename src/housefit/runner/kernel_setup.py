"""Prepares a real Jupyter kernel for marking. It runs inside the kernel."""

from pathlib import Path
from typing import Any

from IPython.core.compilerop import code_name
from IPython.core.getipython import get_ipython

from .agent import Agent
from .overhead import OverheadFlag
from .tracebacks import use_short_tracebacks
from .unrecorded_cells import UnrecordedCells


def prepare(flag_path: str) -> None:
    shell: Any = get_ipython()
    shell.run_line_magic("matplotlib", "inline")
    shell.enable_matplotlib = lambda gui=None: (None, "inline")
    # A kernel names its cells after files in the grader's temporary folder, and warnings show the name.
    shell.compile.get_code_name = lambda raw_code, code, number: code_name(code, number)
    use_short_tracebacks(shell)
    with Path(flag_path).open("r+b") as file:
        OverheadFlag(file.fileno()).cover(shell)
    shell.agent = Agent(shell)
    UnrecordedCells(shell)
