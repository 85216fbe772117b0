"""Whether a result is the expected one, and how it differs if not."""

import math

import numpy as np

from .plain import Json, bare, is_number

TOLERANCE = 1e-6  # relative: room for any order of summing, none for a different formula
KNOWN_TYPES = {"tuple", "array", "generator", "map", "zip", "dict", "set", "function", "method", "complex"}


def in_form(value: Json, returns: str) -> Json:
    """The value with the freedom that its part allows taken out."""
    if returns == "exact":
        return value
    try:
        array = np.array(bare(value))
    except ValueError:
        return value
    if array.dtype.kind not in "fi" or array.size != max(array.shape, default=1):
        return value
    flat = array.ravel().tolist()
    return flat[0] if len(flat) == 1 else flat


def same(got: Json, wanted: Json) -> bool:
    if isinstance(wanted, dict) and wanted["type"] == "tuple":
        items = got.get("items") if kind_of(got, wanted) == "a tuple" else got
        return isinstance(items, list) and len(items) == len(wanted["items"]) and all(map(same, items, wanted["items"]))
    return kind_of(got, wanted) == kind_of(wanted, wanted) and _close(bare(got), bare(wanted))


def _close(got: Json, wanted: Json) -> bool:
    if isinstance(wanted, list):
        return isinstance(got, list) and len(got) == len(wanted) and all(map(_close, got, wanted))
    if is_number(wanted):
        return is_number(got) and math.isclose(got, wanted, rel_tol=TOLERANCE, abs_tol=1e-12)
    return type(got) is type(wanted) and bool(got == wanted)


def kind_of(value: Json, wanted: Json) -> str:
    """The value's type in words. A name that the student made up is never repeated."""
    if isinstance(value, dict):
        name = value["type"]
        if name not in KNOWN_TYPES and not (isinstance(wanted, dict) and name == wanted["type"]):
            return "another kind of object"
        return f"an {name}" if name[0] in "aeiouAEIOU" else f"a {name}"
    if value is None:
        return "None"
    return "a number" if is_number(value) else {list: "a list", str: "a string", bool: "a boolean"}[type(value)]


def shape_of(value: Json) -> tuple[int, ...]:
    if isinstance(value, dict) and "shape" in value:
        return tuple(int(size) for size in value["shape"])
    content = bare(value)
    return (len(content), *shape_of(content[0] if content else None)) if isinstance(content, list) else ()


def common_factor(pairs: list[tuple[Json, Json]]) -> float | None:
    """The one number that every wanted number must be multiplied by to give what was got."""
    try:
        got, wanted = (np.concatenate([np.ravel(bare(pair[side])) for pair in pairs]) for side in (0, 1))
        factor = float(got @ wanted / (wanted @ wanted))
        return factor if factor and len(got) > 1 and np.allclose(got, factor * wanted, rtol=TOLERANCE) else None
    except (TypeError, ValueError):
        return None
