"""Decides every task of an assignment from the evidence of one finished notebook."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ..checking.compare.describing import show
from ..checking.compare.functions import judge_function
from ..checking.compare.own_layouts import own_layouts
from ..checking.compare.plots import judge_drawing
from ..checking.compare.rules import Rules
from ..checking.compare.run_history import RunHistory
from ..checking.compare.variables import judge_variable, undefined
from ..checking.compare.verdicts import Verdict
from ..checking.evidence import Outcome, Trial
from ..checking.key import Task
from ..checking.observe.trials import Layouts
from ..checking.search.hints import is_written_in, wants_a_line, with_lines
from ..files import digest
from ..messages import LAST, Search, TrialRequest
from .keys.answer_key import AnswerKey

log = logging.getLogger("housefit")
Prober = Callable[[TrialRequest], Trial]
MOST_VERSIONS = 8
SEARCH_WORK, NOTEBOOK_SEARCH_WORK = 1_500_000, 3_000_000  # for one task, and for all of a notebook's
SEARCH_SECONDS = 0.2  # as if the reference took this long, so that the count of work ends a search and not the clock
WITH_STAND_INS = "It was tested with working versions of the tasks that it needs."


@dataclass(frozen=True)
class Judged:
    verdict: Verdict
    behaviour: str = ""  # the same for answers that give the same results on every case
    fails_self_check: bool = False
    used: Sequence[str] = ()  # the other tasks that it called, when it had stand-ins
    tried_as: TrialRequest | None = None  # for a function: the version, layouts and stand-ins behind the verdict


def mark_tasks(
    answers: AnswerKey, rules: Rules, names: Collection[str], history: RunHistory, probe: Prober
) -> dict[str, Judged]:
    key = answers.key
    marker = _Marker(answers, rules, names, history, probe)
    judged = marker.mark_all()
    history = replace(history, failing=[name for name, each in judged.items() if each.verdict.state != "right"])
    for task in key.of_kind("plot", "step"):
        if task.name in names:
            verdict = judge_drawing(key, task, history, rules)
            judged[task.name] = Judged(verdict, _look_of(task, verdict, history), verdict.state != "right")
    marker.add_lines(judged)
    return judged


def _look_of(task: Task, verdict: Verdict, history: RunHistory) -> str:
    """Plots are alike if they show one named fault, and otherwise only if they show the same data."""
    if verdict.mistake and not verdict.review:
        return digest(verdict.mistake)
    layers = [layer for run in history.section(task.name) for panel in run.panels for layer in panel.layers]
    return digest(verdict.message, *(layer.points.tobytes() for layer in layers))


class _Marker:
    """Marks the functions and the variables."""

    def __init__(
        self, answers: AnswerKey, rules: Rules, names: Collection[str], history: RunHistory, probe: Prober
    ) -> None:
        self._answers, self._key, self._rules, self._history, self._probe = answers, answers.key, rules, history, probe
        self._tasks = [task for task in self._key.of_kind("function", "value", "choice") if task.name in names]
        self._lines = {line.strip() for run in history.runs for line in run.source.splitlines()}
        self._steps = [task.name for task in self._key.of_kind("step")]

    def mark_all(self) -> dict[str, Judged]:
        # Only what is seen before any hidden case is sent may be quoted to the student.
        functions = [task for task in self._tasks if task.kind == "function"]
        visible = {task.name: [self._visible(task, each) for each in self._layouts(task)] for task in functions}
        judged = {}
        for task in self._tasks:
            judged[task.name] = self._function(task, visible[task.name]) if task in functions else self._variable(task)
        # Last task first: once a task has passed, its own code is used, so that two
        # tasks which only call each other cannot both pass.
        for task in reversed(self._tasks):
            failing = [name for name, each in judged.items() if name != task.name and each.verdict.state != "right"]
            failing = [name for name in failing if name in self._answers.stand_ins]
            own = judged[task.name]
            if own.verdict.state in ("wrong", "blocked") and failing and task.kind != "choice":
                retry = self._function_with if task.kind == "function" else self._variable_with
                if helped := retry(task, failing):
                    judged[task.name] = _with_remark(helped)
        return judged

    def add_lines(self, judged: dict[str, Judged]) -> None:
        """Adds the line at fault to the vague verdicts. It sends the answers, so no mark may be decided after it."""
        vague = [task for task in self._tasks if judged[task.name].tried_as and wants_a_line(judged[task.name].verdict)]
        for task in vague:
            own = judged[task.name]
            assert own.tried_as
            work = min(SEARCH_WORK, NOTEBOOK_SEARCH_WORK // len(vague))
            search = Search(
                replace(task, mistakes=[]), self._key.given, work, self._answers.private_rules.get(task.name, "")
            )
            stand_ins = [self._answers.stand_ins[task.name], *own.tried_as.stand_ins]
            trial = self._probe(
                replace(own.tried_as, calls=[], stand_ins=stand_ins, search=search, reference_seconds=SEARCH_SECONDS)
            )
            if trial.stopped:
                return
            if trial.fault:
                log.error("The search for a wrong line in %s failed:\n%s", task.name, trial.fault)
            if self._is_borne_out(task, trial):
                judged[task.name] = replace(own, verdict=with_lines(own.verdict, trial.suspects))

    def _is_borne_out(self, task: Task, trial: Trial) -> bool:
        """The reply comes from the student's process, so anything but their own lines could carry a hidden case."""
        sources = [run.source for run in self._history.runs]
        if not isinstance(trial.suspects, list) or not 0 < len(trial.suspects) <= 2:
            return False
        if not all(is_written_in(sources, suspect) for suspect in trial.suspects):
            return False
        return judge_function(self._key, task, trial, self._history, self._rules, quotes=False).state == "right"

    def _layouts(self, task: Task) -> list[Layouts]:
        """The student's own come first, so that a diagnosis is about the code as they use it."""
        return [*own_layouts(task, self._history, self._steps), ()]

    def _visible(self, task: Task, layouts: Layouts) -> Trial:
        calls = [case.call for case in task.cases if not case.hidden]
        return self._trial(TrialRequest(task.name, calls, list(layouts)))

    def _function(self, task: Task, visible: list[Trial]) -> Judged:
        """As it stands at the end, and failing that, as it stood after each cell that defined it."""
        tried = []
        for layouts, trial in zip(self._layouts(task), visible, strict=True):
            tried.append(self._completed(task, layouts, trial))
            if tried[-1].verdict.state == "right":
                return tried[-1]
        hangs = all(trial.stopped for trial in visible)
        for version in self._versions(task)[2 if hangs else 1 :]:
            tried.append(self._try(task, version))
            if tried[-1].verdict.state == "right":
                return tried[-1]
        # The first that was attempted says the most: only it can quote a case.
        return min(tried, key=lambda each: (-each.verdict.credit, each.verdict.state != "wrong"))

    def _completed(self, task: Task, layouts: Layouts, visible: Trial) -> Judged:
        """Adds the hidden cases to a trial of the visible ones."""
        calls = [case.call for case in task.cases if case.hidden]
        trial = visible
        if calls and not (visible.stopped or visible.missing or visible.stubs):
            hidden = self._trial(TrialRequest(task.name, calls, list(layouts)))
            trial = replace(visible, outcomes=visible.outcomes + hidden.outcomes, stopped=hidden.stopped)
        judged = self._judge(task, trial, quotes=True)
        if judged.verdict.state == "right":
            return judged
        public = replace(task, cases=[case for case in task.cases if not case.hidden], mistakes=[])
        fails = judge_function(self._key, public, visible, self._history, self._rules).state != "right"
        return replace(judged, fails_self_check=fails, tried_as=TrialRequest(task.name, [], list(layouts)))

    def _versions(self, task: Task) -> list[int]:
        """The end of the notebook, then each cell that defined the task, latest first."""
        defining = [run.record.version for run in self._history.runs if set(task.defines) & set(run.record.defined)]
        return [LAST, *reversed(defining[-MOST_VERSIONS:])]

    def _try(self, task: Task, version: int, replaced: Sequence[str] = ()) -> Judged:
        calls, stand_ins = [case.call for case in task.cases], [self._answers.stand_ins[name] for name in replaced]
        tried = []
        for layouts in self._layouts(task):
            request = TrialRequest(task.name, calls, list(layouts), version, stand_ins)
            tried.append(replace(self._judge(task, self._trial(request), quotes=False), tried_as=request))
            if tried[-1].verdict.state == "right":
                return tried[-1]
        return tried[0]

    def _function_with(self, task: Task, failing: list[str]) -> Judged | None:
        """The verdict once the failing tasks work. None if this one does not lean on any of them."""
        first = self._try(task, LAST, failing)
        leaned_on = [name for name in failing if name in first.used]
        if first.verdict.state == "right":
            return first
        if not leaned_on:
            return None
        # A failing task may still do something that this one needs, such as setting an attribute.
        retries = [(LAST, [name for name in failing if name != kept]) for kept in leaned_on if len(failing) > 1]
        retries += [(version, failing) for version in self._versions(task)[1:]]
        for version, replaced in retries:
            if (again := self._try(task, version, replaced)).verdict.state == "right":
                return again
        return first

    def _variable(self, task: Task) -> Judged:
        outcomes = list(self._values(task))
        if not outcomes:
            return Judged(undefined(self._key, task, self._history))
        if task.kind == "choice":  # each further value would be another guess
            outcomes = outcomes[:1]
        tried = [self._judge_value(task, outcome) for outcome in outcomes]
        best = min(tried, key=lambda each: (-each.verdict.share, each.verdict.state != "wrong"))
        stopped = self._history.stopped_cell(self._key, task) if not best.verdict.share else None
        return replace(best, verdict=stopped) if stopped else best

    def _values(self, task: Task) -> Iterator[Outcome]:
        """The variable as its own cells left it, then as it is at the end: a later cell may spoil or mend it."""
        own = [
            run.record.values[task.name] for run in self._history.section(task.name) if task.name in run.record.values
        ]
        own = [value for value in own if value is not None]
        if own:
            yield Outcome(own[-1])
        yield from self._trial(TrialRequest(task.name, [task.cases[0].call])).outcomes[:1]

    def _variable_with(self, task: Task, failing: list[str]) -> Judged | None:
        """Its cells are run again, on working versions of what came before."""
        order = [each.name for each in self._key.tasks]
        earlier = [name for name in failing if order.index(name) < order.index(task.name)]
        runs = self._history.section(task.name)
        if not earlier or not runs:
            return None
        stand_ins = [self._answers.stand_ins[name] for name in earlier]
        sources = [run.source for run in runs]
        request = TrialRequest(task.name, [task.cases[0].call], [], runs[0].record.version_before, stand_ins, sources)
        tried = [self._judge_value(task, outcome) for outcome in self._trial(request).outcomes[:1]]
        return next((each for each in tried if each.verdict.share), None)

    def _judge_value(self, task: Task, outcome: Outcome) -> Judged:
        verdict = judge_variable(self._key, task, outcome.value, self._rules)
        return Judged(verdict, self._behaviour([outcome]))

    def _trial(self, request: TrialRequest) -> Trial:
        trial = self._probe(replace(request, reference_seconds=self._answers.seconds.get(request.task, 0)))
        for outcome in trial.outcomes:
            if outcome.error and outcome.error.line not in self._lines:  # anything else could carry a hidden input
                outcome.error.line = ""
        return trial

    def _judge(self, task: Task, trial: Trial, quotes: bool) -> Judged:
        verdict = judge_function(self._key, task, trial, self._history, self._rules, quotes)
        behaviour = "" if verdict.state == "right" else self._behaviour(trial.outcomes) or digest(verdict.mistake)
        return Judged(verdict, behaviour, used=trial.used)

    def _behaviour(self, outcomes: Sequence[Outcome]) -> str:
        results = [each.error.name if each.error else show(each.value, self._key.classes, 2000) for each in outcomes]
        return digest(*results, str(any(each.changed_inputs for each in outcomes))) if results else ""


def _with_remark(judged: Judged) -> Judged:
    if not judged.verdict.share:
        return judged
    return replace(
        judged, verdict=replace(judged.verdict, message=f"{judged.verdict.message} {WITH_STAND_INS}".strip())
    )
