"""Reads a table of students from a CSV or `.xlsx` file, also after a spreadsheet has saved it again."""

import csv
import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from pathlib import Path

from ..errors import HousefitError
from ..repair.notebooks import as_text

Row = list[str]

MOST_BYTES = 20_000_000
MOST_CELLS = 5_000_000  # of a workbook, whose size says little
LOGINS = ("sis login id", "username", "user name", "login", "login id")
NUMBERS = ("sis user id", "id number", "student id", "student number", "org defined id", "user id")
NAMES = ("student", "full name", "name", "student name")
FIRST_NAMES = ("first name", "given name")
LAST_NAMES = ("last name", "surname", "family name")
EMAILS = ("email", "email address")
NAMING_TITLES = (*LOGINS, *NUMBERS, *NAMES, *FIRST_NAMES, *LAST_NAMES, *EMAILS, "id", "identifier", "canvas user id")


def tidy(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()


@dataclass
class Sheet:
    name: str
    header: Row
    rows: list[Row]  # each as long as the header
    delimiter: str = ","
    needs_mark: bool = False  # a spreadsheet would misread it as UTF-8 without a byte-order mark

    @cached_property
    def _places(self) -> dict[str, int]:
        return {tidy(title): place for place, title in reversed(list(enumerate(self.header)))}

    def columns(self, *titles: str) -> list[int]:
        """The places of those of the titles that the sheet has."""
        return [self._places[tidied] for title in titles if (tidied := title.replace(" ", "").lower()) in self._places]

    def cell(self, row: Row, *titles: str) -> str:
        """The first of these cells that is not empty, with every kind of space as one plain space."""
        for column in self.columns(*titles):
            if text := " ".join(row[column].split()):
                return text
        return ""

    @cached_property
    def lms(self) -> str:
        if len(self.columns("identifier", "grade")) == 2:
            return "Moodle"
        if len(self.columns("id", "section")) == 2 and self.columns("student", "last name"):
            return "Canvas"
        return ""


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise HousefitError(f"{path} does not exist.")
    if path.stat().st_size > MOST_BYTES:
        raise HousefitError(f"{path.name} is past the limit of {MOST_BYTES // 10**6} MB for a sheet.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(path.name, data)
    return _from_text(path.name, data)


def _from_text(name: str, data: bytes) -> Sheet:
    text = as_text(data).rstrip("\x1a\0")

    def split(delimiter: str, skip_spaces: bool = False) -> list[Row]:
        try:
            return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=skip_spaces))
        except csv.Error as error:
            raise HousefitError(f"{name} is not a CSV file: {error}.") from None

    tables = {mark: split(mark) for mark in ",;\t|" if mark == "," or mark in text}
    delimiter = max(tables, key=lambda mark: _find_header(tables[mark])[0])
    rows = tables[delimiter]
    if _overlong_row(rows):  # a space after each separator hides the quotes
        rows = split(delimiter, skip_spaces=True)
    sheet = _as_sheet(name, rows)
    if number := _overlong_row(rows):
        raise HousefitError(
            f"{name}, row {number}, has more cells than the header. Is there a {delimiter!r} outside quotes?"
        )
    sheet.delimiter = delimiter
    sheet.needs_mark = not data.isascii() and as_text(data).encode() != data
    return sheet


def _from_workbook(name: str, data: bytes) -> Sheet:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 5 * MOST_BYTES:
                raise HousefitError(f"{name} is past the limit of {5 * MOST_BYTES // 10**6} MB, unpacked, for a sheet.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            tables, room = {}, MOST_CELLS
            for tab in workbook.worksheets:
                tab.reset_dimensions()  # some programs state them wrongly
                rows = tables[tab.title] = list[Row]()
                for values in tab.iter_rows(values_only=True):
                    rows.append([_as_text(value) for value in values])
                    if (room := room - len(values) - 1) < 0:
                        raise HousefitError(f"{name} is past the limit of {MOST_CELLS:,} cells for a sheet.")
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise HousefitError(f"{name} is damaged, or is an older kind of workbook. Save it as .xlsx or CSV.") from None
    fitting = [title for title, rows in tables.items() if _find_header(rows)[0]]
    if len(fitting) > 1:
        raise HousefitError(
            f"{name} lists students on several tabs: {', '.join(fitting)}. Save the one you mean alone."
        )
    return _as_sheet(name, tables[fitting[0]] if fitting else [])


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # Past 15 digits a spreadsheet has lost some, and the exponent shows that.
        return f"{value:.0f}" if abs(value) < 1e15 else f"{value:E}"
    if isinstance(value, datetime) and value.time() == time():
        return f"{value:%Y-%m-%d}"
    return "" if value is None else str(value)


def _find_header(rows: list[Row]) -> tuple[int, int]:
    """How many titles that we know the best of the early rows has, and its place."""
    known = set(map(tidy, NAMING_TITLES))
    counts = [len(known & set(map(tidy, row))) for row in rows[:20]] or [0]
    return max(counts), counts.index(max(counts))


def _overlong_row(rows: list[Row]) -> int | None:
    start = _find_header(rows)[1]
    for number, row in enumerate(rows[start:], start=start + 1):
        if any(cell.strip() for cell in row[len(rows[start]) :]):
            return number
    return None


def _as_sheet(name: str, rows: list[Row]) -> Sheet:
    known, start = _find_header(rows)
    if not known:
        raise HousefitError(
            f"{name} has no header that names the students. It needs a column such as id, username, name or email."
        )
    header, *body = rows[start:]
    filled = [row for row in body if any(cell.strip() for cell in row) and row != header]
    sheet = Sheet(name, header, [(row + [""] * len(header))[: len(header)] for row in filled])
    _refuse_students_side_by_side(sheet)
    return sheet


def _refuse_students_side_by_side(sheet: Sheet) -> None:
    """Of two columns with one title only the first is read, which would lose the students in the other."""
    for first in sheet.columns(*NAMING_TITLES):
        for place, title in enumerate(sheet.header):
            if tidy(title) != tidy(sheet.header[first]):
                continue
            if any(row[place].strip() not in ("", row[first].strip()) for row in sheet.rows):
                raise HousefitError(
                    f"{sheet.name} has several columns called {title.strip()}, and they differ. "
                    "Give each student a row of their own, and each column a title of its own."
                )
