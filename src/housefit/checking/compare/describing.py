"""Values in words."""

import re

from ..observe.snapshots import OTHER_NAMES
from ..values import Classes, Compound, Value, as_lists, is_number, kind_of

KIND_WORDS = {
    "NoneType": "None",
    "bool": "True or False",
    "str": "a string",
    "array": "an array",
    "series": "a Series",
    "table": "a DataFrame",
    "model": "a fitted model",
    "time": "a date",
    "complex": "a complex number",
    **{kind: f"a {kind}" for kind in ("number", "list", "tuple", "set", "dict", "duration", "function")},
}
BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}")}


def kind_in_words(value: Value, classes: Classes) -> str:
    """It never repeats a name that the student made up, which could carry a hidden input."""
    if isinstance(value, Compound) and value.kind == "object" and value.name in classes:
        return f"an {value.name}" if value.name[0] in "AEIOU" else f"a {value.name}"
    if isinstance(value, Compound) and value.kind == "other" and value.name in OTHER_NAMES:
        return value.name
    return KIND_WORDS.get(kind_of(value), "another kind of object")


def show(value: Value, classes: Classes, width: int = 90) -> str:
    """A value much as Python would print it, cut to fit a sentence."""
    whole = _text(value, classes, width)
    return whole if len(whole) <= width else whole[: width - 1] + "…"


def _text(value: Value, classes: Classes, width: int) -> str:
    if not isinstance(value, Compound):
        return f"{value:.7g}" if type(value) is float else repr(value)
    items = [_text(item, classes, width) for item in value.items[:width]]
    if value.kind == "set" and not items:
        return "set()"
    if value.kind in BRACKETS:
        opening, closing = BRACKETS[value.kind]
        return opening + ", ".join(items) + ("," if value.kind == "tuple" and len(items) == 1 else "") + closing
    if value.kind == "dict":
        pairs = zip(value.labels, items, strict=False)
        return "{" + ", ".join(f"{_text(key, classes, width)}: {item}" for key, item in pairs) + "}"
    if value.kind == "array":
        return f"array({_nested(as_lists(value), classes, width)})"
    if value.kind == "series":
        return f"Series({_nested(as_lists(value), classes, width)})"
    if value.kind == "table":
        columns = [_nested(as_lists(column), classes, width) for column in value.items[:8]]
        pairs = zip(value.labels, columns, strict=False)
        return "DataFrame({" + ", ".join(f"{_text(name, classes, width)}: {column}" for name, column in pairs) + "})"
    if value.kind == "object" and value.index:
        steps = [step for step in value.index.items if isinstance(step, Compound)]
        calls = [f".{step.name}({', '.join(_text(each, classes, width) for each in step.items)})" for step in steps]
        return value.name + re.sub(r"^(?!\()", "()", "".join(calls).removeprefix(".__init__"))
    if value.kind == "object":
        is_empty = all(item is None for item in value.items) and value.name in classes
        return (is_empty and classes[value.name].empty_text) or f"{value.name}({', '.join(items)})"
    if value.kind == "function":
        return value.name.rpartition("function = ")[2]
    return value.name if value.kind in ("time", "raised") else f"<{kind_in_words(value, classes)}>"


def _nested(content: object, classes: Classes, width: int) -> str:
    if isinstance(content, list):
        return "[" + ", ".join(_nested(item, classes, width) for item in content[: width // 3]) + "]"
    assert content is None or isinstance(content, bool | int | float | str | Compound)
    return _text(content, classes, width)


def numbers_in(value: Value) -> list[float]:
    if isinstance(value, Compound):
        return [number for item in value.items for number in numbers_in(item)]
    return [value] if is_number(value) else []  # type: ignore[list-item]
