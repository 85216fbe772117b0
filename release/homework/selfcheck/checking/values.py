"""A value as data: it cannot run code, or claim to equal everything."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from .records import Record

Kind = Literal[
    "list",
    "tuple",
    "set",
    "dict",  # `labels` are its keys
    "array",  # `items` is flat, `name` is the dtype, and `labels` are any categories
    "series",  # as a table of one column
    "table",  # `items` has an array for each column, and `labels` their names
    "index",  # `labels` are the names of its levels
    "object",  # of one of the course's classes: `labels` are the names of its attributes, and `index` any recipe
    "model",  # `items` is what it predicts, and `labels` any probabilities
    "time",  # `name` is in ISO form
    "duration",
    "complex",
    "raised",  # not a result, but the class of an error that is expected
    "function",  # only as an argument: `name` is its source
    "pickle",  # only as an argument
    "other",  # equal to nothing: `name` says what it is
]


@dataclass
class Compound(Record):
    kind: Kind
    items: list[Value] = field(default_factory=list)
    labels: list[Value] = field(default_factory=list)
    name: str = ""
    shape: list[int] = field(default_factory=list)
    index: Compound | None = None


Value = None | bool | int | float | str | Compound


@dataclass
class CourseClass(Record):
    """A class that both the notebook and the reference module define."""

    attributes: list[str]  # those that are compared
    by_constructor: bool = False  # calling the class with them makes the same object
    empty_text: str = ""  # how it prints when they are all None


Classes = Mapping[str, CourseClass]


def is_number(value: Value) -> bool:
    return type(value) in (int, float)


def kind_of(value: Value) -> str:
    if isinstance(value, Compound):
        return value.kind
    return "number" if is_number(value) else type(value).__name__


def parts_of(value: Value) -> Iterator[Value]:
    """The value and everything in it."""
    yield value
    if isinstance(value, Compound):
        for part in (*value.items, *value.labels):
            yield from parts_of(part)


def size_of(value: Value) -> int:
    if not isinstance(value, Compound):
        return 1
    if value.kind == "array":
        return len(value.items)
    return 1 + sum(map(size_of, value.items))


def as_lists(value: Value) -> object:
    """The content of a value, with every sequence opened into lists, and an object into its attributes."""
    if not isinstance(value, Compound):
        return value
    items = [as_lists(item) for item in value.items]
    if value.kind == "array":
        for size in reversed(value.shape[1:]):
            items = [items[start : start + size] for start in range(0, len(items), size or 1)]
        return items
    if value.kind in ("object", "series") and len(items) == 1:
        return items[0]
    if value.kind == "table":
        return [list(row) for row in zip(*items, strict=True)]
    return items if value.kind in ("list", "tuple", "object", "index") else value
