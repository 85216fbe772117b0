"""The grade sheets that Canvas and Moodle take back.

Both apply every cell that they are sent, a blank one too. So an upload holds only the rows that
get a mark, and only the columns that name the student or hold that mark.
"""

import csv
import io
import re
from collections.abc import Sequence

from ..errors import HousefitError
from .identity import squashed
from .rosters import is_points_row, whole_number
from .sheets import Row, Sheet

CANVAS_COLUMNS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
MOODLE_COLUMNS = (
    *("identifier", "full name", "id number", "email address", "status", "group", "grade", "maximum grade"),
    *("grade can be changed", "last modified submission", "last modified grade"),
)
# Three digits after the only mark could be thousands or decimals, and so match only before an exponent.
MAXIMUM = re.compile(r"(\d+|\d{1,3}(?:[,.\s]\d{3})+(?=[.,]\d))(?:[.,](\d{1,2}|\d{3}(?=[Ee])|\d{4,}))?([Ee]\+?\d\d?)?")
ADVICE = {
    "Canvas": ["Upload the marks with Grades > Import, and the feedback with Re-Upload Submissions."],
    "Moodle": [
        "Upload the marks first, with Upload grading worksheet, then the feedback with Upload multiple feedback files.",
        "Moodle skips a row whose grade has changed since this worksheet was downloaded, by an earlier upload too. "
        "To send corrections, export from a fresh worksheet, or tick "
        '"Allow updating records that have been modified more recently in Moodle than in the spreadsheet".',
    ],
}


class Upload:
    """One assignment's marks, in the form of the sheet that the LMS gave."""

    def __init__(self, sheet: Sheet, assignment: str, title: str | None) -> None:
        self._sheet, self.lms = sheet, sheet.lms
        if sheet.lms == "Moodle":
            (self.column,) = sheet.columns("grade")
        elif sheet.lms == "Canvas":
            self.column = _canvas_column(sheet, assignment, title)
        else:
            raise HousefitError(
                f"{sheet.name} is neither a Canvas gradebook (columns Student, ID, "
                "Section) nor a Moodle worksheet (Identifier, Grade)."
            )
        self._points_rows = [row for row in sheet.rows if is_points_row(sheet, row)][:1]
        cells = (cell.strip() for row in sheet.rows for cell in row)
        self._decimal_comma = sheet.delimiter != "," and any(re.fullmatch(r"\d+,\d+", cell) for cell in cells)
        self.rows: list[Row] = []

    def is_excused(self, row: Row) -> bool:
        return row[self.column].strip().lower() in ("ex", "excused")

    def is_locked(self, row: Row) -> bool:
        return self._sheet.cell(row, "grade can be changed").lower() == "no"

    def add(self, row: Row, share: float) -> None:
        score = f"{share * self._maximum(row):.2f}"
        if self._decimal_comma:
            score = score.replace(".", ",")
        self.rows.append([*row[: self.column], score, *row[self.column + 1 :]])

    def as_csv(self) -> bytes:
        sheet, delimiter = self._sheet, self._sheet.delimiter
        if sheet.lms == "Moodle":
            columns = sorted(sheet.columns(*MOODLE_COLUMNS))
            table = [[row[column].strip() for column in columns] for row in (sheet.header, *self.rows)]
        else:
            table = _canvas_table(sheet, [*self._points_rows, *self.rows], self.column)
        if delimiter == "|" or (delimiter == "\t" and sheet.lms == "Canvas"):  # which that LMS cannot read
            delimiter = ","
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows([_inert(cell) for cell in row] for row in table)
        return text.getvalue().encode("utf-8-sig" if sheet.needs_mark else "utf-8")

    def _maximum(self, row: Row) -> float:
        sheet = self._sheet
        if sheet.lms == "Moodle":
            where, text = "Maximum Grade", sheet.cell(row, "maximum grade")
        elif self._points_rows:
            where, text = "the Points Possible row", self._points_rows[0][self.column].strip()
        else:
            raise HousefitError(f"{sheet.name} has lost its Points Possible row. Export it again from Canvas.")
        number = MAXIMUM.fullmatch(text)
        maximum = float(re.sub(r"\D", "", number[1]) + f".{number[2] or 0}{number[3] or ''}") if number else 0
        if not maximum:
            raise HousefitError(
                f"{sheet.name}: {where} reads {text!r} for {sheet.header[self.column].strip()}. Marks are scaled to "
                "it, so it must be a plain number above 0, such as 10.00."
            )
        return maximum


def _inert(cell: str) -> str:
    """Text that no spreadsheet takes for a formula. Moodle writes a lone dash for "never"."""
    return f"'{cell}" if re.match(r"\s*[=+@]|\s*-.", cell) else cell


def _canvas_table(sheet: Sheet, rows: Sequence[Row], grades: int) -> list[Row]:
    """Canvas reads its first columns by position, and most sites cannot import a name in two."""
    titles = [title for title in CANVAS_COLUMNS if sheet.columns(title)]
    table = [["Student", *titles, sheet.header[grades].strip()]]
    for row in rows:
        parts = [row[column] for column in sheet.columns("student") or sheet.columns("last name", "first name")]
        name = ", ".join(filter(None, parts))
        cells = {title: sheet.cell(row, title) for title in titles}
        cells["ID"] = whole_number(cells["ID"], sheet, name)  # not as a spreadsheet shows it, such as 1,015
        table.append([name, *cells.values(), row[grades].strip()])
    return table


def _canvas_column(sheet: Sheet, assignment: str, title: str | None) -> int:
    titles = {}
    for place, text in enumerate(sheet.header):
        if numbered := re.fullmatch(r"\s*(.*?)\s*\(\d+\)\s*", text):
            titles[place] = squashed(numbered[1])
    wanted = squashed(title or assignment)
    fitting = [place for place, text in titles.items() if wanted in (text, squashed(sheet.header[place]))]
    if not fitting:  # "hw1" is part of "HW 1: loops", but not of "HW 10"
        fitting = [place for place, text in titles.items() if re.search(rf"{re.escape(wanted)}(?!(?<=\d)\d)", text)]
    if len(fitting) != 1:
        choices = ", ".join(repr(sheet.header[place]) for place in fitting or titles) or "none"
        raise HousefitError(
            f"{sheet.name}: cannot tell which column is {title or assignment}. Name one with --column. "
            f"It has: {choices}."
        )
    return fitting[0]
