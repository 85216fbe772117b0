"""The verdict on a function, from what it did on its cases."""

import builtins
from dataclasses import replace

import numpy as np

from ..evidence import Failure, Outcome, Trial
from ..key import Key, KnownMistake, Task, TestCase
from ..values import Compound, Value, kind_of, size_of
from .describing import kind_in_words, numbers_in, show
from .rules import Rules, ask_rule
from .run_history import RunHistory
from .values import Difference, difference, same_form
from .verdicts import REASONS, RIGHT, UNATTEMPTED, Verdict, from_error, with_reason, wrong

TOO_SLOW = Failure("Stopped", "it did not finish on a small input. Look for an endless loop", stopped="endless")
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "matmul": "@", "truediv": "/", "eq": "==", "lt": "<"}
VAGUE = ("", "wrong-shape", "wrong-return-type", "constant-factor", "shapes-do-not-fit")  # they name no cause
GENERAL = (
    "returns-none",
    *(reason.id for reason in REASONS),
)  # they say what happened, which may be far from the fault


def judge_function(
    key: Key, task: Task, trial: Trial, history: RunHistory, rules: Rules, quotes: bool = True
) -> Verdict:
    """Without `quotes`, nothing is repeated even of the visible cases: the code may have seen hidden ones."""
    if trial.stopped:
        return from_error("Your code", trial.stopped)
    if trial.missing or trial.stubs:
        return _undefined(task, trial, history)
    last = trial.outcomes[-1].error if trial.outcomes else None
    if not task.cases:
        return Verdict("unconfirmed", "It is defined. The rest is seen at marking.")
    if len(trial.outcomes) != len(task.cases) or (last and last.name == "KeyboardInterrupt"):
        return from_error("Your code", TOO_SLOW)
    results = [Result(key, task, index, outcome, rules, quotes) for index, outcome in enumerate(trial.outcomes)]
    verdict = RIGHT if all(result.passed for result in results) else _diagnose(results, task.mistakes)
    visible = [result for result in results if not result.case.hidden]
    if verdict.state == "right" and any(result.is_unjudged for result in results):
        verdict = Verdict("unconfirmed", "It runs, and gives the right kind of result. The rest is seen at marking.")
    elif verdict.state != "right" and visible and all(result.passed for result in visible):
        remark = "It passes the self-check but not other inputs of the same kind. It has to work for any arguments."
        verdict = replace(verdict, message=f"{verdict.message} {remark}")
    if libraries := [name for name in task.options.discouraged if name in trial.libraries]:
        remark = f"It uses {' and '.join(libraries)}, though plain Python was asked for"
        next_step = "If you hand it in like this, a person will decide the mark."
        verdict = replace(verdict, message=f"{verdict.message} {remark}.".strip(), review=remark, next_step=next_step)
    return verdict


def _undefined(task: Task, trial: Trial, history: RunHistory) -> Verdict:
    error = history.error_in(task.name)
    if error and not error.is_stub:
        return from_error("Your cell", error)
    stubs, missing = ([name for name in task.defines if name in names] for names in (trial.stubs, trial.missing))
    if (stubs or error) and (verdict := history.untried(task)) is not UNATTEMPTED:
        return verdict
    if len(stubs) == len(task.defines) or (error and not stubs):
        return UNATTEMPTED
    if stubs:
        return wrong(f"`{stubs[0]}` is not written.", "unattempted")
    owner = missing[0].rpartition(".")[0]
    advice = f"keep the line above `def` that adds it to `{owner}`" if owner else "keep that name"
    next_step = f"Run its cell, and {advice}."
    return Verdict("unattempted", f"`{missing[0]}` is not defined.", "not-defined", next_step=next_step)


