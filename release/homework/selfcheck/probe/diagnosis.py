"""Turns evidence into a verdict. The self-check and the judge share every word of this."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .matching import common_factor, in_form, kind_of, same, shape_of
from .plain import Json, bare, show
from .rubric import Function, Plot
from .story import Story
from .verdicts import UNATTEMPTED, Verdict, blocked_by, from_error, wrong

TOO_SLOW = {
    "name": "",
    "stopped": "endless",
    "text": "it did not finish on a small input. Look for an endless loop",
}


def judge_plot(part: Plot, story: Story, facts: Mapping[str, Json]) -> Verdict:
    with np.errstate(all="ignore"):
        verdict = part.rule(story, facts)
    if verdict.state == "right":
        return verdict
    own = story.error_in(part.name)
    if own and own.get("stub"):
        drew = any(run.panels for run in story.runs if run.section == part.name)
        return verdict if drew else UNATTEMPTED
    for cell in part.needs:
        if earlier := judge_cell(f"This needs your `{cell}` cell, which", story.error_in(cell), story):
            return replace(blocked_by(cell), mistake=f"{cell}-unattempted") if earlier is UNATTEMPTED else earlier
    return judge_cell("Your cell", own, story) or verdict


def judge_cell(subject: str, error: Json, story: Story) -> Verdict | None:
    """The verdict on a cell that raised, unless the fault lies in a function that it called."""
    if not error:
        return None
    if error.get("stub"):
        return UNATTEMPTED
    for name in story.failing:
        if name in (error.get("inside"), error.get("missing")):
            return blocked_by(name)
    if story.failing and error["name"] == "NotImplementedError":
        return blocked_by(story.failing[0])
    verdict = from_error(subject, error)
    after_a_call = any(run.calls for run in story.runs if run.error is error) or error.get("inside") != "<module>"
    if story.failing and not verdict.mistake and after_a_call:
        return replace(verdict, message=f"{verdict.message} Mend `{story.failing[0]}` first: that may be the cause.")
    return verdict


def judge_function(part: Function, key: Json, evidence: Json, story: Story, hidden: bool) -> Verdict:
    """`key` holds the cases, their right results and those of the known mistakes."""
    if evidence.get("stopped"):
        return from_error("Your code", evidence["stopped"])
    if evidence["missing"] or evidence["stubs"]:
        return _undefined(part, evidence, story)
    outcomes = evidence["outcomes"]
    if len(outcomes) != len(key["cases"]) or outcomes[-1].get("error", {}).get("name") == "KeyboardInterrupt":
        return from_error("Your code", TOO_SLOW)
    styles: dict[str, list[_Try]] = {}
    for index, (case, outcome) in enumerate(zip(key["cases"], outcomes, strict=True)):
        styles.setdefault(case["style"], []).append(_Try(part, index, case, outcome, hidden))
    passing = [style for style, tries in styles.items() if all(each.passed for each in tries)]
    own_style = part.style(story) if part.style else ""
    if "" in passing or own_style in passing:
        verdict = Verdict("right", "Right.")
    else:
        verdict = _diagnose(styles.get(own_style, styles[""]), key["mistakes"])
        if passing:
            remark = f"It works only for {passing[0]}, which counts only if you train with that."
            verdict = replace(verdict, message=f"{verdict.message} {remark}")
    if libraries := [name for name in part.discouraged if name in evidence["libraries"]]:
        remark = f"It uses {' and '.join(libraries)}, though plain Python was asked for"
        verdict = replace(verdict, message=f"{verdict.message} {remark}, so a person will look.", review=remark)
    return verdict


def _undefined(part: Function, evidence: Json, story: Story) -> Verdict:
    error = story.error_in(part.name)
    if error and not error.get("stub"):
        return from_error("Your cell", error)
    stubs, missing = ([name for name in part.defines if name in evidence[how]] for how in ("stubs", "missing"))
    if len(stubs) == len(part.defines) or (error and not stubs):
        return UNATTEMPTED
    if stubs:
        return wrong(f"`{stubs[0]}` is still to be written.", "unattempted")
    owner = missing[0].rpartition(".")[0]
    advice = f"keep the line above `def` that adds it to `{owner}`" if owner else "keep that name"
    return Verdict("unattempted", f"`{missing[0]}` is not defined. Run its cell, and {advice}.", "not-defined")


@dataclass
class _Try:
    """One case, with what the student's code did on it."""

    part: Function
    index: int
    case: Json
    outcome: Json
    hidden: bool

    def __post_init__(self) -> None:
        self.error = self.outcome.get("error")
        self.got = in_form(self.outcome.get("value"), self.part.returns)
        self.wanted = self.case.get("expected")
        self.by_rule = "expected" not in self.case
        self.fault = self.part.rule(self.case, self.got) if self.part.rule and self.by_rule and not self.error else None
        right = not self.error and (not self.fault if self.by_rule else same(self.got, self.wanted))
        self.passed = right and not self.outcome["changed"]

    @property
    def subject(self) -> str:
        if self.hidden:
            return "Your code"
        inputs = [
            f"`{name} = {show(value, 200)}`"
            for name, value in self.case["inputs"].items()
            if "floats" not in str(value)[:60]
        ]
        short = len(inputs) == len(self.case["inputs"]) and len("".join(inputs)) < 130
        setting = self.case["about"] or (f"with {' and '.join(inputs)}" if inputs and short else "")
        return f"{setting[:1].upper()}{setting[1:]}, `{self.case['call']}`" if setting else f"`{self.case['call']}`"

    def seen(self) -> str:
        """What happened. A hidden case gives away neither its inputs nor the values made from them."""
        if self.error:
            return self.as_error().message
        if self.hidden:
            return ""
        return f"{self.subject} gave `{show(self.got)}` where `{show(self.wanted)}` is right."

    def as_error(self) -> Verdict:
        error = {name: self.error[name] for name in ("name", "text", "line")}
        if self.hidden and not hasattr(builtins, error["name"]):
            error["name"] = "an error"
        return from_error(self.subject, error, quote_text=not self.hidden)

    def named(self, mistake: Json) -> Verdict:
        return wrong(f"{self.seen()} {mistake['message']}".strip(), mistake["id"])

    def behaves_like(self, mistake: Json) -> bool:
        outcome = mistake["outcomes"][self.index]
        if outcome is None:
            return False
        if self.error or "error" in outcome:
            return bool(self.error) and self.error["name"] == outcome.get("error")
        return same(self.got, outcome["value"])


