"""Lists the files of a folder or a zip, and of the zips inside it, without trusting any of them."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from .errors import HousefitError, Unreadable
from .files import CACHES

MOST_FILE_BYTES = 50_000_000
MOST_STUDENT_BYTES = 100_000_000
MOST_STUDENT_FILES = 2_000
MOST_DOWNLOAD_BYTES = 20_000_000_000
MOST_DOWNLOAD_FILES = 100_000
MOST_DEPTH = 3
LITTER_FOLDERS = CACHES | {"__MACOSX", ".git", ".venv", "venv", ".virtual_documents"}
LITTER_FILES = {".ds_store", "thumbs.db", "desktop.ini"}
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]  # may raise Unreadable
    refused: str = ""  # why it must not be read
    saved_at: int = 0  # of the file or its zip: it tells a download from a later one, and is no time of hand-in

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_litter(self) -> bool:
        name = self.parts[-1]
        return bool(LITTER_FOLDERS & set(self.parts)) or name.startswith("._") or name.lower() in LITTER_FILES


def entries_of(path: Path) -> list[Entry]:
    """The files of a download. A zip stays open for as long as its entries live."""
    try:
        if path.is_dir():
            entries = list(islice(folder_entries(path), MOST_DOWNLOAD_FILES + 1))
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            entries = _zip_entries(path, MOST_DOWNLOAD_FILES)
        else:
            entries = [_checked(Entry((path.name,), path.stat().st_size, partial(_read_file, path)))]
    except Unreadable as error:
        raise HousefitError(f"{path} {error}.") from None
    if not path.is_dir():
        saved_at = path.stat().st_mtime_ns
        entries = [replace(entry, saved_at=saved_at) for entry in entries]
    if (
        len(entries) > MOST_DOWNLOAD_FILES
        or sum(entry.size for entry in entries if not entry.refused) > MOST_DOWNLOAD_BYTES
    ):
        raise HousefitError(
            f"{path} is past the limit for one download ({MOST_DOWNLOAD_FILES:,} files, "
            f"{MOST_DOWNLOAD_BYTES // 10**9} GB). Grade it in parts."
        )
    return entries


def folder_entries(folder: Path, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    for item in sorted(os.scandir(folder), key=lambda each: each.name):
        parts = (*above, os.fsencode(item.name).decode(errors="replace"))
        if item.is_dir(follow_symlinks=False):
            yield from folder_entries(Path(item.path), parts)
        else:
            refused = "" if item.is_file(follow_symlinks=False) else "is a link, not a file"
            about = item.stat(follow_symlinks=False)
            read = partial(_read_file, Path(item.path))
            yield _checked(Entry(parts, about.st_size, read, refused, about.st_mtime_ns))


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None


def _checked(entry: Entry) -> Entry:
    if entry.size > MOST_FILE_BYTES:
        return replace(entry, refused=f"is past the limit of {MOST_FILE_BYTES // 10**6} MB for a file")
    if len(entry.parts) > 30 or any(len(part.encode()) > 240 for part in entry.parts) or len(entry.path) > 900:
        return replace(entry, refused="has too long a name")
    return entry


def _zip_entries(source: Path | BinaryIO, most: int) -> list[Entry]:
    try:
        # Opening a zip reads its whole list of files, so the list's size is looked at first.
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source.read()) as file:
            end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and (end[4] > most or end[5] > 250 * most):
            raise Unreadable(f"is past the limit of {most:,} files")
        archive = zipfile.ZipFile(source)
    except BROKEN_ZIP:
        raise Unreadable("is not a whole zip: it is cut short or damaged") from None
    return [_zip_entry(archive, member) for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]


def _zip_entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = tuple(part for part in name.split("/") if part not in ("", ".")) or ("unnamed",)
    refused = ""
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        refused = "has a path that leaves the archive"
    elif stat.S_ISLNK(member.external_attr >> 16):
        refused = "is a link, not a file"
    elif member.flag_bits & 1:
        refused = "is encrypted"
    elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        refused = "is not compressed in the ordinary way (deflate)"

    def read() -> bytes:
        try:
            with archive.open(member) as file:
                return file.read(member.file_size + 1)
        except BROKEN_ZIP:
            raise Unreadable("is damaged inside its zip") from None

    return _checked(Entry(parts, member.file_size, read, refused))


def load(entries: list[Entry]) -> tuple[dict[str, bytes], dict[str, str]]:
    """One student's files by path, and why each of the others could not be had."""
    loader = _Loader(MOST_STUDENT_FILES, opens_zips=False)
    loader.add(entries)
    return loader.files, loader.refused


def unpacked(files: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The same, with what each zip holds listed beside it, under the zip's name."""
    loader = _Loader(2 * MOST_STUDENT_FILES, opens_zips=True)
    loader.add([Entry(tuple(path.split("/")), 0, partial(bytes, content)) for path, content in files.items()])
    return loader.files, loader.refused


class _Loader:
    """Reads entries until one student's allowance is used up."""

    def __init__(self, most_files: int, opens_zips: bool) -> None:
        self.files: dict[str, bytes] = {}
        self.refused: dict[str, str] = {}
        self._bytes_left, self._files_left = MOST_STUDENT_BYTES, most_files
        self._opens_zips = opens_zips

    def add(self, entries: list[Entry], depth: int = 0) -> None:
        # Notebooks first, so that a heap of other files cannot crowd them out.
        for entry in sorted(entries, key=lambda each: (".ipynb" not in each.path.lower(), each.size)):
            path = entry.path
            while path in self.files:  # a zip may hold one name twice
                path = f"{path}~"
            try:
                self.files[path] = self._read(entry)
                if self._opens_zips and path.lower().endswith(".zip"):
                    self._open_zip(entry, self.files[path], depth)
            except Unreadable as error:
                self.refused[path] = str(error)

    def _read(self, entry: Entry) -> bytes:
        if entry.refused:
            raise Unreadable(entry.refused)
        if entry.size > self._bytes_left or self._files_left <= 0:
            raise Unreadable(
                f"is past the limit for one student ({MOST_STUDENT_BYTES // 10**6} MB, {MOST_STUDENT_FILES:,} files)"
            )
        self._bytes_left -= entry.size
        self._files_left -= 1
        return entry.read()

    def _open_zip(self, entry: Entry, content: bytes, depth: int) -> None:
        if depth == MOST_DEPTH:
            raise Unreadable(f"is a zip more than {MOST_DEPTH} deep")
        inside = _zip_entries(io.BytesIO(content), 10 * MOST_STUDENT_FILES)
        self.add([replace(each, parts=(*entry.parts, *each.parts)) for each in inside if not each.is_litter], depth + 1)
