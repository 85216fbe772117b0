"""What the rows of a sheet say: who each student is, their group, and when they handed in."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from ..errors import HousefitError
from .identity import RANKS, Identity, Key, Kind
from .sheets import EMAILS, FIRST_NAMES, LAST_NAMES, LOGINS, NAMES, NUMBERS, Row, Sheet, tidy

GROUPS = ("group", "group name", "team", "team name", "group id", "group code", "group number")
TIMES = (
    *("last modified submission", "submitted at", "submitted on", "submitted", "date submitted", "time submitted"),
    *("submission time", "submission date", "handed in", "hand in time", "timestamp", "time"),
)
ROUNDED = re.compile(r"(?i)\d([.,]\d+)?E\+\d+")  # a long number, as a spreadsheet shows and saves it
NOT_A_GROUP = re.compile(
    r"(?i)#?n/?a|#\w+[!?]|nan?|null|none|no( group| team)?|tb[ad]|(un|not )assigned|alone|solo|individual(ly)?"
)
SUMMARIES = ("total", "totals", "grandtotal", "average")  # what starts a row below the students


@dataclass(frozen=True)
class Listed:
    """One student's row."""

    who: Identity
    row: Row
    group: str = ""
    time: str = ""
    draft: bool = False
    bare_id: str = ""  # from a column whose title does not say what kind of id it holds


def students_on(sheet: Sheet, assignment: str) -> list[Listed]:
    """The rows that are about someone. A value that several students share is dropped from their keys."""
    listed = []
    for row in sheet.rows:
        if tidy(next(cell for cell in row if cell.strip())) in SUMMARIES and not sheet.cell(row, *GROUPS, *EMAILS):
            continue
        if who := _identity(sheet, row, assignment):
            time = sheet.cell(row, *TIMES)
            draft = sheet.lms == "Moodle" and tidy(sheet.cell(row, "status")).startswith("draft")
            if not re.search(r"\d", time):
                time = ""
            bare_id = _unguarded(_bare_id(sheet, row)).casefold()
            group = sheet.cell(row, *GROUPS)
            if not group.strip("-\u2013\u2014./? "):  # a dash and the like stand for an empty cell
                group = ""
            listed.append(Listed(who, row, group, time, draft, bare_id))
    if not listed:
        raise HousefitError(f"{sheet.name} lists no students.")
    holders = Counter(key for who in {each.who for each in listed} for key in who.keys)
    shared = {key for key, count in holders.items() if count > 1}
    for key in shared:
        if key.kind in RANKS[0]:
            raise HousefitError(f"{sheet.name} gives {key.value} to several students. Export it again from the LMS.")
    return [_without(each, shared) for each in listed]


def is_points_row(sheet: Sheet, row: Row) -> bool:
    return tidy(sheet.cell(row, "student", "last name")) == "pointspossible"


def _bare_id(sheet: Sheet, row: Row) -> str:
    """What may be an id on a sheet that someone typed. One word under `student` may also be a name."""
    if sheet.lms or sheet.columns(*LOGINS, "canvas user id"):
        return ""
    if text := sheet.cell(row, "id", "user id", "student id"):
        return text
    student = sheet.cell(row, "student")
    return "" if re.search(r"[\s,]", student) else student


def _identity(sheet: Sheet, row: Row, assignment: str) -> Identity | None:
    name = sheet.cell(row, *NAMES)
    login = sheet.cell(row, *LOGINS) if sheet.lms == "Canvas" else sheet.cell(row, *LOGINS, "id")
    spellings: tuple[str, ...] = ()
    if name == _bare_id(sheet, row) and re.search(r"[\d_@]", name):
        name, login, spellings = sheet.cell(row, "full name", "name"), name, (name,)  # no name looks so
    if not name:
        first, last = sheet.cell(row, *FIRST_NAMES), sheet.cell(row, *LAST_NAMES)
        name = f"{last}, {first}" if sheet.lms == "Canvas" else f"{first} {last}"
    name = " ".join(_unguarded(name).split())
    written = {Kind.LOGIN: login, Kind.NUMBER: sheet.cell(row, *NUMBERS), Kind.EMAIL: sheet.cell(row, *EMAILS)}
    usable = {kind: _unguarded(text) for kind, text in written.items() if re.search(r"\w", text)}
    usable = {kind: text for kind, text in usable.items() if not ROUNDED.fullmatch(text)}
    keys = [Key(kind, text.casefold()) for kind, text in usable.items()]
    if sheet.lms == "Moodle" or sheet.cell(row, "identifier").startswith("Participant "):
        participant = re.search(r"\d+$", sheet.cell(row, "identifier"))
        if not participant:
            return None
        keys.append(Key(Kind.PARTICIPANT, participant[0], assignment))
    elif sheet.lms == "Canvas" or sheet.columns("canvas user id"):
        user = whole_number(sheet.cell(row, "canvas user id", "id"), sheet, name)
        if sheet.lms == "Canvas" and (not user or name == "Student, Test"):  # the account behind Student View
            return None
        if user:
            keys.append(Key(Kind.CANVAS, user))
    if not re.search(r"\w", name):
        name = ""
    if not keys and not name:
        if rounded := [text for text in written.values() if ROUNDED.fullmatch(text)]:
            raise HousefitError(
                f"{sheet.name}: a spreadsheet has rounded a student's number to {rounded[0]}, and nothing else "
                "names them. Export the sheet again, or save that column as text."
            )
        return None
    wanted_id = usable.get(Kind.LOGIN, "")
    if not wanted_id and sheet.columns("student id") and not sheet.lms:
        wanted_id = usable.get(Kind.NUMBER, "")
    return Identity(tuple(keys), (name,) if name else (), spellings, wanted_id)


def _unguarded(text: str) -> str:
    """Text without what is put around it to keep a spreadsheet from changing it."""
    return re.sub(r"""^="(.*)"$|^'(\d+)$|^(\d+)\.0$""", r"\1\2\3", text)


def _without(listed: Listed, shared: set[Key]) -> Listed:
    who = listed.who
    dropped = {key.value for key in who.keys if key in shared}
    who = replace(who, keys=tuple(key for key in who.keys if key not in shared))
    if who.wanted_id.casefold() in dropped:
        who = replace(who, wanted_id="")
    return replace(listed, who=who, bare_id="" if listed.bare_id in dropped else listed.bare_id)


def whole_number(text: str, sheet: Sheet, name: str) -> str:
    number = re.fullmatch(r"'?(\d+|\d{1,3}(?:[,.\s']\d{3})+)(?:[.,]0{1,2})?", text)
    if number:
        return re.sub(r"\D", "", number[1]).lstrip("0")
    if re.search(r"\d", text):
        raise HousefitError(
            f"{sheet.name}: the ID of {name} reads {text!r}, not a whole number. Export the sheet again from the LMS."
        )
    return ""
