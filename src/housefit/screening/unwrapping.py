"""Opens a file, and every file inside it, as text. Formats are known by their content, never by their names."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from threading import Lock
from typing import IO, Any

from ..errors import Unreadable

BLOCK_BYTES = 1_000_000  # searched at a time, so that memory does not grow with what an archive holds
OVERLAP = 10_000  # characters that a block repeats from the last, so that no line is cut in two
MOST_WHOLE_BYTES = 250_000_000  # of an inner file that can only be opened whole
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_DEPTH = 8

# Each of these is matched against a file's first bytes.
TAR = re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL)
ZIP = re.compile(rb"PK\x03\x04")
PDF = re.compile(rb"\s*%PDF-")
ZLIB = re.compile(rb"x[\x01\x9c\xda]")
COMPRESSED: dict[bytes, Any] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00|\x5d\x00\x00..\xff{8}": lzma.open,
}
CLOSED = {
    rb"7z\xbc\xaf\x27\x1c": "a 7z archive",
    rb"Rar!\x1a\x07": "a RAR archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"\x04\x22\x4d\x18": "an LZ4 archive",
    rb"LZIP\x01|MSCF\x00|\x1f\x9d\x90|PK\x07\x08": "an archive of a rare kind",
    rb"PACK\x00\x00\x00|# v\d git bundle": "a Git history",
    rb"..\r\n[\x00-\x03]\x00{3}(.{4}){1,2}[\xe3c]": "compiled Python",
    rb"Salted__|age-encryption\.org/|-----BEGIN (PGP MESSAGE|AGE ENCRYPTED)|\x8c\x0d\x04": "encrypted",
    rb"\xd0\xcf\x11\xe0.*E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00": "an encrypted Office document",
}
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, UnicodeDecodeError)
NOT_ASCII_TEXT = bytes([0, *range(128, 256)])
PDFIUM = Lock()  # the library must not be used by two threads at once

Place = tuple[str, ...]  # the names that lead to a file through archives; empty for the outermost one


class Kind(Enum):
    TEXT = "text"
    WRAPPER = "wrapper"  # what it holds follows, as further pieces
    PICTURE = "picture"
    BINARY = "binary"  # only the plain text in it can be read
    SCAN = "scan"  # a PDF without text


@dataclass(frozen=True)
class Piece:
    """A small file, or a block of a large one. A file's pieces come one after another."""

    place: Place
    kind: Kind
    text: str = ""
    raw: bytes = b""


def pieces_of(content: bytes) -> Iterator[Piece]:
    """Raises Unreadable on meeting something that cannot be looked into."""
    unpacked = 0
    for piece in _unwrap(io.BytesIO(content), (), depth=0):
        unpacked += len(piece.raw)
        if unpacked > MOST_UNPACKED_BYTES:
            raise Unreadable(f"unpacks to more than {MOST_UNPACKED_BYTES // 10**9} GB")
        yield piece


def said_of(place: Place, fact: str) -> str:
    """A fact about an inner file, as it is said of the outermost one."""
    if place:
        return f"contains {'/'.join(place)}, which {fact}"
    return fact


def _unwrap(file: IO[bytes], place: Place, depth: int) -> Iterator[Piece]:
    if depth > MOST_DEPTH:
        raise Unreadable(f"is packed more than {MOST_DEPTH} deep")
    try:
        head = file.read(BLOCK_BYTES)
        for signature, description in CLOSED.items():
            if re.match(signature, head, re.DOTALL):
                raise Unreadable(said_of(place, f"is {description}"))
        if PDF.match(head):
            yield from _unwrap_pdf(_whole(file, place), place, depth)
            return
        is_wrapper = False
        for inner_place, inner_file in _inner_files(file, head, place):
            if not is_wrapper:
                yield Piece(place, Kind.WRAPPER, raw=head)
                is_wrapper = True
            yield from _unwrap(inner_file, inner_place, depth + 1)
        if not is_wrapper:
            yield from _blocks(file, head, place)
    except DAMAGE as error:
        raise Unreadable(said_of(place, f"is a damaged archive ({error})")) from None


