"""Matches the records of one download or sheet with the students whom the course knows.

Evidence is tried from the strongest to the weakest. It counts only where it points from one record to
one student and from that student to no other record, and where no stronger key sets the two apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ..lms.identity import RANKS, Identity, Kind, exact_name


@dataclass
class Match:
    id: str | None = None
    proven: bool = False  # by a key, not by a name
    candidates: set[str] = field(default_factory=set)  # without an id: who it may be
    lookalikes: set[str] = field(default_factory=set)  # who it would be, if a key did not differ


@dataclass(frozen=True)
class _Evidence:
    tokens: Callable[[Identity, str], Iterable[Hashable]]  # of an identity and its id, if it has one
    rank: int = len(RANKS)  # keys of the ranks before this one can overrule it
    plausible: Callable[[Identity, Identity], bool] = lambda record, person: True
    is_proof: bool = True


def match_all(records: Sequence[Identity], people: Mapping[str, Identity], settled: Mapping[int, Match]) -> list[Match]:
    matches = [settled.get(place) or Match() for place in range(len(records))]
    for evidence in EVIDENCE:
        waiting = [
            (who, match) for who, match in zip(records, matches, strict=True) if not match.id and not match.proven
        ]
        if waiting:
            _apply(evidence, waiting, people, {match.id for match in matches if match.id})
    taken = {match.id for match in matches}
    for match in matches:
        match.candidates = set() if match.id else match.candidates - taken
        match.lookalikes = set() if match.id else match.lookalikes - taken
    return matches


def _apply(
    evidence: _Evidence, waiting: list[tuple[Identity, Match]], people: Mapping[str, Identity], taken: set[str]
) -> None:
    holders = defaultdict(set)
    for id, person in people.items():
        if id not in taken and (evidence.rank == 0 or not person.values(Kind.TEAM)):
            for token in evidence.tokens(person, id):
                holders[token].add(id)
    claims = []
    for who, match in waiting:
        if evidence.rank and who.values(Kind.TEAM):
            continue
        found = {id for token in evidence.tokens(who, "") for id in holders.get(token, ())}
        found = {id for id in found if evidence.plausible(who, people[id])}
        others = {id for id in found if _differ(who, people[id], evidence.rank)}
        match.lookalikes |= others
        found -= others
        if match.candidates - taken:  # weaker evidence can only narrow down what stronger left open
            found &= match.candidates
        if found:
            match.candidates = found
            claims.append(match)
    while claims:
        claimants = Counter(id for match in claims for id in match.candidates)
        clear = [match for match in claims if [claimants[id] for id in match.candidates] == [1]]
        if not clear:
            break
        for match in clear:
            match.id, match.proven = min(match.candidates), evidence.is_proof
        claims = [match for match in claims if not match.id]


def _differ(record: Identity, person: Identity, rank: int) -> bool:
    """Whether both have a key of one kind and scope, among the ranks before this one, and the values differ."""
    kinds = set().union(*RANKS[:rank])
    for key in record.keys:
        theirs = [other.value for other in person.keys if (other.kind, other.scope) == (key.kind, key.scope)]
        if key.kind in kinds and theirs and _unpadded(key.value) not in map(_unpadded, theirs):
            return True
    return False


def _unpadded(value: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return value.lstrip("0") if value.isdigit() else value


def _keys(rank: int, who: Identity, id: str) -> Iterable[Hashable]:
    return [key for key in who.keys if key.kind in RANKS[rank]]


def _accounts(who: Identity, id: str) -> set[str]:
    """What one system calls a login, another may call an email, a number or a file's name."""
    values = [key.value for key in who.keys if key.kind not in RANKS[0]]
    return {_unpadded(value.casefold()) for value in (*values, id) if value}


def _short_accounts(who: Identity, id: str) -> set[str]:
    return {account.partition("@")[0] for account in _accounts(who, id)} | set(who.values(Kind.CANVAS))


def _accounts_in_names(who: Identity, id: str) -> set[str]:
    """A plain file's name may be a login with more around it."""
    accounts = {account.partition("@")[0] for account in _accounts(who, id)}
    if who.values(Kind.FILE):
        accounts.update(_unpadded(spelling.casefold()) for spelling in who.spellings)
    return accounts


def _either_is_a_file(record: Identity, person: Identity) -> bool:
    return bool(record.values(Kind.FILE) or person.values(Kind.FILE))


def _names_allow(record: Identity, person: Identity) -> bool:
    """Canvas's number for one student may be the institution's number for another."""
    shared = _short_accounts(record, "") & _short_accounts(person, "")
    if not all(account.isdigit() for account in shared):
        return True
    ours, theirs = ({name for name in who.loose_names if not name.isdigit()} for who in (record, person))
    return not ours or not theirs or bool(ours & theirs)


def _other_systems(record: Identity, person: Identity) -> bool:
    """Moodle spells a name the same way each time, so there Wei Li is not Li Wei, nor José Jose."""
    return not (record.values(Kind.PARTICIPANT) and person.values(Kind.PARTICIPANT))


EVIDENCE = (
    *(_Evidence(partial(_keys, rank), rank) for rank in range(len(RANKS))),
    _Evidence(_accounts),
    _Evidence(_short_accounts, plausible=_names_allow),
    _Evidence(_accounts_in_names, plausible=_either_is_a_file, is_proof=False),
    _Evidence(lambda who, id: set(map(exact_name, who.names)) - {""}, is_proof=False),
    _Evidence(lambda who, id: who.loose_names, plausible=_other_systems, is_proof=False),
)
