"""Works out each student's row from the gradebook. No student code is run."""

from ..assignment import Assignment
from ..results import Collection, Mark, Note, PartScore, Result, Standing, Submission
from .book import Book
from .lateness import Deadlines
from .ledger import NOTEBOOKS, Account, Ledger

NOT_RUN = Result("", "", problem="Not graded yet: run `housefit grade`")


def settle(book: Book, collection: Collection) -> list[Standing]:
    """Apply today's points and late policy to the stored results."""
    assignment, results, deadlines = book.assignment, book.results(), Deadlines(book)
    ledger = Ledger(book)
    ledger.enrol([*collection.missing, *(each.student for each in collection.submissions)])
    for submission in collection.submissions:
        if submission.student.id in results and results[submission.student.id].attempt == submission.attempt:
            ledger.restate(submission, results[submission.student.id])
    deadlines.hand_over_extensions(ledger)
    standings = [Standing(student, "missing", assignment.points) for student in collection.missing]
    for submission in collection.submissions:
        result = results.get(submission.student.id, NOT_RUN)
        problem = submission.problem or result.problem or (result.attempt != submission.attempt and NOT_RUN.problem)
        if problem:
            standings.append(
                Standing(
                    submission.student,
                    "no-mark",
                    assignment.points,
                    notes=(Note(problem, review=True), *submission.notes),
                )
            )
        else:
            standings.append(_standing(assignment, submission, result, ledger, deadlines))
    ledger.flush()
    book.commit()
    return sorted(standings, key=lambda standing: standing.student.id.casefold())


def _standing(
    assignment: Assignment, submission: Submission, result: Result, ledger: Ledger, deadlines: Deadlines
) -> Standing:
    account = ledger.accounts[submission.student.id]
    parts = _parts(assignment, result, account)
    share, lateness = deadlines.lateness(submission, account)
    earned = sum(part.score for part in parts)
    penalty = left = round(max(0, min(earned, share * assignment.points)), 6)
    for name, row in sorted(account.notebooks.items()):  # nbgrader keeps a penalty for each notebook
        taken = max(0, min(left, sum(part.score for part in parts if part.mark.notebook == name)))
        ledger.change(NOTEBOOKS, row, late_submission_penalty=taken or None)
        left -= taken
    notes = [
        *submission.notes,
        *_open_points(result, account, parts),
        *([Note(lateness)] if lateness else []),
    ]
    return Standing(
        submission.student,
        "needs-review" if any(note.review for note in notes) else "graded",
        assignment.points,
        round(earned - penalty, 6),
        tuple(parts),
        penalty,
        lateness,
        {cell: row["manual_comment"] for cell, row in sorted(account.comments.items()) if row["manual_comment"]},
        tuple(notes),
    )


def _parts(assignment: Assignment, result: Result, account: Account) -> list[PartScore]:
    marks = {(mark.notebook, mark.cell): mark for mark in result.marks}
    parts = []
    for master in assignment.masters:
        for cell in master.graded:
            row = account.grades[f"{master.name}/{cell.grade_id}"]
            given = row["auto_score"] if row["manual_score"] is None else row["manual_score"]
            score = 0.0 if given is None else given + (row["extra_credit"] or 0)
            mark = marks.get((master.name, cell.grade_id), Mark(master.name, cell.grade_id, None))
            parts.append(
                PartScore(
                    assignment.column(master, cell),
                    mark,
                    score,
                    cell.points,
                    row["manual_score"] is not None or bool(row["extra_credit"]),
                )
            )
    return parts


def _open_points(result: Result, account: Account, parts: list[PartScore]) -> list[Note]:
    """The run's notes and what waits for a person. Scoring or resolving a cell in Formgrader settles it."""
    flagged = [row for row in account.grades.values() if row["needs_manual_grade"]]
    unresolved = any(row["manual_score"] is None for row in flagged)
    notes = [Note(note.text, note.review and unresolved) for note in result.notes]
    if waiting := [part.part for part in parts if part.waiting]:
        notes.append(Note(f"To be marked by hand: {', '.join(waiting)}", review=True))
    by_hand = account.given_by_hand()
    stale = [key for key, value in result.outdated.items() if by_hand.get(key) == value]
    if stale and flagged:
        cells = dict.fromkeys(key.rpartition(" ")[0].rpartition("/")[2].removeprefix("test_") for key in stale)
        notes.append(
            Note(
                f"A score or comment given by hand to an older attempt still stands: {', '.join(cells)}",
                review=True,
            )
        )
    return notes
