"""Finds the smallest changes to a reference that its cases do not notice."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from types import FunctionType
from typing import Any

from .expressions import nearest, nodes_in, spliced
from .guard import GUARD, Guard
from .lines import Lines, compiled, lines_of

WORK = 1_000_000  # for one version, on all its cases
MOST_VERSIONS = 60


def surviving_changes(
    function: Callable[..., Any], passes: Callable[[Callable[..., Any]], bool]
) -> list[tuple[int, str, str]]:
    """The line, the old code and the new of each change after which the function still `passes`."""
    lines = () if function.__closure__ else lines_of(function.__code__)
    found = []
    for version, number, old, new in islice(_versions(lines), MOST_VERSIONS):
        scope = function.__globals__ | {GUARD: Guard(WORK)}
        changed = FunctionType(compiled(version), scope, function.__name__, function.__defaults__)
        changed.__kwdefaults__ = function.__kwdefaults__
        if passes(changed):
            found.append((number, old, new))
    return found


def _versions(lines: Lines) -> Iterator[tuple[Lines, int, str, str]]:
    for place, line in enumerate(lines):
        for _, node in nodes_in(line.code):
            for new in nearest(node):
                changed = replace(line, code=spliced(line.code, node, new))
                version = (*lines[:place], changed, *lines[place + 1 :])
                yield version, line.number, ast.unparse(node), ast.unparse(ast.parse(new))
