"""The flow of an export: match a grade sheet with the class, fill it in, and pack the feedback."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .assignment import Assignment
from .errors import HousefitError
from .files import as_zip, write_file
from .gradebook.book import read_book
from .gradebook.decisions import marked_without_work
from .gradebook.lateness import Deadlines
from .handins.collection import Handins
from .handins.counting import Counting
from .handins.history import History
from .handins.importing import Sources
from .handins.participants import assignment_of, downloaded_scopes, in_scope, numberings, worksheet_scope
from .handins.register import Register
from .lms.identity import Kind
from .lms.returns import canvas_file, moodle_folder
from .lms.rosters import Listed, students_on
from .lms.sheets import Sheet, read_sheet
from .lms.uploads import ADVICE, Upload
from .pages.feedback import FeedbackWriter
from .publishing import opened, publish, read_handins
from .results import ReturnAddress, Standing, Submission

ANONYMOUS = (
    "This was graded anonymously, so nothing says whose marks they are, and Canvas imports none until the names are "
    "shown. Type them into SpeedGrader from grades.csv. Or, once the names are shown, take this import back with "
    "`housefit undo`, grade a new download and export again."
)


@dataclass
class Exported:
    column: str
    filled: int = 0
    feedback: Path | None = None
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # whom to look at, by reason
    advice: list[str] = field(default_factory=list)


def export(assignment: Assignment, sheet_path: Path, out: Path, title: str | None) -> Exported:
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise HousefitError(f"Canvas and Moodle import only CSV. Give -o a name such as {out.stem}.csv.")
    sheet = read_sheet(sheet_path)
    if out.exists() and out.samefile(sheet_path):
        raise HousefitError(f"The upload would replace {sheet.name}, and holds only part of it. Give -o another name.")
    upload, rows = Upload(sheet, assignment.name, title), students_on(sheet, assignment.name)
    done = Exported(sheet.header[upload.column].strip())
    handins = read_handins(assignment)
    if not Counting(handins.history).collection().submissions:
        raise HousefitError(f"Nothing has been handed in for {assignment.name}. Run `housefit grade` first.")
    if sheet.lms == "Moodle" and any(row.group for row in rows) and not handins.history.groups:
        _learn_teams(handins, sheet_path, rows, done)
    counting = Counting(handins.history)
    on_sheet = _match(counting, sheet, rows, done, _marked_without_work(assignment))
    with opened(assignment, handins) as (book, collection):
        if sheet.lms == "Moodle":
            _refuse_unread_times(sheet_path, on_sheet, counting, Deadlines(book))
        standings = {each.student.id: each for each in publish(book, collection).standings}
        _fill_in(upload, on_sheet, standings, done)
        wanted = []
        for each in collection.submissions:
            if counting.register.people[each.student.id].values(Kind.ANONYMOUS):
                done.advice = [ANONYMOUS]
            elif each.student.id not in on_sheet:
                done.lists["Handed in, but not on the sheet"].append(each.student.id)
                continue
            if not standings[each.student.id].is_unfinished:  # its page shows a total that is too low
                wanted.append(each)
        pages = _feedback_files(assignment, sheet.lms, wanted, on_sheet, standings, done)
    out.parent.mkdir(parents=True, exist_ok=True)
    feedback = out.with_name(f"{out.stem}-feedback.zip")
    for path, is_written in ((out, upload.rows), (feedback, pages)):
        if path.exists() and not is_written:
            done.lists["Already there, and not from this export, so do not upload"].append(path.name)
    if upload.rows:
        write_file(out, upload.as_csv(), out.parent)
        done.advice += ADVICE[sheet.lms]
    if pages:
        done.feedback = feedback
        write_file(done.feedback, as_zip(pages), out.parent)
    return done


def _marked_without_work(assignment: Assignment) -> set[str]:
    with read_book(assignment) as book:
        return marked_without_work(book) if book else set()


def _learn_teams(handins: Handins, sheet: Path, rows: Sequence[Listed], done: Exported) -> None:
    """A team download that was graded without its worksheet gets its members now."""
    counting = Counting(handins.history)
    groups = dict.fromkeys((row.group for row in rows), ())
    counting.register.recognise_teams(handins.history.assignment, groups)
    if any(counting.register.people[id].values(Kind.TEAM) for id in counting.piles):
        _own_scope(sheet.name, rows, handins.history, counting.register)
        handins.take_in(Sources(roster=sheet))
        done.lists["Teams whose members were read from this worksheet"] = sorted(handins.history.groups)


def _own_scope(sheet: str, rows: Sequence[Listed], history: History, register: Register) -> str:
    """The scope of a Moodle worksheet's numbers, which has to be this assignment's."""
    name, known = history.assignment, numberings(register.people.values())
    scope = worksheet_scope([row.who for row in rows], name, known, downloaded_scopes(history))
    if assignment_of(scope) != name:
        raise HousefitError(
            f"{sheet} has the participant numbers of {assignment_of(scope)}, so uploading it would overwrite the "
            f"grades there. Download the grading worksheet of {name} from Moodle."
        )
    return scope


def _match(
    counting: Counting, sheet: Sheet, rows: Sequence[Listed], done: Exported, marked: set[str]
) -> dict[str, Listed]:
    """The row of each student who has handed in, or is `marked` without."""
    register = counting.register
    rows = list({row.who: row for row in rows}.values())
    records = [row.who for row in rows]
    if sheet.lms == "Moodle":
        scope = _own_scope(sheet.name, rows, counting.history, register)
        records = [in_scope(who, scope) for who in records]
    matches = register.find(records, {})
    for match in matches:  # it does not matter which of two a row is, if neither has a mark to send
        if not any(map(counting.choice, match.candidates)) and marked.isdisjoint(match.candidates):
            match.candidates = set()
    register.refuse_doubts(records, matches, sheet.name)
    on_sheet = {}
    for row, match in zip(rows, matches, strict=True):
        if match.id and (counting.submission(match.id) or match.id in marked):
            on_sheet[match.id] = row
            if not match.proven:
                done.lists["Matched by name alone"].append(f"{_name(row)} as {match.id}")
        else:
            done.lists["On the sheet, with no submission"].append(_name(row))
    return on_sheet


def _refuse_unread_times(sheet: Path, on_sheet: dict[str, Listed], counting: Counting, deadlines: Deadlines) -> None:
    """A late time may be that of newer work than we have, so it is neither applied here nor passed over."""
    known = {(id, row.time) for record in counting.history.imports for id, row in record.rows.items()}
    late = []
    for id, row in on_sheet.items():
        if row.time and (id, row.time) not in known and deadlines.may_cost_points(row.time):
            late.append(_name(row))
    if late:
        raise HousefitError(
            f"{sheet.name} shows late hand-ins that the marks do not allow for yet, such as {late[0]}'s "
            f"({len(late)} in all). Run `housefit grade {counting.history.assignment} --roster {sheet}`, with a new "
            "download if anyone has handed in since the last, and export again."
        )


def _fill_in(upload: Upload, on_sheet: dict[str, Listed], standings: dict[str, Standing], done: Exported) -> None:
    for id, row in on_sheet.items():
        standing = standings.get(id)
        if upload.is_excused(row.row):
            done.lists["Excused, and left so"].append(_name(row))
        elif upload.is_locked(row.row):
            done.lists["Locked in Moodle, so left as it was"].append(_name(row))
        elif standing is None or standing.total is None:
            done.lists["No mark, so left as it was"].append(_name(row))
        elif standing.is_unfinished:
            done.lists["Left out until their written answers are marked, in `housefit review`"].append(_name(row))
        else:
            upload.add(row.row, standing.total / (standing.maximum or 1))
            done.filled += 1
            if standing.status == "needs-review":
                done.lists["Filled in, but needs review"].append(_name(row))
            if row.draft:
                done.lists["Filled in, but Moodle lists the work as a draft"].append(_name(row))
            if upload.lms == "Moodle" and standing.total == 0:
                done.lists["A zero, which some versions of Moodle skip"].append(_name(row))
            if upload.lms == "Moodle" and standing.total > standing.maximum:
                done.lists["Above the maximum, which Moodle skips"].append(_name(row))


def _feedback_files(
    assignment: Assignment,
    lms: str,
    submissions: Sequence[Submission],
    on_sheet: dict[str, Listed],
    standings: dict[str, Standing],
    done: Exported,
) -> dict[str, bytes]:
    readers: dict[ReturnAddress, list[Standing]] = defaultdict(list)
    for each in submissions:
        addresses = [address for address in each.addresses if address.prefix.endswith("/") == (lms == "Moodle")]
        if lms == "Moodle":
            folder = moodle_folder(addresses, on_sheet.get(each.student.id))
            addresses = [ReturnAddress(folder)] if folder else []
        if not addresses:
            done.lists[f"No feedback packed, because {lms} has no file of theirs to answer"].append(each.student.id)
        for address in addresses:
            readers[address].append(standings[each.student.id])
    writer = FeedbackWriter(assignment)
    files: dict[str, bytes] = {}
    for address, group in readers.items():
        ids = [each.student.id for each in group]
        notebook = (address.notebooks or [assignment.masters[0].name])[0]
        if len({repr((each.parts, each.total, each.comments)) for each in group}) > 1:
            done.lists["No feedback packed, because a group gets one file and theirs differ"] += ids
        elif lms == "Moodle":
            files |= {address.prefix + name: page for name, page in writer.pages(group[0]).items()}
        elif packed := canvas_file(address, writer.pages(group[0]), partial(writer.as_notebook, group[0], notebook)):
            files[packed[0]] = packed[1]
            if len(group) > 1:
                done.lists["One file for the group, which reaches all only in a group assignment"] += ids
        else:
            done.lists["No feedback packed, because Canvas would name it after a file that is no notebook"] += ids
    return files


def _name(row: Listed) -> str:
    return row.who.name or row.who.handle
