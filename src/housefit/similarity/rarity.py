"""Finds what a few hand-ins have in common, and the rest of the class does not have.

Hand-ins are never compared two by two. Each thing is listed with those who hold it, and a rare
thing has few holders, so the work grows with the size of the class and not with its square.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeVar

from .own_work import OwnWork
from .phrases import Phrase

LARGEST_RING = 6  # an original and five copies
WORKERS_FOR_EACH_STRANGER = 30  # in a large class, some outside a ring write a phrase of it by chance
MOST_HOLDERS = 12
FEWEST_OTHERS = 8  # who did the task in another way
OTHERS_FOR_EACH_HOLDER = 2

Thing = TypeVar("Thing", bound=Hashable)
Pair = tuple[int, int]  # two indexes into the class, the lower first


@dataclass
class Shared:
    """The rare things that two hand-ins both hold."""

    phrases: set[Phrase] = field(default_factory=set)
    ids: list[str] = field(default_factory=list)
    mistakes: list[tuple[str, str]] = field(default_factory=list)


def most_holders(workers: int) -> int:
    """How many may hold a rare thing, of so many who did the task."""
    ring_and_strangers = min(MOST_HOLDERS, LARGEST_RING + workers // WORKERS_FOR_EACH_STRANGER)
    return min(ring_and_strangers, workers - FEWEST_OTHERS, workers // (OTHERS_FOR_EACH_HOLDER + 1))


def unusual_phrases(works: Sequence[OwnWork]) -> list[set[Phrase]]:
    """For each hand-in, its phrases that few others have, or none."""
    holders: Counter[Phrase] = Counter()
    workers: Counter[int | None] = Counter()  # by place; anyone with work of their own could have added a cell
    for work in works:
        holders.update(work.phrases())
        if work.cells:
            workers.update({cell.place for cell in work.cells} | {None})
    unusual = []
    for work in works:
        phrases: set[Phrase] = set()
        for cell in work.cells:
            most = most_holders(workers[cell.place])
            phrases.update([phrase for phrase in cell.phrases if holders[phrase] <= most])
        unusual.append(phrases)
    return unusual


def shared_by_pairs(works: Sequence[OwnWork], unusual: Sequence[set[Phrase]]) -> dict[Pair, Shared]:
    shared: dict[Pair, Shared] = defaultdict(Shared)
    most = most_holders(sum(1 for work in works if work.cells))
    for pair, phrases in _held_together(unusual, most):
        shared[pair].phrases.update(phrases)
    for pair, ids in _held_together([work.ids for work in works], most):
        shared[pair].ids.extend(ids)
    for pair, mistakes in _held_together([work.mistakes for work in works], most):
        shared[pair].mistakes.extend(mistakes)
    return shared


def _held_together(holdings: Sequence[Iterable[Thing]], most: int) -> Iterator[tuple[Pair, list[Thing]]]:
    holders: dict[Thing, tuple[int, ...]] = {}
    for index, things in enumerate(holdings):
        for thing in things:
            so_far = holders.get(thing, ())
            if len(so_far) <= most:  # one more than that shows it to be common
                holders[thing] = (*so_far, index)
    by_holders: dict[tuple[int, ...], list[Thing]] = defaultdict(list)
    for thing, group in holders.items():
        if 2 <= len(group) <= most:
            by_holders[group].append(thing)
    for group, held in by_holders.items():
        for pair in combinations(group, 2):
            yield pair, held