class Result:
    """One case, with what the student's code did on it."""

    def __init__(self, key: Key, task: Task, index: int, outcome: Outcome, rules: Rules, quotes: bool = True) -> None:
        self._classes, self._options = key.classes, task.options
        self.index, self.case, self.outcome = index, task.cases[index], outcome
        self.error, self.got, self.wanted = outcome.error, outcome.value, self.case.expected
        self.is_quoted = quotes and not self.case.hidden
        self.difference: Difference | None = None
        self.fault: Verdict | None = None
        self.is_unjudged = False
        if isinstance(self.wanted, Compound) and self.wanted.kind == "raised":
            self.got, self.error = _as_raised(outcome, self.wanted), None
        if not self.error:
            self._compare(rules, task.name)
        self.passed = not (self.error or self.difference or self.fault or outcome.changed_inputs)

    def _compare(self, rules: Rules, task: str) -> None:
        if not self.case.by_rule:
            self.difference = difference(self.got, self.wanted, self._options, self._classes)
        elif not same_form(self.got, self.wanted):
            self.difference = Difference("type", "is of another type")
        elif task in rules:
            self.fault = ask_rule(rules[task], self.got, self.case)
        else:
            self.is_unjudged = True  # its rule is private

    @property
    def subject(self) -> str:
        if not self.is_quoted:
            return "Your code"
        call, case = self.case.call, self.case
        names = [_spoken_name(case, name) for name in call.names]
        inputs = [
            f"`{name} = {show(value, self._classes, 200)}`" for name, value in zip(names, call.arguments, strict=True)
        ]
        setting = case.about or (f"with {' and '.join(inputs)}" if 0 < len("".join(inputs)) < 200 else "")
        text = _call_text(call.function, names, call.is_method)
        return f"{setting[:1].upper()}{setting[1:]}, `{text}`" if setting else f"`{text}`"

    def seen(self) -> str:
        """What happened. A hidden case gives away neither its inputs nor the values made from them."""
        if self.error:
            return self.as_error().message
        if not self.is_quoted or self.difference is None:
            return ""
        if kind_of(self.wanted) == "raised":
            return f"{self.subject} has to raise {show(self.wanted, self._classes)}."
        got, wanted = show(self.got, self._classes), show(self.wanted, self._classes)
        if "…" in got + wanted or got == wanted or kind_of(self.wanted) in ("table", "series", "dict", "model"):
            return f"{self.subject} gave a wrong result. {self.difference.sentence('the result', with_answer=True)}"
        return f"{self.subject} gave `{got}` where `{wanted}` is right."

    def as_error(self) -> Verdict:
        assert self.error
        is_safe = self.is_quoted or hasattr(builtins, self.error.name)
        return from_error(self.subject, self.error if is_safe else replace(self.error, name="an error"), self.is_quoted)

    def named(self, id: str, message: str) -> Verdict:
        return wrong(f"{self.seen()} {message}".strip(), id)

    def kind(self) -> tuple[str, str]:
        return kind_in_words(self.got, self._classes), kind_in_words(self.wanted, self._classes)

    def behaves_like(self, mistake: KnownMistake) -> bool:
        theirs = mistake.outcomes[self.index]
        if theirs is None:
            return False
        if isinstance(self.wanted, Compound) and self.wanted.kind == "raised" and self.passed:
            return _as_raised(theirs, self.wanted) == self.wanted
        if theirs.error or self.outcome.error:  # many slips raise the same class of error, so the text counts too
            ours = self.outcome.error
            return bool(ours and theirs.error and (ours.name, ours.text) == (theirs.error.name, theirs.error.text))
        return difference(self.got, theirs.value, self._options, self._classes) is None

    def empty_object(self) -> str:
        """The class of the expected result, if that is an object with nothing in it."""
        wanted = self.wanted
        is_empty = (
            isinstance(wanted, Compound) and wanted.kind == "object" and set(map(kind_of, wanted.items)) == {"NoneType"}
        )
        return wanted.name if isinstance(wanted, Compound) and is_empty else ""


def _as_raised(outcome: Outcome, wanted: Compound) -> Value:
    """The outcome of a case on which an error is expected. A subclass of that error will do."""
    if outcome.error is None:
        return outcome.value
    return wanted if wanted.name in outcome.error.bases else Compound("raised", name=outcome.error.name)


def _spoken_name(case: TestCase, name: str) -> str:
    return case.call.function.partition(".")[0].lower() if name == "self" else name


def _call_text(function: str, names: list[str], is_method: bool) -> str:
    owner, _, name = function.rpartition(".")
    if not is_method:
        return f"{owner if name == '__init__' else function}({', '.join(names)})"
    if name.startswith("__") and name.strip("_") in OPERATORS:
        return f" {OPERATORS[name.strip('_')]} ".join(names)
    return f"{names[0]}.{name}({', '.join(names[1:])})"


def _diagnose(results: list[Result], mistakes: list[KnownMistake]) -> Verdict:
    def simplest_first(result: Result) -> tuple[bool, bool, bool, int]:
        case = result.case
        return case.edge is not None, case.by_rule, not result.is_quoted, sum(map(size_of, case.call.arguments))

    failed = sorted((result for result in results if not result.passed), key=simplest_first)
    first = next((result for result in failed if result.outcome.changed_inputs), failed[0])
    verdict = _name_the_cause(first, results, mistakes)
    return replace(verdict, printed=first.outcome.printed) if first.is_quoted else verdict


