"""What a changed function may use: only what computes, and leaves no trace in the kernel or on the disk.

It guards against accidents. In grading, the confinement of the process guards against intent.
"""

import builtins
import importlib
import re
from types import ModuleType
from typing import Any, NoReturn

COPIED = "selfcheck_copy"  # the `__module__` of the copies of a notebook's classes
LIBRARIES = {"math", "cmath", "statistics", "fractions", "decimal", "numbers", "random", "numpy", "pandas", "typing"}
LIBRARIES |= {"itertools", "functools", "operator", "collections", "heapq", "bisect", "copy", "string", "datetime"}
EFFECTS = re.compile(
    r"(save|load|dump|read_|set_?(option|print|err|buf|context|state|bit)|reset_option|register|from(file|regex)).*"
    r"|to_(?!numpy|list|dict|frame|numeric|datetime|records|bytes).*|tofile|genfromtxt|memmap|open.*|getcontext"
    r"|plot.*|hist|boxplot|style|options|io|lib|testing|test|ctypes.*|Excel.*|HDF.*|eval"
    r"|__(?!(class|name|init|len|eq|add|sub|mul|matmul|getitem|contains)__).*__"
)
BARRED_BUILTINS = {"open", "input", "exec", "eval", "compile", "globals", "locals", "vars", "breakpoint", "super"}


class Refused(BaseException):
    """Not an Exception, so that the function's own `except Exception` does not catch it."""


class Barred:
    """Stands for what a changed function may not use."""

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        raise Refused

    __getattr__ = __setattr__ = __getitem__ = __setitem__ = __iter__ = __len__ = __call__


class LibraryView:
    """The harmless part of a module. What is set on it does not reach the module."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if may_have_effects(name):
            raise Refused
        value = getattr(self._module, name)
        return from_library(value) if isinstance(value, ModuleType) else value


def may_have_effects(name: str) -> bool:
    return bool(EFFECTS.fullmatch(name))


def attribute_of(owner: object, name: str) -> Any:
    """An attribute with a suspect name. A class of the notebook may use any name for its own methods."""
    if getattr(owner, "__module__", "") != COPIED or name.startswith("__"):
        raise Refused
    return getattr(owner, name)


def is_library(module: str | None) -> bool:
    package, *parts = (module or "").split(".")
    return package.lstrip("_") in LIBRARIES and not any(map(may_have_effects, parts))


def from_library(value: Any) -> Any:
    """A module, class or function that the notebook imported, as a changed function gets it."""
    if isinstance(value, ModuleType):
        return LibraryView(value) if is_library(value.__name__) else Barred()
    name = getattr(value, "__name__", "")
    if getattr(builtins, name, None) is value:
        return harmless_builtins().get(name, Barred())
    home = getattr(value, "__module__", None) or type(value).__module__
    is_bound = not isinstance(getattr(value, "__self__", None), ModuleType | None)
    if is_bound:  # only those of the shared random generators, whose state is put back
        shared = (getattr(importlib.import_module(module), name, None) for module in ("random", "numpy.random"))
        return value if any(value is each for each in shared) else Barred()
    return value if name and is_library(home) and not may_have_effects(name) else Barred()


def harmless_builtins() -> dict[str, Any]:
    names: dict[str, Any] = {}
    for name, value in vars(builtins).items():
        is_pythons_own = value is NotImplemented or getattr(value, "__module__", "") == "builtins"
        names[name] = value if is_pythons_own and name not in BARRED_BUILTINS else Barred()
    return names | {"print": _show_nothing, "display": _show_nothing, "getattr": _getattr, "__import__": _import}


def _show_nothing(*arguments: object, **keywords: object) -> None:
    return None


def _getattr(owner: object, name: str, *default: object) -> Any:
    return attribute_of(owner, name) if may_have_effects(name) else getattr(owner, name, *default)


def _import(name: str, *details: Any) -> Any:
    return from_library(builtins.__import__(name, *details)) if is_library(name) else Barred()
