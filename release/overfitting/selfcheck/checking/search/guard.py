"""Keeps a changed function from running long or taking much memory, by counting its work."""

import ast
import sys
from collections.abc import Sized

TICK, POWER = "_selfcheck_tick", "_selfcheck_power"
MOST_LENGTH = 50_000
MOST_BITS = 20_000


class OutOfWork(BaseException):
    """Not an Exception, so that the function's own `except` does not catch it."""


class Guard:
    def __init__(self) -> None:
        self.left = 0

    def names(self) -> dict[str, object]:
        """What guarded code needs among its globals."""
        return {TICK: self.tick, POWER: _power}

    def tick(self) -> bool:
        self.left -= 1
        if self.left < 0:
            raise OutOfWork
        for value in sys._getframe(1).f_locals.values():  # doubling needs few passes to fill the memory
            if isinstance(value, int) and value.bit_length() > MOST_BITS:
                raise OutOfWork
            if isinstance(value, list | str | tuple) and isinstance(value, Sized) and len(value) > MOST_LENGTH:
                raise OutOfWork
        return True


def _power(base: object, exponent: object) -> object:
    if isinstance(base, int) and isinstance(exponent, int) and base.bit_length() * exponent > MOST_BITS:
        raise OutOfWork
    return base**exponent  # type: ignore[operator]


class Guarded(ast.NodeTransformer):
    """Puts a tick into every loop and function."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        tick = ast.Call(ast.Name(TICK, ast.Load()), [], [])
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, ast.Expr(tick))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, tick)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            return ast.copy_location(ast.Call(ast.Name(POWER, ast.Load()), [node.left, node.right], []), node)
        return node
