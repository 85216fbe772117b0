"""Works out each student's row from the gradebook. No student code is run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from ..results import Collection, GivenByHand, Mark, Note, PartScore, Result, Standing, Student, Submission
from .answer_groups import comment_cells, group_of
from .book import Book
from .by_hand import EARLIER_POINTS, EarlierPoints, at_other_points, part_of, share_in_group
from .decisions import Decisions, Field, Outright, Slot
from .flags import follow_groups, open_points
from .lateness import Deadlines
from .ledger import GRADES, NOTEBOOKS, Account, Ledger
from .noticing import log_other_changes, note_as_logged
from .removal import bring_back

NOT_RUN = Note("Not graded yet: run `housefit grade`", review=True, about="not-run")


def settle(book: Book, collection: Collection, students: Sequence[str] | None = None) -> list[Standing]:
    """Apply today's points, late policy and decisions to the stored results. The caller commits.

    With `students`, which has to hold whole teams, only their rows are worked out.
    """
    return _Totals(book, collection, students).settle()


@dataclass(frozen=True)
class _Team:
    """What the members of one hand-in have in common."""

    shared: Sequence[GivenByHand]
    disputed: Sequence[GivenByHand]
    extension: timedelta


class _Totals:
    def __init__(self, book: Book, collection: Collection, students: Sequence[str] | None) -> None:
        self._book, self._assignment, self._is_whole = book, book.assignment, students is None
        self._collection = collection if students is None else collection.only(students)
        self._ledger, self._deadlines = Ledger(book, students), Deadlines(book)
        self._decisions, self._comment_cells = Decisions(book, students), comment_cells(book.assignment)
        self._earlier_points = book.setting(EARLIER_POINTS, EarlierPoints)
        stored = book.results(students)
        self._results: dict[str, Result] = {}  # of the attempts that count
        for each in self._collection.submissions:
            if each.student.id in stored and stored[each.student.id].attempt == each.attempt:
                self._results[each.student.id] = stored[each.student.id]

    def settle(self) -> list[Standing]:
        collection, ledger = self._collection, self._ledger
        ledger.enrol([*collection.missing, *(each.student for each in collection.submissions)])
        if self._is_whole:
            self._deadlines.follow_zone()
            self._deadlines.hand_over_extensions(ledger)
            log_other_changes(self._book, ledger, self._decisions, self._results)
            bring_back(self._book, ledger, collection.groups())
        standings = []
        for student in collection.missing:
            standings.append(self._outright(student, "") or Standing(student, "missing", self._assignment.points))
        for group in collection.groups():
            accounts = [ledger.accounts[each.student.id] for each in group if each.student.id in ledger.accounts]
            shared, disputed = share_in_group(ledger, accounts, self._results) if len(accounts) > 1 else ([], [])
            extension = max((each.submission["extension"] or timedelta() for each in accounts), default=timedelta())
            standings += [self._standing(submission, _Team(shared, disputed, extension)) for submission in group]
        note_as_logged(ledger, self._decisions)
        ledger.flush()
        return sorted(standings, key=lambda standing: standing.student.id.casefold())

    def _standing(self, submission: Submission, team: _Team) -> Standing:
        result = self._results.get(submission.student.id)
        if result and not (submission.problem or result.problem):
            return self._marked(submission, result, team)
        if outright := self._outright(submission.student, submission.edition):
            return replace(outright, group=submission.group)
        if result:
            self._ledger.restate(submission, result, team.shared)
        problem = submission.problem or (result.problem if result else "")
        notes = [Note(problem, review=True, about="files") if problem else NOT_RUN, *_about_files(submission)]
        settled = _without_agreed(notes, self._decisions.agreed(submission))
        return Standing(submission.student, "no-mark", self._assignment.points, notes=settled, group=submission.group)

    def _outright(self, student: Student, edition: str) -> Standing | None:
        given = self._decisions.get(Slot(Field.OUTRIGHT, student.id), Outright)
        if given is None or given.edition != edition:
            return None
        self._ledger.spread(student.id, given.share)
        maximum = self._assignment.points
        comments = {Standing.WHOLE: given.comment} if given.comment else {}
        notes = (Note("Marked by hand, without a notebook"),)
        return Standing(student, "graded", maximum, round(given.share * maximum, 6), comments=comments, notes=notes)

    def _marked(self, submission: Submission, result: Result, team: _Team) -> Standing:
        id, maximum = submission.student.id, self._assignment.points
        groups = {mark.key: group_of(self._decisions, id, result.attempt, mark) for mark in result.marks}
        from_groups = self._from_groups(groups)
        self._ledger.restate(submission, result, [*from_groups, *team.shared])
        account, agreed = self._ledger.accounts[id], self._decisions.agreed(submission)
        parts = self._parts(result, account, groups, _scored(from_groups), _scored(team.shared))
        follow_groups(self._ledger, self._decisions, id, result, parts, agreed)

        stated = self._decisions.time(submission)
        lateness = self._deadlines.lateness(submission, team.extension, stated)
        earned = sum(part.score for part in parts)
        if self._deadlines.uses_plugin:
            penalty = self._ask_plugin(id, lateness.seconds, account, parts)
        else:
            penalty = round(max(0, min(earned, lateness.share_lost * maximum)), 6)
            self._store_penalty(penalty, account, parts)

        notes = [note for note in _about_files(submission) if not (stated and note.about == "time")]
        notes += [*open_points(result, account, parts), *_disputes(account, team.disputed)]
        notes += at_other_points(account, self._assignment.points_by_cell, self._earlier_points).values()
        if self._decisions.stored(Slot(Field.OUTRIGHT, id)):
            notes.append(Note("This work replaces a mark that was given by hand, without a notebook", review=True))
        if lateness.text:
            notes.append(Note(lateness.text, about="time"))
        if lateness.doubt:
            notes.append(Note(lateness.doubt, review=True, about="time"))
        comments = {}
        for each in (*from_groups, *team.shared, *account.given_by_hand()):
            if each.column == "manual_comment":
                comments[each.cell] = str(each.value)
        settled = _without_agreed(notes, agreed)
        standing = Standing(
            submission.student,
            "needs-review" if any(note.review for note in settled) else "graded",
            maximum,
            round(earned - penalty, 6),
            tuple(parts),
            penalty,
            lateness.text,
            dict(sorted(comments.items())),
            settled,
            submission.group,
        )
        if agreed and not standing.flags:  # a regrade may have flagged the cells again
            for part in parts:
                self._ledger.change(GRADES, account.grades[part.mark.key], needs_manual_grade=part.waiting)
        return standing

    def _from_groups(self, groups: dict[str, str]) -> list[GivenByHand]:
        """What a person gave to the groups that these answers are in."""
        given, comments = [], dict[str, list[str]]()
        for cell, group in groups.items():
            mark = self._decisions.group_mark(group)
            if mark is None or cell not in self._comment_cells:
                continue
            if mark.share is not None:
                score = round(mark.share * self._assignment.points_by_cell[cell], 9)
                given.append(GivenByHand(cell, "manual_score", score))
            if mark.comment:
                comments.setdefault(self._comment_cells[cell], []).append(mark.comment)
        return given + [GivenByHand(cell, "manual_comment", "\n\n".join(texts)) for cell, texts in comments.items()]

    def _parts(
        self, result: Result, account: Account, groups: dict[str, str], for_group: set[str], for_team: set[str]
    ) -> list[PartScore]:
        marks = {mark.key: mark for mark in result.marks}
        parts = []
        for master in self._assignment.masters:
            for cell in master.graded:
                key = f"{master.name}/{cell.grade_id}"
                row = account.grades[key]
                given = row["auto_score"] if row["manual_score"] is None else row["manual_score"]
                score = 0.0 if given is None else given + (row["extra_credit"] or 0)
                mark = marks.get(key) or Mark(master.name, cell.grade_id, None)
                has_own = row["manual_score"] is not None or key in for_team
                by_group = key in for_group and not has_own
                by_hand = has_own or by_group or bool(row["extra_credit"])
                name = self._assignment.column(master, cell)
                parts.append(PartScore(name, mark, score, cell.points, by_hand, groups.get(key, ""), by_group))
        return parts

    def _ask_plugin(self, student: str, seconds_late: float, account: Account, parts: list[PartScore]) -> float:
        """Store what the course's nbgrader plugin takes from each notebook, and give the sum."""
        total = 0.0
        for name, row in account.notebooks.items():
            score = sum(part.score for part in parts if part.mark.notebook == name)
            taken = self._deadlines.plugin.penalty(student, score, seconds_late)
            self._ledger.change(NOTEBOOKS, row, late_submission_penalty=taken or None)
            total += taken
        return round(total, 6)

    def _store_penalty(self, penalty: float, account: Account, parts: list[PartScore]) -> None:
        """nbgrader keeps a penalty for each notebook."""
        for name, row in sorted(account.notebooks.items()):
            taken = max(0, min(penalty, sum(part.score for part in parts if part.mark.notebook == name)))
            self._ledger.change(NOTEBOOKS, row, late_submission_penalty=taken or None)
            penalty -= taken


def _scored(given: Sequence[GivenByHand]) -> set[str]:
    return {each.cell for each in given if each.column == "manual_score"}


def _about_files(submission: Submission) -> list[Note]:
    return [note if note.about == "time" else replace(note, about="files") for note in submission.notes]


def _without_agreed(notes: Sequence[Note], agreed: Sequence[str]) -> tuple[Note, ...]:
    return tuple(replace(note, review=False) if note.text in agreed else note for note in notes)


def _disputes(account: Account, disputed: Sequence[GivenByHand]) -> list[Note]:
    notes = []
    for each in disputed:
        if each.column == "manual_score" and account.grades[each.cell]["manual_score"] is None:
            text = f"Others in the group were given different scores by hand for {part_of(each.cell)}. Give one here"
            notes.append(Note(text, review=True, cell=each.cell))
    return notes
