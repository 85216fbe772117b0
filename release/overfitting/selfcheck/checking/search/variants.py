"""Makes versions of a function that differ from it by one small change."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from .guard import Guard, Guarded

TICKS = 200_000  # for one version, on all its cases
MOST_VERSIONS = 60
OTHER_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Lt: [ast.LtE],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}


def surviving_changes(
    function: Callable[..., Any], passes: Callable[[Callable[..., Any]], bool]
) -> list[tuple[int, str, str]]:
    """The line, the old code and the new of each change after which the function still `passes`."""
    lines, first_line = inspect.getsourcelines(function)
    (definition,) = ast.parse(textwrap.dedent("".join(lines))).body
    if not isinstance(definition, ast.FunctionDef):
        return []
    definition.decorator_list, definition.returns = [], None
    found = []
    for number, (node, old) in enumerate(_changes(definition)):
        if number < MOST_VERSIONS and passes(_compiled(definition, function)):
            found.append((first_line + node.lineno - 1, old, ast.unparse(node)))
    return found


def _changes(definition: ast.FunctionDef) -> Iterator[tuple[ast.expr, str]]:
    """Makes each change in place, gives the node and its old code, and takes the change back."""
    for node in [node for statement in definition.body for node in ast.walk(statement)]:
        if not isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.Constant):
            continue
        old = ast.unparse(node)
        for field, value in _other_values(node):
            before = getattr(node, field)
            setattr(node, field, value)
            yield node, old
            setattr(node, field, before)


def _other_values(node: ast.BinOp | ast.BoolOp | ast.Compare | ast.Constant) -> list[tuple[str, object]]:
    if isinstance(node, ast.Constant):
        return [("value", node.value + 1)] if isinstance(node.value, int) and type(node.value) is int else []
    if isinstance(node, ast.Compare):
        return [("ops", [other(), *node.ops[1:]]) for other in OTHER_OPERATORS.get(type(node.ops[0]), [])]
    return [("op", other()) for other in OTHER_OPERATORS.get(type(node.op), [])]


def _compiled(definition: ast.FunctionDef, original: Callable[..., Any]) -> Callable[..., Any]:
    guard = Guard()
    guard.left = TICKS
    module = ast.Module([Guarded().visit(copy.deepcopy(definition))], [])
    scope: dict[str, Any] = original.__globals__ | guard.names()
    exec(compile(ast.fix_missing_locations(module), "<string>", "exec"), scope)
    changed: Callable[..., Any] = scope[definition.name]
    return changed
