"""The life of one forked child: confine itself, then serve the grader's requests."""

import gc
import os
import resource
import socket
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import psutil

from ..checking.records import Record, dumps, loads
from ..course import Limits
from ..messages import Branch, CellAnswer, Ended, Envelope, Greeting, Leave, Ready, RunCell, TrialRequest
from .agent import Agent
from .confinement import Confinement
from .overhead import OverheadFlag
from .pools import limit_joblib, pool_environment
from .shell import NotebookShell
from .signals import signal_through
from .soundness import CannotConfine

MB = 2**20
# New objects between two garbage collections. At Python's own 700, work on lists of lists takes a fifth longer.
USUAL_COLLECTIONS, RARE_COLLECTIONS = gc.get_threshold()[0], 50_000
# Bound now, because student code may rebind what these modules hold.
own_pid, fork, wait_for, leave = os.getpid, os.fork, os.waitpid, os._exit


class Worker:
    def __init__(self, shell: NotebookShell, agent: Agent, confinement: Confinement, limits: Limits) -> None:
        self._shell, self._agent, self._confinement, self._limits = shell, agent, confinement, limits
        self._is_finished = False  # whether the notebook is, and the trials have begun
        user = os.getuid()
        # The kernel counts all of a user's threads against the process limit.
        own = psutil.process_iter(["uids", "num_threads"]) if user else ()
        self._other_threads = sum(
            2 * each.info["num_threads"] for each in own if each.info["uids"] and each.info["uids"].real == user
        )

    def forget_output(self) -> None:
        """What the warm process printed is no part of any notebook."""
        self._shell.outputs.__init__(self._limits)  # type: ignore[misc]

    def live(self, folder: Path, channel: int, flag: int, relay: int) -> NoReturn:
        """Serve until the grader hangs up. All but `folder` are descriptors that it sent."""
        self._channel = socket.socket(fileno=channel)
        self._requests = self._channel.makefile("r", encoding="utf-8")
        try:
            try:
                self._overhead = OverheadFlag(flag)
                self._overhead.cover(self._shell)
                signal_through(socket.socket(fileno=relay))
                self._settle(folder)
            except CannotConfine as error:
                self._reply(0, Greeting(cannot_confine=str(error)))
            except Exception as error:
                self._reply(0, Greeting(fault=f"{type(error).__name__}: {error}"))
            else:
                self._reply(0, Greeting())
                self._serve()
        finally:
            leave(0)

    def _settle(self, folder: Path) -> None:
        os.setsid()
        os.chdir(folder)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "PWD"), str(folder)))
        os.environ.update(pool_environment(folder))
        tempfile.tempdir = str(folder)
        sys.path.insert(0, "")
        self._raw_output = [tempfile.TemporaryFile("a+b", buffering=0) for _ in range(2)]  # noqa: SIM115
        for descriptor, file in enumerate(self._raw_output, start=1):
            os.dup2(file.fileno(), descriptor)
        limits = self._limits
        for kind, most in (
            (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.memory_mb * MB),
            (resource.RLIMIT_FSIZE, limits.disk_mb * MB / 2),
            (resource.RLIMIT_NOFILE, 128),
            (resource.RLIMIT_CORE, 0),
            # The watchdog enforces the next two. These hold between its looks, or if it is killed.
            (resource.RLIMIT_NPROC, self._other_threads + 4 * limits.processes),
            (resource.RLIMIT_CPU, 2 * limits.submission_seconds + 60),
        ):
            hard = resource.getrlimit(kind)[1]
            most = int(most if hard == resource.RLIM_INFINITY else min(most, hard))
            if sys.platform == "linux" or kind != resource.RLIMIT_AS:  # macOS refuses that one
                resource.setrlimit(kind, (most, most))
        self._confinement.enter(folder)

    def _serve(self) -> None:
        pid = own_pid()
        while line := self._requests.readline():
            envelope = loads(line, Envelope)
            request = envelope.body
            answer: Record = Ready()
            if isinstance(request, Leave):
                return
            if isinstance(request, Branch):
                if child := fork():
                    self._reply(0, Ended(os.waitstatus_to_exitcode(wait_for(child, 0)[1])))
                    continue
                pid = own_pid()
            elif isinstance(request, RunCell):
                answer = self._run(request)
            elif isinstance(request, TrialRequest):
                answer = self._try(request)
            else:
                answer = self._agent.handle(request)
            if own_pid() != pid:  # the student's code forked, and this is the copy
                return
            with self._overhead.raised():
                self._reply(envelope.number, answer)

    def _run(self, request: RunCell) -> CellAnswer:
        self._agent.handle(request)
        gc.set_threshold(RARE_COLLECTIONS if request.collects_rarely else USUAL_COLLECTIONS)
        self._shell.run_cell(request.source, store_history=request.keeps_history)
        for name, file in zip(("stdout", "stderr"), self._raw_output, strict=True):
            if file.seek(0, os.SEEK_END):
                file.seek(0)
                self._shell.outputs.write(name, file.read(MB).decode(errors="replace"))
                file.truncate(0)
        return CellAnswer(self._agent.record, self._shell.outputs.take())

    def _try(self, request: TrialRequest) -> Record:
        if not self._is_finished:
            self._is_finished = True
            # The notebook's workers do not answer a fork, and starting more would use up a trial's time.
            limit_joblib(1)
            gc.freeze()  # or the next collection would go through all that the notebook has made
            gc.set_threshold(USUAL_COLLECTIONS)
        return self._agent.handle(request)

    def _reply(self, number: int, answer: Record) -> None:
        # The first newline ends anything that a dying branch left half written.
        self._channel.sendall(f"\n{dumps(Envelope(number, answer))}\n".encode())
