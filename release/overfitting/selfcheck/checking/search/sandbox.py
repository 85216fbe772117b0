"""A copy of as much of a notebook as one task needs, in which changed functions can run without touching it."""

import copy
import datetime
import random
from collections import Counter, OrderedDict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from ..observe import calls
from ..observe.definitions import Namespace, install
from .allowed import COPIED, Barred, from_library, harmless_builtins, is_library
from .guard import GUARD, MOST_CELLS, Guard
from .lines import Lines, compiled, lines_of

MOST_ITEMS = 20_000  # in all the variables that are copied
MOST_DEPTH = 20
UNCHANGING = (type(None), bool, int, float, complex, str, bytes, range, np.generic, datetime.date, datetime.timedelta)
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


@dataclass
class Copy:
    """One function of the notebook."""

    name: str
    original: FunctionType
    lines: Lines
    function: FunctionType  # guarded, and with the sandbox for its globals


class Sandbox:
    def __init__(self, namespace: Namespace, names: Iterable[str]) -> None:
        """Copies these names, and all that they refer to."""
        self.guard = Guard(MOST_ITEMS)
        self.scope: Namespace = {"__builtins__": harmless_builtins(), "__name__": COPIED, GUARD: self.guard}
        self.copies: list[Copy] = []
        self._namespace = namespace
        self._made: dict[int, Any] = {}  # functions and classes, by the id of the original
        self._variables: list[tuple[type | None, str, object]] = []  # the class if any, the name, the original
        self._items = 0
        self._waiting = list(names)
        while self._waiting:
            name = self._waiting.pop()
            if name in namespace and name not in self.scope:
                self.scope[name] = self._copy(namespace[name])
                if not callable(namespace[name]):
                    self._variables.append((None, name, namespace[name]))
        self._names = set(self.scope)

    def adopt(self, definitions: Mapping[str, object]) -> None:
        """Takes in trusted functions as they are."""
        for name, definition in definitions.items():
            install(self.scope, name, definition)
        self._names = set(self.scope)

    def reset(self) -> int:
        """Undoes what the last version did to the variables. Gives the number of items that were copied."""
        self._items, self.guard.left = 0, MOST_ITEMS  # copying may run a class's own `__hash__`
        for name in self.scope.keys() - self._names:
            del self.scope[name]
        for owner, name, original in self._variables:
            if owner:
                setattr(owner, name, self._copy(original))
            else:
                self.scope[name] = self._copy(original)
        for each in self.copies:
            if each.original.__defaults__ or each.original.__kwdefaults__:
                each.function.__defaults__ = self._copy(each.original.__defaults__)
                each.function.__kwdefaults__ = self._copy(each.original.__kwdefaults__)
        return self._items

    def _copy(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if isinstance(value, UNCHANGING):
            return value
        if id(value) in self._made:
            return self._made[id(value)]
        if isinstance(value, staticmethod | classmethod):
            return kind(self._copy(value.__func__))
        if isinstance(value, property):
            return property(self._copy(value.fget), self._copy(value.fset))
        if isinstance(value, FunctionType) and value.__globals__ is self._namespace:
            return self._function(value)
        if isinstance(value, type) and self._is_own(value):
            return self._class(value)
        if _only_passes_calls_on(value):
            return self._copy(value.__wrapped__)
        if isinstance(value, ModuleType) or (callable(value) and not self._is_own(kind)):
            return from_library(value)
        return self._data(value, depth + 1)

    def _data(self, value: Any, depth: int) -> Any:
        kind = type(value)
        is_container = kind in (list, tuple, set, frozenset, deque, dict, OrderedDict, Counter)
        self._items += len(value) if is_container else 1
        if self._items > MOST_ITEMS or depth > MOST_DEPTH:
            return Barred()
        if is_container and isinstance(value, dict):
            return kind({self._copy(key, depth): self._copy(item, depth) for key, item in value.items()})
        if is_container:
            return kind(self._copy(item, depth) for item in value)
        if self._is_own(kind) and kind.__new__ is object.__new__ and hasattr(value, "__dict__"):
            if not isinstance(own_class := self._copy(kind), type):
                return Barred()
            made: object = object.__new__(own_class)
            vars(made).update(self._data(vars(value), depth + 1) or {})
            return made
        is_table = is_library(kind.__module__) and kind.__name__ in ("DataFrame", "Series")
        is_array = isinstance(value, np.ndarray) and value.dtype != object
        if isinstance(value, GENERATORS) or ((is_table or is_array) and value.size <= MOST_CELLS):
            self._items += 100 + getattr(value, "size", 0) // 100
            return copy.deepcopy(value)
        return Barred()

    def _is_own(self, kind: type) -> bool:
        return kind.__module__ == self._namespace.get("__name__")

    def _function(self, original: FunctionType) -> Any:
        lines = () if original.__closure__ else lines_of(original.__code__)
        if not lines:
            return Barred()
        function = self._made[id(original)] = FunctionType(compiled(lines), self.scope, original.__name__)
        name = original.__name__
        if name == "<lambda>":
            name = next((each for each, value in self._namespace.items() if value is original), name)
        self.copies.append(Copy(name, original, lines, function))
        self._waiting += _names_in(original.__code__)
        self._copy((original.__defaults__, original.__kwdefaults__))  # they may refer to more
        return function

    def _class(self, original: type) -> Any:
        bases = tuple(map(self._copy, original.__bases__))
        if type(original) is not type or not all(isinstance(base, type) for base in bases):
            return Barred()
        made = self._made[id(original)] = type(original.__name__, bases, {"__module__": COPIED})
        for name, member in vars(original).items():
            if _is_generated(original, member):
                setattr(made, name, member)
            elif callable(member) or isinstance(member, classmethod | property):
                setattr(made, name, self._copy(member))
            elif not name.startswith("__") and not isinstance(member, GetSetDescriptorType | MemberDescriptorType):
                setattr(made, name, self._copy(member))
                self._variables.append((made, name, member))
        return made


def _only_passes_calls_on(value: object) -> bool:
    """Whether it is a cache around a function, or our own watcher of its calls."""
    if isinstance(value, FunctionType):
        return value.__globals__ is vars(calls) and hasattr(value, "__wrapped__")
    return type(value).__name__ == "_lru_cache_wrapper"


def _is_generated(owner: type, member: object) -> bool:
    """Whether it is a method that `@dataclass` wrote."""
    code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
    return hasattr(owner, "__dataclass_fields__") and code is not None and code.co_filename == "<string>"


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
