"""What an assignment's reference module is written with."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Protocol, TypeVar, cast, overload

import numpy as np

from ..checking.key import Edge as Edge
from ..checking.key import Options, TaskKind

Function = Callable[..., Any]
Decorated = TypeVar("Decorated", bound=Function)

OPTIONS = {
    "function": "tolerance ordered keeps_inputs any_layout most_depth discouraged watched rule",
    "value": "tolerance ordered rule",
    "plot": "enough any_units same_bins same_layout public needs rule",
    "step": "rule",
}


@dataclass(frozen=True)
class Case:
    """A case that needs more than its arguments."""

    arguments: Mapping[str, object]
    about: str = ""  # opens the self-check's sentence when the arguments are too long to show
    edge: Edge | None = None
    by_rule: bool = False  # only this case is judged by the task's rule
    raises: type[Exception] | None = None


CaseMaker = Callable[[np.random.Generator], Iterable[Mapping[str, object] | Case]]


@dataclass(frozen=True)
class Mistake:
    """A wrong version. An answer that gives the same results has made this mistake."""

    id: str
    message: str
    credit: float
    function: Function
    place: tuple[str, int]  # the file and line


@dataclass(eq=False)
class Declared:
    """One use of `function`, `value`, `plot`, `choice` or `step`."""

    kind: TaskKind
    name: str  # of its task; "" until a choice or a step is found among the module's variables
    place: tuple[str, int]  # the file and line
    function: Function | None = None
    options: Options = field(default_factory=Options)
    private_rule: Function | None = None
    case_makers: list[CaseMaker] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)

    def cases(self, maker: CaseMaker) -> CaseMaker:
        """Decorates a generator of arguments. It runs with one seed for the self-check, and another for marking."""
        if self.kind != "function":
            raise TypeError(f"only a @function has cases, and {self.name} is a {self.kind}")
        self.case_makers.append(maker)
        return maker

    def mistake(self, message: str, id: str = "", credit: float = 0) -> Callable[[Decorated], Decorated]:
        """Decorates a wrong version. Its name is the mistake's id, and `credit` the share of the points it earns."""
        if not isinstance(message, str):
            raise TypeError('a mistake needs its message, as in @task.mistake("What went wrong.")')
        if not 0 <= credit < 1:
            raise ValueError("credit is a share of the points: at least 0, and less than 1")

        def file(wrong: Decorated) -> Decorated:
            name = id or wrong.__name__.strip("_<>").replace("_", "-") or f"mistake-{len(self.mistakes) + 1}"
            caller = sys._getframe(1)
            self.mistakes.append(Mistake(name, message, credit, wrong, (caller.f_code.co_filename, caller.f_lineno)))
            return wrong

        return file


class Task(Protocol):
    """What the decorators give back: the function itself, with `cases` and `mistake` added."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

    def cases(self, maker: CaseMaker) -> CaseMaker: ...

    def mistake(self, message: str, id: str = "", credit: float = 0) -> Callable[[Decorated], Decorated]: ...


DECLARED: list[Declared] = []  # by the module that is being loaded


def _declare(kind: TaskKind, name: str, function: Function | None, options: dict[str, Any]) -> Declared:
    if unknown := options.keys() - OPTIONS.get(kind, "").split():
        raise TypeError(f"a {kind} has no option {min(unknown)!r}. It has {OPTIONS[kind].replace(' ', ', ')}")
    if options.get("watched", True) not in (True, False, "arguments", "results"):
        raise ValueError('watched is True, "arguments" or "results"')
    rule = options.pop("rule") if callable(options.get("rule")) else None
    lists = {each.name for each in fields(Options) if each.type == "list[str]"} & options.keys()
    options |= {name: [options[name]] if isinstance(options[name], str) else list(options[name]) for name in lists}
    frame = sys._getframe(2)
    declared = Declared(kind, name, (frame.f_code.co_filename, frame.f_lineno), function, Options(**options), rule)
    DECLARED.append(declared)
    return declared


class _Decorator:
    """Usable bare, as `@value`, or with options, as `@value(tolerance=0.01)`."""

    def __init__(self, kind: TaskKind) -> None:
        self._kind = kind

    @overload
    def __call__(self, reference: Function, /) -> Task: ...

    @overload
    def __call__(self, /, *, name: str = "", **options: Any) -> Callable[[Function], Task]: ...

    def __call__(self, reference: Function | None = None, /, *, name: str = "", **options: Any) -> Any:
        def decorate(reference: Any) -> Task:
            if not hasattr(reference, "__code__"):
                raise TypeError(f"@{self._kind} goes right above a `def`. For a class, put it on each method")
            declared = _declare(self._kind, name or reference.__name__.strip("_"), reference, dict(options))
            declared.place = (reference.__code__.co_filename, reference.__code__.co_firstlineno)
            vars(reference).update(cases=declared.cases, mistake=declared.mistake)
            return cast(Task, reference)

        return decorate if reference is None else decorate(reference)


function, value, plot = _Decorator("function"), _Decorator("value"), _Decorator("plot")


def choice(answer: str, why_not: Mapping[str, str] | None = None) -> Declared:
    """The student's variable of this name must be `answer`. `why_not` has a message for other choices."""
    if not isinstance(answer, str) or not answer.strip():
        raise TypeError('a choice is a letter or a word in quotes, as in choice("b")')
    declared = _declare("choice", "", lambda: answer, {})
    for other, message in (why_not or {}).items():
        declared.mistakes.append(Mistake(f"chose-{other.casefold()}", message, 0, partial(str, other), declared.place))
    return declared


def step(rule: str) -> Declared:
    """An answer cell with no points of its own, which a rule checks by what happened as it ran."""
    return _declare("step", "", None, {"rule": rule})
