"""What a check concludes."""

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


def from_error(subject: str, error: Json) -> Verdict:
    """The verdict on something that an error, or one of the grader's limits, cut short."""
    name, text = error["name"], error.get("text", "")
    if error.get("stopped"):
        return wrong(f"{subject} was stopped: {text}.", error["stopped"])
    where = f" at the line `{error['line']}`" if error.get("line") else ""
    if name == "NotImplementedError":
        return wrong(f"{subject} still reaches `raise NotImplementedError()`. Delete that line.", "stub-left-in")
    message = f"{subject} raised {name}{where}" + (f": {text.rstrip('.')}." if text else ".")
    if name == "TypeError" and "^" in where:
        return wrong(f"{subject} raised {name}{where}. In Python a power is `**`, not `^`.", "caret-for-power")
    if name == "RecursionError":
        return wrong(f"{message} Python allows only about 1,000 nested calls.", "recursion-too-deep")
    return wrong(message, "syntax-error" if name in ("SyntaxError", "IndentationError", "TabError") else "")
