"""Small changes inside one line. Each rule gives a kind of change, and the code to put in a node's place."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from .lines import parsed

Rewrites = Iterator[tuple[str, str]]
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
SIGNS |= {ast.Pow: "**", ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.And: "and", ast.Or: "or"}
SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
SIGNS |= {ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"}
SIGNS |= {ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"}
# What each sign may have been meant to be. The first is the nearest.
OTHER_SIGNS = {
    "+": ["-", "*"],
    "-": ["+", "*"],
    "*": ["+", "-", "/", "@", "**"],
    "/": ["//", "*"],
    "//": ["/", "%"],
    "%": ["//"],
    "**": ["*"],
    "@": ["*"],
    "&": ["|"],
    "|": ["&"],
    "and": ["or"],
    "or": ["and"],
    "<": ["<=", ">", ">=", "==", "!="],
    "<=": ["<", ">=", ">", "=="],
    ">": [">=", "<", "<=", "==", "!="],
    ">=": [">", "<=", "<", "=="],
    "==": ["!=", "<=", ">=", "<", ">", "in"],
    "!=": ["==", "<", ">"],
    "in": ["not in", "=="],
    "not in": ["in", "!="],
    "is": ["=="],
    "is not": ["!="],
}
OFTEN_WRONG = ("+", "-", "*", "/", "//", "<", "<=", ">", ">=", "==", "!=", "and", "or")
ALIKE = (  # functions and methods that are taken for each other
    ("min", "max"),
    ("any", "all"),
    ("sum", "mean"),
    ("sum", "len"),
    ("mean", "median"),
    ("std", "var"),
    ("argmin", "argmax", "min", "max"),
    ("floor", "ceil"),
    ("int", "float", "round"),
    ("list", "tuple", "sorted"),
    ("append", "extend"),
    ("pop", "remove"),
    ("index", "count"),
    ("sort", "reverse"),
    ("keys", "values", "items"),
    ("lower", "upper"),
    ("zeros", "ones"),
    ("hstack", "vstack"),
    ("sqrt", "square", "abs"),
    ("dot", "multiply"),
)
EXTRA_ARGUMENTS = {"sorted": ["reverse=True"], "sort": ["reverse=True"], "sort_values": ["ascending=False"]}
EXTRA_ARGUMENTS |= {name: ["axis=0", "axis=1"] for name in ("sum", "mean", "std", "min", "max", "concatenate")}
RANGES = ("list({})", "range(len({}))", "range({})", "enumerate({})", "{}[::-1]", "{}[1:]", "{}[:-1]")
FORMULAS = ("-{}", "{} / 2", "{} * 2", "{} ** 2", "{} ** 0.5", "abs({})")
EMPTY = ("()", "[]", "''", "{}", "None", "False", "0")


@dataclass(frozen=True)
class Vocabulary:
    """What a change may draw on."""

    parameters: list[str]
    variables: list[str]  # with the parameters
    has_arrays: bool

    def results(self) -> list[str]:
        """What a function might return."""
        lengths = [f"len({name})" for name in self.parameters]
        return [*self.variables, "False", "True", *lengths, "0", "[]"]


def rewritten(code: str, words: Vocabulary) -> Rewrites:
    """The line after each change."""
    for parent, node in nodes_in(code):
        for kind, new in _rewrites(node, parent, words):
            if kind in ("constant", "off-by-one", "name") and _is_index(node, parent):
                kind = "index"
            yield kind, spliced(code, node, new)


def nodes_in(code: str) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Each expression of a line that may be changed, after the node that holds it."""
    statement = parsed(code)
    if statement and not isinstance(statement, ast.FunctionDef | ast.Raise | ast.Assert):
        yield from _expressions(statement)


def spliced(code: str, node: ast.expr, new: str) -> str:
    raw = code.encode()  # columns count bytes
    return f"{raw[: node.col_offset].decode()}({new}){raw[node.end_col_offset :].decode()}"


