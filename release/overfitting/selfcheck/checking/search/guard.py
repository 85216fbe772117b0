"""Keeps a changed function from running long or taking much memory, by counting its work.

A unit of work is a pass of a loop, a call or an operation. Long values and libraries count for more.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .allowed import Refused, attribute_of, may_have_effects

GUARD = "_selfcheck_guard"
MOST_LENGTH = 100_000
MOST_CELLS = 1_000_000  # in an array
MOST_BITS = 20_000
ITEMS_A_UNIT, CELLS_A_UNIT = 20, 200
ARRAY_WORK, TABLE_WORK = 4, 200
SMALL = frozenset({float, bool, type(None), np.float64})
CONTAINERS = (list, tuple, str, dict, set, bytes, range)
OPERATIONS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
OPERATIONS |= {ast.MatMult: "matmul", ast.LShift: "lshift", ast.FloorDiv: "floordiv", ast.Mod: "mod"}
OPERATIONS |= {ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor"}
# Functions that make much out of little, so that it is too late to look at their result.
MAKERS = {"zeros", "ones", "empty", "full", "arange", "linspace", "tile", "repeat", "resize", "pad", "outer", "kron"}
MAKERS |= {"rand", "randn", "random", "normal", "uniform", "permutation", "choices", "ljust", "rjust", "zfill"}
SQUARE_MAKERS = {"eye", "identity", "diag", "factorial", "comb", "perm"}


class OutOfWork(Refused):
    """The code has done all the work that it was allowed."""


class Guard:
    """Guarded code finds one of these among its globals, under the name in `GUARD`."""

    attribute = staticmethod(attribute_of)

    def __init__(self, left: int = 0) -> None:
        self.left = left
        self.lines_run: set[tuple[str, int]] = set()  # by function and place, if the code was compiled to say so

    def tick(self, work: int = 1) -> bool:
        self.left -= work
        if self.left < 0:
            raise OutOfWork
        return True

    def weigh(self, value: Any) -> Any:
        """Counts the work of making or reading a value, and gives it back."""
        if type(value) in SMALL:
            return value
        if isinstance(value, int):
            _at_most(value.bit_length(), MOST_BITS)
        elif isinstance(value, CONTAINERS):
            if len(value) >= ITEMS_A_UNIT:
                self.tick(_at_most(len(value), MOST_LENGTH) // ITEMS_A_UNIT)
        elif isinstance(value, np.ndarray):
            self.tick(ARRAY_WORK + _at_most(value.size, MOST_CELLS) // CELLS_A_UNIT)
        elif type(value).__module__.startswith("pandas"):
            self.tick(TABLE_WORK)
        return value

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        self.tick()
        if function is len:
            return function(*arguments, **keywords)
        for argument in arguments:
            self.weigh(argument)
        name = getattr(function, "__name__", "")
        if name in MAKERS:
            _at_most(_extent([*arguments, *keywords.values()]), MOST_CELLS)
        elif name in SQUARE_MAKERS:
            _at_most(_extent(arguments[:1]) ** 2, MOST_CELLS)
        elif name in ("pow", "dot", "matmul") and len(arguments) == 2:
            _foresee("pow" if name == "pow" else "matmul", *arguments)
        result = function(*arguments, **keywords)
        if hasattr(result, "__next__") and type(result).__module__ in ("builtins", "itertools"):
            return self._counted(result)
        return self.weigh(result)

    def operate(self, name: str, left: Any, right: Any) -> Any:
        self.tick()
        _foresee(name, left, right)
        return self.weigh(getattr(operator, name)(left, right))

    def operand(self, name: str, left: Any, right: Any) -> Any:
        """The right side of an assignment such as `left += right`."""
        _foresee(name, self.weigh(left), right)
        return self.weigh(right)

    def _counted(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            self.tick()
            yield item


def _at_most(amount: int, most: int) -> int:
    if amount > most:
        raise OutOfWork
    return amount


def _extent(value: Any) -> int:
    """The product of the sizes that a maker is given."""
    if isinstance(value, list | tuple):
        return math.prod(map(_extent, value))
    if isinstance(value, int | np.integer):
        return max(1, abs(int(value)))
    return value.size if isinstance(value, np.ndarray) else 1


def _foresee(name: str, left: Any, right: Any) -> None:
    """Refuses an operation whose result would be huge."""
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        if left.size * right.size > MOST_CELLS and name == "matmul":
            _at_most(math.prod(left.shape[:-1] + right.shape[1:]), MOST_CELLS)
        elif left.size * right.size > MOST_CELLS:
            _at_most(math.prod(np.broadcast_shapes(left.shape, right.shape)), MOST_CELLS)
    elif {type(left).__name__, type(right).__name__} == {"DataFrame", "Series"}:
        _at_most(len(left) * len(right), MOST_LENGTH)  # pandas makes a column for each row of the Series
    elif name == "mul":
        for items, times in ((left, right), (right, left)):
            if isinstance(items, CONTAINERS) and isinstance(times, int | np.integer):
                _at_most(len(items) * int(times), MOST_LENGTH)
    elif name in ("pow", "lshift") and isinstance(left, int) and isinstance(right, int):
        _at_most(left.bit_length() * right, MOST_BITS)


def _ask(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(GUARD, ast.Load()), method, ast.Load()), list(arguments), [])


class Guarded(ast.NodeTransformer):
    """Sends every loop, call and operation through the guard."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name | ast.Constant | ast.expr_context):
            return node
        self.generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.FunctionDef():
                node.body.insert(0, ast.Expr(_ask("tick")))
            case ast.comprehension():
                node.ifs.insert(0, _ask("tick"))
            case ast.BinOp(left, sign, right) if type(sign) in OPERATIONS:
                return _ask("operate", ast.Constant(OPERATIONS[type(sign)]), left, right)
            case ast.AugAssign(target, sign, value) if type(sign) in OPERATIONS:
                before = ast.parse(ast.unparse(target), mode="eval").body
                node.value = _ask("operand", ast.Constant(OPERATIONS[type(sign)]), before, value)
            case ast.Assign(value=ast.JoinedStr()):
                node.value = _ask("weigh", node.value)
            case ast.Call(function, arguments):
                node.func, node.args = _ask("call").func, [function, *arguments]
            case ast.Attribute(owner, name, ast.Load()) if may_have_effects(name):
                return _ask("attribute", owner, ast.Constant(name))
        return node
