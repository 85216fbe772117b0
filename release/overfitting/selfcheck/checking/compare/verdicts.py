"""What a check concludes."""

import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..evidence import Failure
from ..key import Task

# "unconfirmed" is the self-check's word for an answer that only marking can settle.
State = Literal["right", "wrong", "unattempted", "blocked", "unconfirmed"]
ABSENT = ("ModuleNotFoundError", "ImportError", "FileNotFoundError")


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str = ""  # what was seen, and its cause. It also stands in the feedback
    mistake: str = ""  # an id, given only when the evidence shows that very mistake
    review: str = ""  # why a person should look
    next_step: str = ""  # for a student who is still at work
    credit: float = 0  # the share of the points that a wrong answer earns
    failure: Failure | None = None  # the error or the limit behind it
    printed: str = ""  # by the student's code, on the case that is quoted

    @property
    def share(self) -> float:
        return 1 if self.state == "right" else self.credit


RIGHT = Verdict("right")
UNATTEMPTED = Verdict("unattempted", "Not attempted.", "unattempted")


def wrong(message: str, mistake: str = "", review: str = "", next_step: str = "") -> Verdict:
    return Verdict("wrong", message, mistake, review, next_step)


def blocked_by(task: Task) -> Verdict:
    return Verdict("blocked", f"This needs {task.label}, which does not work.", next_step="Fix that first.")


# What an error shows by itself: its name, a pattern in its text, the mistake, and advice.
TELLING_ERRORS = (
    ("SyntaxError|IndentationError|TabError", "", "syntax-error", ""),
    ("NameError|UnboundLocalError", "", "undefined-name", ""),
    ("RecursionError", "", "recursion-too-deep", " Python allows only about 1,000 nested calls."),
    ("TypeError", r"bitwise_xor|for \^", "caret-for-power", " In Python a power is `**`, not `^`."),
    ("ValueError", "not aligned|core dimension|broadcast", "shapes-do-not-fit", " Two shapes do not fit. Print both."),
    ("ValueError", "truth value of a Series", "and-for-series", " Join conditions on columns with `&` or `|`."),
)


def from_error(subject: str, error: Failure, quote_text: bool = True) -> Verdict:
    """The verdict on something that an error, or one of the grader's limits, cut short."""
    text = error.text.rstrip(".") if quote_text else ""
    if error.stopped:
        return Verdict("wrong", f"{subject} was stopped: {error.text}.", error.stopped, failure=error)
    if error.name == "NotImplementedError":
        return wrong(f"{subject} still reaches `raise NotImplementedError()`. Delete that line.", "stub-left-in")
    seen = f"{subject} raised {error.name}" + (f" at the line `{error.line}`" if error.line else "")
    message = f"{seen}: {text}." if text else f"{seen}."
    for names, pattern, mistake, advice in TELLING_ERRORS:
        if re.fullmatch(names, error.name) and re.search(pattern, error.text):
            # Where there is advice, it says more to a beginner than the library's own words.
            return Verdict("wrong", f"{seen}.{advice}" if advice else message, mistake, failure=error)
    return Verdict("wrong", message, failure=error)


class Reason(NamedTuple):
    """What one of Python's own errors certainly means, in plain words."""

    id: str
    pattern: str  # in the error's name and text
    words: str


REASONS = (
    Reason(
        "index-out-of-range",
        r"IndexError: .*(out of range|out of bounds|from empty)",
        "It asks for a position that is not there. Positions run from 0 to one less than the length.",
    ),
    Reason(
        "none-used",
        r"(Type|Attribute)Error: .*NoneType",
        "A value there is None. Methods such as `append` and `sort` give None, as does a function with no `return`.",
    ),
    Reason(
        "not-called",
        r"(Type|Attribute)Error: .*'(builtin_function_or_method|method|function)'",
        "A function is used there as if it were a value. A call needs round brackets.",
    ),
    Reason(
        "not-a-function",
        r"TypeError: .*object is not callable",
        "Round brackets there call something that is not a function.",
    ),
    Reason(
        "not-a-collection",
        r"TypeError: .*('(int|float|bool)'.* (not iterable|not subscriptable|has no len)|non-iterable (int|float))",
        "A single value is used there as if it held several items.",
    ),
    Reason(
        "types-do-not-mix",
        r"TypeError: (can only concatenate|unsupported operand|.* not supported between)",
        "The two sides of an operator there have types that do not go together.",
    ),
    Reason(
        "index-not-whole",
        r"TypeError: .*(indices must be integers|cannot be interpreted as an integer)",
        "A whole number is needed there, as a position or a count, and it gets something else.",
    ),
    Reason(
        "no-such-method",
        r"AttributeError: '(list|tuple|str|int|float|dict|set)' object has no attribute",
        "The name after the dot does not exist for that type of value.",
    ),
    Reason("division-by-zero", r"ZeroDivisionError", "It divides by zero there."),
)


def with_reason(verdict: Verdict) -> Verdict:
    """Explains an error in a function, if its line is known and no mistake has been named."""
    error = verdict.failure
    if error and error.line and not verdict.mistake:
        for reason in REASONS:
            if re.match(reason.pattern, f"{error.name}: {error.text}"):
                return replace(verdict, message=f"{verdict.message} {reason.words}", mistake=reason.id)
    return verdict
