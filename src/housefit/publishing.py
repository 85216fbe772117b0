"""Brings the gradebook, the feedback and the reports in line with the hand-ins. No student code is run."""

import shutil
from collections.abc import Collection as Several
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .assignment import Assignment
from .files import read_folder, write_file, write_folder
from .gradebook.book import Book, open_book, read_book
from .gradebook.cells import sync_cells
from .gradebook.recording import record
from .gradebook.removal import remove_submissions
from .gradebook.totals import settle
from .handins.collection import Handins
from .pages.feedback import FeedbackWriter
from .pages.report import report_page
from .pages.tables import files_csv, grades_csv
from .results import Collection, ImportReport, Outcome


def read_handins(assignment: Assignment) -> Handins:
    with read_book(assignment) as book:
        students = book.students() if book else []
    return Handins.up_to_date(assignment, students)


@contextmanager
def opened(assignment: Assignment, handins: Handins) -> Iterator[tuple[Book, Collection]]:
    with open_book(assignment) as book:
        sync_cells(book)
        collection = handins.collect()
        _pass_on_team_results(book, collection)
        yield book, collection


def publish(book: Book, collection: Collection) -> Outcome:
    assignment = book.assignment
    standings = settle(book, collection)
    feedback = FeedbackWriter(assignment)
    by_id = {each.student.id: each for each in standings}
    for submission in collection.submissions:
        feedback.write(by_id[submission.student.id], submission)
    _write_report(assignment, "grades.csv", grades_csv(assignment, standings))
    _write_report(assignment, "index.html", report_page(assignment, standings))
    earlier = book.setting("totals", dict[str, float | None])
    book.set("totals", {each.student.id: each.total for each in standings if each.status != "missing"})
    book.commit()
    moved = [(id, total, by_id[id].total) for id, total in earlier.items() if id in by_id and by_id[id].total != total]
    return Outcome(collection, standings, moved)


def republish(assignment: Assignment) -> Outcome:
    with opened(assignment, read_handins(assignment)) as (book, collection):
        return publish(book, collection)


def write_files_table(assignment: Assignment, imported: ImportReport) -> None:
    _write_report(assignment, "files.csv", files_csv(imported.fates))


def withdraw(book: Book, students: Several[str], leaving: Several[str]) -> None:
    """Remove what was made from these students' work. `leaving` go from the gradebook altogether."""
    course, name = book.assignment.course, book.assignment.name
    for id in students:
        for folder in (course.autograded(id, name), course.feedback(id, name), course.plots(id, name)):
            if folder.exists():
                shutil.rmtree(folder)
                with suppress(OSError):  # it holds other assignments
                    folder.parent.rmdir()
    remove_submissions(book, students, leaving)
    book.commit()


def _write_report(assignment: Assignment, name: str, text: str) -> None:
    course = assignment.course
    write_file(course.reports(assignment.name) / name, text.encode(errors="replace"), course.staging)


def _pass_on_team_results(book: Book, collection: Collection) -> None:
    """A team that was graded as one student, before its members were known, leaves them its result."""
    if not collection.teams:
        return
    course, name, results = book.assignment.course, book.assignment.name, book.results()
    graded = collection.teams.keys() & results.keys()
    for team in graded:
        members = [each for each in collection.submissions if each.group == collection.teams[team]]
        members = [each for each in members if each.attempt == results[team].attempt]
        if ran := read_folder(course.autograded(team, name)):
            for each in members:
                write_folder(course.autograded(each.student.id, name), ran, course.staging)
        if members:
            record(book, [(each, results[team]) for each in members], results)
    if graded:
        withdraw(book, graded, leaving=graded)
