"""Turns live values into JSON data, which cannot run code or claim to equal everything."""

import base64
import math
import numbers
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

Json = Any
MOST_ITEMS = 20_000  # in one value; no check expects more


def pack(values: Any) -> Json:
    """An array as base64 text: a history of 15,000 floats is slow to write as a JSON list."""
    array = np.asarray(values, dtype="<f8")
    return {"shape": list(array.shape), "floats": base64.b64encode(array.tobytes()).decode()}


def unpack(packed: Json) -> np.ndarray:
    return np.frombuffer(base64.b64decode(packed["floats"]), dtype="<f8").reshape(packed["shape"])


def plain(value: object, boxes: Mapping[str, str], most: int = MOST_ITEMS) -> Json:
    """`value` as data. `boxes` names the classes to open, with the attribute that holds their content."""
    left = most

    def convert(item: Any, depth: int) -> Json:
        nonlocal left
        left -= 1
        kind = type(item)
        if item is None or kind is float or kind is bool:
            return item
        if kind is list and left > len(item) and all(type(each) is str and len(each) < 500 for each in item):
            left -= len(item)
            return item[:]  # a row of a table: most of what is ever converted
        if isinstance(item, str):
            return str.__str__(item)[:500]
        if isinstance(item, numbers.Real):
            if abs(item) > 1e308:  # type: ignore[operator]
                return -math.inf if item < 0 else math.inf
            return item if kind is int else float(item)
        if left < 0 or depth > 8:
            return {"type": kind.__name__}
        if isinstance(item, list | tuple):
            items = [convert(each, depth + 1) for each in islice(item, left)]
            return items if isinstance(item, list) else {"type": "tuple", "items": items}
        if isinstance(item, np.ndarray) or kind.__module__.startswith("pandas"):
            array = np.asarray(item)
            content = convert(array.tolist(), depth + 1) if array.size <= left else None
            return {"type": "array", "shape": list(array.shape), "items": content}
        for base in kind.__mro__:
            if base.__name__ in boxes:
                content = getattr(item, boxes[base.__name__], NotImplemented)
                return {"type": base.__name__, "items": convert(content, depth + 1)}
        return {"type": kind.__name__}

    return convert(value, 0)


def is_number(value: Json) -> bool:
    return type(value) in (int, float)


def bare(value: Json) -> Json:
    """The content of a plain value, with every tuple, array and box opened into lists."""
    if isinstance(value, dict) and "items" in value:
        return bare(value["items"])
    if not isinstance(value, list):
        return value
    return [bare(item) if isinstance(item, (list, dict)) else item for item in value]


def show(value: Json, width: int = 90) -> str:
    """A plain value much as Python would print it, cut to fit a sentence."""

    def text(item: Json) -> str:
        if isinstance(item, list):
            return "[" + ", ".join(text(each) for each in item[:width]) + "]"
        if not isinstance(item, dict):
            return f"{item:.7g}" if is_number(item) else repr(item)
        if "items" not in item:
            return f"<{item['type']}>"
        content = text(item["items"])
        return f"({content[1:-1]})" if item["type"] == "tuple" else f"{item['type']}({content})"

    whole = text(value)
    return whole if len(whole) <= width else whole[: width - 1] + "…"
