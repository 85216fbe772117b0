"""Reads a roster or an LMS's grade sheet, also after a spreadsheet has saved it again."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import HousefitError
from ..repair.notebooks import as_text
from .identity import Identity

MOST_BYTES = 20_000_000
LOGINS = ("sis login id", "username", "user name", "login", "login id", "student id", "id")
NAMES = ("student", "full name", "name", "student name")
EMAILS = ("email", "email address", "e mail")
KNOWN = {*LOGINS, *NAMES, *EMAILS, "identifier", "first name", "last name", "surname"}


def _tidy(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", text).strip(" \ufeff\u200b\"'").casefold()


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[list[str]]  # each as long as the header
    delimiter: str
    marked_utf8: bool

    def column(self, *titles: str) -> int | None:
        tidied = [_tidy(title) for title in self.header]
        return next((tidied.index(title) for title in titles if title in tidied), None)

    def cell(self, row: list[str], *titles: str) -> str:
        columns = (self.column(title) for title in titles)
        return next((row[column].strip() for column in columns if column is not None and row[column].strip()), "")

    @property
    def lms(self) -> str:
        if self.column("identifier") is not None and self.column("grade") is not None:
            return "Moodle"
        return "Canvas" if None not in (self.column("student"), self.column("id"), self.column("section")) else ""

    def is_points_row(self, row: list[str]) -> bool:
        return _tidy(self.cell(row, "student")) == "points possible"

    def identity(self, row: list[str], assignment: str) -> Identity | None:
        """Whom a row is about; None for the rows that are about nobody."""
        name = (
            self.cell(row, *NAMES) or f"{self.cell(row, 'first name')} {self.cell(row, 'last name', 'surname')}".strip()
        )
        name, email = " ".join(name.split()), self.cell(row, *EMAILS).lower()
        login = self.cell(row, *(LOGINS[:-1] if self.lms == "Canvas" else LOGINS))
        keys = {"login": login, "email": email}
        if self.lms == "Canvas":
            keys["canvas"] = self._whole_number(self.cell(row, "id"), name)
            if not keys["canvas"] or name == "Student, Test":  # the account behind Canvas's Student View
                return None
        elif self.lms == "Moodle":
            participant = re.search(r"\d+$", self.cell(row, "identifier"))
            if not participant:
                return None
            keys[f"moodle-{assignment}"] = participant[0]
        elif not login and not email:
            keys["roster-name"] = name
        keys = {system: value for system, value in reversed(keys.items()) if re.search(r"\w", value)}
        return (
            Identity(
                keys,
                login or ("" if name else email.partition("@")[0]),
                name,
                email,
                self.cell(row, "sis user id", "id number"),
            )
            if keys
            else None
        )

    def _whole_number(self, text: str, name: str) -> str:
        number = re.fullmatch(r"'?(\d+|\d{1,3}(?:[,.\s']\d{3})+)(?:[.,]0{1,2})?", text)
        if number:
            return re.sub(r"\D", "", number[1]).lstrip("0")
        if re.search(r"\d", text):
            raise HousefitError(
                f"{self.name}: the ID of {name} reads {text!r}, not a whole number. "
                "Export the sheet again from the LMS."
            )
        return ""


def read_sheet(path: Path) -> Sheet:
    if not path.is_file():
        raise HousefitError(f"{path} does not exist.")
    if path.stat().st_size > MOST_BYTES:
        raise HousefitError(f"{path.name} is past the limit of {MOST_BYTES // 10**6} MB for a sheet.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise HousefitError(f"{path.name} is a workbook. Save it as CSV.")
    text = as_text(data).rstrip("\x1a\0")
    try:
        tables = {
            mark: list(csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=False))
            for mark in ",;\t|"
            if mark == "," or mark in text
        }
    except csv.Error as error:
        raise HousefitError(f"{path.name} is not a CSV file: {error}.") from None
    # The header is the early row, under some separator, with the most titles that we know.
    headers = [
        (len(KNOWN & set(map(_tidy, row))), -line, mark)
        for mark, rows in tables.items()
        for line, row in enumerate(rows[:20])
    ]
    known, line, delimiter = max(headers, key=lambda each: each[:2], default=(0, 0, ","))
    if not known:
        raise HousefitError(
            f"{path.name} has no header that names the students. It needs a column such as id, username, name or email."
        )
    header, *body = tables[delimiter][-line:]
    if not _splits_evenly(header, body):  # a space after each separator hides the quotes
        header, *body = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))[
            -line:
        ]
    rows = []
    for number, row in enumerate(body, start=2 - line):
        if not _splits_evenly(header, [row]):
            raise HousefitError(
                f"{path.name}, row {number}, has more cells than the header. Is there a {delimiter!r} outside quotes?"
            )
        if any(cell.strip() for cell in row) and row != header:
            rows.append((row + [""] * len(header))[: len(header)])
    return Sheet(
        path.name,
        header,
        rows,
        delimiter,
        not data.isascii() and (data.startswith(b"\xef\xbb\xbf") or as_text(data).encode() != data),
    )


def _splits_evenly(header: list[str], rows: list[list[str]]) -> bool:
    return not any(cell.strip() for row in rows for cell in row[len(header) :])
