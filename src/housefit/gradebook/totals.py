"""Works out each student's row from the gradebook. No student code is run."""

from collections.abc import Sequence
from datetime import timedelta

from ..results import Collection, GivenByHand, Mark, Note, PartScore, Result, Standing, Submission
from .book import Book
from .by_hand import EARLIER_POINTS, EarlierPoints, at_other_points, part_of, share_in_group
from .lateness import Deadlines
from .ledger import NOTEBOOKS, Account, Ledger
from .removal import bring_back

NOT_RUN = "Not graded yet: run `housefit grade`"


def settle(book: Book, collection: Collection) -> list[Standing]:
    """Apply today's points and late policy to the stored results."""
    return _Totals(book, collection).settle()


class _Totals:
    def __init__(self, book: Book, collection: Collection) -> None:
        self._book, self._assignment, self._collection = book, book.assignment, collection
        self._ledger, self._deadlines = Ledger(book), Deadlines(book)
        self._earlier_points = book.setting(EARLIER_POINTS, EarlierPoints)
        stored = book.results()
        self._results: dict[str, Result] = {}  # of the attempts that count
        for each in collection.submissions:
            if each.student.id in stored and stored[each.student.id].attempt == each.attempt:
                self._results[each.student.id] = stored[each.student.id]

    def settle(self) -> list[Standing]:
        collection, ledger = self._collection, self._ledger
        ledger.enrol([*collection.missing, *(each.student for each in collection.submissions)])
        self._deadlines.follow_zone()
        self._deadlines.hand_over_extensions(ledger)
        bring_back(self._book, ledger, collection.groups())
        standings = [Standing(student, "missing", self._assignment.points) for student in collection.missing]
        for group in collection.groups():
            accounts = [ledger.accounts[each.student.id] for each in group if each.student.id in ledger.accounts]
            shared, disputed = share_in_group(ledger, accounts) if len(accounts) > 1 else ([], [])
            extension = max((each.submission["extension"] or timedelta() for each in accounts), default=timedelta())
            standings += [self._standing(submission, shared, disputed, extension) for submission in group]
        ledger.flush()
        self._book.commit()
        return sorted(standings, key=lambda standing: standing.student.id.casefold())

    def _standing(
        self,
        submission: Submission,
        shared: Sequence[GivenByHand],
        disputed: Sequence[GivenByHand],
        extension: timedelta,
    ) -> Standing:
        student, maximum = submission.student, self._assignment.points
        result = self._results.get(student.id)
        if result:
            self._ledger.restate(submission, result, shared)
        if result is None or submission.problem or result.problem:
            problem = submission.problem or (result.problem if result else NOT_RUN)
            notes = [Note(problem, review=True), *submission.notes]
            return Standing(student, "no-mark", maximum, notes=tuple(notes), group=submission.group)

        account = self._ledger.accounts[student.id]
        parts = self._parts(result, account, shared)
        lateness = self._deadlines.lateness(submission, extension)
        earned = sum(part.score for part in parts)
        penalty = round(max(0, min(earned, lateness.share_lost * maximum)), 6)
        self._store_penalty(penalty, account, parts)
        notes = [*submission.notes, *_open_points(result, account, parts), *_disputes(account, disputed)]
        notes += at_other_points(account, self._assignment.points_by_cell, self._earlier_points).values()
        if lateness.text:
            notes.append(Note(lateness.text))
        if lateness.doubt:
            notes.append(Note(lateness.doubt, review=True))
        comments = {}
        for each in (*shared, *account.given_by_hand()):
            if each.column == "manual_comment":
                comments[each.cell] = str(each.value)
        return Standing(
            student,
            "needs-review" if any(note.review for note in notes) else "graded",
            maximum,
            round(earned - penalty, 6),
            tuple(parts),
            penalty,
            lateness.text,
            dict(sorted(comments.items())),
            tuple(notes),
            submission.group,
        )

    def _parts(self, result: Result, account: Account, shared: Sequence[GivenByHand]) -> list[PartScore]:
        marks = {(mark.notebook, mark.cell): mark for mark in result.marks}
        scored_for_all = {each.cell for each in shared if each.column == "manual_score"}
        parts = []
        for master in self._assignment.masters:
            for cell in master.graded:
                key = f"{master.name}/{cell.grade_id}"
                row = account.grades[key]
                given = row["auto_score"] if row["manual_score"] is None else row["manual_score"]
                score = 0.0 if given is None else given + (row["extra_credit"] or 0)
                mark = marks.get((master.name, cell.grade_id), Mark(master.name, cell.grade_id, None))
                by_hand = row["manual_score"] is not None or bool(row["extra_credit"]) or key in scored_for_all
                parts.append(PartScore(self._assignment.column(master, cell), mark, score, cell.points, by_hand))
        return parts

    def _store_penalty(self, penalty: float, account: Account, parts: list[PartScore]) -> None:
        """nbgrader keeps a penalty for each notebook."""
        for name, row in sorted(account.notebooks.items()):
            taken = max(0, min(penalty, sum(part.score for part in parts if part.mark.notebook == name)))
            self._ledger.change(NOTEBOOKS, row, late_submission_penalty=taken or None)
            penalty -= taken


def _open_points(result: Result, account: Account, parts: list[PartScore]) -> list[Note]:
    """The run's notes and what waits for a person. Scoring or resolving a cell in Formgrader settles it."""
    flagged = [row for row in account.grades.values() if row["needs_manual_grade"]]
    unresolved = any(row["manual_score"] is None for row in flagged)
    notes = [Note(note.text, note.review and unresolved) for note in result.notes]
    if waiting := [part.part for part in parts if part.waiting]:
        notes.append(Note(f"To be marked by hand: {', '.join(waiting)}", review=True))
    stale = dict.fromkeys(part_of(each.cell) for each in result.outdated if account.still_holds(each))
    if stale and flagged:
        text = f"A score or comment given by hand to an older attempt still stands: {', '.join(stale)}"
        notes.append(Note(text, review=True))
    return notes


def _disputes(account: Account, disputed: Sequence[GivenByHand]) -> list[Note]:
    notes = []
    for each in disputed:
        if each.column == "manual_score" and account.grades[each.cell]["manual_score"] is None:
            text = f"Others in the group were given different scores by hand for {part_of(each.cell)}. Give one here"
            notes.append(Note(text, review=True))
    return notes
