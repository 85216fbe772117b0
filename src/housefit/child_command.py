"""Runs a housefit command in a new process, and learns whether it failed and why.

The exit status cannot tell: 1 is both an error, and a whole run in which somebody got no mark.
So the command writes how it ended to a file, which the caller names in the environment.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ENDING_FILE = "HOUSEFIT_ENDING_FILE"


@dataclass(frozen=True)
class Finished:
    status: int  # the exit status
    output: str  # all that it printed, for a person to read
    failure: str | None  # why it stopped; None if it ran to its end, whatever the status


def run_housefit(arguments: Sequence[str], folder: Path) -> Finished:
    """Safe inside Jupyter's threaded server, where the runner must not fork."""
    with tempfile.TemporaryDirectory(prefix="housefit-") as scratch:
        ending = Path(scratch) / "ending.json"
        done = subprocess.run(
            [sys.executable, "-P", "-m", "housefit", *arguments],
            cwd=folder,
            env=os.environ | {ENDING_FILE: str(ending), "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        try:
            failure = json.loads(ending.read_bytes())["failure"]
        except (OSError, ValueError):
            failure = _sudden_end(done.returncode, done.stderr)
    return Finished(done.returncode, (done.stdout + done.stderr).strip(), failure)


def take_ending_file() -> str | None:
    """In the command's process. No process that it starts will inherit the name."""
    return os.environ.pop(ENDING_FILE, None)


def write_ending(path: str | None, failure: str | None) -> None:
    if path:
        with suppress(OSError):  # the caller has gone, or the disk is full
            Path(path).write_text(json.dumps({"failure": failure}), encoding="utf-8")


def _sudden_end(status: int, stderr: str) -> str:
    """For a command that could not start, or was killed."""
    if status < 0:
        return f"housefit was stopped by signal {-status}. Try again to carry on."
    last_line = stderr.strip().rpartition("\n")[2]
    return last_line or f"housefit ended early, with exit status {status}."
