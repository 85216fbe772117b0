"""Finds, inspects and swaps the functions of a notebook, by names such as "f" or "Box.method"."""

import dis
import inspect
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

Namespace = dict[str, Any]


def lookup(namespace: Namespace, name: str) -> Any:
    """The definition as it is stored, or None."""
    owner, _, attribute = name.rpartition(".")
    if not owner:
        return namespace.get(name)
    return vars(namespace[owner]).get(attribute) if isinstance(namespace.get(owner), type) else None


def install(namespace: Namespace, name: str, definition: Any) -> None:
    owner, _, attribute = name.rpartition(".")
    if not owner:
        namespace[name] = definition
    elif isinstance(namespace.get(owner), type):
        setattr(namespace[owner], attribute, definition)


def uninstall(namespace: Namespace, name: str) -> None:
    owner, _, attribute = name.rpartition(".")
    if owner:
        delattr(namespace[owner], attribute)
    else:
        del namespace[name]


def function_in(definition: Any) -> FunctionType | None:
    """The Python function under any staticmethod, classmethod or decorator."""
    function = inspect.unwrap(definition) if callable(definition) or isinstance(definition, classmethod) else None
    return function if isinstance(function, FunctionType) else None


def is_stub(definition: Any) -> bool:
    """Whether the first thing that the function does is to raise NotImplementedError."""
    function = function_in(definition)
    if function is None or "NotImplementedError" not in function.__code__.co_names:
        return False
    steps = [step for step in dis.get_instructions(function) if step.opname not in ("RESUME", "NOP")]
    return steps[0].argval == "NotImplementedError"


def libraries_used(
    namespace: Namespace, names: Iterable[str], libraries: Collection[str], methods: Mapping[str, Any]
) -> list[str]:
    """Which of the libraries these functions, or the helper functions and `methods` that they call, refer to."""
    if not libraries:
        return []
    found: set[str] = set()
    seen: set[FunctionType] = set()
    waiting = [lookup(namespace, name) for name in names]
    while waiting:
        value = waiting.pop()
        function = function_in(value)
        if function is None or function.__globals__ is not namespace:
            home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
            found.add(str(home or type(value).__module__).partition(".")[0])
        elif function not in seen:
            seen.add(function)
            for step in _steps_with_names(function.__code__):
                if step.opname == "IMPORT_NAME":
                    found.add(step.argval.partition(".")[0])
                elif step.opname == "LOAD_GLOBAL":
                    waiting.append(namespace.get(step.argval))
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    waiting.append(methods.get(step.argval))
    return sorted(found & set(libraries))


@lru_cache(maxsize=256)  # one task's functions call another's, and each is tried more than once
def _steps_with_names(code: CodeType) -> list[dis.Instruction]:
    steps = [step for step in dis.get_instructions(code) if step.opcode in dis.hasname]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            steps += _steps_with_names(constant)
    return steps
