"""Works out what a sheet's column `id` or `student` holds, from the students whom the course knows.

Digits that fit nobody are stored without a kind. Later downloads and sheets are asked the same question.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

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
Holders = Mapping[Key, Identity]


def with_known_kind(sheet: str, rows: Sequence[Listed], people: Iterable[Identity]) -> list[Identity]:
    """Each row's student, with the bare id as the kind of key under which most of the column is known."""
    holders = _holders(people)
    column = {row.bare_id: row.who for row in rows}
    kind = _kind_of(column, holders, sheet, "Give the column one of those two titles.")
    return [_as_kind(row, kind, holders) for row in rows]


def with_later_kinds(
    people: Mapping[str, Identity], columns: Iterable[Mapping[str, str]], records: Sequence[Identity]
) -> dict[str, Identity]:
    """The people, with earlier bare ids as the kind that is known by now. A column gives their ids by bare id."""
    holders, read = _holders([*people.values(), *records]), dict(people)
    advice = "Take that sheet back with `housefit undo`, and give the column one of those two titles."
    for column in columns:
        students = {bare_id: people[id] for bare_id, id in column.items()}
        unknown = {bare_id: who for bare_id, who in students.items() if not _has_a_kind(bare_id, who)}
        kind = _kind_of(students, holders, "an earlier sheet", advice) if unknown else None
        for bare_id, id in column.items():
            keys = [key for key in read[id].keys if key != Key(Kind.BARE, bare_id)]
            if bare_id in unknown:
                if not kind or not _fits(read[id], Key(kind, bare_id), holders):
                    continue
                keys.append(Key(kind, bare_id))
            read[id] = replace(read[id], keys=tuple(keys))
    return read


def may_be_two_numbers(one: Identity, other: Identity) -> bool:
    """Whether one's bare id is as long as the other's student number. If it is such a number, they are namesakes."""
    for bare, numbered in ((one, other), (other, one)):
        lengths = {len(number) for number in numbered.values(Kind.NUMBER) if number.isdigit()}
        if any(len(id) in lengths for id in bare.values(Kind.BARE)):
            return True
    return False


def names_agree(one: Identity, other: Identity, id: str) -> bool:
    """Whether they could be one student. A name that is only the id again says nothing."""
    ours, theirs = (who.loose_names - {squashed(id)} for who in (one, other))
    return not ours or not theirs or bool(ours & theirs)


def _holders(people: Iterable[Identity]) -> Holders:
    return {key: who for who in people for key in who.keys}


def _has_a_kind(id: str, who: Identity) -> bool:
    return any(Key(kind, id) in who.keys for kind in TITLES)


def _kind_of(column: Mapping[str, Identity], holders: Holders, sheet: str, advice: str) -> Kind | None:
    """The kind under which most of these ids are known, if any is."""
    found: dict[Kind, dict[str, Identity]] = {kind: {} for kind in TITLES}
    for id, who in column.items():
        for kind in TITLES:
            holder = holders.get(Key(kind, id))
            is_settled = {Key(Kind.BARE, id), Key(kind, id)} <= set(who.keys)  # by an earlier import
            if holder and (is_settled or names_agree(who, holder, id)):
                found[kind][id] = holder
    best = max(TITLES, key=lambda kind: len(found[kind]))
    for rival in TITLES:
        if len(found[rival]) == len(found[best]) and _name_others(found[rival], found[best]):
            raise HousefitError(
                f"The ids in {sheet} fit some students as their {TITLES[best]}, and others as their {TITLES[rival]}. "
                f"{advice}"
            )
    return best if found[best] else None


def _name_others(one: dict[str, Identity], other: dict[str, Identity]) -> bool:
    """Whether two readings give an id to different students. The same one may be known under both kinds."""
    if any(id.isdigit() for id in one.keys() ^ other.keys()):  # each knows a student who is new to the other
        return True
    for id in one.keys() & other.keys():
        users = {who.value(Kind.CANVAS) for who in (one[id], other[id])} - {""}
        ours, theirs = one[id].loose_names, other[id].loose_names
        if len(users) > 1 or (ours and theirs and ours.isdisjoint(theirs)):
            return True
    return False


def _fits(who: Identity, key: Key, holders: Holders) -> bool:
    return names_agree(who, holders[key], key.value) if key in holders else key.value.isdigit()


def _as_kind(row: Listed, kind: Kind | None, holders: Holders) -> Identity:
    id, who = row.bare_id, row.who
    if not kind or not _fits(who, Key(kind, id), holders):
        if not id.isdigit():
            return who
        kind = Kind.BARE
    others = [key for key in who.keys if key.value != id]
    names = [name for name in who.names if name.casefold() != id]
    return Identity((*others, Key(kind, id)), tuple(names), wanted_id=who.wanted_id)
