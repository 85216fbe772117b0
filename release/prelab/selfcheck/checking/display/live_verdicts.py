"""The verdicts on a live notebook as it stands now, whatever order its cells were run in."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..compare.functions import judge_function
from ..compare.own_layouts import own_layouts
from ..compare.plots import judge_drawing
from ..compare.rules import Rules
from ..compare.run_history import RunHistory
from ..compare.variables import judge_variable, undefined
from ..compare.verdicts import Verdict, blocked_by, from_error
from ..evidence import Trial
from ..key import Key, Task
from ..observe.definitions import Namespace, install, is_stub, lookup, uninstall
from ..observe.trials import Layouts, run_trial
from ..search.bench import Bench
from ..search.finding import find_lines
from ..search.hints import wants_a_line, with_lines
from .cell_log import CellLog, Entry, names_bound
from .patience import interrupted_after, late_after

PATIENCE_SECONDS, HEAVY_PATIENCE_SECONDS = 1.5, 60
SEARCH_WORK = 600_000  # for the line at fault in one task. A summary may do twice as much in all
MOST_SEARCH_SECONDS = 1.5  # only a slow machine comes to this before the work is done


class LiveVerdicts:
    """Make one for each check: it remembers what it has found."""

    def __init__(self, key: Key, rules: Rules, log: CellLog, namespace: Namespace) -> None:
        self._key, self._rules, self._log, self._namespace = key, rules, log, namespace
        self._history = RunHistory([entry.run for entry in log.current])
        self._known: dict[str, Verdict] = {}
        self._work_left = 2 * SEARCH_WORK

    def of(self, task: Task) -> Verdict:
        verdict = self._verdict(task)
        if task.kind == "function" and self._work_left > 0 and wants_a_line(verdict):
            return self._with_line(task, verdict)
        return verdict

    def _with_line(self, task: Task, verdict: Verdict) -> Verdict:
        is_endless = verdict.failure is not None and verdict.failure.stopped is not None
        work = min(self._work_left, SEARCH_WORK // 4 if is_endless else SEARCH_WORK)  # that one has taken long already
        benches = []

        def set_up() -> Bench:
            bench = Bench(self._namespace, self._key, task, self._rules, self._layouts(task)[0], work)
            bench.is_late = late_after(MOST_SEARCH_SECONDS * work / SEARCH_WORK)
            benches.append(bench)
            return bench

        with self._as_it_stands({}):
            trial = find_lines(set_up)
        if trial.fault:
            logging.getLogger(__name__).debug("The search for a wrong line failed:\n%s", trial.fault)
        self._work_left -= sum(work - bench.left for bench in benches)
        if trial.suspects and judge_function(self._key, task, trial, self._history, self._rules).state == "right":
            return with_lines(verdict, trial.suspects)
        return verdict

    def _layouts(self, task: Task) -> list[Layouts]:
        steps = [step.name for step in self._key.of_kind("step")]
        return [*own_layouts(task, self._history, steps), ()]

    def _verdict(self, task: Task) -> Verdict:
        if task.name not in self._known:
            self._known[task.name] = Verdict("blocked")  # two tasks may call each other
            judge = {"function": self._function, "value": self._variable, "choice": self._variable}
            self._known[task.name] = judge.get(task.kind, self._drawing)(task)
        return self._known[task.name]

    def failing(self) -> list[str]:
        return [task.name for task in self._key.of_kind("function", "value") if task.points and self._fails(task)]

    def _fails(self, task: Task) -> bool:
        return self._verdict(task).state in ("wrong", "unattempted")

    def _function(self, task: Task) -> Verdict:
        verdict, trial = self._tried(task, {})
        if verdict.state == "right":
            return self._with_caveats(task, verdict, trial.deprecation)
        for entry in reversed(self._log.current):  # marking takes any version that is still in the notebook
            own = {name: each for name, each in entry.definitions.items() if name in task.defines and not is_stub(each)}
            if own and entry.run.error is None and any(lookup(self._namespace, name) is not own[name] for name in own):
                if self._was_wiped(own):
                    return self._wiped_out(task)
                if self._tried(task, own)[0].state == "right":
                    return self._trusting(entry, "has a right version", verdict)
        if verdict.state == "wrong":
            for name in trial.used:
                if self._fails(self._key.task(name)):
                    return blocked_by(self._key.task(name))
        return self._waiting(task, verdict) or verdict

    def _tried(self, task: Task, definitions: Mapping[str, object]) -> tuple[Verdict, Trial]:
        calls, tried = [case.call for case in task.cases], []
        for layouts in self._layouts(task):
            with (
                self._as_it_stands(definitions),
                interrupted_after(HEAVY_PATIENCE_SECONDS if task.is_heavy else PATIENCE_SECONDS),
            ):
                trial = run_trial(self._namespace, self._key, task, calls, layouts, trace=True)
            tried.append((judge_function(self._key, task, trial, self._history, self._rules), trial))
            if tried[-1][0].state == "right":
                return tried[-1]
        return tried[0]

    @contextmanager
    def _as_it_stands(self, definitions: Mapping[str, object]) -> Iterator[None]:
        """Hides what the kernel remembers of cells that have since been changed or deleted."""
        stale = self._log.stale_names() & self._namespace.keys()
        current = [each for entry in self._log.current for each in entry.definitions.values()]
        for entry in self._log.entries:
            for name, definition in entry.definitions.items():
                if lookup(self._namespace, name) is definition and not any(definition is each for each in current):
                    stale.add(name)
        before = {name: lookup(self._namespace, name) for name in (*stale, *definitions)}
        for name in sorted(stale, key=lambda name: "." not in name):  # a method, before its class
            uninstall(self._namespace, name)
        for name, definition in definitions.items():
            install(self._namespace, name, definition)
        try:
            yield
        finally:
            for name in sorted(before, key=lambda name: "." in name):
                if before[name] is not None or name in stale:
                    install(self._namespace, name, before[name])
                elif lookup(self._namespace, name) is not None:
                    uninstall(self._namespace, name)

    def _was_wiped(self, definitions: Mapping[str, object]) -> bool:
        return any("." in name and lookup(self._namespace, name) is None for name in definitions)

    def _wiped_out(self, task: Task) -> Verdict:
        owner = task.defines[0].partition(".")[0]
        return Verdict(
            "blocked",
            f"The cell that makes `{owner}` was run again, which removed the methods that you had added.",
            next_step="Run every cell from that one down to here.",
        )

    def _variable(self, task: Task) -> Verdict:
        with self._as_it_stands({}):
            trial = run_trial(self._namespace, self._key, task, [task.cases[0].call])
        stopped = self._history.stopped_cell(self._key, task)
        if trial.missing:
            verdict = undefined(self._key, task, self._history)
        else:
            verdict = judge_variable(self._key, task, trial.outcomes[0].value, self._rules)
        if stopped and not (stopped.state == "unattempted" and verdict.state in ("right", "unconfirmed")):
            verdict = stopped  # the variable may be left from an earlier run
        return self._waiting(task, verdict) or verdict

    def _drawing(self, task: Task) -> Verdict:
        if self._history.section(task.name) and (outdated := self._outdated(task)):
            return outdated
        history = replace(self._history, failing=self.failing())
        verdict = judge_drawing(self._key, task, history, self._rules)
        if verdict.state != "right":
            return self._waiting(task, verdict) or verdict
        home = self._log.home_of(task.name)
        others = [entry for entry in self._log.current if entry.run.panels and not entry.run.home]
        if task.kind == "plot" and others:
            without = replace(history, runs=[run for run in history.runs if run.home or not run.panels])
            alone = judge_drawing(self._key, task, without, self._rules)
            if alone.state == "wrong" and home and self._log.is_later(home, others[-1]):
                return self._trusting(others[-1], "drew a right plot", alone)
            if alone.state != "right":
                remark = f"It was drawn by a cell that you added, in the run [{others[-1].number}]. Keep that cell."
                verdict = replace(verdict, message=f"{verdict.message} {remark}".strip())
        return self._with_caveats(task, verdict)

    def _outdated(self, task: Task) -> Verdict | None:
        """The verdict if something that it was made from has been run, or changed, since."""
        home = self._log.home_of(task.name)
        for needed in map(self._key.task, task.options.needs):
            earlier = self._log.home_of(needed.name)
            if home and earlier and self._log.is_later(earlier, home):
                return _run_again(f"You ran {needed.label} after this cell.", task)
            if self._history.section(needed.name) and self._outdated(needed):
                return Verdict("blocked", f"{needed.label} is out of date.", next_step="Run it again, then this cell.")
        called = {calls.function for run in self._history.section(task.name) for calls in run.record.calls}
        for entry in self._log.current if home else ():
            changed = called & entry.definitions.keys()
            if home and changed and self._log.is_later(entry, home) and not self._is_a_repeat(entry, home):
                return _run_again(f"You changed `{min(changed)}` after this cell ran.", task)
        return None

    def _is_a_repeat(self, entry: Entry, since: Entry) -> bool:
        before = self._log.entries[: self._log.entries.index(since)]
        defining = [each for each in before if each.definitions.keys() & entry.definitions.keys()]
        return bool(defining) and defining[-1].run.source == entry.run.source

    def _waiting(self, task: Task, verdict: Verdict) -> Verdict | None:
        """The verdict if an error only shows that an earlier cell has not been run."""
        error = verdict.failure
        if error is None or verdict.state != "wrong":
            return None
        for cell in self._key.given:
            if error.missing in names_bound(cell.source) and error.missing not in self._namespace:
                first_line = cell.source.strip().partition("\n")[0][:50]
                message = f"This needs `{error.missing}`, from a cell above that has not been run."
                return Verdict("blocked", message, next_step=f"Run the cell that starts `{first_line}`, then this one.")
        for other in self._key.tasks[: self._key.tasks.index(task)]:
            names = {name.rpartition(".")[2] for name in other.defines}
            is_wanted = error.missing in names or (error.in_arguments and "__init__" in names)
            if other.name in task.options.needs and error.name == "NameError" and not self._history.section(other.name):
                return Verdict(
                    "blocked", f"This needs {other.label}, which has not been run.", next_step="Run it first."
                )
            if is_wanted and self._verdict(other).state != "right" and self._verdict(other).state != "unconfirmed":
                is_unrun = self._verdict(other).mistake == "not-defined" or self._verdict(other).state == "blocked"
                next_step = "Run its cell, then this check." if is_unrun else "Fix that first."
                return replace(blocked_by(other), next_step=next_step)
        return None

    def _trusting(self, entry: Entry, what: str, latest: Verdict) -> Verdict:
        earlier = f"the cell that ran as [{entry.number}] {what}, which earns the mark if it is still there"
        message = f"{latest.message} But {earlier}."
        return Verdict("unconfirmed", message, next_step="Keep only the right one.", credit=1)

    def _with_caveats(self, task: Task, verdict: Verdict, deprecation: str = "") -> Verdict:
        home = self._log.home_of(task.name)
        error = home.run.error if home else None
        if task.kind == "function" and home and error and not error.is_stub:
            stopped = from_error("Your cell", error)
            sources = [entry for entry in self._log.current if set(task.defines) & entry.definitions.keys()]
            if sources and home not in sources:
                return self._trusting(sources[-1], "has a right version", stopped)
            verdict = replace(verdict, message=f"The function is right. {stopped.message} {verdict.message}".strip())
        deprecations = [deprecation, *(run.record.deprecation for run in self._history.section(task.name))]
        if warning := next(filter(None, deprecations), ""):
            remark = f'Your library warns: "{warning}". Marking uses newer versions, where this may be an error.'
            return replace(verdict, message=f"{verdict.message} {remark}".strip(), next_step="Change that code.")
        return verdict


def _run_again(message: str, task: Task) -> Verdict:
    return Verdict("blocked", message, next_step=f"Run {task.title or 'its cell'} again, then this check.")
