"""A function as a list of lines, one statement or header each, which are easy to change and quick to compile."""

import ast
import copy
import linecache
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from .guard import GUARD, Guarded

CONTINUATIONS = ("elif ", "else:", "except", "finally:")
FILE_NAME = "<changed>"


@dataclass(frozen=True)
class Line:
    depth: int  # of its indentation. The `def` has 0
    code: str  # as `ast.unparse` writes it
    number: int  # in its cell or file
    source: str  # as the student wrote it, or the first line of that

    @property
    def is_header(self) -> bool:
        return self.code.endswith(":")

    @property
    def is_loop(self) -> bool:
        return self.code.startswith(("for ", "while "))

    @property
    def continues(self) -> bool:
        """Whether it belongs to a statement that began higher up, as `else:` does."""
        return self.is_header and self.code.startswith(CONTINUATIONS)


Lines = tuple[Line, ...]


def lines_of(code: CodeType) -> Lines:
    """Empty if the source is lost, or holds a statement that is not understood."""
    source = linecache.getlines(code.co_filename)
    try:
        definition = _definition(_parsed_cell("".join(source)), code)
        return tuple(
            Line(depth, text, number, source[number - 1].strip())
            for depth, text, number in _flattened([definition], 0, source)
        )
    except (SyntaxError, ValueError):
        return ()


@lru_cache(maxsize=8)
def _parsed_cell(source: str) -> ast.Module:
    return ast.parse(source)


def _definition(cell: ast.Module, code: CodeType) -> ast.FunctionDef:
    """The function's `def`, without its decorators, annotations and defaults."""
    found: list[ast.FunctionDef | ast.Lambda] = []
    for node in ast.walk(cell):
        if isinstance(node, ast.FunctionDef | ast.Lambda) and getattr(node, "name", "<lambda>") == code.co_name:
            first = [*getattr(node, "decorator_list", []), node][0]
            if first.lineno == code.co_firstlineno:
                found.append(node)
    (original,) = found
    bare = ast.parse("def function(): pass").body[0]
    assert isinstance(bare, ast.FunctionDef)
    bare.name, bare.lineno, bare.args = code.co_name.strip("<>") + "_", original.lineno, copy.deepcopy(original.args)
    bare.args.defaults, bare.args.kw_defaults = [], [None] * len(bare.args.kwonlyargs)
    for node in ast.walk(bare.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    if isinstance(original, ast.Lambda):
        bare.body = [ast.copy_location(ast.Return(original.body), original.body)]
    else:
        bare.body = original.body
    return bare


def _flattened(body: Sequence[ast.AST], depth: int, source: list[str]) -> Iterator[tuple[int, str, int]]:
    """The depth, the code and the line number of each line."""
    for node in body:
        assert isinstance(node, ast.stmt | ast.ExceptHandler)
        if isinstance(node, ast.Match | ast.ClassDef | ast.AsyncFunctionDef):
            raise ValueError("not understood")
        if not hasattr(node, "body"):
            is_comment = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            yield depth, "pass" if is_comment else ast.unparse(node), node.lineno
            continue
        if getattr(node, "decorator_list", None):
            raise ValueError("not understood")
        header = copy.copy(node)
        vars(header).update(body=[], orelse=[], handlers=[], finalbody=[])
        text = ast.unparse(header).strip()
        yield depth, f"el{text}" if _is_elif(node, source) else text, node.lineno
        yield from _flattened(vars(node)["body"], depth + 1, source)
        yield from _flattened(getattr(node, "handlers", []), depth, source)
        for word, block in (("else", getattr(node, "orelse", [])), ("finally", getattr(node, "finalbody", []))):
            if block and _is_elif(block[0], source):
                yield from _flattened(block, depth, source)
            elif block:
                above = range(block[0].lineno, node.lineno, -1)
                number = next((each for each in above if source[each - 1].lstrip().startswith(word)), node.lineno)
                yield depth, f"{word}:", number
                yield from _flattened(block, depth + 1, source)


def _is_elif(node: ast.stmt | ast.ExceptHandler, source: list[str]) -> bool:
    return isinstance(node, ast.If) and source[node.lineno - 1].lstrip().startswith("elif")


def parsed(code: str) -> ast.stmt | None:
    """A line by itself. An `elif` is read as an `if` in the same columns. None for such as `else:`."""
    if code.startswith("elif "):
        code = "if  " + code[4:]
    if code.endswith(":") and code.startswith((*CONTINUATIONS, "try:")):
        return None
    return ast.parse(f"{code} pass" if code.endswith(":") else code).body[0]


def block_end(lines: Lines, place: int) -> int:
    """The place after the line and all that is indented under it."""
    end = place + 1
    while end < len(lines) and lines[end].depth > lines[place].depth:
        end += 1
    return end


def statement_end(lines: Lines, place: int) -> int:
    """Likewise, but after its `elif` and `else` too."""
    end = block_end(lines, place)
    while end < len(lines) and lines[end].depth == lines[place].depth and lines[end].continues:
        end = block_end(lines, end)
    return end


def headers_over(lines: Lines, place: int) -> list[int]:
    """The places of the headers that a line is under, the nearest first."""
    headers, depth = [], lines[place].depth
    for above in range(place - 1, -1, -1):
        if lines[above].depth < depth:
            headers.append(above)
            depth = lines[above].depth
    return headers


@lru_cache(maxsize=2000)
def _guarded(code: str) -> list[str]:
    statement = parsed(code)
    if statement is None:
        return [code]
    rows = ast.unparse(Guarded().visit(statement)).splitlines()
    if code.startswith("elif "):
        rows[0] = "el" + rows[0]
    return rows


def compiled(lines: Lines, noted_as: str = "") -> CodeType:
    """Guarded code. With `noted_as`, it tells the guard which lines run. Raises SyntaxError for a bad change."""
    rows = []
    for place, line in enumerate(lines):
        indentation = "    " * line.depth
        note = f"{GUARD}.lines_run.add(({noted_as!r}, {place}))"
        if noted_as and place and not line.continues:
            rows.append(indentation + note)
        if noted_as and line.code.startswith("elif "):
            rows += [f"{indentation}elif {note}: pass"]
        rows += [indentation + row for row in _guarded(line.code)]
        if line.is_header and not line.is_loop:
            rows.append(f"{indentation}    {note if noted_as else 'pass'}")
    module = compile("\n".join(rows), FILE_NAME, "exec", dont_inherit=True)
    return next(each for each in module.co_consts if isinstance(each, CodeType))
