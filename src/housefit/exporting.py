"""Fills in an LMS's grade sheet, and packs the feedback under the names that it takes back."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .assignment import Assignment
from .errors import HousefitError
from .files import as_zip, write_file
from .handins.register import Register
from .lms.sheets import Sheet
from .results import Standing, Submission

EXCUSED = ("ex", "excused")


@dataclass
class Exported:
    column: str
    filled: int = 0
    feedback: Path | None = None
    lists: dict[str, list[str]] = field(default_factory=dict)  # whom to look at, by reason

    def mention(self, reason: str, who: str) -> None:
        self.lists.setdefault(reason, []).append(who)


def export(
    assignment: Assignment,
    sheet: Sheet,
    standings: Sequence[Standing],
    submissions: Sequence[Submission],
    out: Path,
    title: str | None,
) -> Exported:
    column = grade_column(sheet, assignment, title)
    done = Exported(sheet.header[column].strip())
    rows = [(row, who) for row in sheet.rows if (who := sheet.identity(row, assignment.name))]
    if not rows:
        raise HousefitError(f"{sheet.name} lists no students.")
    ids = Register(assignment.course).find([who for _, who in rows])
    by_id = {each.student.id: each for each in standings if each.status != "missing"}
    decimal_comma = sheet.delimiter != "," and any(
        re.fullmatch(r"\d+,\d+", cell.strip()) for row in sheet.rows for cell in row
    )
    for (row, who), id in zip(rows, ids, strict=True):
        standing, name = by_id.get(id or ""), who.name or next(iter(who.keys.values()))
        if row[column].strip().lower() in EXCUSED:
            done.mention("Excused, and left so", name)
        elif standing is None:
            done.mention("On the sheet, with no submission", name)
        elif standing.total is None:
            done.mention("No mark, so left as it was", name)
        else:
            score = f"{standing.total / (assignment.points or 1) * _maximum(sheet, row, column):.2f}"
            row[column] = score.replace(".", ",") if decimal_comma else score
            done.filled += 1
            if standing.status == "needs-review":
                done.mention("Filled in, but needs review", name)
    for id in sorted(by_id.keys() - set(ids)):
        done.mention("Handed in, but not on the sheet", id)

    text = io.StringIO()
    csv.writer(text, delimiter=sheet.delimiter).writerows([sheet.header, *sheet.rows])
    out.parent.mkdir(parents=True, exist_ok=True)
    write_file(out, text.getvalue().encode("utf-8-sig" if sheet.marked_utf8 else "utf-8"), out.parent)
    on_sheet = {id: who for (_, who), id in zip(rows, ids, strict=True)}
    pages = {}
    for submission in (each for each in submissions if each.student.id in on_sheet):
        prefix, who = submission.return_as, on_sheet[submission.student.id]
        if sheet.lms == "Moodle" and not prefix.endswith("/"):
            folder = re.sub(r"[^\w .-]", "", who.name)
            prefix = f"{folder}_{who.keys[f'moodle-{assignment.name}']}_assignsubmission_file_/"
        if not prefix or prefix.endswith("/") != (sheet.lms == "Moodle"):
            done.mention("No feedback packed, because the work did not come from Canvas", submission.student.id)
            continue
        for page in sorted(assignment.course.feedback(submission.student.id, assignment.name).glob("*.html")):
            pages[f"{prefix}{page.stem}-feedback.html"] = page.read_bytes()
    done.feedback = out.with_name(f"{out.stem}-feedback.zip")
    write_file(done.feedback, as_zip(pages), out.parent)
    return done


def grade_column(sheet: Sheet, assignment: Assignment, title: str | None) -> int:
    if not sheet.lms:
        raise HousefitError(
            f"{sheet.name} is neither a Canvas gradebook (columns Student, ID, "
            "Section) nor a Moodle worksheet (Identifier, Grade)."
        )
    if sheet.lms == "Moodle":
        return sheet.column("grade") or 0

    def squashed(text: str) -> str:
        return re.sub(r"[\W_]", "", text).casefold()

    titles = {
        place: found[1]
        for place, text in enumerate(sheet.header)
        if (found := re.fullmatch(r"\s*(.*?)\s*\(\d+\)\s*", text))
    }
    wanted = squashed(title or assignment.name)
    exact = [place for place, text in titles.items() if wanted in (squashed(text), squashed(sheet.header[place]))]
    fitting = exact or [place for place, text in titles.items() if wanted in squashed(text)]
    if not fitting and not title and len(titles) == 1:
        others = [squashed(name) for name in assignment.course.assignments()]
        fitting = [place for place, text in titles.items() if not any(name in squashed(text) for name in others)]
    if len(fitting) != 1:
        choices = ", ".join(repr(sheet.header[place]) for place in fitting or titles) or "none"
        raise HousefitError(
            f"{sheet.name}: cannot tell which column is {title or assignment.name}. Name one with --column. It has: "
            f"{choices}."
        )
    return fitting[0]


def _maximum(sheet: Sheet, row: list[str], column: int) -> float:
    if sheet.lms == "Canvas":
        row = next(filter(sheet.is_points_row, sheet.rows), [])
        if not row:
            raise HousefitError(f"{sheet.name} has lost its Points Possible row. Export it again from Canvas.")
    text = row[column].strip() if sheet.lms == "Canvas" else sheet.cell(row, "maximum grade")
    # Three digits after the only mark could be thousands or decimals, and so do not match.
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[,.\s]\d{3})+(?=[.,]\d))(?:[.,](\d{1,2}|\d{4,}))?([Ee]\+?\d\d?)?", text)
    maximum = float(re.sub(r"\D", "", number[1]) + f".{number[2] or 0}{number[3] or ''}") if number else 0
    if not maximum:
        where = "Maximum Grade" if sheet.lms == "Moodle" else "the Points Possible row"
        raise HousefitError(
            f"{sheet.name}: {where} reads {text!r} for {sheet.header[column].strip()}. Marks are scaled to it, "
            "so it must be a plain number above 0, such as 10.00."
        )
    return maximum
