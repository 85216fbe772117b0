"""The kinds of change, and what a student is told of each. No hint holds any of the corrected code."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..compare.functions import GENERAL, VAGUE
from ..compare.verdicts import ABSENT, Verdict
from ..evidence import Suspect

WRONG_LINE = "wrong-line"
KEEP_THEIR_ID = ("missing-return", "empty-input", "endless", "constant-factor")  # a line only adds to these
# Where several changes would do, the kind that stands first here is told.
HINTS = {
    "empty-test": "Look at how {line} tests for an empty input.",
    "result-of-method": "Look at what the call in {line} gives back.",
    "result-unused": "Look at what becomes of the result of {line}.",
    "set-order": "Look at the set in {line}: a set does not keep its items in order.",
    "brackets": "Look at the brackets in {line}.",
    "early-return": "Look at when {line} runs: it ends the function before the loop has finished.",
    "comparison": "Look at the comparison in {line}.",
    "indentation": "Look at the indentation of {line}.",
    "inside-loop": "Look at whether {line} belongs inside the loop.",
    "index": "Look at the index in {line}.",
    "range": "Look at what the loop in {line} goes through.",
    "constant": "Look at the fixed values in {line}.",
    "off-by-one": "Look for a number that is one too large or too small in {line}.",
    "operator": "Look at the operators in {line}.",
    "extra": "Look at whether {line} is needed.",
    "name": "Look at which variables are used in {line}.",
    "order": "Look at the order of the values in {line}.",
    "function": "Look at which functions are called in {line}.",
    "arguments": "Look at the arguments in {line}.",
    "condition": "Look at the condition in {line}.",
    "missing-return": "Look at what should be returned when {line} has finished.",
    "returned": "Look at what {line} returns.",
    "start": "Look at the value that is stored in {line}.",
    "form": "Look at the type and shape of each value in {line}.",
    "keyword": "Look at the first word of {line}.",
    "missing-guard": "Look at what should happen with an empty input, before {line}.",
    "position": "Look at whether {line} stands in the right place.",
    "when": "Look at whether {line} should run every time.",
    "missing-step": "Look for a step that is missing after {line}.",
    "formula": "Compare {line} with the formula: a part may be missing, or there may be one too many.",
}


def wants_a_line(verdict: Verdict) -> bool:
    """Whether the answer is surely wrong, and no known mistake says where."""
    if verdict.state != "wrong" or verdict.review or (verdict.failure and verdict.failure.name in ABSENT):
        return False
    return verdict.mistake in (*VAGUE, *GENERAL, *KEEP_THEIR_ID)


def is_written_in(cells: Sequence[str], suspect: object) -> bool:
    """Whether one of the cells has that very line, at that place in that function."""
    if not isinstance(suspect, Suspect) or type(suspect.number) is not int or suspect.kind not in list(HINTS):
        return False
    for cell in cells:
        lines = [line.strip() for line in cell.split("\n")]
        for place, line in enumerate(lines):
            start = re.match(r"(?:def\s+|(?=\w+\s*=\s*lambda))(\w+)", line)
            is_inside = 0 < suspect.number <= len(lines) - place
            if (
                start
                and start[1] == suspect.function
                and is_inside
                and lines[place + suspect.number - 1] == suspect.source
            ):
                return True
    return False


def with_lines(verdict: Verdict, suspects: Sequence[Suspect]) -> Verdict:
    if not suspects:
        return verdict
    hints: list[str] = []
    for each in suspects:
        line = f"line {each.number} of `{each.function}` (`{each.source.replace('`', '')[:200]}`)"
        if hints and each == suspects[0]:
            continue
        if hints and replace(each, kind="") == replace(suspects[0], kind=""):
            line = "that line"
        hints.append(HINTS[each.kind].format(line=line))
    enough = "One small change there makes" if len(suspects) == 1 else "Two small changes there make"
    message = " ".join([verdict.message, *hints, f"{enough} every case pass."])
    return replace(
        verdict, message=message, mistake=verdict.mistake if verdict.mistake in KEEP_THEIR_ID else WRONG_LINE
    )
