"""Who is who: gives each student one id, whichever download or sheet they appear in."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain, count

from ..course import Course
from ..errors import HousefitError
from ..files import write_file
from ..lms.identity import Identity
from ..results import Student


@dataclass
class Person:
    keys: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    name: str = ""
    email: str = ""
    listed: bool = False  # on a roster, and so expected to hand in
    doubtful: bool = False  # given a new id, though they may be someone already known


def _aliases(who: Identity) -> list[str]:
    """The spellings by which two systems may recognise one student: exact ones first."""
    last, comma, first = who.name.partition(",")
    words = (f"{first} {last}" if comma else who.name).split()
    names = [" ".join(words), *(" ".join(words[turn:] + words[:turn]) for turn in range(1, len(words)))]
    logins = [who.keys.get(system, "") for system in ("login", "file", "nbgrader", "canvas")]
    logins += [who.email, who.email.partition("@")[0]]
    exact = [unicodedata.normalize("NFC", each).casefold() for each in (*logins, names[0]) if each]
    loose = [
        "~" + re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", each).casefold())
        for each in (*names, who.alias, *logins[1:3])
    ]
    return [*exact, *(each for each in loose if each != "~")]


class Register:
    def __init__(self, course: Course) -> None:
        self._course, self._path = course, course.handins / "students.json"
        self._saved = self._path.read_text(encoding="utf-8") if self._path.exists() else "{}"
        self.people = {id: Person(**person) for id, person in json.loads(self._saved).items()}
        self._candidates: dict[int, set[str]] = {}

    def save(self) -> None:
        text = json.dumps({id: asdict(person) for id, person in self.people.items()}, indent=1, sort_keys=True)
        if text != self._saved:
            write_file(self._path, text, self._course.staging)
            self._saved = text

    def student(self, id: str) -> Student:
        person = self.people[id]
        return Student(id, person.name, person.email, person.keys.get("canvas", ""))

    def adopt(self, student: Student, listed: bool) -> None:
        """Take in a student whom nbgrader already knows by this id."""
        if student.id not in self.people:
            keys = {"nbgrader": student.id} | ({"canvas": student.lms_id} if student.lms_id else {})
            self._remember(student.id, Identity(keys, student.id, student.name, student.email))
            self.people[student.id].listed = listed

    def find(self, batch: Sequence[Identity]) -> list[str | None]:
        """The id of each, if known. A name counts only if it fits one student and one claimant."""
        by_key = {pair: id for id, person in self.people.items() for pair in person.keys.items()}
        # A folder in submitted/, or a student in the gradebook, is the file or the login of the same name.
        for id in (id for id, person in self.people.items() if "nbgrader" in person.keys):
            by_key.setdefault(("file", id), id)
            by_key.setdefault(("login", id), id)
        by_alias = defaultdict(set)
        for id, person in self.people.items():
            for alias in person.aliases:
                by_alias[alias].add(id)
        found = [next((by_key[pair] for pair in who.keys.items() if pair in by_key), None) for who in batch]
        self._candidates = {}
        for exact in (True, False):
            taken = set(found)
            for place, who in enumerate(batch):
                if found[place] is None:
                    options = (
                        {id for id in by_alias[alias] - taken if not self._conflicts(id, who)}
                        for alias in _aliases(who)
                        if alias.startswith("~") != exact
                    )
                    self._candidates[place] = next(filter(None, options), self._candidates.get(place, set()))
            claimed = Counter(id for place, ids in self._candidates.items() if found[place] is None for id in ids)
            for place, ids in self._candidates.items():
                if found[place] is None and len(ids) == 1 and claimed[min(ids)] == 1:
                    found[place] = min(ids)
        return found

    def named(self, text: str) -> tuple[str, bool]:
        """The id that an instructor means by an id, a name, an email or an LMS's number, and whether it was known."""
        who = Identity({"login": text}, text, name=text if " " in text else "")
        spellings = set(_aliases(who))
        for fits in (
            lambda id, person: id == text,
            lambda id, person: text in person.keys.values() or spellings & set(person.aliases),
        ):
            ids = [id for id, person in self.people.items() if fits(id, person)]
            if len(ids) > 1:
                raise HousefitError(f"{text!r} could be {' or '.join(ids)}. Use one of those ids.")
            if ids:
                return ids[0], True
        return self.enrol([who])[0], False

    def enrol(self, batch: Sequence[Identity]) -> list[str]:
        """The id of each, made anew for those who are not known."""
        ids, used = [], {id.casefold() for id in self.people}
        for place, (who, id) in enumerate(zip(batch, self.find(batch), strict=True)):
            if id is None:
                id = _unused(_safe_id(who), used)
                used.add(id.casefold())
                self.people[id] = Person(doubtful=bool(self._candidates.get(place)))
            self._remember(id, who)
            ids.append(id)
        return ids

    def _conflicts(self, id: str, who: Identity) -> bool:
        keys = self.people[id].keys
        return any(system in keys and keys[system] != value for system, value in who.keys.items())

    def _remember(self, id: str, who: Identity) -> None:
        person = self.people.setdefault(id, Person())
        person.keys |= who.keys
        person.aliases = list(dict.fromkeys([*person.aliases, *_aliases(who)]))
        person.name, person.email = person.name or who.name, person.email or who.email


def _safe_id(who: Identity) -> str:
    """An id that is harmless as a folder's name, in a URL, in nbgrader's patterns and in a spreadsheet."""
    wanted = unicodedata.normalize("NFC", who.wanted_id or re.sub(r"[\s,]+", "-", who.name.strip().lower()))
    kept = "".join(each if unicodedata.category(each)[0] in "LNM" or each in " ._@-" else "-" for each in wanted)
    return re.sub(r"-{2,}", "-", kept)[:60].strip(" ._@-") or "student"


def _unused(id: str, used: set[str]) -> str:
    """Unique even where the file system ignores case."""
    return next(each for each in chain([id], (f"{id}-{number}" for number in count(2))) if each.casefold() not in used)
