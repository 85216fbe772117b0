"""Turns each of the desk's forms into a change. A form says what its sender saw, so nobody is overwritten."""

import json
import math
from collections.abc import Iterator, Sequence

from ..errors import HousefitError
from ..files import digest
from ..gradebook.book import Book
from ..gradebook.changes import Conflict, Edit, Proposal, Slots, reversal
from ..gradebook.decisions import (
    EVERYONE,
    Agreed,
    Decisions,
    Field,
    GroupMark,
    Outright,
    Place,
    Slot,
    StatedTime,
    as_stored,
)
from ..gradebook.lateness import Deadlines, read_deadline
from ..handins.alternatives import uploads
from ..pages.tables import number
from ..results import Standing
from .class_view import ClassView
from .messages import NotFound, Request
from .piles import piles_of

MOST_COMMENT = 10_000
NEW_WORK = "Other work has come from this student since you opened the page, so nothing was saved."


def scores(form: Request, view: ClassView, book: Book) -> Proposal:
    """One student's scores and comments. With `agree`, their flags are settled too."""
    student = _student(form, view)
    members = [student] if form["only_this_member"] else view.team(student)
    slots = Slots(book, view.team(student))
    edits, said = [], []
    for slot, value, words in _typed(form, view, student):
        edits.append(Edit(slot, _seen(form, f"{slot.field}:{slot.about}"), value))
        said.append(words)
        for id in members:
            theirs, flag = Slot(slot.field, id, slot.about), Slot(Field.FLAG, id, slot.about)
            if id != student:
                edits.append(Edit(theirs, slots.read(theirs), value))
            if slot.field is Field.SCORE and value is not None:
                edits.append(Edit(flag, slots.read(flag), False))
    if form["agree"]:
        if form["flags"] != flags_digest(view, [view.standing(student)]):
            raise Conflict("The flags have been settled or have changed in the meantime, so nothing was saved.")
        edits += _agreement(view, slots, view.team(student))
        said.append("agreed" if view.standing(student).total is not None else "left without a mark")
    return Proposal(", ".join(said), view.team(student), edits)


def _typed(form: Request, view: ClassView, student: str) -> Iterator[tuple[Slot, object, str]]:
    """Each field that differs from what the page showed: its slot, its value, and words for the log."""
    commented = set()
    for task in view.materials.tasks.values():
        field = f"{Field.SCORE}:{task.key}"
        if field in form.values and not _is_as_shown(form[field], _seen(form, field)):
            score = read_score(form[field], task.points)
            words = f"{task.name} back to automatic" if score is None else f"{task.name} scored {number(score)}"
            yield Slot(Field.SCORE, student, task.key), score, words
        field = f"{Field.COMMENT}:{task.comment_cell}"
        if field in form.values and field not in commented and not _is_as_shown(form[field], _seen(form, field)):
            commented.add(field)
            text = _comment(form[field])
            words = f"comment on {task.name} {_quoted(text) if text else 'removed'}"
            yield Slot(Field.COMMENT, student, task.comment_cell), text or None, words


def _is_as_shown(typed: str, stored: object) -> bool:
    return typed.split() == as_shown(stored).split()


def as_shown(stored: object) -> str:
    if isinstance(stored, int | float):
        return number(stored)
    return str(stored or "")


def agree_with_all(form: Request, view: ClassView, book: Book) -> Proposal:
    alike = flagged_alike(view, view.standing(_student(form, view)))
    if form["flags"] != flags_digest(view, alike):
        raise Conflict("The students with this flag are no longer the same, so nothing was saved.")
    students = [each.student.id for each in alike]
    edits = list(_agreement(view, Slots(book, students), students))
    return Proposal(f"agreed with {_quoted(alike[0].flags[0].text)}" if alike else "", students, edits)


def flagged_alike(view: ClassView, standing: Standing) -> list[Standing]:
    return [each for each in view.queue if each.flags == standing.flags]


def flags_digest(view: ClassView, standings: Sequence[Standing]) -> str:
    return digest(repr([(each.student.id, view.edition(each.student.id), each.flags) for each in standings]))


def _agreement(view: ClassView, slots: Slots, students: Sequence[str]) -> Iterator[Edit]:
    for id in students:
        standing, slot = view.standings[id], Slot(Field.AGREED, id)
        texts = [note.text for note in standing.flags if note.about != "not-run"]
        if not texts:
            continue
        submission = view.arrived.submissions[id]
        yield Edit(slot, slots.read(slot), Agreed(submission.edition, [*slots.decisions.agreed(submission), *texts]))
        for part in standing.parts:
            flag = Slot(Field.FLAG, id, part.mark.key)
            if slots.read(flag) and not part.waiting:
                yield Edit(flag, True, False)


def group_mark(form: Request, view: ClassView, book: Book) -> Proposal:
    task = view.task(form["cell"])
    piles = piles_of(view, task, Decisions(book, []))
    pile = next((each for each in piles if each.is_group and each.key == form["pile"]), None)
    if pile is None:
        raise Conflict("Nobody is in this group any more, so nothing was saved.")
    score, comment = read_score(form["score"], task.points), _comment(form["comment"])
    share = None if score is None else score / (task.points or 1)
    said = [] if score is None else [f"scored {number(score)}"]
    if form["agree"] and score is None:
        said.append("agreed")
        if any(note.cell == task.key for standing, _ in pile.answers for note in standing.flags):
            share = pile.example.mark.share  # a flag is settled by a score
    if comment:
        said.append(f"comment {_quoted(comment)}")
    seen, given = _seen(form, "group"), GroupMark(share, comment) if said else None
    if given is None and seen is None:
        raise HousefitError("Give a score or a comment first.")
    edits = [] if as_stored(given) == seen else [Edit(Slot(Field.GROUP_MARK, EVERYONE, pile.key), seen, given)]
    return Proposal(f"{task.name} {', '.join(said) or 'back to automatic'}", pile.students, edits)


