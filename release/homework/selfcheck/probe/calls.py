"""Records what a watched function is called with and returns, at about a microsecond a call."""

import ast
import struct
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any

import numpy as np

from .plain import Json, pack, plain

HOOK = "_selfcheck_watch"
FEW = 8  # numbers in a value that is kept for every call
MOST_CALLS = 1_000_000
MOST_LOGS = 12  # a cell
SAMPLES = 10
FLOAT = np.dtype(float)
pack_float = struct.Struct("d").pack


def as_array(value: Any, most: int) -> np.ndarray | None:
    """`value` as an array, if it is at most so many numbers."""
    try:
        if hasattr(value, "__len__") and np.ndim(value[:1] if isinstance(value, list) else value) > 0:
            head = value[0] if isinstance(value, list) and value else 0
            if len(value) * np.size(head) > most:
                return None
        array = np.asarray(value)
    except Exception:
        return None
    return array.astype(float) if array.dtype.kind in "fiu" and 0 < array.size <= most else None


def _floats(value: Any) -> bytes:
    if isinstance(value, float):
        return pack_float(value)
    if type(value) is np.ndarray and value.dtype is FLOAT:
        return value.tobytes() if value.size <= FEW else b""
    array = as_array(value, FEW)
    return b"" if array is None else array.tobytes()


def _table(rows: list[bytes]) -> Json:
    width = len(rows[-1]) // 8
    if width == 0 or len(set(map(len, rows))) > 1:
        return pack(np.empty((0, 0)))
    return pack(np.frombuffer(b"".join(rows)).reshape(-1, width))


class CallWatcher(ast.NodeTransformer):
    """Wraps a watched function as soon as it is defined, so calls from the same cell count too."""

    def __init__(self, names: Collection[str], boxes: Mapping[str, str]) -> None:
        self._names, self._boxes = names, boxes
        self._logs: dict[Any, tuple[list[bytes], list[bytes], Json]] = {}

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
        logs = self._logs

        @wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            result = function(*args, **kwargs)
            if kwargs:
                args = (*args, *kwargs.values())
            try:
                key: Any = (name, args[0].shape, args[1].shape)
            except (AttributeError, IndexError):
                key = name
            firsts, results, about = logs.get(key) or self._open_log(key, name, args)
            if SAMPLES <= len(firsts) < MOST_CALLS:
                first = args[0]
                is_small = type(first) is np.ndarray and first.dtype is FLOAT and first.size <= FEW
                firsts.append(first.tobytes() if is_small else _floats(first))
                results.append(pack_float(result) if type(result) is np.float64 else _floats(result))
            elif about and len(firsts) < SAMPLES:
                about["samples"].append(plain(result, self._boxes, most=100))
                firsts.append(_floats(args[0]))
                results.append(_floats(result))
            return result

        return watched

    def _open_log(self, key: Any, name: str, args: tuple[Any, ...]) -> Any:
        if not args or len(self._logs) >= MOST_LOGS:
            return [], [], None
        arrays = [as_array(argument, 20_000) for argument in args[:4]]
        about = {
            "function": name,
            "shapes": [[] if array is None else list(array.shape) for array in arrays],
            "second": pack([] if len(arrays) < 2 or arrays[1] is None else arrays[1]),
            "samples": [],
        }
        self._logs[key] = ([], [], about)
        return self._logs[key]

    def take(self) -> list[Json]:
        """The calls made since the last time this was asked."""
        taken = [
            about | {"count": len(firsts), "firsts": _table(firsts), "results": _table(results)}
            for firsts, results, about in self._logs.values()
            if results
        ]
        self._logs.clear()
        return taken
