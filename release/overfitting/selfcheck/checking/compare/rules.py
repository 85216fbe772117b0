"""An assignment's own rules: the form that they have, and how one is asked."""

from collections.abc import Callable, Mapping

from ..key import Facts, TestCase
from ..observe.building import build
from ..values import Value
from .run_history import RunHistory
from .verdicts import Verdict, wrong

# Gets a result and the arguments. Gives True if that is right, and otherwise False, a message or a verdict.
ResultRule = Callable[..., bool | str | Verdict]
HistoryRule = Callable[[RunHistory, Facts], Verdict]
Rules = Mapping[str, Callable[..., object]]  # by the name of the task


def ask_rule(rule: Callable[..., object], result: Value, case: TestCase) -> Verdict | None:
    """The fault in a result, if it has one."""
    arguments = [build(argument, {}, {}) for argument in case.call.arguments]
    try:
        said = rule(build(result, {}, {}, trusted=False), *arguments)
    except Exception as error:  # a result in a form that its author did not foresee, or a slip in the rule
        return wrong("The result is not in the form asked for.", review=f"Its rule raised {error!r}")
    if isinstance(said, Verdict):
        return said
    if isinstance(said, str):
        return wrong(said)
    return None if said else wrong("The result is not one of the right ones.")
