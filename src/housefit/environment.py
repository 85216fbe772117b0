"""The environment variables under which notebooks and reference modules run."""

import os
import sys
from pathlib import Path

# A fork pays for each page that it first touches. So a freed picture's memory is used again, and comes in huge pages.
FEWER_PAGE_FAULTS = f"glibc.malloc.mmap_threshold={2**22}:glibc.malloc.trim_threshold={2**24}:glibc.malloc.hugetlb=1"


def numerical_settings() -> dict[str, str]:
    """What makes results the same from one run to the next."""
    threads = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    return {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **threads}


def student_environment(scratch: Path) -> dict[str, str]:
    """Nothing of the grader's, apart from what finds and tunes the libraries."""
    passed = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
    return {name: os.environ[name] for name in passed if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
        "HOME": str(scratch),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),  # the list of fonts
        "LANG": "C.UTF-8",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "PYTHONBREAKPOINT": "0",
        "MALLOC_ARENA_MAX": "1",
        "GLIBC_TUNABLES": FEWER_PAGE_FAULTS,
        **numerical_settings(),
    }
