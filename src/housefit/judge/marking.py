"""Decides every part of a rubric from the evidence of one finished notebook."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..probe.diagnosis import judge_function, judge_plot
from ..probe.plain import Json
from ..probe.rubric import Function, Plot
from ..probe.story import Run, Story
from ..probe.verdicts import Verdict
from .keys import Solutions

Prober = Callable[[Json], Json]
LAST = -1  # the version of the notebook's names after its last cell
MOST_VERSIONS = 8


def mark_parts(solutions: Solutions, runs: list[Run], probe: Prober) -> dict[str, Verdict]:
    marker = _FunctionMarker(solutions, Story(runs), probe)
    verdicts = marker.mark_all()
    story = Story(runs, [name for name, verdict in verdicts.items() if verdict.state != "right"])
    for part in solutions.rubric.parts:
        if isinstance(part, Plot):
            verdicts[part.name] = judge_plot(part, story, solutions.hidden["facts"])
    return verdicts


class _FunctionMarker:
    def __init__(self, solutions: Solutions, story: Story, probe: Prober) -> None:
        self._solutions, self._story, self._probe = solutions, story, probe
        self._lines = {line.strip() for run in story.runs for line in run.source.splitlines()}

    def mark_all(self) -> dict[str, Verdict]:
        parts = self._solutions.rubric.functions
        # Only what is seen before any hidden case is sent may be quoted to the student.
        visible = {part.name: self._try(part, LAST, hidden=False)[0] for part in parts}
        verdicts = {part.name: self._on_its_own(part, visible[part.name]) for part in parts}
        # Last task first: once a task has passed, its own code is used, so that two
        # tasks which only call each other cannot both pass.
        for part in reversed(parts):
            verdict = verdicts[part.name]
            if verdict.state != "wrong":
                continue
            others = [name for name in verdicts if name != part.name and verdicts[name].state != "right"]
            verdicts[part.name] = self._with_stand_ins(part, others) or _explained(verdict, visible[part.name])
        return verdicts

    def _on_its_own(self, part: Function, visible: Verdict) -> Verdict:
        versions = self._versions(part)
        if visible.mistake == "endless":
            return _best([visible, *self._until_right(part, versions[2:])])
        return _best(list(self._until_right(part, versions)))

    def _until_right(self, part: Function, versions: Sequence[int]) -> Iterator[Verdict]:
        for version in versions:
            verdict = self._try(part, version)[0]
            yield verdict
            if verdict.state == "right":
                return

    def _with_stand_ins(self, part: Function, failing: list[str]) -> Verdict | None:
        """The verdict once the failing tasks work. None if this part does not lean on any of them."""
        if not failing:
            return None
        verdict, used = self._try(part, LAST, failing)
        leaned_on = [name for name in failing if name in used]
        if not leaned_on and verdict.state != "right":
            return None
        # A failing task may still do something that this one needs, such as setting an attribute.
        retries = [(LAST, [name for name in failing if name != kept]) for kept in leaned_on if len(failing) > 1]
        retries += [(version, failing) for version in self._versions(part)[1:]]
        for version, replaced in retries if verdict.state != "right" else ():
            if (again := self._try(part, version, replaced)[0]).state == "right":
                verdict = again
                break
        if verdict.state == "right":
            return replace(
                verdict,
                message=f"{verdict.message} It was tested with working versions of the tasks that it needs.",
            )
        return verdict

    def _versions(self, part: Function) -> list[int]:
        """The end of the notebook, then each cell that defined the part, latest first."""
        defining = [run.record["version"] for run in self._story.runs if part.name in run.record.get("defined", [])]
        return [LAST, *reversed(defining[-MOST_VERSIONS:])]

    def _try(
        self, part: Function, version: int, replaced: Sequence[str] = (), hidden: bool = True
    ) -> tuple[Verdict, list[str]]:
        key = (self._solutions.hidden if hidden else self._solutions.visible)["parts"][part.name]
        evidence = self._probe(
            {
                "part": part.name,
                "version": version,
                "cases": [{"call": case["call"], "inputs": case["inputs"]} for case in key["cases"]],
                "stand_ins": {
                    name: source for other in replaced for name, source in self._solutions.stand_ins[other].items()
                },
            }
        )
        for outcome in evidence.get("outcomes", []):
            if "error" in outcome and outcome["error"]["line"] not in self._lines:
                outcome["error"]["line"] = ""
        return judge_function(part, key, evidence, self._story, hidden), evidence.get("used", [])


def _best(verdicts: list[Verdict]) -> Verdict:
    """A pass if there is one, otherwise the verdict that says the most."""
    return min(
        verdicts,
        key=lambda verdict: (verdict.state != "right", verdict.state != "wrong", not verdict.mistake),
    )


def _explained(hidden: Verdict, visible: Verdict) -> Verdict:
    """Prefer the self-check's wording, which can quote numbers, when it saw the same fault."""
    if visible.state == "wrong" and visible.mistake == hidden.mistake:
        return visible
    if visible.state == "right":
        advice = "It passes the self-check but not other inputs of the same kind, so it has to work from its arguments."
        return replace(hidden, message=f"{hidden.message} {advice}")
    return hidden
