"""Calls a student's functions, and notes what came back."""

import inspect
import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from types import CodeType, FrameType
from typing import Any

from ..evidence import Layout, Outcome, Trial
from ..key import Call, Key, Task
from ..values import Compound, Value
from .building import build, in_layout
from .definitions import Namespace, function_in, is_stub, libraries_used, lookup
from .failures import describe_error
from .randomness import same_random_numbers
from .snapshots import MOST_ITEMS, snapshot

MOST_PRINTED = 400
Layouts = Sequence[Layout | None]


class _Printed(io.TextIOBase):
    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MOST_PRINTED:
            self.text += text[: MOST_PRINTED - len(self.text)]
        return len(text)


def deprecation_in(message: object, category: type[Warning]) -> str:
    """The first sentence of a warning that something will stop working."""
    if not issubclass(category, DeprecationWarning | FutureWarning):
        return ""
    return str(message).strip().partition(". ")[0].partition("\n")[0][:200]


@contextmanager
def quietly(seed: int = 0) -> Iterator[list[warnings.WarningMessage]]:
    with (
        same_random_numbers(seed),
        redirect_stdout(_Printed()),
        redirect_stderr(_Printed()),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("ignore")
        for category in (DeprecationWarning, FutureWarning):
            warnings.filterwarnings("default", category=category, module="__main__")
        yield caught


def run_trial(
    namespace: Namespace, key: Key, task: Task, calls: Sequence[Call], layouts: Layouts = (), trace: bool = False
) -> Trial:
    """The evidence on one task. With `trace`, it says which other tasks were called."""
    if task.kind != "function":
        return _look_at_variable(namespace, key, task, calls[0])
    definitions = {name: lookup(namespace, name) for name in task.defines}
    trial = Trial(
        missing=[name for name, found in definitions.items() if found is None],
        stubs=[name for name, found in definitions.items() if is_stub(found)],
    )
    if trial.missing or trial.stubs:
        return trial
    caller = Caller(namespace, key, task, layouts)
    called: set[CodeType] = set()
    with quietly() as caught:
        for call in calls:
            with _profiled(lambda frame, event, argument: called.add(frame.f_code), trace):
                outcome = caller.outcome(call)
            trial.outcomes.append(outcome)
            if outcome.error and outcome.error.name == "KeyboardInterrupt":
                break
            if outcome.value is None and not outcome.error:
                outcome.fell_off_the_end = _falls_off_the_end(caller, call, definitions[call.function])
    trial.deprecation = next((deprecation_in(each.message, each.category) for each in caught), "")
    if trace:
        others = [other for other in key.of_kind("function") if other.name != task.name]
        trial.used = [other.name for other in others if _was_called(namespace, other, called)]
    trial.libraries = libraries_used(namespace, task.defines, task.options.discouraged, _helpers(namespace, key))
    return trial


class Caller:
    """Makes the arguments of a call, and the call."""

    def __init__(
        self, namespace: Namespace, key: Key, task: Task, layouts: Layouts = (), most_items: int = MOST_ITEMS
    ) -> None:
        self._most_items = most_items  # in a result
        self._most_depth = 0  # for the next call; the first may import a library, which must not be cut short
        self._namespace, self._classes, self._options, self._layouts = namespace, key.classes, task.options, layouts

    def outcome(self, call: Call, function: Callable[..., Any] | None = None) -> Outcome:
        """With `function`, that is called in place of the one that the call names."""
        printed, arguments = _Printed(), None
        most_depth, self._most_depth = self._most_depth, self._options.most_depth
        try:
            arguments = self.arguments(call)
            with redirect_stdout(printed), depth_limited(most_depth) if most_depth else nullcontext():
                result = self.call(call, arguments, function)
            changed = self._options.keeps_inputs and self._has_changed(call, arguments)
            return Outcome(self._snapshot(result, call.probes), None, changed, printed=printed.text)
        except BaseException as error:
            if most_depth and isinstance(error, RecursionError) and self._own_frames(error) < most_depth / 2:
                self._most_depth = 0  # it was a library that went deep
                return self.outcome(call, function)
            failure = describe_error(error, self._namespace)
            failure.in_arguments = arguments is None
            return Outcome(error=failure, printed=printed.text)

    def _has_changed(self, call: Call, arguments: list[Any]) -> bool:
        after = self._snapshot(arguments)
        if after == Compound("list", call.arguments):
            return False
        # A layout, or the student's own constructor, may have given them another form from the start.
        return repr(after) != repr(self._snapshot(self.arguments(call)))

    def _own_frames(self, error: BaseException) -> int:
        return sum(frame.f_globals is self._namespace for frame, _ in traceback.walk_tb(error.__traceback__))

    def _snapshot(self, value: object, probes: Sequence[Value] = ()) -> Value:
        return snapshot(value, self._classes, probes, self._most_items)

    def arguments(self, call: Call) -> list[Any]:
        arguments = [build(argument, self._namespace, self._classes) for argument in call.arguments]
        for place, layout in enumerate(self._layouts[: len(arguments)]):
            arguments[place] = in_layout(arguments[place], layout)
        return arguments

    def call(self, call: Call, arguments: list[Any], function: Callable[..., Any] | None = None) -> Any:
        split = len(arguments) - call.keywords
        positional, keywords = arguments[:split], dict(zip(call.names[split:], arguments[split:], strict=True))
        owner, _, name = call.function.rpartition(".")
        if function is None and call.is_method:
            function = getattr(positional.pop(0), name)
        elif function is None and owner:
            function = self._namespace[owner] if name == "__init__" else getattr(self._namespace[owner], name)
        elif function is None:
            function = self._namespace[name]
        assert function is not None
        return function(*positional, **keywords)


@contextmanager
def depth_limited(most: int) -> Iterator[None]:
    """So that a small case shows what recursion would do on a large table."""
    limit, depth, frame = sys.getrecursionlimit(), 0, inspect.currentframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(depth + most + 30)  # calls from C count too, and are not among the frames
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@contextmanager
def _profiled(profiler: Callable[[FrameType, str, Any], object], wanted: bool = True) -> Iterator[None]:
    before = sys.getprofile()
    sys.setprofile(profiler if wanted else before)
    try:
        yield
    finally:
        sys.setprofile(before)


def _falls_off_the_end(caller: Caller, call: Call, definition: object) -> bool:
    function, last_lines = function_in(definition), []

    def note_returns(frame: FrameType, event: str, argument: object) -> None:
        if event == "return" and function and frame.f_code is function.__code__:
            last_lines.append(linecache.getline(frame.f_code.co_filename, frame.f_lineno))

    with _profiled(note_returns):
        caller.outcome(call)
    return any(line and not re.search(r"\b(return|lambda)\b", line) for line in last_lines[-1:])


def _was_called(namespace: Namespace, task: Task, called: set[CodeType]) -> bool:
    for function in filter(None, (function_in(lookup(namespace, name)) for name in task.defines)):
        if inspect.isgeneratorfunction(function):  # calling one runs none of its code
            if any(function.__name__ in code.co_names for code in called):
                return True
        elif function.__code__ in called:
            return True
    return False


def _helpers(namespace: Namespace, key: Key) -> dict[str, object]:
    """The methods that the student added to the course's classes, beyond the tasks."""
    tasks = {name for task in key.tasks for name in task.defines}
    helpers = {}
    for owner in key.classes:
        for name, method in getattr(namespace.get(owner), "__dict__", {}).items():
            if f"{owner}.{name}" not in tasks:
                helpers[name] = method
    return helpers


def _look_at_variable(namespace: Namespace, key: Key, task: Task, call: Call) -> Trial:
    if call.function not in namespace:
        return Trial(missing=task.defines)
    try:
        with quietly():
            return Trial([Outcome(snapshot(namespace[call.function], key.classes, call.probes))])
    except Exception as error:
        return Trial([Outcome(error=describe_error(error, namespace))])
