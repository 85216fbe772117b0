"""Each assignment's totals as they were last published, which together make the term."""

from collections.abc import Sequence

from ..assignment import Assignment
from ..results import Glance, Standing, Term
from .book import Book

Totals = dict[str, float | None]


def save_totals(book: Book, standings: Sequence[Standing]) -> None:
    book.set("totals", {each.student.id: each.total for each in standings if each.status != "missing"})
    glance = Glance(
        book.assignment.points,
        flagged=[each.student.id for each in standings if each.flags],
        unfinished=[each.student.id for each in standings if each.is_unfinished],
        missing=[each.student.id for each in standings if each.status == "missing"],
    )
    book.set("glance", glance)


def read_term(book: Book) -> Term:
    course = book.assignment.course
    totals, glances = {}, {}
    for name in course.assignments():
        other = Book(book.db, Assignment(course, name), book.course_id)
        totals[name], glances[name] = other.setting("totals", Totals), other.setting("glance", Glance)
    ids = {id for name in totals for id in (*totals[name], *glances[name].missing)}
    students = sorted((each for each in book.students() if each.id in ids), key=lambda each: each.id.casefold())
    for name, glance in glances.items():
        totals[name] |= dict.fromkeys(glance.unfinished)
    return Term(students, totals, glances)
