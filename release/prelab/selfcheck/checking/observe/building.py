"""Makes live values from data: each call of a student's function gets arguments of its own."""

import base64
import datetime
import pickle
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..evidence import Layout
from ..values import Classes, Compound, Value

TEXT_TYPES = ("object", "str", "string")  # which of them pandas uses for text depends on its version


def build(value: Value, namespace: Mapping[str, Any], classes: Classes, trusted: bool = True) -> Any:
    """The course's classes are taken from `namespace`. Only a `trusted` value may hold code."""
    if not isinstance(value, Compound):
        return value
    items = value.items
    if Compound in map(type, items) and value.kind not in ("series", "table"):
        items = [build(item, namespace, classes, trusted) for item in items]
    labels = [build(label, namespace, classes, trusted) for label in value.labels]
    match value.kind:
        case "list":
            return list(items)
        case "tuple":
            return tuple(items)
        case "set":
            return set(items)
        case "dict":
            return dict(zip(labels, items, strict=True))
        case "array":
            return _array(items, value)
        case "series" | "table":
            return _table(value, labels)
        case "object" if value.index and trusted and value.name in namespace:
            return _by_recipe(value.name, value.index, namespace, classes)
        case "object":
            return _object(value.name, dict(zip(labels, items, strict=True)), namespace, classes)
        case "time":
            return datetime.datetime.fromisoformat(value.name)
        case "duration":
            return datetime.timedelta(seconds=float(str(items[0])))
        case "complex":
            return complex(*map(float, map(str, items)))
        case "function" if trusted:
            scope: dict[str, Any] = {}
            exec(value.name, scope)
            return scope["function"]
        case "pickle" if trusted:
            return pickle.loads(base64.b64decode(value.name))
    return SimpleNamespace()


def _array(items: list[Any], value: Compound) -> np.ndarray:
    if value.name.startswith(("bool", "int", "uint", "float", "complex", "datetime64", "<U")):
        return np.array(items, dtype=value.name).reshape(value.shape)
    return np.fromiter(items, dtype=object, count=len(items)).reshape(value.shape)


def _table(value: Compound, names: list[Any]) -> Any:
    import pandas as pd

    def built(items: list[Value]) -> list[Any]:
        return [build(item, {}, {}, trusted=False) for item in items]

    assert value.index is not None
    rows, levels = built(value.index.items), built(value.index.labels)
    if len(levels) > 1:
        index = pd.MultiIndex.from_tuples(rows, names=levels)
    elif levels == [None] and rows == list(range(len(rows))):
        index = pd.RangeIndex(len(rows))
    else:
        index = pd.Index(rows, name=levels[0])
    columns = {}
    for place, column in enumerate(value.items):
        assert isinstance(column, Compound)
        dtype = pd.CategoricalDtype(built(column.labels)) if column.name == "category" else column.name
        columns[place] = pd.Series(built(column.items), dtype=None if column.name in TEXT_TYPES else dtype)
    if value.kind == "series":
        return columns[0].set_axis(index).rename(names[0])
    return pd.DataFrame(columns, index=range(len(index))).set_axis(index).set_axis(names, axis=1)


def _by_recipe(name: str, recipe: Compound, namespace: Mapping[str, Any], classes: Classes) -> Any:
    steps = [(step.name, build(step, namespace, classes)) for step in recipe.items if isinstance(step, Compound)]
    made = namespace[name](*(steps.pop(0)[1] if steps and steps[0][0] == "__init__" else ()))
    for method, arguments in steps:
        getattr(made, method)(*arguments)
    return made


def _object(name: str, attributes: dict[str, Any], namespace: Mapping[str, Any], classes: Classes) -> Any:
    if name not in classes:
        return type(name, (SimpleNamespace,), {})(**attributes)
    if name not in namespace:
        error = NameError(f"name {name!r} is not defined")
        error.name = name
        raise error
    if classes[name].by_constructor:  # the student's own may set more attributes, which their methods need
        return namespace[name](*attributes.values())
    made = object.__new__(namespace[name])
    for attribute, content in attributes.items():
        object.__setattr__(made, attribute, content)
    return made


def in_layout(array: Any, layout: Layout | None) -> Any:
    """The same numbers in the form that the student's own code uses."""
    if layout is None or not isinstance(array, np.ndarray) or len(layout.shape) not in (1, 2):
        return array
    usual_shape = layout.usual_shape
    if sum(size > 1 for size in usual_shape) <= 1:  # a row, a column or a flat array
        if sum(size > 1 for size in layout.shape) != 1:
            return array
        array = array.reshape([-1 if size > 1 else 1 for size in layout.shape])
    elif len(layout.shape) == 2 and (layout.shape[0] < layout.shape[1]) != (usual_shape[0] < usual_shape[1]):
        array = array.T.copy()
    if layout.container == "pandas":
        import pandas as pd

        return pd.Series(array) if array.ndim == 1 else pd.DataFrame(array)
    if layout.container == "matrix":
        return array.view(np.matrix)
    return array.tolist() if layout.container == "list" else array