def _name_the_cause(first: Result, results: list[Result], mistakes: list[KnownMistake]) -> Verdict:
    if first.outcome.changed_inputs:
        advice = "Build a new result, with copies of any parts that you change, and return that."
        return wrong(f"{first.subject} changed one of its inputs. {advice}", "mutates-input")
    if first.got is None and not first.error and (verdict := _gave_none(first, results)):
        return verdict
    tried = [result for result in results if any(mistake.outcomes[result.index] for mistake in mistakes)]
    ordinary = [result for result in tried if not result.case.edge]
    decisive = ordinary if first in ordinary else tried
    fitting = [
        mistake for mistake in mistakes if first in tried and all(each.behaves_like(mistake) for each in decisive)
    ]
    if fitting:  # the edge cases tell apart mistakes that look the same on the ordinary ones
        best = max(fitting, key=lambda mistake: sum(each.behaves_like(mistake) for each in tried))
        is_all_that_is_wrong = all(each.passed or (each in tried and each.behaves_like(best)) for each in results)
        return replace(first.named(best.id, best.message), credit=best.credit if is_all_that_is_wrong else 0)
    if first.fault:
        return first.fault
    if first.case.edge and not (first.error and first.as_error().mistake in ("undefined-name", "recursion-too-deep")):
        return first.named(first.case.edge.id, first.case.edge.message)
    if first.error:
        verdict = with_reason(first.as_error())
    else:
        verdict = _describe(first, [each for each in results if not each.case.edge])
    if verdict.mistake in (*VAGUE, *GENERAL) and not verdict.review and _fails_only_when_empty(first, results):
        return replace(verdict, message=f"{verdict.message} It fails only on an empty input.", mistake="empty-input")
    return verdict


def _fails_only_when_empty(first: Result, results: list[Result]) -> bool:
    def has_empty_input(result: Result) -> bool:
        collections = [each for each in result.case.call.arguments if isinstance(each, Compound)]
        return any(each.kind in ("list", "tuple", "set", "dict", "array") and not each.items for each in collections)

    others = [result for result in results if not has_empty_input(result)]
    return not first.case.hidden and len(others) > 1 and all(result.passed for result in others)


def _gave_none(first: Result, results: list[Result]) -> Verdict | None:
    seen = f"{first.subject} gave None where {first.kind()[1]} is expected."
    if name := first.empty_object():
        return wrong(
            f"{seen} A {name} with nothing in it is still a {name}: write `return {name}()`.", "wrong-return-type"
        )
    if kind_of(first.wanted) == "raised":
        return None
    is_always_none = all(each.got is None for each in results if not each.case.edge)
    if not first.outcome.fell_off_the_end:
        if not is_always_none or first.case.edge or any(each.error for each in results):
            return None
        cause = "It never gives anything else: nothing stands after `return`, or what stands there is None."
        return wrong(f"{seen} {cause}", "returns-none")
    if is_always_none:
        return wrong(f"{seen} Use `return` to give the result. `print` only shows it.", "no-return")
    if first.case.edge:
        return None
    return wrong(f"{seen} On this input it comes to its end without reaching any `return`.", "missing-return")


def _describe(first: Result, ordinary: list[Result]) -> Verdict:
    """No known mistake fits, so say what was seen: the type, then the shape, then the value."""
    found = first.difference
    assert found
    if found.kind == "type" and not found.where and kind_of(first.wanted) != "raised":
        got, wanted = first.kind()
        return wrong(f"{first.subject} gave {got} where {wanted} is expected.", "wrong-return-type")
    seen = first.seen() or f"Your code gave a result with the wrong {found.kind} on inputs like those in the task."
    if found.kind == "type" and first.is_quoted and kind_of(first.wanted) != "raised":
        seen = f"{first.subject} gave a wrong result. {found.sentence('the result', with_answer=False)}"
    if found.kind in ("type", "shape"):
        return wrong(seen, "wrong-shape" if found.kind == "shape" else "wrong-return-type")
    if factor := _common_factor(ordinary):
        return wrong(f"{seen} Every result is {factor:.3g} times the right one.", "constant-factor")
    review = f"The result {found.problem}, and the task does not say whether that matters"
    is_debatable = all(each.passed or (each.difference and each.difference.debatable) for each in ordinary)
    return wrong(seen, review=review if is_debatable else "")


def _common_factor(results: list[Result]) -> float | None:
    """The one number that every expected number must be multiplied by to give what was got."""
    compared = [result for result in results if not result.case.by_rule]
    got = np.array([number for result in compared for number in numbers_in(result.got)], dtype=float)
    wanted = np.array([number for result in compared for number in numbers_in(result.wanted)], dtype=float)
    if len(got) != len(wanted) or np.count_nonzero(wanted) < 2:
        return None
    with np.errstate(all="ignore"):
        factor = float(got @ wanted / (wanted @ wanted))
        fits = np.allclose(got, factor * wanted, rtol=1e-6)
    return factor if fits and 1e-4 < abs(factor) < 1e4 and abs(factor - 1) > 1e-3 else None
