"""Records what a watched function is called with and returns, at under a microsecond a call."""

import ast
import struct
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

from ..evidence import Calls, Layout
from ..key import Watched
from ..values import Classes, Value
from .snapshots import snapshot

HOOK = "_selfcheck_watch"
FEW = 8  # numbers in a value that is kept for every call
MOST_CALLS = 1_000_000
MOST_LOGS = 12  # a cell
SAMPLES = 10
IN_FULL, THEN_ONE_IN = 200, 100  # calls, of which both the argument and the result are always kept
FLOAT = np.dtype(float)
pack_float = struct.Struct("d").pack


def as_array(value: Any, most: int) -> np.ndarray | None:
    """`value` as an array, if it is at most so many numbers."""
    if isinstance(value, list | tuple) and value and len(value) * _length(value[0]) > most:
        return None
    if not isinstance(value, int | float | list | tuple) and not hasattr(value, "__array__"):
        return None
    try:
        array = np.asarray(value)
    except Exception:  # a ragged list, or a class of the student's own
        return None
    return array.astype(float) if array.dtype.kind in "fiu" and 0 < array.size <= most else None


def _length(item: object) -> int:
    return len(item) if isinstance(item, list | tuple) else int(getattr(item, "size", 1))


def layout_of(value: Any) -> Layout | None:
    if isinstance(value, np.ndarray):
        return Layout("matrix" if isinstance(value, np.matrix) else "array", list(value.shape))
    if type(value).__name__ in ("Series", "DataFrame"):
        return Layout("pandas", list(value.shape))
    if isinstance(value, list | tuple) and (array := as_array(value, 5_000)) is not None:
        return Layout("list", list(array.shape))
    return None


def as_floats(value: Any) -> bytes:
    """A few numbers as bytes, and anything else as none."""
    if isinstance(value, float):
        return pack_float(value)
    if type(value) is np.ndarray and value.dtype is FLOAT:
        return value.tobytes() if value.size <= FEW else b""
    array = as_array(value, FEW)
    return b"" if array is None else array.tobytes()


def as_table(rows: list[bytes]) -> np.ndarray:
    """The rows that `as_floats` gave, if they are all of one length."""
    if len(set(map(len, rows))) != 1 or not rows[0]:
        return np.empty((0, 0))
    return np.frombuffer(b"".join(rows)).reshape(len(rows), -1)


@dataclass(slots=True)
class _Log:
    function: str
    layouts: list[Layout | None]
    second: np.ndarray
    firsts: list[bytes] = field(default_factory=list)
    results: list[bytes] = field(default_factory=list)
    samples: list[Value] = field(default_factory=list)
    last: object = None
    quick_calls: int = 0  # how many may pass before one is kept in full again
    shape: tuple[int, ...] = ()  # of the first argument of those calls
    data: object = None  # their second argument

    @property
    def count(self) -> int:
        return max(len(self.firsts), len(self.results))


class CallWatcher(ast.NodeTransformer):
    """Wraps a watched function as soon as it is defined, so calls from the same cell count too."""

    def __init__(self, names: Mapping[str, Watched], classes: Classes) -> None:
        self._names, self._classes = names, classes
        self._logs: dict[Hashable, _Log] = {}

    def visit_Module(self, module: ast.Module) -> ast.Module:
        body: list[ast.stmt] = []
        for statement in module.body:
            body.append(statement)
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement
            name = target.name if isinstance(target, ast.FunctionDef) else getattr(target, "id", None)
            if name in self._names:
                rebind = ast.parse(f"{name} = {HOOK}({name!r}, {name})").body[0]
                body.append(ast.increment_lineno(rebind, statement.lineno - 1))
        module.body = body
        return module

    def wrap(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(function):
            return function
        log = _Log(name, [], np.empty(0))
        wants_firsts, wants_results = self._names[name] != "results", self._names[name] != "arguments"

        @wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            nonlocal log
            __tracebackhide__ = True
            # A descent calls this thousands of times on the same data, so that case is kept short.
            try:
                first = args[0]
                is_quick = log.quick_calls and args[1] is log.data and first.shape == log.shape and first.dtype is FLOAT
            except (AttributeError, IndexError):
                is_quick = False
            if not is_quick:
                given = (*args, *kwargs.values())
                log = self._log_for(name, given)  # before the call, which may fail
                return self._note(log, given, function(*args, **kwargs))
            log.quick_calls -= 1
            log.last = result = function(*args, **kwargs) if kwargs else function(*args)
            if wants_firsts:
                log.firsts.append(first.tobytes())
            if wants_results:
                log.results.append(pack_float(result) if isinstance(result, float) else as_floats(result))
            return result

        return watched

    def _log_for(self, name: str, given: tuple[Any, ...]) -> _Log:
        key = (name, *(getattr(each, "shape", None) if hasattr(each, "ndim") else None for each in given[:2]))
        return self._logs.get(key) or self._open_log(key, name, given)

    def _note(self, log: _Log, given: tuple[Any, ...], result: object) -> object:
        log.last = result
        if len(log.samples) < SAMPLES:
            log.samples.append(snapshot(result, self._classes, most=100))
        count = log.count
        if not given or count >= MOST_CALLS:
            return result
        log.firsts.append(as_floats(given[0]))
        log.results.append(as_floats(result))
        if count >= IN_FULL and len(given) > 1 and type(given[0]) is np.ndarray and given[0].size <= FEW:
            log.quick_calls, log.shape, log.data = THEN_ONE_IN - 1, given[0].shape, given[1]
        return result

    def _open_log(self, key: Hashable, name: str, given: tuple[Any, ...]) -> _Log:
        if len(self._logs) >= MOST_LOGS:
            return _Log(name, [], np.empty(0))
        second = as_array(given[1], 20_000) if len(given) > 1 else None
        self._logs[key] = _Log(name, list(map(layout_of, given[:8])), np.empty(0) if second is None else second)
        return self._logs[key]

    def take(self) -> list[Calls]:
        """The calls made since the last time this was asked."""
        taken = []
        for log in self._logs.values():
            log.quick_calls, log.data = 0, None
            samples = [*log.samples, snapshot(log.last, self._classes, most=100)]
            firsts, results = as_table(log.firsts), as_table(log.results)
            taken.append(Calls(log.function, log.layouts, log.count, firsts, results, log.second, samples))
        self._logs.clear()
        return taken
