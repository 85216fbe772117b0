"""Works out which Moodle assignment a set of participant numbers belongs to.

Moodle numbers the participants of each assignment anew, and neither a download nor a worksheet says
which assignment that was. So numbers are trusted only where the names that go with them agree.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from ..lms.identity import Identity, Kind, exact_name
from .history import History

UNKNOWN = "another assignment"  # one that this course has not seen
Numbering = dict[str, Identity]  # students by participant number


def assignment_of(scope: str) -> str:
    """A scope is an assignment's name, or "name/2" for a second place in Moodle where it was handed in."""
    return scope.partition("/")[0]


def numberings(people: Iterable[Identity]) -> dict[str, Numbering]:
    by_scope: dict[str, Numbering] = defaultdict(dict)
    for who in people:
        for key in who.keys:
            if key.kind is Kind.PARTICIPANT:
                by_scope[key.scope][key.value] = who
    return dict(by_scope)


def agreement(records: Sequence[Identity], known: Numbering) -> int:
    """Above 0 if the records use this numbering, below 0 if they use another, and 0 if nothing says."""
    numbered = {who.value(Kind.PARTICIPANT): who for who in records if who.values(Kind.PARTICIPANT)}
    shared = numbered.keys() & known.keys()
    agreeing = sum(_could_be(numbered[number], known[number]) for number in shared)
    emails = {email for number in known.keys() - shared for email in known[number].values(Kind.EMAIL)}
    names = {exact_name(known[number].name) for number in known.keys() - shared} - {""}
    others = [numbered[number] for number in numbered.keys() - shared]
    by_email = sum(who.value(Kind.EMAIL) in emails for who in others)
    by_name = len({exact_name(who.name) for who in others} & names)
    # One known name under a new number may be a namesake who joined late.
    renumbered = max(by_email, by_name if by_name > 1 else 0)
    against = len(shared) - agreeing + renumbered
    return agreeing if agreeing > against else -against


def download_scope(records: Sequence[Identity], assignment: str, known: dict[str, Numbering]) -> str:
    """The scope of a download's numbers. Its notebooks have shown that it is work on this assignment."""
    own = {scope: numbering for scope, numbering in known.items() if assignment_of(scope) == assignment}
    if scope := _best(records, own):
        return scope
    if all(agreement(records, numbering) == 0 for numbering in own.values()):
        return assignment
    return _unused(assignment, known)


def worksheet_scope(
    records: Sequence[Identity], assignment: str, known: dict[str, Numbering], downloaded: Collection[str]
) -> str:
    """The scope of a worksheet's numbers. `downloaded` are the scopes from which this assignment's work came."""
    proven = {scope: known[scope] for scope in downloaded if scope in known}
    own = {scope: numbering for scope, numbering in known.items() if assignment_of(scope) == assignment}
    others = {scope: numbering for scope, numbering in known.items() if scope not in own}
    if scope := _best(records, proven):
        return scope
    if any(agreement(records, numbering) < 0 for numbering in proven.values()):
        return _best(records, others) or _unused(UNKNOWN, known)
    return _best(records, own) or _best(records, others) or download_scope(records, assignment, known)


def downloaded_scopes(history: History) -> set[str]:
    scopes: set[str] = set()
    for record in history.imports:
        for attempt in record.attempts:
            keys = record.people.get(attempt.student, Identity()).keys
            scopes.update(key.scope for key in keys if key.kind is Kind.PARTICIPANT)
    return {scope for scope in scopes if assignment_of(scope) == history.assignment}


def _best(records: Sequence[Identity], known: dict[str, Numbering]) -> str:
    scores = {scope: agreement(records, numbering) for scope, numbering in known.items()}
    return max((scope for scope in scores if scores[scope] > 0), key=scores.__getitem__, default="")


def _unused(assignment: str, known: Collection[str]) -> str:
    return next(f"{assignment}/{number}" for number in count(2) if f"{assignment}/{number}" not in known)


def in_scope(who: Identity, scope: str) -> Identity:
    keys = [replace(key, scope=scope) if key.kind is Kind.PARTICIPANT else key for key in who.keys]
    return replace(who, keys=tuple(keys))


def _could_be(record: Identity, person: Identity) -> bool:
    if record.values(Kind.EMAIL) and person.values(Kind.EMAIL):
        return record.value(Kind.EMAIL) in person.values(Kind.EMAIL)
    if not record.names or not person.names:  # under blind marking
        return True
    name = exact_name(record.name)
    # In an older team download, the group's name comes before the student's.
    return any(name.endswith(known) or known.endswith(name) for known in map(exact_name, person.names))
