"""Every small change to a function: inside its lines, and to the lines themselves."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .expressions import OTHER_SIGNS, SIGNS, Rewrites, Vocabulary, rewritten
from .lines import Line, Lines, block_end, headers_over, parsed, statement_end

OTHER_WORDS = {"if": ["elif", "while"], "elif": ["if"], "while": ["if"]}
OTHER_WORDS |= {"break": ["continue"], "continue": ["break"], "pass": ["break", "continue"]}


@dataclass(frozen=True)
class Change:
    kind: str  # one of `hints.HINTS`
    place: int  # of the line to tell the student about
    start: int  # the lines from here
    end: int  # up to here
    new: Sequence[Line]  # give way to these

    def applied(self, lines: Lines) -> Lines:
        return (*lines[: self.start], *self.new, *lines[self.end :])


def vocabulary_of(lines: Lines, has_arrays: bool) -> Vocabulary:
    nodes = [node for line in lines if (statement := parsed(line.code)) for node in ast.walk(statement)]
    definition = nodes[0]
    assert isinstance(definition, ast.FunctionDef)
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return Vocabulary([each.arg for each in definition.args.args], list(dict.fromkeys(names)), has_arrays)


def changes_to(lines: Lines, reached: Sequence[int], words: Vocabulary) -> Iterator[Change]:
    """`reached` are the lines that every failing case runs. A change inside another could not mend them all."""
    for place in range(1, len(lines)):
        line = lines[place]
        if place in reached:
            for kind, code in (*_restated(line.code, words), *rewritten(line.code, words)):
                yield Change(kind, place, place, place + 1, [replace(line, code=code)])
            yield from _removals(lines, place)
        if not line.continues:
            yield from _moves(lines, place, place in reached)
            yield from _additions(lines, place, words)
    yield from _guards(lines, words)


def _restated(code: str, words: Vocabulary) -> Rewrites:
    word, space, rest = code.partition(" ")
    yield from (("keyword", other + space + rest) for other in OTHER_WORDS.get(word, []))
    match parsed(code):
        case ast.Expr(ast.Call(ast.Name("print"), [shown])):
            yield "result-unused", f"return {ast.unparse(shown)}"
        case ast.Expr(value):
            yield "result-unused", f"return {code}"
            for node in ast.walk(value):
                if isinstance(node, ast.Name) and node.id in words.variables:
                    yield "result-unused", f"{node.id} = {code}"
            if isinstance(value, ast.Compare):
                yield "operator", code.replace("==", "=", 1)
        case ast.Return(None) | ast.Return(ast.Constant(None)):
            yield from (("returned", f"return {result}") for result in words.results())
        case ast.Return(ast.Call(ast.Attribute(owner)) as call):
            yield "result-of-method", f"return ({ast.unparse(call)}, {ast.unparse(owner)})[1]"
        case ast.Assign([target], value):
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                yield "result-of-method", ast.unparse(value)
                owner = value.func.value
                yield "result-of-method", f"{ast.unparse(target)} = ({ast.unparse(value)}, {ast.unparse(owner)})[1]"
            for sign_text in ("+", "|"):
                yield "operator", f"{ast.unparse(target)} {sign_text}= {ast.unparse(value)}"
        case ast.AugAssign(target, sign, value):
            for other in ("", *OTHER_SIGNS.get(SIGNS[type(sign)], [])):
                yield "operator", f"{ast.unparse(target)} {other}= {ast.unparse(value)}"


def _shifted(lines: Sequence[Line], by: int) -> list[Line]:
    return [replace(line, depth=line.depth + by) for line in lines]


def _removals(lines: Lines, place: int) -> Iterator[Change]:
    line, end = lines[place], block_end(lines, place)
    if line.code == "pass":
        return
    if line.code.startswith("if ") and end < len(lines) and lines[end].code.startswith("elif "):
        yield Change("extra", place, place, end + 1, [replace(lines[end], code=lines[end].code[2:])])
    else:
        yield Change("extra", place, place, end if line.continues else statement_end(lines, place), [])
    if line.code.startswith("elif "):
        yield Change("condition", place, place, place + 1, [replace(line, code="else:")])
    elif line.is_header:
        yield Change("extra", place, place, end, _shifted(lines[place + 1 : end], -1))


def _moves(lines: Lines, place: int, is_reached: bool) -> Iterator[Change]:
    line, end, headers = lines[place], statement_end(lines, place), headers_over(lines, place)
    moved = lines[place:end]
    for header in headers[:-1]:  # out of each block that it is in
        after = statement_end(lines, header)
        outside = _shifted(moved, lines[header].depth - line.depth)
        kind = "indentation" if end == after and header == headers[0] else "position"
        if lines[header].is_loop and line.code.startswith("return"):
            kind = "early-return" if is_reached else "position"
        if header == headers[0] or lines[header].is_loop:
            yield Change(kind, place, place, after, [*lines[end:after], *outside])
        if lines[header].is_loop and isinstance(parsed(line.code), ast.If | ast.Assign):
            yield Change("inside-loop", place, header, end, [*outside, *lines[header:place]])
    rest = block_end(lines, headers[0])
    if line.depth > 1 and rest > end:
        yield Change("indentation", place, place, rest, _shifted(lines[place:rest], -1))
    for depth in range(line.depth + 1, lines[place - 1].depth + 1):  # into the block above
        yield Change("indentation", place, place, end, _shifted(moved, depth - line.depth))
    above = [each for each in lines[headers[0] + 1 : place] if each.depth == line.depth]
    if above and above[-1].code.startswith(("if ", "elif ")):
        yield Change("when", place, place, end, [replace(line, code="else:"), *_shifted(moved, 1)])
    if end < rest:
        following = statement_end(lines, end)
        yield Change("position", place, place, following, [*lines[end:following], *moved])


def _additions(lines: Lines, place: int, words: Vocabulary) -> Iterator[Change]:
    line, end, headers = lines[place], statement_end(lines, place), headers_over(lines, place)
    if end < block_end(lines, headers[0]) or line.code.startswith(("return", "break", "continue")):
        return  # only at the end of a block

    def adding(kind: str, code: str) -> Change:
        return Change(kind, place, end, end, [replace(line, code=code)])

    loops = [lines[header] for header in headers if lines[header].is_loop]
    if not loops:
        yield from (adding("missing-return", f"return {result}") for result in words.results())
        return
    yield adding("missing-step", "break")
    if isinstance(loop := parsed(loops[0].code), ast.While):
        for node in ast.walk(loop.test):
            if isinstance(node, ast.Name) and node.id in words.variables:
                yield from (adding("missing-step", f"{node.id} {sign}= 1") for sign in "+-")


def _guards(lines: Lines, words: Vocabulary) -> Iterator[Change]:
    first = next((place for place in range(1, len(lines)) if lines[place].code != "pass"), None)
    if first is None:
        return
    for name in words.parameters:
        test = replace(lines[first], depth=1, code=f"if len({name}) == 0:")
        for result in ("0", "[]", "False", "True", "None", "''", name):
            yield Change("missing-guard", first, 1, 1, [test, replace(test, depth=2, code=f"return {result}")])
