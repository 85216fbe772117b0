"""The whole term, from the totals that each assignment last published."""

import statistics

from ...assignment import Assignment
from ...course import Course
from ...gradebook.book import read_book
from ...gradebook.term import read_term
from ...pages.tables import term_csv
from ...results import Term
from ..messages import Request, Response
from ..rendering import render
from .returns import CSV


def at_a_glance(course: Course, base: str, request: Request) -> Response:
    term = _read(course)
    return render(
        "term.html",
        base,
        request,
        term=term,
        marks={name: [each for each in totals.values() if each is not None] for name, totals in term.totals.items()},
        unfinished={name: set(glance.unfinished) for name, glance in term.glances.items()},
        missing={name: set(glance.missing) for name, glance in term.glances.items()},
        median=statistics.median,
    )


def table(course: Course) -> Response:
    return Response(term_csv(_read(course)).encode(errors="replace"), CSV, file_name="term.csv")


def _read(course: Course) -> Term:
    with read_book(Assignment(course, "")) as book:  # the term belongs to no one assignment
        return read_term(book) if book else Term([], {name: {} for name in course.assignments()}, {})
