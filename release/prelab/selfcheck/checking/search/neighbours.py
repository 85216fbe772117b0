"""Inputs close to a task's cases, which show up a change that only fits those cases."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..key import Call
from ..values import Compound, Value, kind_of, size_of

MOST_NEIGHBOURS = 40
MOST_SIZE = 100


def neighbours_of(calls: Sequence[Call]) -> list[Call]:
    """They may be inputs that the task rules out, so failing one proves nothing by itself."""
    small = [call for call in calls if sum(map(size_of, call.arguments)) <= MOST_SIZE][:MOST_NEIGHBOURS]
    found = {}
    for call in small:
        for place, argument in enumerate(call.arguments):
            theirs = [each.arguments[place] for each in small if each.names == call.names]
            borrowed = [each for each in theirs if kind_of(each) == kind_of(argument)]
            for other in (*borrowed, *_with_an_item_changed(argument)):
                arguments = [*call.arguments[:place], other, *call.arguments[place + 1 :]]
                found[repr((call.function, arguments))] = replace(call, arguments=arguments)
    for call in small:
        found.pop(repr((call.function, call.arguments)), None)
    return random.Random(0).sample(list(found.values()), min(len(found), MOST_NEIGHBOURS))


def _with_an_item_changed(value: Value) -> Iterator[Value]:
    """Each item dropped, and each given twice. What was sorted stays so."""
    if isinstance(value, Compound) and value.kind in ("list", "tuple"):
        for place in range(len(value.items)):
            yield replace(value, items=value.items[:place] + value.items[place + 1 :])
            yield replace(value, items=value.items[: place + 1] + value.items[place:])
