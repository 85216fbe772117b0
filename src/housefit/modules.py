"""Imports the course's own Python files, which are not on `sys.path`."""

import importlib
import sys
import traceback
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from .files import digest


def load_module(path: Path) -> ModuleType:
    """Import a file as part of a package made of its folder, whose `__init__.py` is not run."""
    folder = path.parent.resolve()
    package = "course_" + digest(str(folder), *(file.read_bytes() for file in sorted(folder.glob("*.py"))))
    if package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = module_from_spec(spec)
    # Cached bytecode misses an edit of the same length made within the same second.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(f"{package}.{path.stem}")
    finally:
        sys.dont_write_bytecode = writing


def place_of(error: BaseException, folder: Path) -> tuple[str, int] | None:
    """The last file and line within `folder` that the error came through."""
    places = [(frame.filename, frame.lineno or 1) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1))
    return next((place for place in reversed(places) if Path(place[0]).is_relative_to(folder)), None)


def error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
