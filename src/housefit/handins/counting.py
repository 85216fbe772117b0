"""Decides which attempt counts for each student, and when it was handed in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

from ..errors import Unreadable
from ..lms.identity import RANKS, Identity, Kind, squashed
from ..results import Collection, Note, Pick, ReturnAddress, Submission
from ..times import read_time
from .examiner import read_work
from .history import History
from .records import Attempt, SheetRow
from .register import Register

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Pile:
    """The attempts of one student, or of one group, in the order in which they were imported."""

    members: list[str]
    group: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    rows: dict[str, SheetRow] = field(default_factory=dict)  # what sheets said, by the content of the attempt


@dataclass(frozen=True)
class Choice:
    attempt: Attempt  # the one that is marked
    handed_in: Attempt  # the same, unless that is the instructor's version of this one
    latest: Attempt  # the last that was handed in, readable or not
    notes: list[Note]


class Counting:
    def __init__(self, history: History) -> None:
        self.history, self._zone = history, history.course.zone
        self.register = Register(history)
        self.piles: dict[str, Pile] = {}  # by id; the members of a group share one
        self.teams: dict[str, str] = {}  # the ids under which a whole group handed in, and its name
        self.early_rows: dict[str, SheetRow] = {}  # from sheets that came before any work
        self._named_after: dict[str, str] = {}  # by an attempt's folder: the group whose name it came under
        self._sort_into_piles()

    def collection(self) -> Collection:
        submissions = [each for id in sorted(self.piles) if (each := self.submission(id))]
        handed_in = {each.student.id for each in submissions}
        expected = self.register.listed | {id for id, pile in self.piles.items() if pile.group}
        missing = [self.register.student(id) for id in sorted(expected - handed_in - self.teams.keys())]
        return Collection(submissions, missing, self.teams)

    def choice(self, student: str) -> Choice | None:
        choice = _choose(self.piles[student], self._zone) if student in self.piles else None
        if choice and student in self.history.picks:
            return _picked(self.piles[student], self.history.picks[student], choice.latest) or choice
        return choice

    def _sort_into_piles(self) -> None:
        groups = {}
        for name, members in self.history.groups.items():
            groups[squashed(name)] = Pile(members, name)
            self.piles |= dict.fromkeys(members, groups[squashed(name)])

        for record in self.history.imports:
            for attempt in record.attempts:
                if attempt.student not in self.register.people:  # a repair of work that was taken back
                    continue
                who = record.people.get(attempt.student, self.register.people[attempt.student])
                self._pile_of(attempt.student, who, groups).attempts.append(attempt)
                if attempt.student in record.people and (name := _team_name(who, groups)):
                    self._named_after[attempt.folder] = groups[name].group
            rows, self.early_rows = self.early_rows | record.rows, {}
            for id, row in rows.items():
                choice = self.choice(id)
                if choice is None:
                    self.early_rows[id] = row
                else:  # in a group, the row of the member who handed the work in comes first
                    self.piles[id].rows[choice.latest.content] = rows.get(choice.latest.student, row)

    def _pile_of(self, id: str, who: Identity, groups: dict[str, Pile]) -> Pile:
        """`who` is as this import named them: in another, Canvas may have given them a group's name."""
        if id not in self.piles:
            is_a_person = id in self.register.listed or any(key.kind in RANKS[1] for key in who.keys)
            name = "" if is_a_person else _team_name(who, groups)
            self.piles[id] = groups[name] if name else Pile([id])
            if name:
                self.teams[id] = groups[name].group
        return self.piles[id]

    def submission(self, id: str) -> Submission | None:
        choice = self.choice(id)
        if choice is None or id in self.teams:
            return None
        pile, attempt = self.piles[id], choice.attempt
        doubts = dict.fromkeys((*choice.handed_in.doubts, *attempt.doubts))
        notes = [*attempt.findings.notes, *choice.notes, *(Note(doubt, review=True) for doubt in doubts)]
        if self.register.people[id].values(Kind.TEAM):
            notes.append(Note("This is a team's work, but no sheet lists its members. Give one with --groups", True))
        elif pile.group:
            notes.append(Note(f"The work of the group {pile.group}"))
        if (named := self._named_after.get(choice.handed_in.folder, pile.group)) != pile.group:
            text = f"It came under the name of the group {named}, which {choice.handed_in.student} is not in"
            notes.append(Note(f"{text}. If it is that group's work, correct the list of groups", review=True))
        if pile.rows.get(choice.handed_in.content, SheetRow()).draft:
            notes.append(Note("Moodle lists this as a draft, which was not submitted for grading", review=True))
        time, time_doubt = _time(pile, choice, self._zone, notes)
        bookkeeping = {name: text.encode() for name, text in attempt.bookkeeping.items()}
        if time:
            bookkeeping.setdefault("timestamp.txt", f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
        return Submission(
            self.register.student(id),
            attempt.findings.work,
            partial(read_work, self.history.folder / attempt.folder, attempt.findings.notebooks),
            time,
            time_doubt,
            attempt.findings.problem,
            tuple(notes),
            bookkeeping,
            _addresses(id, pile, self._zone),
            pile.group,
            choice.handed_in.content,
            choice.latest.content,
        )


def _team_name(who: Identity, groups: dict[str, Pile]) -> str:
    """The group that a hand-in is named after, if any."""
    return next((name for name in map(squashed, (*who.names, *who.spellings)) if name in groups), "")


def _choose(pile: Pile, zone: ZoneInfo) -> Choice | None:
    """The latest attempt that can be marked, as the instructor last mended it."""
    hand_ins = _latest_first([each for each in pile.attempts if not each.is_mend], zone)
    if not hand_ins:
        return None
    options = []
    for hand_in in hand_ins:
        overruling = [each for each in reversed(pile.attempts) if each.replaces == hand_in.content]
        options += [(attempt, hand_in) for attempt in (*overruling, hand_in)]
    attempt, handed_in = next((option for option in options if not option[0].findings.problem), options[0])
    count = len({(each.content, each.time) for each in hand_ins})
    notes = []
    if attempt is not options[0][0]:
        problem = options[0][0].findings.problem
        notes.append(Note(f"An earlier attempt was marked, because in the latest {problem}", review=True))
    elif attempt.is_mend:
        notes.append(Note("Marked the version that was put in submitted/"))
    elif count > 1:
        notes.append(Note(f"Marked the latest of {count} attempts"))
    if not attempt.replaces and (rivals := _rivals(handed_in, hand_ins)):
        text = f"{handed_in.student} and {', '.join(rivals)} handed in different work, and nothing says which is later"
        notes.append(Note(f"{text}. Marked {handed_in.student}'s", review=True))
    return Choice(attempt, handed_in, hand_ins[0], notes)


def _picked(pile: Pile, pick: Pick, latest: Attempt) -> Choice | None:
    """What a person chose, unless more work has come since or that import was taken back."""
    attempt = next((each for each in pile.attempts if each.folder == pick.folder), None)
    if attempt is None or pile.attempts[-1].content != pick.last:
        return None
    mended = [each for each in pile.attempts if attempt.is_mend and each.content == attempt.replaces]
    findings = replace(attempt.findings, work=pick.work, notebooks=pick.notebooks, notes=())
    note = Note(f"Marked {', '.join(pick.notebooks.values())}, which was chosen by hand")
    return Choice(replace(attempt, findings=findings), (*mended, attempt)[0], latest, [note])


def _latest_first(attempts: Sequence[Attempt], zone: ZoneInfo) -> list[Attempt]:
    """By time if all have one, then by the LMS's order if all have one, then by the order of import."""
    if len(attempts) < 2:
        return list(attempts)
    instants = [_instant(each.time, zone) for each in attempts]
    timed, numbered = NEVER not in instants, all(each.order for each in attempts)

    def lateness(place: int) -> tuple[datetime, int, int]:
        return instants[place] if timed else NEVER, attempts[place].order if numbered else 0, place

    return [attempts[place] for place in sorted(range(len(attempts)), key=lateness, reverse=True)]


def _instant(text: str, zone: ZoneInfo) -> datetime:
    try:
        return read_time(text, zone).instant if text else NEVER
    except Unreadable:  # the note on it comes from `_time`, if this attempt counts
        return NEVER


def _rivals(chosen: Attempt, hand_ins: Sequence[Attempt]) -> list[str]:
    """Members of a group who handed in other work in the same download, which gives no order."""
    rivals = set()
    for other in hand_ins:
        same_moment = (other.time, other.order) == (chosen.time, chosen.order)
        same_import = other.folder.partition("/")[0] == chosen.folder.partition("/")[0]
        differs = other.findings.work != chosen.findings.work and not other.findings.problem
        if same_moment and same_import and differs and other.student != chosen.student:
            rivals.add(other.student)
    return sorted(rivals)


def _time(pile: Pile, choice: Choice, zone: ZoneInfo, notes: list[Note]) -> tuple[datetime | None, str]:
    """When the work was handed in, or else why it may be late. Adds to `notes`."""
    written = choice.attempt.time or pile.rows.get(choice.handed_in.content, SheetRow()).time
    if not written:
        if choice.handed_in.late:
            return None, "The LMS flags this as late, but gives no time"
        if any(row.time for row in pile.rows.values()):
            return None, "This attempt is newer than the sheet that gave the times"
        return None, ""
    try:
        moment = read_time(written, zone)
    except Unreadable as error:
        if not choice.attempt.time:  # a whole column may be like this, and most classes have no late policy
            return None, f"The sheet's time {error}"
        notes.append(Note(f"No late penalty, because the time {error}", review=True, about="time"))
        return None, ""
    if moment.doubt:
        notes.append(Note(f"The time {moment.doubt}. The earlier reading was used", review=True, about="time"))
    return moment.instant, ""


def _addresses(student: str, pile: Pile, zone: ZoneInfo) -> tuple[ReturnAddress, ...]:
    """Where the student's feedback can go: to their own upload if they have one, and otherwise the group's."""
    # An LMS answers only its latest upload, which need not be the one that was marked.
    uploads = _latest_first([each for each in pile.attempts if each.return_as], zone)
    own = [each for each in uploads if each.student == student]
    if not uploads:
        return ()
    upload = (own or uploads)[0]
    held: dict[str, list[str]] = defaultdict(list)
    for name, path in upload.findings.notebooks.items():
        for file in upload.return_as:
            if path == file or path.startswith(f"{file}/"):
                held[file].append(name)
    files: dict[str, list[str]] = held or {min(upload.return_as): []}
    is_a_teams = upload.student not in pile.members
    return tuple(ReturnAddress(upload.return_as[file], file, tuple(files[file]), is_a_teams) for file in files)
