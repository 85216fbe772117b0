"""Short tracebacks that cost next to nothing, however deep the stack.

IPython's own look up the source file of every frame among all loaded modules, twice for each error.
"""

import linecache
import traceback
from dataclasses import dataclass
from itertools import groupby
from types import TracebackType
from typing import Any

MOST_CAUSES = 2
ENTRIES_AT_EACH_END = 4
# Their frames are the means of running a cell, and tell its writer nothing.
MACHINERY = ("housefit", "IPython", "ipykernel")


@dataclass(frozen=True)
class _Call:
    file: str
    line: int
    function: str
    in_notebook: bool


def use_short_tracebacks(shell: Any) -> None:
    def render(kind: object, error: BaseException, stack: TracebackType | None, **options: object) -> list[str]:
        entries = []
        for cause in reversed(_causes(error)):
            entries += [*_entries(cause, cause.__traceback__), "\nThat led to the next error.\n"]
        # One piece for all that came before, so that cutting a long list keeps the last error whole.
        earlier = ["\n".join(entries)] if entries else []
        return earlier + _entries(error, stack)

    shell.InteractiveTB.structured_traceback = render


def _causes(error: BaseException) -> list[BaseException]:
    """The errors that led to this one, the nearest first."""
    causes: list[BaseException] = []
    while len(causes) < MOST_CAUSES:
        cause = error.__cause__ if error.__suppress_context__ else error.__context__
        if cause is None:
            break
        causes.append(cause)
        error = cause
    return causes


def _entries(error: BaseException, stack: TracebackType | None) -> list[str]:
    calls = _without_library_insides(_calls(stack))
    left_out = len(calls) - 2 * ENTRIES_AT_EACH_END
    if left_out > 1:
        first, last = calls[:ENTRIES_AT_EACH_END], calls[-ENTRIES_AT_EACH_END:]
        entries = [*map(_describe, first), f"  [{left_out} more calls]", *map(_describe, last)]
    else:
        entries = list(map(_describe, calls))
    return ["Traceback (most recent call last):", *entries, _last_line(error)]


def _calls(stack: TracebackType | None) -> list[_Call]:
    calls = []
    for frame, line in traceback.walk_tb(stack):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in MACHINERY:
            calls.append(_Call(frame.f_code.co_filename, line, frame.f_code.co_name, package == "__main__"))
    return calls


def _without_library_insides(calls: list[_Call]) -> list[_Call]:
    """Of each passage through library code, only where it was entered and where it ended."""
    kept = []
    for in_notebook, group in groupby(calls, key=lambda call: call.in_notebook):
        passage = list(group)
        if in_notebook or len(passage) <= 2:
            kept += passage
        else:
            kept += [passage[0], passage[-1]]
    return kept


def _describe(call: _Call) -> str:
    place = "Cell" if call.in_notebook else f"File {call.file}"
    heading = f"  {place}, line {call.line}"
    if call.function != "<module>":
        heading += f", in {call.function}"
    source = linecache.getline(call.file, call.line or 0).strip()
    return f"{heading}\n    {source}".rstrip()


def _last_line(error: BaseException) -> str:
    """The error's name, text and notes. The standard formatter would walk every cause's stack as well."""
    try:
        text = str(error)
    except Exception:  # the student's own __str__
        text = "(its text could not be made)"
    line = type(error).__name__
    if text:
        line += f": {text}"
    return "\n".join([line, *map(str, getattr(error, "__notes__", []))])
