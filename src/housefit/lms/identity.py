"""How downloads and sheets refer to a student: keys, which are proof, and names, which are not."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    CANVAS = "canvas"  # Canvas's user id
    BRIGHTSPACE = "brightspace"
    PARTICIPANT = "participant"  # Moodle's number for a student in one assignment
    ANONYMOUS = "anonymous"  # Canvas's code for a student in one anonymous assignment
    TEAM = "team"  # the name of a group that handed in as one
    NUMBER = "number"  # the institution's student number
    LOGIN = "login"
    EMAIL = "email"
    BARE = "bare"  # digits under a title such as `id`, which may be any of Canvas's user id, a number and a login
    FILE = "file"  # the name of a plain file or folder
    OWN = "own"  # the id that housefit gave, copied into a sheet. It has no rank, so it sets nobody apart


# Strongest first. Records that differ in a stronger key are two people, whatever else matches.
RANKS = (
    {Kind.CANVAS, Kind.BRIGHTSPACE, Kind.PARTICIPANT, Kind.ANONYMOUS, Kind.TEAM},
    {Kind.NUMBER, Kind.LOGIN, Kind.EMAIL, Kind.BARE},
    {Kind.FILE},
)


@dataclass(frozen=True)
class Key:
    kind: Kind
    value: str
    scope: str = ""  # where it holds, such as one assignment; "" for the whole course


@dataclass(frozen=True)
class Identity:
    """A student as one record knows them, or as all the records together do."""

    keys: tuple[Key, ...] = ()
    names: tuple[str, ...] = ()  # as a person would write them
    spellings: tuple[str, ...] = ()  # names as a file's name has them, such as "sampleana"
    wanted_id: str = ""  # "" to make one from the name

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def values(self, kind: Kind) -> list[str]:
        return [key.value for key in self.keys if key.kind is kind]

    def value(self, kind: Kind) -> str:
        """The one that was learned last, or ""."""
        return next(reversed(self.values(kind)), "")

    @property
    def handle(self) -> str:
        """What a message calls this record, and what `--who` takes."""
        if self.keys:
            return min(self.keys, key=lambda key: list(Kind).index(key.kind)).value
        return self.name or self.wanted_id

    @property
    def loose_names(self) -> set[str]:
        """Every name without accents or spaces, with each of its words first in turn."""
        loose = set(map(squashed, self.spellings))
        for name in self.names:
            words = _words(name)
            for turn in range(len(words)):
                loose.add(squashed("".join(words[turn:] + words[:turn])))
        return loose - {""}

    def merged(self, other: "Identity") -> "Identity":
        return Identity(
            tuple(dict.fromkeys(self.keys + other.keys)),
            tuple(dict.fromkeys(self.names + other.names)),
            tuple(dict.fromkeys(self.spellings + other.spellings)),
        )


def _words(name: str) -> list[str]:
    last, _, first = name.partition(",")
    return f"{first} {last}".split()


def exact_name(name: str) -> str:
    """A name without the differences that one system makes between its sheets and its files."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", "".join(_words(name))).casefold())


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())
