"""Works out what a sheet's column `id` or `student` holds, from the students whom the course knows."""

from collections.abc import Iterable, Sequence

from ..errors import HousefitError
from ..lms.identity import Identity, Key, Kind, squashed
from ..lms.rosters import Listed

# The kinds that it may be, each with the title that would say so.
TITLES = {
    Kind.LOGIN: "Username",
    Kind.NUMBER: "Student number",
    Kind.EMAIL: "Email",
    Kind.CANVAS: "Canvas user id",
}


def with_known_kind(sheet: str, rows: Sequence[Listed], people: Iterable[Identity]) -> list[Identity]:
    """Each row's student, with the bare id as the kind of key under which most of the column is known."""
    holders = {key: who for who in people for key in who.keys}
    found: dict[Kind, dict[str, Identity]] = {kind: {} for kind in TITLES}
    for row in rows:
        for kind in TITLES:
            holder = holders.get(Key(kind, row.bare_id))
            if holder and names_agree(row.who, holder, row.bare_id):
                found[kind][row.bare_id] = holder
    best = max(TITLES, key=lambda kind: len(found[kind]))
    if not found[best]:
        return [row.who for row in rows]
    for rival in TITLES:
        if len(found[rival]) == len(found[best]) and _name_others(found[rival], found[best]):
            raise HousefitError(
                f"The ids in {sheet} fit some students as their {TITLES[best]}, and others as their {TITLES[rival]}. "
                "Give the column one of those two titles."
            )
    return [_as_kind(row, best, holders.get(Key(best, row.bare_id))) for row in rows]


def _name_others(one: dict[str, Identity], other: dict[str, Identity]) -> bool:
    """Whether two readings give an id to different students. The same one may be known under both kinds."""
    for id in one.keys() & other.keys():
        users = {who.value(Kind.CANVAS) for who in (one[id], other[id])} - {""}
        ours, theirs = one[id].loose_names, other[id].loose_names
        if len(users) > 1 or (ours and theirs and ours.isdisjoint(theirs)):
            return True
    return False


def _names(row: Listed) -> Identity:
    """The row's names, without one that is only the id again."""
    return Identity(names=tuple(name for name in row.who.names if name.casefold() != row.bare_id))


def names_agree(one: Identity, other: Identity, id: str) -> bool:
    """Whether they could be one student. A name that is only the id again says nothing."""
    ours, theirs = (who.loose_names - {squashed(id)} for who in (one, other))
    return not ours or not theirs or bool(ours & theirs)


def _as_kind(row: Listed, kind: Kind, holder: Identity | None) -> Identity:
    fits = names_agree(row.who, holder, row.bare_id) if holder else row.bare_id.isdigit()
    if not fits:
        return row.who
    others = [key for key in row.who.keys if key.value != row.bare_id]
    return Identity((*others, Key(kind, row.bare_id)), _names(row).names, wanted_id=row.who.wanted_id)
