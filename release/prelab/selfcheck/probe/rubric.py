"""How an assignment describes its parts to the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .plain import Json
from .story import Story
from .verdicts import Verdict


@dataclass(frozen=True)
class Function:
    """A part that is marked by calling what the student defined."""

    name: str  # also the id of its answer cell
    defines: Sequence[str]  # such as "f" or "Box.method"
    # "number" also takes a one-element array; "numbers" takes a row, a column or a flat sequence.
    returns: Literal["exact", "number", "numbers"] = "exact"
    keeps_inputs: bool = False
    discouraged: Sequence[str] = ()  # libraries whose use sends the submission to a person
    # Judges the cases that have many right results: gives a verdict on a fault, or None.
    rule: Callable[[Json, Json], Verdict | None] | None = None
    # The style of input that this student works in, which counts beside the default style "".
    style: Callable[[Story], str] | None = None


@dataclass(frozen=True)
class Plot:
    """A part that is marked by what the student's cells drew."""

    name: str
    rule: Callable[[Story, Mapping[str, Json]], Verdict]
    needs: Sequence[str] = ()  # answer cells that have to run first


@dataclass(frozen=True)
class Rubric:
    parts: Sequence[Function | Plot]
    watch: Sequence[str] = ()  # functions whose calls are recorded while the notebook runs
    boxes: Mapping[str, str] = field(default_factory=dict)  # class name: the attribute to compare

    def __getitem__(self, name: str) -> Function | Plot:
        for part in self.parts:
            if part.name == name:
                return part
        raise KeyError(f"There is no task {name!r}. The tasks are {', '.join(p.name for p in self.parts)}.")

    @property
    def functions(self) -> list[Function]:
        return [part for part in self.parts if isinstance(part, Function)]

    @property
    def unmarked_cells(self) -> set[str]:
        """Answer cells that plots need, but that are not parts."""
        needed = {cell for part in self.parts if isinstance(part, Plot) for cell in part.needs}
        return needed - {part.name for part in self.parts}
