"""Takes a cell's source apart, to find what a student typed into a cell of ours."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


@lru_cache(maxsize=1024)
def essence(source: str) -> str:
    """The source without the spacing that editors change."""
    return "\n".join(filter(None, (line.strip() for line in source.splitlines())))


@dataclass(frozen=True)
class Statement:
    text: str
    meaning: str  # the same however it is laid out or commented
    binds: frozenset[str]
    members: frozenset[str]  # the meanings of what a class holds


@lru_cache(maxsize=256)
def statements(source: str) -> tuple[Statement, ...] | None:
    """The top-level statements, or None if the source is not Python."""
    lines = source.split("\n")
    as_python = re.sub(r"(?m)^([ \t]*)([%!].*)$", lambda magic: f"{magic[1]}{magic[2]!r}", source)
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(as_python).body
        found = []
        for node in body:
            start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            shares_a_line = sum(other.lineno == node.lineno for other in body[:200]) > 1
            text = ast.unparse(node) if shares_a_line else "\n".join(lines[start - 1 : node.end_lineno])
            names = {
                each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            }
            binds = {node.name} if hasattr(node, "name") else names
            members = map(ast.dump, node.body) if isinstance(node, ast.ClassDef) else ()
            found.append(Statement(text, ast.dump(node), frozenset(binds), frozenset(members)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tuple(found)


def typed_into(theirs: str, ours: str) -> tuple[str, str]:
    """The student's own code in their copy of our cell: what replaces some of ours, and what is new."""
    typed, given = statements(theirs), statements(ours) or ()
    if typed is None:
        our_lines = set(ours.splitlines())
        return "\n".join(line for line in theirs.splitlines() if line not in our_lines).strip("\n"), ""
    kept = {each.meaning for each in typed} & {each.meaning for each in given}
    # A class that has only gained methods replaces nothing of ours, and has to come after ours.
    changed = [
        each
        for each in given
        if each.meaning not in kept and not any(each.members and each.members <= other.members for other in typed)
    ]
    replaced = {name for each in changed for name in each.binds}
    own = [each for each in typed if each.meaning not in kept]
    last = max((index for index, each in enumerate(own) if each.binds & replaced), default=-1)
    before = [each for each in own[: last + 1] if each.binds & replaced or each.text.startswith(("import ", "from "))]
    return "\n".join(each.text for each in before), "\n".join(each.text for each in own if each not in before)
