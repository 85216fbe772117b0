"""Turns a cell into what is left of it when names, comments and spacing are changed.

No parser is used, so a cell with a syntax error is read like any other. A string that is never
closed still matches, so nothing is scanned again and again: the time is linear in the length of the cell.
"""

import builtins
import keyword
import re
from collections.abc import Iterator

Token = tuple[str, int]  # what it counts as, and where in the source it starts

KEPT_CALLS = frozenset(name for name in dir(builtins) if name.islower())
KEYWORDS = frozenset(keyword.kwlist)
CODE = re.compile(
    r"""
      (?P<string> [rRbBfFuU]{0,2} (?: \"\"\" .*? (?:\"\"\"|\Z) | ''' .*? (?:'''|\Z)
                                    | " (?:[^"\\\n]|\\.)*+ "? | ' (?:[^'\\\n]|\\.)*+ '? ) )
    | (?P<name> [^\W\d]\w* )
    | (?P<number> \.?\d[\w.]* )
    | (?P<comment> \#[^\n]* )
    | [^\s\\;]
    """,
    re.VERBOSE | re.DOTALL,
)
# Formulas, quoted code and addresses come out alike whoever types them, so only the words count.
TEXT = re.compile(r"\$\$[^$]*\$?\$?|\$[^$\n]*\$|`+[^`]*`*|https?://\S*|\\\w+|(?P<word>[^\W\d_]+)")
QUOTED_CODE = re.compile(r"`+([^`]*)`*|<(?:code|pre)>((?:[^<]|<(?!/))*+)")


def code_tokens(source: str) -> Iterator[Token]:
    """Keywords, operators, attributes and calls of built-ins stay. Every other name is the same."""
    previous = ""
    depth = 0  # of brackets
    for found in CODE.finditer(source):
        kind, text = found.lastgroup, found[0]
        if kind is None:
            if text in "([{":
                depth += 1
            elif text in ")]}":
                depth = max(0, depth - 1)
        elif kind == "name":
            is_builtin = text in KEPT_CALLS and source.startswith(("(", " ("), found.end())
            if not (is_builtin or previous == "." or text in KEYWORDS):
                text = "<name>"
        elif kind == "number":
            if len(text) > 1:  # so that a pasted table of data is not long code
                text = "<number>"
        elif kind == "string" and (depth or not _starts_a_line(source, found.start())):
            text = "<string>"
        else:
            continue  # a comment or a docstring
        previous = text
        yield text, found.start()


def text_tokens(source: str) -> Iterator[Token]:
    for found in TEXT.finditer(source):
        if found["word"]:
            yield found["word"].lower(), found.start()


def quoted_code(markdown: str) -> list[str]:
    """The code that a lesson or a hint shows."""
    return [ticked or tagged for ticked, tagged in QUOTED_CODE.findall(markdown)]


def _starts_a_line(source: str, position: int) -> bool:
    while position and source[position - 1] in " \t":
        position -= 1
    return position == 0 or source[position - 1] == "\n"
