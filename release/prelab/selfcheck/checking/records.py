"""Writes records as JSON and reads them back. Reading can make nothing but records and arrays."""

import base64
import json
from dataclasses import MISSING, fields
from functools import cache
from typing import Any, TypeVar

import numpy as np

TAG = "@"
Kind = TypeVar("Kind")
_KINDS: dict[str, type] = {}


class Record:
    """The base of a dataclass that passes between processes, or is stored in a handout."""

    def __init_subclass__(cls) -> None:
        _KINDS[cls.__name__] = cls


@cache
def _defaults(kind: Any) -> list[tuple[str, object]]:
    made = {each.name: each.default_factory() for each in fields(kind) if each.default_factory is not MISSING}
    return [(each.name, made.get(each.name, each.default)) for each in fields(kind)]


def _encode(item: object) -> dict[str, object]:
    if isinstance(item, np.ndarray):  # a history of 15,000 numbers is slow to write as a list
        floats = base64.b64encode(np.asarray(item, dtype="<f8").tobytes()).decode()
        return {TAG: "array", "shape": item.shape, "floats": floats}
    if not isinstance(item, Record):
        raise TypeError(f"{type(item).__name__} cannot be written as JSON")
    kind: type = type(item)
    encoded: dict[str, object] = {TAG: kind.__name__}
    for name, default in _defaults(kind):
        value = getattr(item, name)
        if value is not default and (type(value) is not type(default) or value != default):
            encoded[name] = value
    return encoded


def _decode(item: dict[str, Any]) -> object:
    kind = item.pop(TAG, None)
    if kind == "array":
        return np.frombuffer(base64.b64decode(item["floats"]), dtype="<f8").reshape(item["shape"])
    return item if kind is None else _KINDS[kind](**item)


# Bound now, because student code may rebind what the json module holds.
dumps = json.JSONEncoder(default=_encode, separators=(",", ":")).encode
_loads = json.JSONDecoder(object_hook=_decode).decode


def loads(text: str, kind: type[Kind]) -> Kind:
    """Raises ValueError, TypeError or KeyError if the text is not a record of that kind."""
    record = _loads(text)
    if not isinstance(record, kind):
        raise TypeError(f"not a {kind.__name__}")
    return record
