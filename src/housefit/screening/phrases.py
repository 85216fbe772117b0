"""Brings text to a form that survives an export: its letters and digits, in lower case, and nothing else."""

import html
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator

SHORTEST = 6  # a shorter phrase turns up anywhere by chance
NOT_LETTERS = bytes(code for code in range(128) if chr(code) not in string.ascii_letters + string.digits)
# Accented Latin letters go too, since a file in an old encoding loses them.
SYMBOLS = re.compile("[\x80-\u036f\u2000-\u2bff\u3000-\u303f\ud800-\uf8ff\ufe00-\uffff]+")

TAG = re.compile(r"<[^<>]*>")
MACRO = re.compile(r"\\PY\{[^{}]*\}|\\[A-Za-z]+\d*")  # LaTeX's and RTF's, and Pygments' colours in LaTeX
ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt\\])")  # JSON's

COMMENT = re.compile(r"(^|\s)#\s.*")
IMPORT = re.compile(r"\s*(import \w|from [\w.]+ import |%)")
QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
NAME = re.compile(r"(?<![\w.])[^\W\d]")
# Where prose is cut: at punctuation, and around what an export rewrites (maths, tags, links' targets).
CLAUSE_END = re.compile(r"\$[^$]*\$|<[^<>]*>|\]\([^()]*\)|^\s*\d+[.)]|[.,;:!?](?=\s|$)|[|\n。，；]", re.MULTILINE)


def squeezed(text: str) -> bytes:
    if not text.isascii():
        text = SYMBOLS.sub("", unicodedata.normalize("NFKC", text))
    return text.lower().encode().translate(None, NOT_LETTERS)


def readings(text: str) -> Iterator[str]:
    """The text as it stands, then without each kind of markup that it may be written in."""
    yield text
    if "<" in text:
        yield html.unescape(TAG.sub("", text))
    if "\\" in text:
        yield MACRO.sub("", text)
        yield ESCAPE.sub(_unescaped, text)


def code_phrases(code: str) -> set[bytes]:
    """A phrase for each line that does something. Imports are anyone's, and bare values may be a data file's."""
    lines = []
    for line in code.splitlines():
        statement = COMMENT.sub("", line)
        if NAME.search(QUOTED.sub("", statement)) and not IMPORT.match(statement):
            lines.append(statement)
    return _phrases(lines)


def prose_phrases(prose: str) -> set[bytes]:
    """A phrase for each clause, wherever an export breaks the lines."""
    return _phrases(CLAUSE_END.split(prose))


def _phrases(parts: Iterable[str]) -> set[bytes]:
    return {phrase for phrase in map(squeezed, parts) if len(phrase) >= SHORTEST}


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return "\n"