def place(form: Request, view: ClassView, book: Book) -> Proposal:
    """Takes an answer out of its group, or puts it back."""
    student, task = _student(form, view), view.task(form["cell"])
    if not view.standing(student).parts:
        raise NotFound("That student has no answer to move.")
    out = None if form["back"] else Place(view.arrived.submissions[student].attempt, "")
    members = view.team(student)
    decisions = Decisions(book, members)
    slots = [Slot(Field.PLACE, id, task.key) for id in members]
    edits = [Edit(slot, decisions.stored(slot), out) for slot in slots if decisions.stored(slot) != as_stored(out)]
    return Proposal(f"{task.name} {'taken out of' if out else 'put back in'} its group", members, edits)


def lateness(form: Request, view: ClassView, book: Book) -> Proposal:
    student, deadlines, name = _student(form, view), Deadlines(book), view.assignment.name
    if student not in view.arrived.submissions:
        raise NotFound("That student has handed in nothing.")
    hand_in, typed = view.arrived.submissions[student].hand_in, form["late"].strip()
    days = _as_number(typed)
    if not typed:
        stated, words = None, "the time of hand-in is the LMS's again"
    elif days is None:
        time = read_deadline(typed, view.assignment.course.zone)
        stated, words = StatedTime(hand_in, time), f"handed in {deadlines.local(time)}"
    elif not 0 <= days <= 3650:
        raise HousefitError("The days late have to be from 0 to 3650. Write a time like 2027-02-01 23:59.")
    elif days and deadlines.due is None:
        raise HousefitError(f"{name} has no due date. Set one with `housefit due {name} TIME`.")
    else:
        stated, words = StatedTime(hand_in, days=days), f"days late: {days:g}" if days else "on time"
    return _for_team(form, view, book, Field.TIME, stated, words)


def outright(form: Request, view: ClassView, book: Book) -> Proposal:
    student, maximum = _student(form, view), view.assignment.points
    if view.standing(student).parts:
        raise Conflict(NEW_WORK)
    total, comment = read_score(form["total"], maximum), _comment(form["comment"])
    if total is None and (comment or _seen(form, Field.OUTRIGHT) is None):
        raise HousefitError("Give a total first. To take a mark away, empty the comment too.")
    if total is None:
        return _for_team(form, view, book, Field.OUTRIGHT, None, "the mark without a notebook was removed")
    given = Outright(view.edition(student), total / (maximum or 1), comment)
    return _for_team(form, view, book, Field.OUTRIGHT, given, f"marked {number(total)} without a notebook")


def pick(form: Request, view: ClassView, book: Book) -> Proposal:
    student = _student(form, view)
    for upload in uploads(view.arrived.counting, view.materials.examiner, student):
        for each in upload.alternatives:
            if (upload.attempt.folder, each.path) == (form["folder"], form["path"]):
                return _for_team(form, view, book, Field.PICK, each.pick, f"chose {each.path} for marking")
    raise NotFound("That notebook is no longer among the student's attempts.")


def compared(form: Request, view: ClassView, book: Book) -> Proposal:
    """It names nobody as changed, since it moves no mark."""
    slot = Slot(Field.COMPARED, EVERYONE, form["pair"])
    before, after = Decisions(book, []).stored(slot), None if form["back"] else True
    words = "a pair of similar hand-ins " + ("was looked at" if after else "is open again")
    return Proposal(words, [], [] if before == after else [Edit(slot, before, after)])


def undo(form: Request, view: ClassView, book: Book) -> Proposal:
    return reversal(book, form.number("change"))


def _for_team(form: Request, view: ClassView, book: Book, field: Field, value: object, words: str) -> Proposal:
    student = _student(form, view)
    members, seen = view.team(student), _seen(form, field)
    decisions = Decisions(book, members)
    edits = []
    for slot in (Slot(field, id) for id in members):
        before = seen if slot.student == student else decisions.stored(slot)
        if before != as_stored(value):
            edits.append(Edit(slot, before, value))
    return Proposal(words, members, edits)


def _student(form: Request, view: ClassView) -> str:
    """Whom the form is about, provided that their work is still what its sender saw."""
    student = view.standing(view.arrived.by_alias.get(form["alias"], "")).student.id
    if form["edition"] != view.edition(student):
        raise Conflict(NEW_WORK)
    return student


def _seen(form: Request, field: str) -> object:
    try:
        return json.loads(form[f"seen:{field}"] or "null")
    except ValueError:
        raise HousefitError("This form is damaged. Open the page again.") from None


def read_score(typed: str, points: float) -> float | None:
    typed = typed.strip()
    if not typed:
        return None
    score = _as_number(typed.removesuffix("%"))
    if score is not None and typed.endswith("%"):
        score = round(score * points / 100, 9)
    if score is None or not 0 <= score <= points:
        raise HousefitError(f"{typed[:20]!r} is not a score from 0 to {number(points)}, or a share such as 50%.")
    return score


def _as_number(typed: str) -> float | None:
    try:
        value = float(typed.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _comment(typed: str) -> str:
    if len(typed) > MOST_COMMENT:
        raise HousefitError(f"A comment may have up to {MOST_COMMENT:,} characters.")
    return typed.strip().encode(errors="replace").decode()


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line if len(line) <= 80 else line[:79] + '…'}”"
