"""Calls a student's functions on cases and notes what came back."""

import copy
import inspect
import io
import random
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from .failures import describe_error
from .functions import Namespace, function_in, is_stub, libraries_used, lookup
from .plain import Json, plain, unpack
from .rubric import Function, Rubric


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def run_trial(namespace: Namespace, rubric: Rubric, part: Function, cases: Sequence[Json], trace: bool) -> Json:
    """The evidence on one part. With `trace`, it says which other parts were called."""
    definitions = {name: lookup(namespace, name) for name in part.defines}
    evidence: Json = {
        "missing": [name for name, found in definitions.items() if found is None],
        "stubs": [name for name, found in definitions.items() if is_stub(found)],
        "outcomes": [],
        "used": [],
    }
    if evidence["missing"] or evidence["stubs"]:
        return evidence
    called: set[CodeType] = set()
    with (
        same_random_numbers(),
        redirect_stdout(_Discard()),
        redirect_stderr(_Discard()),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        for case in cases:
            outcome = _run_case(namespace, rubric, part, case, called if trace else None)
            evidence["outcomes"].append(outcome)
            if outcome.get("error", {}).get("name") == "KeyboardInterrupt":
                break
    for other in rubric.functions if trace else ():
        functions = (function_in(lookup(namespace, name)) for name in other.defines)
        if other is not part and any(function and _was_called(function, called) for function in functions):
            evidence["used"].append(other.name)
    tasks = {name for each in rubric.functions for name in each.defines}
    members = ((box, *member) for box in rubric.boxes for member in getattr(namespace.get(box), "__dict__", {}).items())
    helpers = {name: method for box, name, method in members if f"{box}.{name}" not in tasks}
    evidence["libraries"] = libraries_used(namespace, part.defines, part.discouraged, helpers)
    return evidence


def _was_called(function: FunctionType, called: set[CodeType]) -> bool:
    if inspect.isgeneratorfunction(function):  # calling one runs none of its code
        return any(function.__name__ in code.co_names for code in called)
    return function.__code__ in called


def _run_case(namespace: Namespace, rubric: Rubric, part: Function, case: Json, called: set[CodeType] | None) -> Json:
    profiler = sys.getprofile()
    try:
        if called is not None:
            sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
        inputs = {name: _build(namespace, given) for name, given in case["inputs"].items()}
        before = plain(list(inputs.values()), rubric.boxes) if part.keeps_inputs else None
        value = eval(case["call"], namespace, dict(inputs))
        sys.setprofile(profiler)
        changed = part.keeps_inputs and plain(list(inputs.values()), rubric.boxes) != before
        return {"value": plain(value, rubric.boxes), "changed": changed}
    except BaseException as error:
        sys.setprofile(profiler)
        return {"error": describe_error(error, namespace)}


def _build(namespace: Namespace, given: Json) -> Any:
    if isinstance(given, dict) and "floats" in given:
        return unpack(given).copy()
    if isinstance(given, dict):  # a box, made by the student's own constructor
        return namespace[given["type"]](_build(namespace, given["items"]))
    return [copy.copy(item) for item in given] if isinstance(given, list) else given


@contextmanager
def same_random_numbers() -> Iterator[None]:
    """The same random numbers every time, without using up the student's."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
