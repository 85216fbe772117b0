"""What the files in `solutions/` are written with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Box:
    """An input that is built by one of the notebook's classes: `Box("Table", rows)` is `Table(rows)`."""

    name: str
    content: Any = None


@dataclass(frozen=True)
class Edge:
    """The mistake that a case shows when it fails while all the ordinary cases pass."""

    id: str
    message: str


@dataclass(frozen=True)
class Case:
    call: str  # an expression, evaluated in the notebook with the inputs as local names
    inputs: Mapping[str, Any] = field(default_factory=dict)
    about: str = ""  # opens the self-check's sentence when the inputs are too long to show
    edge: Edge | None = None
    style: str = ""
    by_rule: bool = False  # judged by the part's rule, not against the reference's result


@dataclass(frozen=True)
class Mistake:
    """A wrong version of a function. Code that gives the same results has made this mistake."""

    part: str
    id: str
    message: str
    function: Callable[..., Any]
    replaces: str = ""  # needed when the part defines several functions


class Mistakes(list[Mistake]):
    def add(self, part: str, id: str, message: str, replaces: str = "") -> Callable[[Callable[..., Any]], None]:
        """A decorator that files the function below it as a known mistake."""
        return lambda function: self.append(Mistake(part, id, message, function, replaces))
