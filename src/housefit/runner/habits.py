"""Lets through what people add for their own comfort, and what no task asks about."""

import ast
import builtins
import copy
import getpass
import sys
import time
from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any, NoReturn

import matplotlib.pyplot as plt

HOOK = "_housefit_absent"
MOST_PROMPTS = 100_000


def forgive_habits(shell: Any) -> None:
    prompts = count()
    refuse = builtins.input

    def press_enter(*args: Any, **kwargs: Any) -> str:
        return "" if next(prompts) < MOST_PROMPTS else refuse()  # a loop may ask until it likes the answer

    # A real kernel puts its own `input` back before each cell.
    shell.events.register("pre_run_cell", lambda info: vars(builtins).update(input=press_enter))
    getpass.getpass = press_enter
    vars(time).update(sleep=_skipped_in_a_notebook(time.sleep))
    for name in ("pause", "waitforbuttonpress"):
        setattr(plt, name, lambda *args, **kwargs: None)
    setattr(builtins, HOOK, _Absent)
    shell.ast_transformers.append(_OptionalImports())


def _skipped_in_a_notebook(sleep: Callable[[float], None]) -> Callable[[float], None]:
    """A library that sleeps is waiting for something, such as its workers."""

    @wraps(sleep)
    def skipped(seconds: float) -> None:
        if sys._getframe(1).f_globals.get("__name__") != "__main__":
            sleep(seconds)

    return skipped


class _Absent:
    """Stands for what could not be imported. Any use of it raises that import's error."""

    def __init__(self, error: ImportError) -> None:
        self._error = error

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise self._error.with_traceback(None)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()


class _OptionalImports(ast.NodeTransformer):
    """An import at the top of a cell fails only when it is used. One that the student guards is left alone."""

    def visit_Module(self, module: ast.Module) -> ast.Module:
        body: list[ast.stmt] = []
        for statement in module.body:
            if isinstance(statement, ast.Import | ast.ImportFrom) and getattr(statement, "module", "") != "__future__":
                body += [_guarded(statement, alias) for alias in statement.names]
            else:
                body.append(statement)
        module.body = body
        return module


def _guarded(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
    name = alias.asname or alias.name.partition(".")[0]
    fallback = "pass" if name == "*" else f"globals().setdefault({name!r}, {HOOK}(_absent))"
    guard = ast.parse(f"try: pass\nexcept ImportError as _absent: {fallback}").body[0]
    assert isinstance(guard, ast.Try)
    alone = copy.copy(statement)
    alone.names = [alias]
    guard.body = [alone]
    for node in ast.walk(guard):
        ast.copy_location(node, statement)
    return guard
