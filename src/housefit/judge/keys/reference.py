"""Loads a reference module, and words its faults for the author."""

import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from ...errors import HousefitError
from ...modules import error_text, place_of
from .. import authoring
from ..authoring import Declared

PACKAGE = "solutions"


class AuthorError(HousefitError):
    traceback = ""


@dataclass
class Reference:
    path: Path
    module: ModuleType
    tasks: dict[str, list[Declared]]  # a task may define several functions

    @cached_property
    def namespace(self) -> dict[str, Any]:
        """The module's names, with those of any other module in which a task is written."""
        functions = [declared.function for declared in authoring.DECLARED if declared.kind == "function"]
        return vars(self.module) | {
            name: each for function in functions if function for name, each in function.__globals__.items()
        }

    @property
    def name(self) -> str:
        return self.module.__name__.rpartition(".")[2]

    @property
    def folder(self) -> Path:
        return solutions_folder(self.path)

    def error(self, place: tuple[str, int], text: str) -> AuthorError:
        return AuthorError(f"{self.where(place)}: {text}")

    def where(self, place: tuple[str, int]) -> str:
        return _where(place, self.folder)


def solutions_folder(path: Path) -> Path:
    return path.parents[1] if path.name == "__init__.py" else path.parent


def _where(place: tuple[str, int], folder: Path) -> str:
    return f"{Path(place[0]).relative_to(folder.parent).as_posix()}, line {place[1]}"


@contextmanager
def authors_code(path: Path, doing: str) -> Iterator[None]:
    """An exception in it becomes an error that names the author's own file and line."""
    folder = solutions_folder(path)
    try:
        yield
    except AuthorError:
        raise
    except (Exception, SystemExit) as error:
        place, text = place_of(error, folder) or (str(path), 1), error_text(error)
        if isinstance(error, FileNotFoundError):
            text += ". Paths start from the assignment's folder in source/"
        wrapped = AuthorError(f"{_where(place, folder)}: {doing} raised {text}.")
        wrapped.traceback = traceback.format_exc()
        raise wrapped from None


def load_reference(path: Path) -> Reference:
    folder = solutions_folder(path)
    name = path.parent.name if path.name == "__init__.py" else path.stem
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [str(folder)]
    sys.path += [str(Path.cwd()), str(folder)]  # for helpers beside the data, or beside the module
    with authors_code(path, "loading the module"):
        module = importlib.import_module(f"{PACKAGE}.{name}")
    reference = Reference(path, module, {})
    for declared in authoring.DECLARED:
        if not declared.name:
            files = [each for each in list(sys.modules.values()) if getattr(each, "__file__", "") == declared.place[0]]
            declared.name = next((name for file in files for name, each in vars(file).items() if each is declared), "")
        if not declared.name:
            raise reference.error(
                declared.place, f"give the {declared.kind} its task's name: `name = {declared.kind}(…)`."
            )
        twins = reference.tasks.setdefault(declared.name, [])
        if any(_is_same_thing(declared, twin) for twin in twins):
            raise reference.error(declared.place, f"there is already a task called {declared.name}. Rename one.")
        twins.append(declared)
    for declared in authoring.DECLARED:  # they lead to the hidden cases, so no stand-in may carry them
        for attribute in ("cases", "mistake"):
            vars(declared.function or declared).pop(attribute, None)
    return reference


def _is_same_thing(one: Declared, other: Declared) -> bool:
    if one.kind != "function" or other.kind != "function":
        return True
    return getattr(one.function, "__qualname__", "") == getattr(other.function, "__qualname__", "")
