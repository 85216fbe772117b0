"""The self-check that a student calls from the notebook."""

import _thread
import os
import textwrap
import threading
import uuid
from collections.abc import Callable
from functools import cached_property
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from .diagnosis import judge_cell, judge_function, judge_plot
from .plain import Json
from .recorder import Recorder
from .rubric import Function, Rubric
from .story import Run, Story
from .trials import run_trial
from .verdicts import UNATTEMPTED, Verdict, blocked_by
from .wording import marked_up

PATIENCE_SECONDS = 3
MOST_RUNS = 200
LOOKS = {  # a sign and a word go with every colour
    "right": ("✓", "Passed", "#009E73"),
    "wrong": ("✗", "Not yet", "#D55E00"),
    "unattempted": ("○", "To do", "#888888"),
    "blocked": ("…", "Waiting", "#0072B2"),
}


class CheckFailed(Exception):
    """Raised only under nbgrader, whose Validate button looks for errors."""

    def _render_traceback_(self) -> list[str]:
        return textwrap.wrap(str(self), 76)  # Validate cuts longer lines


class SelfCheck:
    def __init__(self, rubric: Rubric, load_key: Callable[[], Json]) -> None:
        self.rubric = rubric
        self._load_key = load_key
        shell: Any = get_ipython()
        if shell is None:
            raise ImportError("The self-check works inside a notebook. Open the .ipynb file in Jupyter.")
        self.recorder = Recorder(shell, rubric)
        self._runs: dict[str, Run] = {}
        self._checking = False
        self._source = ""
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        shell.selfcheck = self

    def __call__(self, name: str) -> None:
        """Check one task."""
        self._begin_check()
        if name not in self.rubric.unmarked_cells:
            self.rubric[name]  # a mistyped name is an error
        self._place(name)
        verdict = self._ran(name) if name in self.rubric.unmarked_cells else self._verdict(name, {})
        sign, word, colour = LOOKS[verdict.state]
        message = "" if verdict.message == "Right." else verdict.message.removeprefix("Right. ")
        _show(
            f"{sign} {word}: {name}. {message}".strip(),
            f"<b>{sign} {word}: {name}.</b> {marked_up(message)}",
            colour,
            {name: verdict},
        )
        if verdict.state != "right" and os.environ.get("NBGRADER_EXECUTION"):
            raise CheckFailed(f"{name}: {verdict.message}")

    def summary(self) -> None:
        """Check every task, and say what to hand in."""
        self._begin_check()
        known: dict[str, Verdict] = {}
        verdicts = {part.name: self._verdict(part.name, known) for part in self.rubric.parts}
        done = sum(verdict.state == "right" for verdict in verdicts.values())
        head = f"{done} of {len(verdicts)} tasks pass."
        lines = [(f"{LOOKS[verdict.state][0]} {name}", verdict.message) for name, verdict in verdicts.items()]
        foot = (
            "Before you hand in: restart the kernel, run all cells, read this summary again and save. "
            f"Then hand in `{self.key['notebook']}` itself, not a PDF or a script."
        )
        rows = "".join(f"<li><b>{name}</b>: {marked_up(message)}</li>" for name, message in lines)
        _show(
            "\n".join([head, *(f"{name}: {message}" for name, message in lines), foot]),
            f"<b>{head}</b><ul style='list-style:none;padding-left:0'>{rows}</ul>{marked_up(foot)}",
            LOOKS["right" if done == len(verdicts) else "blocked"][2],
            verdicts,
        )

    def unfinished(self) -> list[str]:
        """The functions that do not pass yet."""
        return list(self._story({}).failing)

    @cached_property
    def key(self) -> Json:
        return self._load_key()

    def judge(self, name: str, key: Json, known: dict[str, Verdict], hidden: bool = False) -> Verdict:
        """The verdict on one part, by the given key. `known` gathers verdicts on the way."""
        part = self.rubric[name]
        if not isinstance(part, Function):
            return judge_plot(part, self._story(known), key["facts"])
        story = Story(list(self._runs.values()))
        timer = threading.Timer(PATIENCE_SECONDS, _thread.interrupt_main)
        timer.start()
        try:
            cases = key["parts"][name]["cases"]
            evidence = run_trial(self.recorder.namespace, self.rubric, part, cases, trace=True)
        finally:
            timer.cancel()
            self.recorder.forget()
        verdict = known[name] = judge_function(part, key["parts"][name], evidence, story, hidden)
        if verdict.state == "wrong":
            for other in evidence["used"]:
                if self._fails(other, known):
                    return blocked_by(other)
        return verdict

    def _verdict(self, name: str, known: dict[str, Verdict]) -> Verdict:
        if name not in known:
            known[name] = self.judge(name, self.key, known)
        return known[name]

    def _fails(self, name: str, known: dict[str, Verdict]) -> bool:
        return self._verdict(name, known).state in ("wrong", "unattempted")

    def _ran(self, name: str) -> Verdict:
        """The check on an answer cell that has no marks of its own."""
        story = self._story({})
        if not any(run.section == name for run in story.runs):
            return UNATTEMPTED
        stopped = judge_cell("Your cell", story.error_in(name), story)
        return stopped or Verdict("right", "It ran to the end. The next checks show whether it worked.")

    def _story(self, known: dict[str, Verdict]) -> Story:
        failing = [part.name for part in self.rubric.functions if self._fails(part.name, known)]
        return Story(list(self._runs.values()), failing)

    def _begin_check(self) -> None:
        """A check may stand in the same cell as the work that it checks."""
        self._checking = True
        so_far = Run(self.recorder.after_cell(None), self._source)
        if so_far.record["figures"] or so_far.calls:
            self._runs[str(uuid.uuid4())] = so_far

    def _before_cell(self, info: Any) -> None:
        self._source = info.raw_cell

    def _after_cell(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        run = Run(self.recorder.after_cell(result), result.info.raw_cell)
        checking, self._checking = self._checking, False
        if checking and not run.record["figures"]:
            return
        # Most front ends say which cell ran, so a cell's new run can replace its old one.
        cell = result.info.cell_id or str(uuid.uuid4())
        self._runs.pop(cell, None)
        self._runs[cell] = run
        if cell in (*self.rubric.unmarked_cells, *(part.name for part in self.rubric.parts)):
            run.home = run.section = cell
        if len(self._runs) > MOST_RUNS:
            del self._runs[next(iter(self._runs))]

    def _place(self, name: str) -> None:
        """Take the cells run since the last check as the work on this task."""
        fresh = [run for run in self._runs.values() if not run.section]
        if name not in self._runs and any(run.error or run.record["figures"] or run.calls for run in fresh):
            self._runs = {cell: run for cell, run in self._runs.items() if run.section != name}
        for run in fresh:
            run.section = name
        if fresh and name not in self._runs:
            fresh[-1].home = name


def _show(text: str, markup: str, colour: str, verdicts: dict[str, Verdict]) -> None:
    style = f"border-left:5px solid {colour};background:{colour}1a;padding:.5em .8em;line-height:1.5"
    # tex2jax_ignore keeps a dollar sign in a message from being read as the start of a formula.
    box = f'<div role="status" class="tex2jax_ignore" style="{style}">{markup}</div>'
    states = {name: {"state": each.state, "mistake": each.mistake} for name, each in verdicts.items()}
    publish_display_data({"text/plain": text, "text/html": box}, metadata={"selfcheck": states})
