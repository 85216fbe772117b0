"""The flow of a release: test the source's own answers, then write the handout."""

from .assessment import Assessor
from .assignment import Assignment
from .errors import HousefitError
from .files import write_file, write_folder
from .gradebook.book import open_book
from .gradebook.cells import sync_cells
from .handout.contents import handout_files, handout_zip
from .handout.listing import left_out, listing
from .handout.strays import refuse_stray_notebooks
from .runner.sessions import Runner


def check_source(assignment: Assignment, runner: Runner) -> Assessor:
    """Refuse an assignment whose own answers would not get full marks, or would be given away by a second notebook."""
    refuse_stray_notebooks(assignment)
    source = assignment.course.source(assignment.name)
    assessor = Assessor(assignment, runner)
    own = {master.name: (source / f"{master.name}.ipynb").read_bytes() for master in assignment.masters}
    tests = {
        (master.name, cell.grade_id)
        for master in assignment.masters
        for cell in master.graded
        if cell.role in ("test", "probed")
    }
    failed = [
        mark for mark in assessor.assess(own, {}).marks if (mark.notebook, mark.cell) in tests and mark.share != 1
    ]
    if failed:
        lines = "".join(f"\n  {mark.cell}: {mark.message}" for mark in failed)
        lines += "".join(f"\n{line}" for line in left_out(assignment))  # an answer may need one of these files
        raise HousefitError(
            f"The answers in source/{assignment.name} fail its own tests, so nothing was written:{lines}"
        )
    return assessor


def release(assignment: Assignment, runner: Runner) -> list[str]:
    """Gives the lines that say what was shipped and what was left out."""
    course, folder = assignment.course, assignment.course.release(assignment.name)
    files = handout_files(assignment, check_source(assignment, runner).solutions)
    with open_book(assignment) as book:
        sync_cells(book)
    write_folder(folder, files, course.staging)
    write_file(folder.with_name(f"{folder.name}.zip"), handout_zip(assignment, files), course.staging)
    return listing(assignment, files)
