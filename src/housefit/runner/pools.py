"""Makes multiprocessing and joblib work inside the confinement, and alike on every machine."""

import multiprocessing
import os
from pathlib import Path
from typing import Any

import threadpoolctl  # type: ignore[import-untyped]

from .semaphores import FOLDER_VARIABLE, keep_in_folder

CORES = 2  # as student code sees it; a pool for each core of a large machine would pass the limit on processes
MB_A_JOBLIB_WORKER = 400  # each is a new Python with its own copy of the libraries


def adapt_python() -> None:
    """For the warm process, and for each Python that confined code starts."""
    keep_in_folder()
    os.cpu_count = lambda: CORES
    if hasattr(os, "process_cpu_count"):  # what pools ask from Python 3.13
        os.process_cpu_count = os.cpu_count
    # Landlock's rule for /proc/self names the first process only. threadpoolctl has another way to its libraries.
    threadpoolctl._HAS_PROCFS = False


def prepare_pools(memory_mb: int) -> None:
    """For the warm process."""
    adapt_python()
    # From Python 3.14 the default is a fork server, which needs a socket. Students may still choose a method.
    contexts: Any = multiprocessing.context
    contexts._default_context._default_context = multiprocessing.get_context("fork")
    limit_joblib(max(1, min(CORES, memory_mb // MB_A_JOBLIB_WORKER)))


def pool_environment(folder: Path) -> dict[str, str]:
    return {
        FOLDER_VARIABLE: str(folder),
        "JOBLIB_TEMP_FOLDER": str(folder),
        "PYTHONPATH": str(Path(__file__).with_name("startup")),
    }


def limit_joblib(most_workers: int) -> None:
    """Whatever `n_jobs` asks for. With one worker, joblib does the work in the calling process."""
    from joblib.parallel import LokyBackend, register_parallel_backend  # type: ignore[import-untyped]

    class FewWorkers(LokyBackend):
        def effective_n_jobs(self, n_jobs: int | None) -> int:
            return min(most_workers, super().effective_n_jobs(n_jobs))

        def configure(self, *args: Any, **options: Any) -> int:
            return super().configure(*args, **{"initializer": _skip_leak_check} | options)

    register_parallel_backend("loky", FewWorkers)


def _skip_leak_check() -> None:
    """A joblib worker would read its own size from /proc, which it may not. The watchdog sees to memory."""
    from joblib.externals.loky import process_executor  # type: ignore[import-untyped]

    process_executor._USE_PSUTIL = False
