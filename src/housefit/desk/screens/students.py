"""The queue of flags, one student's page, and the list of everyone."""

from dataclasses import dataclass

from ...errors import Unreadable
from ...gradebook.changes import Slots, log
from ...gradebook.decisions import Field, Outright, Slot, StatedTime
from ...gradebook.lateness import Deadlines
from ...handins.alternatives import Upload, uploads
from ...pages.sections import Section
from ...repair.notebooks import read_cells
from ...results import PartScore, Standing
from ..forms import flagged_alike, flags_digest
from ..messages import NotFound, Response
from ..piles import Phrase, phrases
from ..rendering import Visit, neighbours
from ..tasks import Task, work_of

MOST_PHRASES = 5


@dataclass(frozen=True)
class Card:
    """One part of a student's work, with the fields that change it."""

    task: Task
    part: PartScore
    work: Section | None
    is_flagged: bool
    score: object  # what was given by hand to this student alone
    comment: object
    takes_comment: bool  # several tests of one answer share one comment
    phrases: list[Phrase]


def card(visit: Visit, standing: Standing, task: Task, slots: Slots, work: dict[str, Section]) -> Card:
    id, comment = standing.student.id, Slot(Field.COMMENT, standing.student.id, task.comment_cell)
    return Card(
        task,
        standing.parts[task.place],
        work.get(task.section.id),
        any(note.cell == task.key for note in standing.flags),
        slots.read(Slot(Field.SCORE, id, task.key)),
        slots.read(comment),
        slots.exists(comment),
        phrases(visit.view, task)[:MOST_PHRASES],
    )


def queue(visit: Visit) -> Response:
    """The student who is asked for, if they are still flagged. Otherwise the next that nobody else has open."""
    view, claims, request = visit.view, visit.claims(), visit.request
    aliases = [visit.alias(each) for each in view.queue]
    if not aliases:
        return visit.page("settled.html", tab="queue")
    alias = request["alias"]
    if alias not in aliases:
        start = min(request.number("place"), len(aliases))
        alias = claims.first_free(aliases[start:] + aliases[:start])
    claims.take(alias)
    place = aliases.index(alias)
    return _student_page(
        visit,
        view.queue[place],
        tab="queue",
        place=place,
        neighbours=neighbours(aliases, alias),
        others=claims.others,
        then=visit.url(alias=alias, place=place),
    )


def student(visit: Visit) -> Response:
    standing = visit.view.standing(visit.request["id"])
    return _student_page(visit, standing, tab="students", others={}, then=visit.url("student", id=standing.student.id))


def _student_page(visit: Visit, standing: Standing, **values: object) -> Response:
    view, id = visit.view, standing.student.id
    slots, alike = Slots(visit.book, [id]), flagged_alike(view, standing)
    cards = []
    if standing.parts:
        work = {master.name: work_of(view.assignment, id, master.name) for master in view.assignment.masters}
        cards = [card(visit, standing, task, slots, work[task.notebook]) for task in view.materials.tasks.values()]
    submission = view.arrived.submissions.get(id)
    outright = slots.decisions.get(Slot(Field.OUTRIGHT, id), Outright)
    return visit.page(
        "student.html",
        standing=standing,
        submission=submission,
        cards=sorted(cards, key=lambda each: (not each.is_flagged, each.part.passed, each.part.waiting)),
        team=view.team(id),
        flags=flags_digest(view, [standing]),
        alike=len(alike),
        alike_flags=flags_digest(view, alike),
        uploads=list(uploads(view.arrived.counting, view.materials.examiner, id)),
        deadlines=Deadlines(visit.book),
        stated=_as_typed(visit, slots.decisions.time(submission) if submission else None),
        outright=outright if outright and outright.edition == view.edition(id) else None,
        seen={field: slots.read(Slot(field, id)) for field in (Field.TIME, Field.OUTRIGHT, Field.PICK)},
        changes=log(visit.book, student=id),
        **values,
    )


def _as_typed(visit: Visit, stated: StatedTime | None) -> str:
    if stated is None:
        return ""
    if stated.time is None:
        return f"{stated.days:g}"
    return f"{stated.time.astimezone(visit.view.assignment.course.zone):%Y-%m-%d %H:%M %z}"


def everyone(visit: Visit) -> Response:
    return visit.page("students.html", tab="students")


def notebook(visit: Visit) -> Response:
    """Any notebook of any attempt, as it was typed."""
    upload, path = _upload(visit), visit.request["path"]
    try:
        cells = read_cells(upload.files[path])
    except Unreadable as error:
        raise NotFound(f"{path} {error}.") from None
    standing = visit.view.standing(visit.request["id"])
    return visit.page("notebook.html", tab="students", standing=standing, upload=upload, path=path, cells=cells)


def file(visit: Visit) -> Response:
    path = visit.request["path"]
    return Response(_upload(visit).files[path], "application/octet-stream", file_name=path.rpartition("/")[2])


def _upload(visit: Visit) -> Upload:
    view, request = visit.view, visit.request
    for upload in uploads(view.arrived.counting, view.materials.examiner, request["id"]):
        if upload.attempt.folder == request["folder"] and request["path"] in upload.files:
            return upload
    raise NotFound("That file is not among the student's attempts.")
