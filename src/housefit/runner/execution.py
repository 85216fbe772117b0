"""Takes one rebuilt notebook through a runner, whatever its cells do."""

import errno
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ..archives import folder_entries, load
from ..checking.evidence import CellRecord, Failure, Trial
from ..checking.key import Key
from ..errors import RunnerFault
from ..files import fill_folder
from ..messages import CellAnswer, RunCell, TrialRequest
from ..results import Output, Step
from .preloading import modules_in
from .private_paths import PrivatePaths
from .sessions import Runner, Session
from .watchdog import Stopped

LEAST_SECONDS = 0.25
SLOWER_THAN_REFERENCE = 50  # how much, a right function may be
MOST_RESTARTS = 25
OVERHEAD_SHARE = 0.25  # the grader's own work on a notebook may take this much of `submission_seconds`, on top


class Execution:
    """Runs cells with no safety net. When one takes the process down, the rest are run again without it."""

    def __init__(self, runner: Runner, files: Mapping[str, bytes], watched: Key) -> None:
        self._runner, self._files, self._watched = runner, files, watched
        self._session: Session | None = None
        self._cleanup = ExitStack()
        self._spent_before = self._overhead_before = 0.0  # in the sessions that were lost
        self._restarts = self._output_bytes = 0
        self._collects_rarely = True  # until memory runs out
        self._tries_in_a_copy = False  # until a trial takes the process down
        self._plan: list[Step] = []
        self.answers: list[tuple[Step, CellAnswer]] = []  # a step comes twice if it was given a second try

    def __enter__(self) -> "Execution":
        return self

    def __exit__(self, *details: object) -> None:
        self._cleanup.close()

    def run(self, steps: Sequence[Step]) -> None:
        self._plan = [step for step in steps if step.runs]
        local = {name.partition("/")[0].removesuffix(".py") for name in self._files}
        wanted = [module for step in self._plan for module in modules_in(step.source, is_ours=not step.own)]
        self._runner.preload(module for module in wanted if module.partition(".")[0] not in local)
        self._catch_up()
        if (early := self._first_run_too_early()) is not None:
            self._plan += [step for step in self._plan[early:] if step.own or step.is_test]
            self._catch_up()

    def probe(self, request: TrialRequest) -> Trial:
        """Evidence from a trial. No output is taken after this, so none can carry a hidden case."""
        limits = self._runner.limits
        try:
            if not self._live():
                shown = list(self.answers)
                self._catch_up()
                self.answers = shown
            session = self._live()
            if session is None:
                raise _out_of_time(limits.submission_seconds)
            seconds = max(limits.probe_seconds, SLOWER_THAN_REFERENCE * request.reference_seconds)
            session.watchdog.begin(seconds, limits.probe_seconds)
            trial = session.trial(request, self._tries_in_a_copy)
        except Stopped as stop:
            if self._session and not self._session.alive and not self._tries_in_a_copy:
                self._write_off_the_session()
            self._tries_in_a_copy = True
            return Trial(stopped=_as_failure(stop))
        self._paths.hide_in_trial(trial)
        for error in filter(None, (outcome.error for outcome in trial.outcomes)):
            error.stopped = None
        trial.stopped = None  # only we may say that, since it is quoted
        return trial

    def _write_off_the_session(self) -> None:
        """It was lost through an economy of ours, so neither its time nor the restart is held against the student."""
        self._session = None
        self._restarts -= 1

    def files_left(self) -> dict[str, bytes]:
        """What is in the notebook's folder now. Its process is ended first, so that no file can turn into a link."""
        if self._session is None:
            return {}
        self._session.close()
        try:
            entries = list(folder_entries(self._folder))
        except (OSError, RecursionError):
            return {}
        return load([entry for entry in entries if not entry.is_litter])[0]

    def _live(self) -> Session | None:
        return self._session if self._session and self._session.alive else None

    def _catch_up(self) -> None:
        """Bring a live session to the end of the plan."""
        position = len(self.answers)
        while position < len(self._plan) or not self._live():
            if not self._live():
                if self._restarts > MOST_RESTARTS:
                    stop = _out_of_time(self._runner.limits.submission_seconds)
                    self.answers += [(step, _as_answer(stop)) for step in self._plan[len(self.answers) :]]
                    return
                self._restart()
                position = 0
                continue
            step = self._plan[position]
            if position >= len(self.answers) or not self.answers[position][1].was_stopped:
                answer = self._run_step(step)
                if self._collects_rarely and _ran_out_of_memory(answer):
                    self._collects_rarely = False  # the garbage that we let pile up may be the cause
                    self._write_off_the_session()
                    continue
                self.answers[position : position + 1] = [(step, answer)]
            position += 1

    def _restart(self) -> None:
        if self._session:
            self._spent_before += self._session.watchdog.spent
            self._overhead_before += self._session.watchdog.overhead
        self._restarts += 1
        self._output_bytes = 0
        self._cleanup.close()
        self._cleanup.enter_context(suppress(RecursionError))  # the runner removes what is nested too deep
        folder = Path(
            self._cleanup.enter_context(
                tempfile.TemporaryDirectory(dir=self._runner.scratch, ignore_cleanup_errors=True)
            )
        )
        fill_folder(folder, self._files)
        self._folder, self._paths = folder, PrivatePaths(folder)
        self._session = self._runner.open(folder)
        self._cleanup.callback(self._session.close)
        self._session.begin(self._watched)

    def _run_step(self, step: Step) -> CellAnswer:
        session, limits = self._session, self._runner.limits
        assert session is not None
        # A cell gets at most half of what is left, so that a few endless ones do not starve the rest.
        share = (limits.submission_seconds - self._spent_before - session.watchdog.spent) / 2
        if share < LEAST_SECONDS and step.own:
            return _as_answer(_out_of_time(limits.submission_seconds))
        share = max(share, LEAST_SECONDS)
        overhead_left = OVERHEAD_SHARE * limits.submission_seconds - self._overhead_before - session.watchdog.overhead
        session.watchdog.begin(min(limits.cell_seconds, share), min(limits.wait_seconds, share), overhead_left / 2)
        try:
            section = step.section if step.own else ""
            answer = session.run(RunCell(step.source, not step.is_test, section, self._collects_rarely))
            answer.was_stopped, error = False, answer.record.error or Failure("")
            # The session cuts its own output, unless the student's code has tampered with it.
            self._output_bytes += len(json.dumps(answer.outputs, ensure_ascii=False))
            if self._output_bytes > 10**6 * (2 * limits.output_mb + 5):
                answer.outputs = []
            if error.name == "MemoryError":  # what it took is still held, and would starve later cells
                raise Stopped.memory(limits)
            if error.errno == errno.ENOSPC:
                raise RunnerFault("The grader's own disk is full.")
            if error.errno == errno.EFBIG:
                raise Stopped("disk-full", f"it wrote a file of more than {limits.disk_mb / 2:g} MB")
        except Stopped as stop:
            session.close()
            return _as_answer(stop)
        self._paths.hide_in_cell(answer)
        return answer

    def _first_run_too_early(self) -> int | None:
        """The first cell that lacked something which a cell added further down provides.

        The student ran them in the other order, and saw them work.
        """
        for index, (step, answer) in enumerate(self.answers):
            error = answer.record.error or Failure("")
            name = error.inside if error.name == "NotImplementedError" else error.missing
            if not step.own or not name.isidentifier():
                continue
            binds = re.compile(
                rf"^(def |class |import .*\b|from .*\b){name}\b|^[\w, ]*\b{name}\b[\w, ]*=(?!=)", re.MULTILINE
            )
            later = self.answers[index + 1 :]
            if any(each.own and not each.home and binds.search(each.source[:20_000]) for each, _ in later):
                return index
        return None


def _ran_out_of_memory(answer: CellAnswer) -> bool:
    return answer.was_stopped and answer.record.error is not None and answer.record.error.stopped == "out-of-memory"


def _out_of_time(seconds: float) -> Stopped:
    return Stopped("out-of-time", f"the notebook had used up its {seconds:g} seconds, or crashed too often")


def _as_failure(stop: Stopped) -> Failure:
    return Failure("Stopped", str(stop), stopped=stop.kind)


def _as_answer(stop: Stopped) -> CellAnswer:
    text = f"This cell was stopped: {stop}."
    output: Output = {"output_type": "error", "ename": "Stopped", "evalue": text, "traceback": [text]}
    return CellAnswer(CellRecord(_as_failure(stop)), [output], was_stopped=True)
