"""Times commands, with the memory of all their processes."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float


def measure(course: Path, *scripts: str) -> Cost:
    """Run shell scripts side by side. Memory is the summed proportional set size, sampled twice a second."""
    before, started = os.times(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        running = [
            subprocess.Popen(script, shell=True, cwd=course, env=ENVIRONMENT, stdout=log, stderr=log)
            for script in scripts
        ]
        finished = threading.Event()
        sampler = ThreadPoolExecutor(1).submit(_peak_memory, finished)
        for process in running:
            process.wait()
        finished.set()
        wall, after = time.perf_counter() - started, os.times()
        if any(process.returncode for process in running):
            log.seek(0)
            raise SystemExit(f"{scripts} failed:\n{log.read()[-3000:]}")
    return Cost(wall, sum(after[2:4]) - sum(before[2:4]), sampler.result() / 2**20)


def _peak_memory(finished: threading.Event) -> int:
    peak = 0
    while not finished.wait(0.5):
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True)))
    return peak


def fresh_course(folder: Path, name: str) -> Path:
    measure(folder.parent, f"housefit init {folder.name} && cd {folder.name} && housefit release {name}")
    return folder
