"""What a check concludes."""

import re
from dataclasses import dataclass
from typing import Literal

from .plain import Json

State = Literal["right", "wrong", "unattempted", "blocked"]


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str
    mistake: str = ""  # an id, given only when the evidence shows that very mistake
    review: str = ""  # why a person should look


UNATTEMPTED = Verdict("unattempted", "Not attempted yet.", "unattempted")


def wrong(message: str, mistake: str = "", review: str = "") -> Verdict:
    return Verdict("wrong", message, mistake, review)


def blocked_by(task: str) -> Verdict:
    return Verdict("blocked", f"This needs `{task}`, which does not work yet.")


# What an error shows by itself: its name, a pattern in its text, the mistake, and advice.
TELLING_ERRORS = (
    ("SyntaxError|IndentationError|TabError", "", "syntax-error", ""),
    ("NameError|UnboundLocalError", "", "undefined-name", ""),
    ("RecursionError", "", "recursion-too-deep", " Python allows only about 1,000 nested calls."),
    ("TypeError", r"bitwise_xor|for \^", "caret-for-power", " In Python a power is `**`, not `^`."),
    ("ValueError", "not aligned|core dimension|broadcast", "shapes-do-not-fit", " Print the shape of each side."),
)


def from_error(subject: str, error: Json, quote_text: bool = True) -> Verdict:
    """The verdict on something that an error, or one of the grader's limits, cut short."""
    name, text = error["name"], error.get("text", "")
    if error.get("stopped"):
        return wrong(f"{subject} was stopped: {text}.", error["stopped"])
    if name == "NotImplementedError":
        return wrong(f"{subject} still reaches `raise NotImplementedError()`. Delete that line.", "stub-left-in")
    seen = f"{subject} raised {name}" + (f" at the line `{error['line']}`" if error.get("line") else "")
    for names, pattern, mistake, advice in TELLING_ERRORS:
        if re.fullmatch(names, name) and re.search(pattern, text):
            # Where there is advice, it says more to a beginner than the library's own words.
            return wrong(f"{seen}: {text.rstrip('.')}." if quote_text and not advice else f"{seen}.{advice}", mistake)
    return wrong(f"{seen}: {text.rstrip('.')}." if quote_text and text else f"{seen}.")
