"""Brings the gradebook, the feedback and the reports in line with the hand-ins. No student code is run."""

import shutil
from collections.abc import Collection as Several
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .assignment import Assignment
from .comparing import similar_pairs
from .files import read_folder, write_file, write_folder
from .gradebook.book import Book, open_book, read_book
from .gradebook.cells import sync_cells
from .gradebook.decisions import picks
from .gradebook.recording import record
from .gradebook.removal import remove_submissions
from .gradebook.term import Totals, read_term, save_totals
from .gradebook.totals import settle
from .handins.collection import Handins
from .pages.feedback import FeedbackWriter
from .pages.report import report_page
from .pages.tables import files_csv, grades_csv, similar_csv, term_csv
from .results import Collection, ImportReport, Move, Outcome, Standing, Term


def read_handins(assignment: Assignment) -> Handins:
    with read_book(assignment) as book:
        students = book.students() if book else []
        chosen = picks(book) if book else {}
    return Handins.up_to_date(assignment, students, chosen)


@contextmanager
def opened(assignment: Assignment, handins: Handins) -> Iterator[tuple[Book, Collection]]:
    with open_book(assignment) as book:
        sync_cells(book)
        collection = handins.collect()
        _pass_on_team_results(book, collection)
        yield book, collection


def publish(book: Book, collection: Collection) -> Outcome:
    assignment, earlier = book.assignment, book.setting("totals", Totals)
    standings = publish_marks(book, collection)
    pairs = similar_pairs(book, collection, standings)
    write_report(assignment, assignment.course.reports(assignment.name) / "similar.csv", similar_csv(pairs))
    book.commit()
    return Outcome(collection, standings, moves_since(earlier, standings))


def publish_marks(book: Book, collection: Collection) -> list[Standing]:
    """Everything but the search for similar work."""
    assignment = book.assignment
    standings = settle(book, collection)
    book.commit()
    feedback = FeedbackWriter(assignment)
    submissions = {each.student.id: each for each in collection.submissions}
    for standing in standings:
        feedback.write(standing, submissions.get(standing.student.id))
    save_totals(book, standings)
    for path, text in reports(assignment, standings, read_term(book)).items():
        write_report(assignment, path, text)
    book.commit()
    return standings


def moves_since(earlier: Totals, standings: Sequence[Standing]) -> list[Move]:
    now = {each.student.id: each.total for each in standings}
    return [(id, total, now[id]) for id, total in earlier.items() if id in now and now[id] != total]


def reports(assignment: Assignment, standings: Sequence[Standing], term: Term) -> dict[Path, str]:
    """The files in `reports/` that follow the marks."""
    folder = assignment.course.reports(assignment.name)
    return {
        folder / "grades.csv": grades_csv(assignment, standings),
        folder / "index.html": report_page(assignment, standings),
        folder.with_name("term.csv"): term_csv(term),
    }


def republish(assignment: Assignment) -> Outcome:
    with opened(assignment, read_handins(assignment)) as (book, collection):
        return publish(book, collection)


def write_files_table(assignment: Assignment, imported: ImportReport) -> None:
    write_report(assignment, assignment.course.reports(assignment.name) / "files.csv", files_csv(imported.fates))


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


def write_report(assignment: Assignment, path: Path, text: str) -> None:
    write_file(path, text.encode(errors="replace"), assignment.course.staging)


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