def _inner_files(file: IO[bytes], head: bytes, place: Place) -> Iterator[tuple[Place, IO[bytes]]]:
    """What an archive or a compressed file holds. Any other file holds nothing, and is left where it was."""
    if TAR.match(head):
        file.seek(0)
        with tarfile.open(fileobj=file, mode="r:") as tar:
            for member in tar:
                if member.isfile() and (inner := tar.extractfile(member)):
                    yield (*place, member.name), _rewindable(inner, member.size)
    elif ZIP.match(head):
        yield from _zip_members(_whole(file, place), place)
    elif ZLIB.match(head):
        inflated = zlib.decompressobj().decompress(_whole(file, place), MOST_WHOLE_BYTES + 1)
        yield place, io.BytesIO(_within_limit(inflated, place))
    else:
        for signature, open_compressed in COMPRESSED.items():
            if re.match(signature, head, re.DOTALL):
                file.seek(0)
                with open_compressed(file) as inner:
                    yield place, inner


def _rewindable(member: IO[bytes], size: int) -> IO[bytes]:
    """Going back in a compressed tar unpacks it again from its start, so members are held in memory if they fit."""
    if size > MOST_WHOLE_BYTES // 10:
        return member
    return io.BytesIO(member.read())


def _zip_members(content: bytes, place: Place) -> Iterator[tuple[Place, IO[bytes]]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.infolist():
                inner_place = (*place, entry.filename)
                if entry.flag_bits & 1:
                    raise Unreadable(said_of(inner_place, "is encrypted"))
                with archive.open(entry) as inner:
                    yield inner_place, inner
    except (NotImplementedError, ValueError):
        raise Unreadable(said_of(place, "is a damaged zip, or one of a rare kind")) from None


def _whole(file: IO[bytes], place: Place) -> bytes:
    if isinstance(file, io.BytesIO):
        return file.getvalue()
    file.seek(0)
    return _within_limit(file.read(MOST_WHOLE_BYTES + 1), place)


def _within_limit(content: bytes, place: Place) -> bytes:
    if len(content) > MOST_WHOLE_BYTES:
        raise Unreadable(said_of(place, f"is larger than {MOST_WHOLE_BYTES // 10**6} MB"))
    return content


def _unwrap_pdf(content: bytes, place: Place, depth: int) -> Iterator[Piece]:
    import pypdfium2  # most assignments have no PDF

    try:
        with PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            pages = []
            for page in document:
                pages.append(page.get_textpage().get_text_range())
                page.close()
            attached = {}
            for index in range(document.count_attachments()):
                attachment = document.get_attachment(index)
                attached[attachment.get_name()] = bytes(attachment.get_data())
    except pypdfium2.PdfiumError:
        raise Unreadable(said_of(place, "is an encrypted or damaged PDF")) from None
    text = "\n".join(pages)
    yield Piece(place, Kind.TEXT if text.strip() else Kind.SCAN, text, content)
    for name, attached_content in attached.items():
        yield from _unwrap(io.BytesIO(attached_content), (*place, name), depth + 1)


def _blocks(file: IO[bytes], head: bytes, place: Place) -> Iterator[Piece]:
    encoding = json.detect_encoding(head)  # UTF-8, UTF-16 or UTF-32, with or without a byte order mark
    kind = _kind(head, encoding)
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    block, repeated = head, ""
    while block:
        if kind is Kind.TEXT:
            text = repeated + decoder.decode(block)
        else:
            text = repeated + block.translate(None, NOT_ASCII_TEXT).decode()
        yield Piece(place, kind, text, block)
        block, repeated = file.read(BLOCK_BYTES), text[-OVERLAP:]


def _kind(head: bytes, encoding: str) -> Kind:
    sample = head[:4096].decode(encoding, errors="replace")
    if "\0" not in sample and sample.count("\N{REPLACEMENT CHARACTER}") <= len(sample) / 5:
        return Kind.TEXT
    from PIL import Image  # most assignments have no binary file

    try:
        Image.open(io.BytesIO(head), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]).close()
    except (OSError, ValueError, Image.DecompressionBombError):
        return Kind.BINARY
    return Kind.PICTURE
