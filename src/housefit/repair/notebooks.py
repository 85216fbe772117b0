"""Reads a student's notebook, keeping only what they typed."""

import json
import logging
import re
from dataclasses import dataclass

from bs4 import UnicodeDammit

from ..errors import Unreadable
from ..results import Cell, Notebook
from .pictures import INLINE, Picture, pasted_pictures

MOST_BYTES = 30_000_000
MOST_VALUES = 1_000_000  # a parsed value takes far more memory than its text
MOST_CELLS = 2_000
MOST_SOURCE = 1_000_000
OTHER_FORMATS = (
    (rb"%PDF", "a PDF"),
    (rb"(?i)\s*<(!doctype|html|head|\?xml|meta)", "a web page (HTML)"),
    (rb"PK\x03\x04", "a zip or Office document"),
    (rb"Rar!|7z\xbc\xaf|\x1f\x8b", "an archive other than a zip"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "a picture"),
    (rb"\{\\rtf", "a rich text document"),
    (
        rb"(?ms).{0,2000}?^(#!|# In\[|# %%|# -\*- coding|import \w|from \w+ import|def \w+\()",
        "a Python script",
    ),
)


@dataclass(frozen=True)
class TypedCell:
    cell_type: str
    source: str
    ids: tuple[str, ...] = ()  # what its metadata calls it: a hint, which grants nothing
    checksum: str = ""
    passed_checks: tuple[tuple[str, str], ...] = ()  # by its saved outputs: each task, and a digest of its cell then
    pictures: tuple[Picture, ...] = ()  # pasted into its text


def as_text(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


logging.getLogger("bs4.dammit").disabled = True  # it warns about every file that is empty or not text


def read_cells(data: bytes) -> list[TypedCell]:
    """Raises `Unreadable`, with words that complete "The file …"."""
    if len(data) > MOST_BYTES or data.count(b",") + data.count(b"[") + data.count(b"{") > MOST_VALUES:
        raise Unreadable(f"is past the limit for a notebook ({MOST_BYTES // 10**6} MB, {MOST_VALUES:,} values)")
    text = as_text(data).strip(" \t\r\n\0\x1a\ufeff")
    if not text:
        raise Unreadable("is empty")
    if not text.startswith("{") or text.startswith("{\\rtf"):
        start = data[:3000].removeprefix(b"\xef\xbb\xbf")
        kind = next((kind for pattern, kind in OTHER_FORMATS if re.match(pattern, start)), None)
        raise Unreadable(f"is {kind}, not a notebook" if kind else "is not a notebook: it does not hold JSON")
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is cut short or damaged: it is not valid JSON ({error})") from None
    cells = _cells_of(notebook)
    if len(cells) > MOST_CELLS:
        raise Unreadable(f"is past the limit of {MOST_CELLS:,} cells")
    typed = [_typed(cell) for cell in cells if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in typed) > MOST_SOURCE:
        raise Unreadable(f"is past the limit of {MOST_SOURCE:,} characters of code and text")
    return typed


def _cells_of(notebook: Notebook) -> list[object]:
    worksheets = notebook.get("worksheets")  # nbformat 3
    sheets = worksheets if isinstance(worksheets, list) else [notebook]
    lists = [sheet["cells"] for sheet in sheets if isinstance(sheet, dict) and isinstance(sheet.get("cells"), list)]
    if not lists:
        raise Unreadable("is JSON, but not a notebook: it has no cells")
    return [cell for cells in lists for cell in cells]


def _typed(cell: Cell) -> TypedCell:
    def field(holder: object, name: str) -> object:
        return holder.get(name) if isinstance(holder, dict) else None

    source = cell.get("source", cell.get("input"))
    source = "".join(line for line in source if isinstance(line, str)) if isinstance(source, list) else source
    source = re.sub(r"\r\n?", "\n", source if isinstance(source, str) else "").encode(errors="replace").decode()
    pictures: tuple[Picture, ...] = ()
    if cell.get("cell_type") != "code":
        pictures = pasted_pictures(source, cell.get("attachments"))
        source = INLINE.sub("", source)
    nbgrader = field(cell.get("metadata"), "nbgrader")
    ids = (
        field(nbgrader, "grade_id"),
        cell.get("id"),
        field(cell.get("metadata"), "id"),
    )  # Colab uses the last
    passed = []
    for output in cell["outputs"] if isinstance(cell.get("outputs"), list) else ():
        checks = field(field(output, "metadata"), "selfcheck")
        for task, said in checks.items() if isinstance(checks, dict) else ():
            if field(said, "state") == "right":
                passed.append((task, str(field(said, "source") or "")))
    return TypedCell(
        cell["cell_type"] if cell.get("cell_type") in ("code", "raw") else "markdown",
        source.removeprefix("\ufeff"),
        tuple(each for each in ids if isinstance(each, str)),
        str(field(nbgrader, "checksum") or ""),
        tuple(passed),
        pictures,
    )
