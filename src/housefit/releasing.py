"""The flow of a release: prove the assignment, then write the handout."""

from .assignment import Assignment
from .files import write_file, write_folder
from .gradebook.book import open_book
from .gradebook.cells import sync_cells
from .handout.contents import handout_zip
from .handout.listing import listing
from .release_proof import prove
from .runner.sessions import Runner


def release(assignment: Assignment, runner: Runner) -> list[str]:
    """Gives the lines that say what was shipped, what was left out, and what the author should look at."""
    course, folder = assignment.course, assignment.course.release(assignment.name)
    answers, files = prove(assignment, runner)
    with open_book(assignment) as book:
        sync_cells(book)
    write_folder(folder, files, course.staging)
    write_file(folder.with_name(f"{folder.name}.zip"), handout_zip(assignment, answers, files), course.staging)
    return [*listing(assignment, files), *(f"  Warning: {warning}" for warning in answers.warnings)]