def _diagnose(tries: list[_Try], mistakes: list[Json]) -> Verdict:
    failed = [each for each in tries if not each.passed]
    if changed := next((each for each in failed if each.outcome.get("changed")), None):
        advice = "Build new lists, the inner ones too, and return those."
        return wrong(f"{changed.subject} changed one of its inputs. {advice}", "mutates-input")
    ordinary = [each for each in tries if not each.case["edge"] and not each.by_rule]
    first = next((each for each in ordinary if not each.passed), None)
    if first is None:
        first = failed[0]
        return first.fault or (first.named(first.case["edge"]) if first.case["edge"] else first.as_error())
    fitting = [mistake for mistake in mistakes if all(each.behaves_like(mistake) for each in ordinary)]
    if fitting:  # the edge cases tell apart mistakes that look the same on the ordinary ones
        return first.named(max(fitting, key=lambda mistake: sum(each.behaves_like(mistake) for each in tries)))
    return first.as_error() if first.error else _describe(first, ordinary)


def _describe(first: _Try, ordinary: list[_Try]) -> Verdict:
    """No known mistake fits, so say what was seen: the type, then the shape, then the value."""
    got, wanted = kind_of(first.got, first.wanted), kind_of(first.wanted, first.wanted)
    if first.got is None:
        always = all(each.got is None and not each.error for each in ordinary)
        advice = " Hand the result back with `return`; `print` only shows it." if always else ""
        return wrong(f"{first.subject} gave None where {wanted} is expected.{advice}", "no-return" if always else "")
    numeric = first.part.returns != "exact" and {got, wanted} <= {"a number", "a list", "an array"}
    if got != wanted and not numeric:
        return wrong(f"{first.subject} gave {got} where {wanted} is expected.", "wrong-return-type")
    if shape_of(first.got) != shape_of(first.wanted) and bare(first.got) is not None and got != "a tuple":
        if first.hidden:
            return wrong("Your code gave a result of the wrong shape or length.", "wrong-shape")
        sizes = [str(shape_of(value) or "one number") for value in (first.got, first.wanted)]
        seen = f"{first.subject} gave shape {sizes[0]} where {sizes[1]} is expected." if numeric else first.seen()
        return wrong(f"{seen} Follow the sizes through each step.", "wrong-shape")
    seen = first.seen() or "Your code gave a wrong result on inputs like those in the task."
    factor = common_factor([(each.got, each.wanted) for each in ordinary])
    if factor is not None and 1e-4 < abs(factor) < 1e4 and abs(factor - 1) > 1e-3:
        return wrong(f"{seen} Every result is {factor:.3g} times the right one.", "constant-factor")
    return wrong(f"{seen} Work a small example by hand and compare each step.")
