"""Turns text from students and lessons into markup that cannot run or fetch anything."""

import html
import re
from contextlib import suppress
from functools import lru_cache

import mistune
import nh3
from latex2mathml.converter import convert
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

MOST_TEXT = 20_000  # of one cell; longer text is shown plain, because rendering it could be slow
MATH_TAGS = """
    math mrow mi mn mo ms mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd mstyle
"""
_CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS | set(MATH_TAGS.split())) - {"img", "map", "area", "a"},
    attributes={
        "math": {"display"},
        "mi": {"mathvariant"},
        "mo": {"stretchy", "fence", "form"},
        "mspace": {"width"},
        **dict.fromkeys(("td", "th"), {"colspan", "rowspan"}),
    },
)


def sanitised(markup: str) -> str:
    return _CLEANER.clean(markup)


def pictures_in(answer: str) -> list[str]:
    """The addresses of the pictures that we put under a written answer. `sanitised` takes every picture out."""
    return re.findall(r'<img src="(data:image/(?:png|jpeg|gif);base64,[A-Za-z0-9+/=]+)"', answer)


def _formula(latex: str, display: str) -> str:
    if not re.search(r"\\(def|\w*command|\w*environment|Declare)", latex):  # macros can expand without end
        with suppress(Exception):  # the converter has many errors of its own
            return convert(latex, display=display)
    return f"<code>{html.escape(latex)}</code>"


class _Renderer(mistune.HTMLRenderer):
    def block_math(self, text: str) -> str:
        return _formula(text, "block")

    def inline_math(self, text: str) -> str:
        return _formula(text, "inline")

    def heading(self, text: str, level: int, **attrs: object) -> str:
        return f"<h3>{text}</h3>"


_markdown = mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["math", "table", "strikethrough"])


@lru_cache(maxsize=512)  # the lesson's text is the same for everyone
def from_markdown(text: str) -> str:
    return _rendered(_markdown, text)


def _rendered(markdown: mistune.Markdown, text: str) -> str:
    if len(text) <= MOST_TEXT:
        with suppress(RecursionError):
            return sanitised(str(markdown(re.sub(r"(?m)^\$\$(.+)\$\$$", "$$\n\\1\n$$", text))))
    return f"<pre>{html.escape(text[: 5 * MOST_TEXT])}</pre>"


class _CommentRenderer(_Renderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        """No page of ours holds a live link, so the address is spelt out."""
        return text if text == html.escape(url) else f"{text} ({html.escape(url)})"


_comment = mistune.create_markdown(renderer=_CommentRenderer(), hard_wrap=True, plugins=["math", "table"])


@lru_cache(maxsize=2048)
def from_comment(text: str) -> str:
    """An instructor's Markdown and maths. What looks like HTML is shown as it was typed."""
    return _rendered(_comment, text)


_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
# A line, or the lines that one string runs over.
_PIECE = re.compile(r"""(?s)(?=.)(?:\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|\\.|[^\n])*+\n?""")


def from_code(source: str) -> str:
    if len(source) > MOST_TEXT:
        return html.escape(source)
    return "".join(map(_coloured, _PIECE.findall(source.strip("\n"))))


@lru_cache(maxsize=4096)  # few cells of a class are alike, but most lines are
def _coloured(piece: str) -> str:
    return highlight(piece, _LEXER, _FORMATTER)


def as_one_block(markup: str) -> str:
    """HTML in a form that no reader of Markdown or of formulas will look inside."""
    return "<div>" + markup.strip().replace("\n", "&#10;").replace("\r", "").replace("$", "<span>$</span>") + "</div>"


def without_escapes(text: str) -> str:
    """Text without a terminal's colour codes, and with nothing that UTF-8 cannot hold."""
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00\x1b]", "", text).encode(errors="replace").decode()
