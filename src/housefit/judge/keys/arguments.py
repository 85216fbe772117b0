"""Turns a reference's arguments and results into data, and refuses what cannot be."""

import ast
import base64
import inspect
import pickle
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...checking.observe.building import build
from ...checking.observe.snapshots import Snapshots, is_model, snapshot
from ...checking.values import Compound, CourseClass, Value
from .recipes import Recipes

MOST_PROBE_ROWS = 40


class NotData(Exception):
    """Its text says what the value is, and what to do."""


class CourseClasses(dict[str, CourseClass]):
    """The classes that both the notebook and the reference module define. Each is described when first met."""

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._names = names
        self.recipes = Recipes(names)

    def meet(self, item: object, is_argument: bool) -> None:
        """A model is compared by what it predicts, unless its own methods are tasks."""
        name = type(item).__name__
        if name not in self._names or (is_model(item) and not is_argument and name not in self):
            return
        stored = [*getattr(item, "__dict__", {}), *getattr(type(item), "__slots__", ()), *getattr(item, "_fields", ())]
        attributes = [attribute for attribute in stored if not attribute.startswith("_")] or stored
        known = self.setdefault(name, CourseClass([], by_constructor=True))
        known.attributes += [attribute for attribute in attributes if attribute not in known.attributes]
        values = [getattr(item, attribute, None) for attribute in known.attributes]
        if values and all(each is None for each in values) and type(item).__repr__ is not object.__repr__:
            known.empty_text = repr(item)
        if known.by_constructor:
            known.by_constructor = False
            with suppress(Exception):  # its constructor takes something else
                known.by_constructor = snapshot(type(item)(*values), self) == snapshot(item, self)


class _ReferenceSnapshots(Snapshots):
    def __init__(self, classes: CourseClasses, probes: list[Value]) -> None:
        super().__init__(classes, probes)
        self._known = classes

    def take(self, item: Any, depth: int = 0) -> Value:
        self._known.meet(item, isinstance(self, _Arguments))
        taken = super().take(item, depth)
        if isinstance(taken, Compound) and taken.kind == "other":
            raise NotData(f"{taken.name or 'a ' + type(item).__name__}, which cannot be compared")
        return taken


class _Arguments(_ReferenceSnapshots):
    def take(self, item: Any, depth: int = 0) -> Value:
        taken = super().take(item, depth)
        if isinstance(taken, Compound) and taken.kind == "object" and not self._known[taken.name].by_constructor:
            with suppress(Exception):  # its attributes may have been set from outside
                by_recipe = replace(taken, index=self._known.recipes.of(item))
                if snapshot(build(by_recipe, {taken.name: type(item)}, self._known), self._known) == taken:
                    return by_recipe
        return taken

    def model(self, model: Any) -> Value:
        return self.other(model)

    def other(self, item: object) -> Value:
        if isinstance(item, FunctionType) and item.__module__.partition(".")[0] == "solutions":
            return Compound("function", name=_standalone_source(item))
        try:
            packed = pickle.dumps(item, protocol=4)
        except (pickle.PicklingError, TypeError, AttributeError):
            packed = b"solutions"
        if b"solutions" in packed:
            raise NotData(f"a {type(item).__name__}, whose class the notebook has to define too, under that name")
        return Compound("pickle", name=base64.b64encode(packed).decode())


def argument_as_data(argument: object, classes: CourseClasses) -> Value:
    return _Arguments(classes, []).take(argument)


def result_as_data(result: object, classes: CourseClasses, probes: list[Value]) -> Value:
    return _ReferenceSnapshots(classes, probes).take(result)


def _standalone_source(function: FunctionType) -> str:
    """Code that makes the function anew, under the name `function`."""
    used = inspect.getclosurevars(function)
    lines = []
    for name, content in (dict(used.globals) | dict(used.nonlocals)).items():
        if isinstance(content, ModuleType):
            lines.append(f"import {content.__name__} as {name}")
        elif isinstance(content, np.generic | int | float | str | bool):
            lines.append(f"{name} = {content.item() if isinstance(content, np.generic) else content!r}")
        else:
            raise NotData(f"a function that uses `{name}`. It may use only modules, numbers and strings from outside")
    if function.__name__ != "<lambda>":
        return "\n".join([*lines, textwrap.dedent(inspect.getsource(function)), f"function = {function.__name__}"])
    return "\n".join([*lines, f"function = {ast.unparse(_lambda_of(function))}"])


def _lambda_of(function: FunctionType) -> ast.Lambda:
    """Several may stand on one line, so it is known by where its instructions come from."""
    code = function.__code__
    tree = ast.parse("".join(inspect.findsource(function)[0]))
    spans = [(line, column) for line, _, column, end in code.co_positions() if line and column is not None and end]
    fitting = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
            if all(start <= span <= end for span in spans):
                fitting.append(node)
    return fitting[-1]


@contextmanager
def training_inputs() -> Iterator[list[Any]]:
    """Gathers the inputs that models are fitted to meanwhile. A pipeline's own steps do not count."""
    gathered: list[Any] = []
    fitting: list[FrameType] = []

    def note(frame: FrameType, event: str, argument: object) -> None:
        if event == "return" and fitting and frame is fitting[0]:
            fitting.clear()
        elif event == "call" and not fitting and frame.f_code.co_name in ("fit", "fit_transform"):
            names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            if len(names) > 1 and is_model(frame.f_locals[names[0]]):
                fitting.append(frame)
                gathered.append(frame.f_locals[names[1]])

    sys.setprofile(note)
    try:
        yield gathered
    finally:
        sys.setprofile(None)


def probes_from(inputs: list[Any]) -> list[Value]:
    """Rows from all through the training inputs, and rows between them, where flexible models differ."""
    probes: list[Value] = []
    for table in reversed(inputs[-6:]):
        table = table if hasattr(table, "iloc") else np.asarray(table)
        if table.ndim == 0:
            continue
        places = np.unique(np.linspace(0, len(table) - 1, MOST_PROBE_ROWS).astype(int))
        if isinstance(table, np.ndarray):
            rows = table[places]
            probe = np.concatenate([rows, _between(rows)]) if rows.dtype.kind == "f" else rows
        else:
            probe = table.iloc[[*places, *places]].reset_index(drop=True)
            for name in probe.select_dtypes("float") if probe.ndim == 2 else ():
                probe.loc[len(places) :, name] = _between(probe[name].to_numpy()[: len(places)])
        if (data := snapshot(probe, {})) not in probes:
            probes.append(data)
    return probes


def _between(rows: np.ndarray) -> np.ndarray:
    return np.asarray(0.63 * rows + 0.37 * np.roll(rows, 1, axis=0), dtype=rows.dtype)
