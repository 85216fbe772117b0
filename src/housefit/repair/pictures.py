"""Finds the pictures in a student's text: pasted into the cell, or handed in beside the notebook."""

import base64
import binascii
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from ..screening.secrets import PICTURE

INLINE = re.compile(r"data:image/[\w+]+;base64,([\w+/=]+)")  # Colab pastes pictures into the text itself
# SVG is missing on purpose: it can hold script.
SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
MOST_TEXT = 20_000  # of a cell, that is searched for links
MOST_LINKED = 20  # in one cell
MOST_LINKED_BYTES = 10_000_000  # of those together


@dataclass(frozen=True)
class Picture:
    kind: str  # its MIME type, by its content
    content: bytes

    @property
    def address(self) -> str:
        return f"data:{self.kind};base64,{base64.b64encode(self.content).decode()}"


def pasted_pictures(source: str, attachments: object) -> tuple[Picture, ...]:
    """Those that the text shows. `attachments` is whatever the student's file has under that name."""
    encoded = INLINE.findall(source)
    if isinstance(attachments, dict):
        text = unquote(source)
        for name, bundle in attachments.items():
            if f"attachment:{name}" in text and isinstance(bundle, dict):
                encoded += list(bundle.values())[:1]
    pictures = []
    for data in encoded:
        try:
            pictures += _as_picture(base64.b64decode("".join(data)))
        except (binascii.Error, TypeError, ValueError):
            continue
    return tuple(pictures)


def linked_pictures(source: str, files: Mapping[str, bytes]) -> tuple[Picture, ...]:
    links = [_file_name("".join(link)) for link in PICTURE.findall(source[:MOST_TEXT])]
    pictures, room = [], MOST_LINKED_BYTES
    for name in list(dict.fromkeys(links))[:MOST_LINKED]:
        if name in files and len(files[name]) <= room:
            pictures += _as_picture(files[name])
            room -= len(files[name])
    return tuple(pictures)


def with_pictures_inside(source: str, files: Mapping[str, bytes]) -> str:
    """Our own text, which then needs no file beside it."""
    for link in dict.fromkeys(map("".join, PICTURE.findall(source))):
        for picture in _as_picture(files.get(_file_name(link), b"")):
            source = re.sub(rf"""(?<=[("'<]){re.escape(link)}(?=[)"'>])""", picture.address, source)
    return source


def _file_name(link: str) -> str:
    return unquote(link.strip()).removeprefix("./")


def _as_picture(content: bytes) -> list[Picture]:
    return [Picture(kind, content) for start, kind in SIGNATURES.items() if content.startswith(start)]
