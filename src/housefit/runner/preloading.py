"""Has the warm process import a library once, so that no submission pays for it again.

That process is not confined. So what a student names is loaded only from a short list, and only its public parts.
"""

import gc
import importlib
import importlib.util
import os
import site
import sys
from contextlib import suppress

import psutil

from ..libraries import imports_in

KNOWN = {"scipy", "sklearn", "seaborn", "statsmodels", "sympy", "networkx"}  # they do nothing at import but load
MOST_MODULES = 40  # a cell


def modules_in(source: str, is_ours: bool) -> list[str]:
    """What the code may import, as packages and their first submodules. Ours may name any package."""
    modules = [".".join(name.split(".")[:2]) for name in imports_in(source) if len(name) < 80]
    return [name for name in modules if is_ours or name.partition(".")[0] in KNOWN][:MOST_MODULES]


def preload(name: str) -> None:
    """In the warm process. What cannot be loaded here fails again in the notebook, where it is reported."""
    top, _, part = name.partition(".")
    if top not in sys.modules and not (_is_installed(top) and (top in KNOWN or _survives_a_fork(top))):
        return
    with suppress(Exception):
        package = importlib.import_module(top)
        if top in KNOWN and (part == "api" or part in getattr(package, "__all__", ())) and not part.startswith("_"):
            importlib.import_module(name)
    gc.freeze()


def _is_installed(top: str) -> bool:
    """As opposed to a file of the course's, which may hold answers."""
    spec = importlib.util.find_spec(top) if top.isidentifier() and top not in ("housefit", "selfcheck") else None
    return spec is not None and (spec.origin or "").startswith(tuple(site.getsitepackages()))


def _survives_a_fork(top: str) -> bool:
    """A library that starts threads does not. It is tried in a copy of this process."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        threads = psutil.Process().num_threads()
        importlib.import_module(top)
        os._exit(psutil.Process().num_threads() > threads)
    finally:
        os._exit(1)
