"""The flow of a release: prove the assignment, then write the handout."""

import shutil

from .assignment import Assignment
from .files import write_file, write_folder
from .gradebook.book import open_book
from .gradebook.cells import sync_cells
from .handout.contents import handout_zip
from .handout.listing import listing
from .nbgrader_settings.loading import setting
from .release_proof import prove
from .repair.wordings import remember_wordings
from .runner.sessions import Runner


def release(assignment: Assignment, runner: Runner, anyway: bool = False) -> list[str]:
    """Gives the lines that say what was shipped, what was left out, and what the author should look at."""
    course, folder = assignment.course, assignment.course.release(assignment.name)
    shutil.rmtree(course.autotests(assignment.name), ignore_errors=True)  # the data may have changed
    proved = prove(assignment, runner, anyway)
    if not setting(assignment.config, "GenerateAssignment.no_database"):
        with open_book(assignment) as book:
            sync_cells(book)
    remember_wordings(course, assignment.name)
    write_folder(folder, proved.files, course.staging)
    packed = handout_zip(assignment, proved.answers, proved.files)
    write_file(course.release_zip(assignment.name), packed, course.staging)
    return [*listing(assignment, proved.files), *(f"  Warning: {warning}" for warning in proved.warnings)]
