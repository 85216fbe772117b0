"""Records the few numbers that a loop carries from one pass to the next, such as the parameters of a descent."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection
from itertools import count

import numpy as np

from .calls import FEW, MOST_CALLS, as_floats, as_table

HOOK = "_selfcheck_loop"
MOST_LOOPS = 6  # a cell
MOST_DEPTH = 2  # passes over batches, inside passes over the data


class LoopWatcher(ast.NodeTransformer):
    """Loops inside the watched functions are left alone, and so are those that call all of them."""

    def __init__(self, watched: Collection[str]) -> None:
        self._watched = set(watched)
        self._numbers = count()
        self._depth = 0
        self._passes: dict[int, list[list[bytes]]] = defaultdict(list)

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        return function if function.name in self._watched else self.generic_visit(function)

    def visit_For(self, loop: ast.For) -> ast.AST:
        return self._with_note(loop)

    def visit_While(self, loop: ast.While) -> ast.AST:
        return self._with_note(loop)

    def _with_note(self, loop: ast.For | ast.While) -> ast.AST:
        names = {node.id for node in ast.walk(loop) if isinstance(node, ast.Name)}
        if self._depth >= MOST_DEPTH or self._watched <= names:
            return loop
        carried = _carried(loop)
        self._depth += 1
        self.generic_visit(loop)
        self._depth -= 1
        if carried:
            note = ast.parse(f"{HOOK}({next(self._numbers)}, {tuple(carried)!r})").body[0]
            loop.body.insert(0, ast.increment_lineno(note, loop.lineno - 1))
        return loop

    def note(self, loop: int, names: tuple[str, ...]) -> None:
        if loop not in self._passes and len(self._passes) >= MOST_LOOPS:
            return
        passes = self._passes[loop]
        if len(passes) < MOST_CALLS // 5:
            frame = sys._getframe(1)
            own, outer = frame.f_locals, frame.f_globals
            passes.append([as_floats(_find(name, own, outer)) for name in names])

    def take(self) -> list[np.ndarray]:
        """For each loop, a column for each number that it changed."""
        tables = []
        for passes in self._passes.values():
            columns = [as_table(list(column)) for column in zip(*passes, strict=True)]
            changing = [column for column in columns if len(column) and np.any(column != column[0])]
            if changing:
                tables.append(np.hstack(changing)[:, : 2 * FEW])
        self._passes.clear()
        return tables


def _find(name: str, own: dict[str, object], outer: dict[str, object]) -> object:
    holder, _, attribute = name.partition(".")
    value = own.get(holder, outer.get(holder))
    return getattr(value, "__dict__", {}).get(attribute) if attribute else value


def _carried(loop: ast.For | ast.While) -> list[str]:
    """The variables that the body both sets and reads, without the loop's own counter."""
    written: dict[str, None] = {}  # a set that keeps its order
    read = set()
    for node in (node for statement in loop.body for node in ast.walk(statement)):
        if isinstance(node, ast.AugAssign):
            read.add(_name(node.target))
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
            if isinstance(node.ctx, ast.Store):
                written[_name(node)] = None
            else:
                read.add(_name(node))
    return [name for name in written if name and name in read][:FEW]


def _name(node: ast.expr) -> str:
    """Such as "weights" for `weights[0]`, or "self.weights"."""
    while isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
