"""Builds an answer key by probing the reference module just as a student's notebook is probed."""

import inspect
import textwrap
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import HousefitError
from ..modules import load_module
from ..probe.functions import function_in, install, lookup
from ..probe.matching import in_form
from ..probe.plain import Json, pack
from ..probe.rubric import Function, Rubric
from ..probe.trials import run_trial
from .authoring import Box, Case, Mistake


class Solutions:
    """One assignment's folder in `solutions/`."""

    def __init__(self, folder: Path, rubric: Rubric) -> None:
        self.rubric, self._folder = rubric, folder
        for name in ("reference", "cases", "mistakes"):
            if not (folder / f"{name}.py").exists():
                raise HousefitError(f"solutions/{folder.name}/{name}.py is missing, so nothing can be marked.")
        self._reference = vars(load_module(folder / "reference.py"))
        self._cases = load_module(folder / "cases.py")
        self._mistakes: list[Mistake] = load_module(folder / "mistakes.py").MISTAKES

    def prepare(self) -> None:
        """Build now what marking will need."""
        _ = self.visible, self.hidden, self.stand_ins

    @cached_property
    def visible(self) -> Json:
        """The key of the self-check. It holds results and no code, so it can be shipped."""
        return self._key(hidden=False)

    @cached_property
    def shipped(self) -> Json:
        """All that a release stores beside its notebook."""
        path = self._folder / "explorations.py"
        explorations = load_module(path).explorations() if path.exists() else {}
        return self.visible | {"explorations": explorations, "notebook": f"{self._folder.name}.ipynb"}

    @cached_property
    def hidden(self) -> Json:
        return self._key(hidden=True)

    @cached_property
    def stand_ins(self) -> dict[str, dict[str, str]]:
        """For each part, the source of its reference functions by name."""
        return {
            part.name: {
                name: textwrap.dedent(inspect.getsource(function_in(lookup(self._reference, name))))  # type: ignore[arg-type]
                for name in part.defines
            }
            for part in self.rubric.functions
        }

    def _key(self, hidden: bool) -> Json:
        cases = self._cases.cases(hidden)
        parts = {part.name: self._part_key(part, cases.get(part.name, [])) for part in self.rubric.functions}
        facts = self._cases.facts(hidden) if hasattr(self._cases, "facts") else {}
        return {"parts": parts, "facts": facts}

    def _part_key(self, part: Function, given: list[Case]) -> Json:
        if not any(case.style == "" for case in given):
            raise HousefitError(f"cases.py has no cases for {part.name}, so any answer would pass.")
        cases = [_as_data(case) for case in given]
        for case, stored, outcome in zip(given, cases, self._outcomes(part, cases), strict=True):
            fault = outcome.get("error") or (case.by_rule and part.rule and part.rule(stored, outcome["value"]))
            if fault:
                raise HousefitError(f"The reference for {part.name} fails its own case `{case.call}`: {fault}")
            if not case.by_rule:
                stored["expected"] = outcome["value"]
        mistakes = [
            {
                "id": mistake.id,
                "message": mistake.message,
                "outcomes": self._outcomes_of(mistake, part, cases),
            }
            for mistake in self._mistakes
            if mistake.part == part.name
        ]
        return {"cases": cases, "mistakes": mistakes}

    def _outcomes_of(self, mistake: Mistake, part: Function, cases: list[Json]) -> list[Json]:
        name = mistake.replaces or part.defines[0]
        right = lookup(self._reference, name)
        install(self._reference, name, mistake.function)
        try:
            outcomes = self._outcomes(part, cases)
        finally:
            install(self._reference, name, right)
        return [outcome if "expected" in case else None for case, outcome in zip(cases, outcomes, strict=True)]

    def _outcomes(self, part: Function, cases: list[Json]) -> list[Json]:
        evidence = run_trial(self._reference, self.rubric, part, cases, trace=False)
        if evidence["missing"]:
            raise HousefitError(f"reference.py does not define {evidence['missing'][0]}.")
        return [
            {"error": outcome["error"]["name"]}
            if "error" in outcome
            else {"value": in_form(outcome["value"], part.returns)}
            for outcome in evidence["outcomes"]
        ]


def _as_data(case: Case) -> Json:
    def convert(value: Any) -> Json:
        if isinstance(value, Box):
            return {"type": value.name, "items": value.content}
        return pack(value) if isinstance(value, np.ndarray) else value

    return {
        "call": case.call,
        "inputs": {name: convert(value) for name, value in case.inputs.items()},
        "about": case.about,
        "edge": case.edge and asdict(case.edge),
        "style": case.style,
    }