def nearest(node: ast.AST) -> Iterator[str]:
    """The very smallest change to a node, if it has one."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield str(node.value + 1)
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare):
        sign = node.ops[0] if isinstance(node, ast.Compare) else node.op
        if SIGNS[type(sign)] in OFTEN_WRONG:
            yield next(_other_signs(node))


def _expressions(parent: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Call) and _called(node) == "print"):
            continue
        if isinstance(node, ast.expr) and not isinstance(node, ast.Slice | ast.Starred):
            yield parent, node
        yield from _expressions(node)


def _text(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else f"({ast.unparse(node)})"


def _called(call: ast.Call) -> str:
    return getattr(call.func, "id", "") or getattr(call.func, "attr", "")


def _is_index(node: ast.expr, parent: ast.AST) -> bool:
    return isinstance(parent, ast.Slice) or (isinstance(parent, ast.Subscript) and node is parent.slice)


def _rewrites(node: ast.expr, parent: ast.AST, words: Vocabulary) -> Rewrites:
    is_called = isinstance(parent, ast.Call) and node is parent.func
    match node:
        case ast.Name(name) if name in words.variables or not (is_called or isinstance(parent, ast.Attribute)):
            yield from (("name", other) for other in words.variables if other != name)
        case ast.Constant():
            yield from _constants(node)
        case ast.Compare():
            yield from _comparisons(node)
        case ast.BoolOp():
            yield from (("condition", new) for new in (*_other_signs(node), *map(_text, node.values)))
        case ast.BinOp():
            yield from _operations(node)
        case ast.UnaryOp(sign, operand):
            yield "condition" if isinstance(sign, ast.Not) else "operator", _text(operand)
        case ast.Call():
            yield from _calls(node)
        case ast.Subscript(ctx=ast.Load()):
            yield from _subscripts(node)
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()):
            inner = "".join(f"{ast.unparse(item)}, " for item in items)
            yield "brackets", f"({inner})" if isinstance(node, ast.List) else f"[{inner}]"
            if len(items) == 1:
                yield "brackets", _text(items[0])
            if len(items) == 2:
                yield "order", f"{_text(items[1])}, {_text(items[0])}"
        case ast.Attribute(owner, name, ast.Load()) if not is_called:
            yield ("form", _text(owner)) if name == "T" else ("brackets", f"{_text(node)}()")
        case ast.IfExp(test, body, otherwise):
            yield "condition", f"{_text(otherwise)} if {_text(test)} else {_text(body)}"
    if not is_called and not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        yield from _by_position(node, parent, words)


def _constants(node: ast.Constant) -> Rewrites:
    value = node.value
    if isinstance(value, bool):
        yield "constant", str(not value)
    elif isinstance(value, int | float):
        for other in dict.fromkeys([value + 1, value - 1, 0, 1, -1]):
            if other != value:
                yield "constant", str(other)


def _other_signs(node: ast.BinOp | ast.BoolOp | ast.Compare) -> Iterator[str]:
    if isinstance(node, ast.BoolOp):
        yield f" {OTHER_SIGNS[SIGNS[type(node.op)]][0]} ".join(map(_text, node.values))
        return
    if isinstance(node, ast.BinOp):
        signs, operands = [SIGNS[type(node.op)]], [node.left, node.right]
    else:
        signs, operands = [SIGNS[type(sign)] for sign in node.ops], [node.left, *node.comparators]
    parts = [_text(operands[0])]
    for sign, operand in zip(signs, operands[1:], strict=True):
        parts += [sign, _text(operand)]
    for place in range(1, len(parts), 2):
        for other in OTHER_SIGNS.get(parts[place], []):
            yield " ".join([*parts[:place], other, *parts[place + 1 :]])


def _comparisons(node: ast.Compare) -> Rewrites:
    if ast.unparse(node.comparators[0]) in EMPTY and not isinstance(node.left, ast.Call):
        is_negated = isinstance(node.ops[0], ast.NotEq | ast.IsNot)
        yield "empty-test", f"len({_text(node.left)}) {'!=' if is_negated else '=='} 0"
    yield from (("comparison", new) for new in _other_signs(node))


def _operations(node: ast.BinOp) -> Rewrites:
    left, sign, right = _text(node.left), SIGNS[type(node.op)], _text(node.right)
    yield from (("operator", new) for new in _other_signs(node))
    yield "order", f"{right} {sign} {left}"
    yield "off-by-one" if right == "(1)" and sign in "+-" else "formula", left
    yield "formula", right
    if isinstance(inner := node.left, ast.BinOp):
        yield "brackets", f"{_text(inner.left)} {SIGNS[type(inner.op)]} ({_text(inner.right)} {sign} {right})"
    if isinstance(inner := node.right, ast.BinOp):
        yield "brackets", f"({left} {sign} {_text(inner.left)}) {SIGNS[type(inner.op)]} {_text(inner.right)}"


def _calls(node: ast.Call) -> Rewrites:
    function, name = ast.unparse(node.func), _called(node)
    arguments = [ast.unparse(each) for each in (*node.args, *node.keywords)]

    def call(given: list[str], called: str = function) -> str:
        return f"{called}({', '.join(given)})"

    for other in dict.fromkeys(other for group in ALIKE if name in group for other in group if other != name):
        yield "function", call(arguments, function.removesuffix(name) + other)
    for place in range(len(node.args) - 1):
        yield "order", call([*arguments[:place], arguments[place + 1], arguments[place], *arguments[place + 2 :]])
    for place in range(len(arguments)):
        yield "arguments", call(arguments[:place] + arguments[place + 1 :])
    for extra in EXTRA_ARGUMENTS.get(name, []):
        yield "arguments", call([*arguments, extra])
    if name == "set" and len(arguments) == 1:
        yield "set-order", f"list(dict.fromkeys({arguments[0]}))"
    if name == "range" and len(arguments) == 1:
        yield "range", call(["1", *arguments])
    if len(node.args) == 1:
        yield "brackets", f"{function}[{arguments[0]}]"
        yield "function", arguments[0]
    if isinstance(node.func, ast.Attribute):
        yield "function", _text(node.func.value)


def _subscripts(node: ast.Subscript) -> Rewrites:
    whole = _text(node.value)
    yield "index", whole
    match node.slice:
        case ast.Slice(lower, upper, None):
            start, stop = (_text(each) if each else "" for each in (lower, upper))
            for bounds in dict.fromkeys([f"{stop}:{start}", f"{start or 1}:{stop}", f"{start}:{stop or -1}"]):
                yield "index", f"{whole}[{bounds}]"
        case index if not isinstance(index, ast.Slice | ast.Tuple):
            yield "brackets", f"{whole}({_text(index)})"
            yield "index", _text(index)


def _by_position(node: ast.expr, parent: ast.AST, words: Vocabulary) -> Rewrites:
    """Changes that depend on what the value is used for."""
    text = _text(node)
    is_computed = isinstance(node, ast.Name | ast.Call | ast.Subscript | ast.BinOp | ast.Attribute)
    is_argument = isinstance(parent, ast.Call)
    is_result = isinstance(parent, ast.Return | ast.Assign | ast.AugAssign)
    if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
        yield from (("range", form.format(text)) for form in RANGES)
    elif isinstance(parent, ast.If | ast.While | ast.BoolOp | ast.comprehension):
        yield "condition", f"not {text}"
    if isinstance(parent, ast.Return):
        yield from (("returned", new) for new in (*words.results(), f"not {text}"))
    if isinstance(parent, ast.Return) and ast.unparse(node) in ("True", "False"):
        for name in words.variables[len(words.parameters) :]:
            yield from (("returned", f"{name} {test}") for test in ("== 1", "> 0", "== 0"))
    if isinstance(node, ast.Constant) and _is_index(node, parent):
        yield from (("index", name) for name in words.variables)
    if isinstance(parent, ast.Assign):
        yield from (("start", new) for new in ("[]", "0", f"[{text}]"))
    if not is_computed:
        return
    if is_result or is_argument or _is_index(node, parent) or isinstance(parent, ast.Compare):
        yield from (("off-by-one", f"{text} {step}") for step in ("+ 1", "- 1"))
    if is_argument or isinstance(parent, ast.AugAssign | ast.BinOp):
        yield from (("form", form.format(text)) for form in ("[{}]", "({},)"))
    if is_result or is_argument:
        yield from (("form", form.format(text)) for form in ("list({})", "tuple({})", "{}[::-1]", "float({})"))
    if isinstance(node, ast.Name | ast.Subscript) and (is_argument or isinstance(parent, ast.Compare)):
        yield from (("form", form.format(text)) for form in ("{}[0]", "{}[1]", "len({})"))
    if words.has_arrays and (is_result or is_argument or isinstance(parent, ast.BinOp)):
        yield from (("form", form.format(text)) for form in ("{}.T", "{}.ravel()", "{}.sum()"))
    if is_result and isinstance(node, ast.BinOp | ast.Call):
        yield from (("formula", form.format(text)) for form in FORMULAS)
        yield from (("formula", f"{text} / len({name})") for name in words.parameters)
