"""Recognises the ids that housefit gives, when an instructor copies them into a sheet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..lms.identity import Identity, Key, Kind, squashed
from ..lms.rosters import Listed
from .bare_ids import names_agree

WRITTEN = (Kind.LOGIN, Kind.NUMBER)  # what a sheet's column of ids is read as


class CanvasIds:
    """The ids, such as `sampleana_13`, that a Canvas download gives or would give to the students who are known."""

    def __init__(self, known: Iterable[Identity]) -> None:
        self._names: dict[str, set[str]] = {}  # by user id
        for who in known:
            for user in who.values(Kind.CANVAS):
                self._names.setdefault(user, set()).update(who.loose_names)

    def read(self, who: Identity) -> Identity:
        """The same student, with such an id as the user id and the name that it is made of."""
        for key in who.keys:
            name, _, user = key.value.rpartition("_")
            if key.kind not in WRITTEN or squashed(name) not in self._names.get(user, ()):
                continue
            if who.value(Kind.CANVAS) in ("", user):
                keys = dict.fromkeys(Key(Kind.CANVAS, user) if each == key else each for each in who.keys)
                return replace(who, keys=tuple(keys), spellings=(*who.spellings, name))
        return who


def with_own_ids(
    rows: Sequence[Listed], students: Sequence[Identity], people: Mapping[str, Identity]
) -> list[Identity]:
    """The student of each row. A bare id that is nobody's login or number may be their id in `grades.csv`."""
    held = {key for who in people.values() for key in who.keys}
    by_id = {id.casefold(): who for id, who in people.items() if not id.isdigit()}
    read = []
    for row, who in zip(rows, students, strict=True):
        copied = {Key(kind, row.bare_id) for kind in WRITTEN} - held
        if row.bare_id in by_id and names_agree(who, by_id[row.bare_id], row.bare_id):
            who = replace(who, keys=tuple(Key(Kind.OWN, key.value) if key in copied else key for key in who.keys))
        read.append(who)
    return read
