"""Who is who: gives each student one id, whichever download or sheet they appear in."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import count

from ..errors import HousefitError
from ..lms.identity import Identity, Key, Kind, squashed
from ..results import Student
from .bare_ids import may_be_two_numbers, with_later_kinds
from .history import History
from .matching import Match, match_all
from .own_ids import CanvasIds
from .participants import assignment_of

NEW = "new"  # what `--who` takes for a student whom the course does not know


class Register:
    """Everyone whom the imports have named. Changes stay in memory; an import's record stores them."""

    def __init__(self, history: History) -> None:
        self.people: dict[str, Identity] = {}
        self.listed: set[str] = set()  # on the roster, and so expected to hand in
        self._bare_columns: list[dict[str, str]] = []  # for each sheet whose ids had no kind: our ids by those
        for record in history.everything:
            if record.groups:
                self.recognise_teams(record.assignment, record.groups)
            for id, who in record.people.items():
                self.learn(id, who)
            self._note_bare_ids(record.people)
            for attempt in record.attempts:
                if not attempt.is_mend:  # a repair keeps no id taken, once the work is taken back
                    self.people.setdefault(attempt.student, Identity())
            if record.roster is not None:
                self.listed = set(record.roster)
            self.listed.update(record.joined)

    def learn(self, id: str, who: Identity) -> None:
        if self.people.get(id) != who:
            self.people[id] = self.people.get(id, Identity()).merged(who)

    def _note_bare_ids(self, people: Mapping[str, Identity]) -> None:
        column = {bare_id: id for id, who in people.items() for bare_id in who.values(Kind.BARE)}
        if column and column not in self._bare_columns:
            self._bare_columns.append(column)

    def recognise_teams(self, assignment: str, groups: Mapping[str, Sequence[str]]) -> None:
        """A Moodle team looks like a student until a worksheet shows that its name is a group's."""
        names = set(map(squashed, groups))
        members = {id for ids in groups.values() for id in ids}
        for id, who in self.people.items():
            scopes = {assignment_of(key.scope) for key in who.keys if key.kind is Kind.PARTICIPANT}
            if assignment in scopes and id not in members and squashed(who.name) in names:
                teams = [Key(Kind.TEAM, squashed(who.name), scope) for scope in sorted(scopes)]
                self.people[id] = Identity(tuple(teams), who.names)

    def student(self, id: str) -> Student:
        who = self.people[id]
        return Student(id, who.name, who.value(Kind.EMAIL), who.value(Kind.CANVAS))

    def students(self) -> dict[str, Student]:
        return {id: self.student(id) for id in self.people}

    def describe(self, id: str) -> str:
        who = self.people[id]
        details = ", ".join(dict.fromkeys(filter(None, (who.name, who.value(Kind.EMAIL), who.handle))))
        return f"{id} ({details})" if details else id

    def find(self, records: Sequence[Identity], decided: Mapping[str, str]) -> list[Match]:
        """Whom each record is about. `decided` holds the instructor's word on some, by their handles."""
        settled = {}
        for place, who in enumerate(records):
            if (id := decided.get(who.handle)) is None:
                continue
            if id != NEW and id not in self.people:
                raise HousefitError(f"--who names {id!r}, but no student has that id. The ids are in grades.csv.")
            # Said again with a later import, "new" must not make yet another student.
            if id != NEW or not any(set(who.keys) & set(person.keys) for person in self.people.values()):
                settled[place] = Match(None if id == NEW else id, proven=True)
        # These records may show what an earlier sheet meant.
        canvas_ids = CanvasIds([*self.people.values(), *records])
        people = with_later_kinds(self.people, self._bare_columns, records)
        people = {id: canvas_ids.read(who) for id, who in people.items()}
        records = list(map(canvas_ids.read, records))
        matches = match_all(records, people, settled)
        self._refuse_crossed_rows(records, matches, settled)
        taken = {match.id for match in matches}
        for place, (who, match) in enumerate(zip(records, matches, strict=True)):
            if match.id and place not in settled and (rivals := self._rivals_for(who, match.id) - taken):
                matches[place] = Match(candidates={match.id, *rivals})
            elif match.id and not match.proven and may_be_two_numbers(who, people[match.id]):
                matches[place] = Match(candidates={match.id})
        return matches

    def _refuse_crossed_rows(
        self, records: Sequence[Identity], matches: Sequence[Match], settled: Container[int]
    ) -> None:
        """A row with one Canvas user's id and another's login is not from Canvas. It does not say whom it means."""
        users = {key: id for id, who in self.people.items() if who.values(Kind.CANVAS) for key in who.keys}
        for place, (who, match) in enumerate(zip(records, matches, strict=True)):
            if not match.id or place in settled or users.get(Key(Kind.CANVAS, who.value(Kind.CANVAS))) != match.id:
                continue
            for key in who.keys:
                if key in users and key not in self.people[match.id].keys:
                    raise HousefitError(
                        f"One row has the Canvas user id of {self.describe(match.id)}, but {key.value} is "
                        f"{self.describe(users[key])}. Was one column sorted without the others? Export the sheet "
                        f'again. If it is right, give it to `housefit grade` with --who "{who.handle}={match.id}".'
                    )

    def _rivals_for(self, who: Identity, id: str) -> set[str]:
        """Those whom a file's name fits as well. That `ana` got this id, and another `ana-2`, was only chance."""
        if id.casefold() not in map(str.casefold, who.values(Kind.FILE)) or self._is_their_own(id):
            return set()
        numbered = re.compile(rf"(?i){re.escape(id)}-\d+")
        return {other for other in self.people if numbered.fullmatch(other) and not self._is_their_own(other)}

    def _is_their_own(self, id: str) -> bool:
        """Whether a sheet or a file gave this id, so that we did not make it up."""
        who = self.people[id]
        given = [*who.spellings, *(key.value for key in who.keys if key.kind is not Kind.OWN)]
        return id.casefold() in map(str.casefold, given)

    def refuse_doubts(self, records: Sequence[Identity], matches: Sequence[Match], source: str) -> None:
        doubts = [(who, match) for who, match in zip(records, matches, strict=True) if match.candidates]
        if not doubts:
            return
        lines = [f"{source} names students who cannot be told from others, so nothing was changed:"]
        for who, match in doubts:
            choices = " or ".join(map(self.describe, sorted(match.candidates)))
            lines.append(f"  {who.handle} ({who.name or who.wanted_id}) could be {choices}, or someone new")
        who, match = doubts[0]
        lines.append(
            "Give `housefit grade` the LMS's sheet with --roster, for the earlier assignment too. "
            f'Or tell it who each is, as in --who "{who.handle}={min(match.candidates)}" or --who "{who.handle}={NEW}".'
        )
        raise HousefitError("\n".join(lines))

    def enrol(self, records: Sequence[Identity], matches: Sequence[Match]) -> list[str]:
        """The id of each record, made anew for those who are not known."""
        ids = []
        used = {id.casefold() for id in self.people}  # unique even where the file system ignores case
        for who, match in zip(records, matches, strict=True):
            id = match.id or _unused(_safe_id(who), used)
            used.add(id.casefold())
            self.learn(id, who)
            ids.append(id)
        self._note_bare_ids(dict(zip(ids, records, strict=True)))
        return ids

    def named(self, text: str) -> str | None:
        """The id that an instructor means by an id, a name, an email or an LMS's number."""
        if text in self.people:
            return text
        folded = text.casefold()
        ids = {id for id, who in self.people.items() if folded in (key.value for key in who.keys)}
        if not ids:
            (match,) = match_all([Identity((Key(Kind.FILE, text),), (text,))], self.people, {})
            ids = {match.id} if match.id else match.candidates | match.lookalikes
        if len(ids) > 1:
            raise HousefitError(f"{text!r} could be {' or '.join(sorted(ids))}. Use one of those ids.")
        return min(ids, default=None)


def _safe_id(who: Identity) -> str:
    """An id that is harmless as a folder's name, in a URL, in nbgrader's patterns and in a spreadsheet."""
    from_name = re.sub(r"[\s,]+", "-", who.name.strip().lower())
    wanted = who.wanted_id or from_name or who.value(Kind.EMAIL).partition("@")[0] or who.handle
    kept = ""
    for letter in unicodedata.normalize("NFC", wanted):
        kept += letter if unicodedata.category(letter)[0] in "LNM" or letter in " ._@-" else "-"
    return re.sub(r"-{2,}", "-", kept)[:60].strip(" ._@-") or "student"


def _unused(id: str, used: set[str]) -> str:
    if id.casefold() not in used:
        return id
    return next(f"{id}-{number}" for number in count(2) if f"{id}-{number}".casefold() not in used)
