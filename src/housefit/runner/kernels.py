"""Runs code in a real Jupyter kernel, unconfined: for machines that cannot fork."""

import ast
import os
import queue
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import psutil
from jupyter_client.manager import KernelManager

from ..checking.evidence import CellRecord, Trial
from ..checking.key import Key
from ..checking.records import dumps, loads
from ..course import Limits
from ..errors import RunnerFault
from ..messages import CellAnswer, Ready, RunCell, TrialRequest
from .outputs import Outputs
from .overhead import OverheadFlag, new_flag
from .watchdog import INTERVAL, Stopped, Watchdog

SHELL = "__import__('IPython').get_ipython()"
SETUP = "__import__('housefit.runner.kernel_setup', fromlist=['']).prepare({flag!r})"
Answer = TypeVar("Answer")
KernelMessage = dict[str, Any]  # as Jupyter's protocol has it


class KernelRunner:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.scratch = Path(tempfile.mkdtemp(prefix="housefit-"))
        self.closed = False

    def preload(self, modules: Iterable[str]) -> None:
        """Each kernel starts cold."""

    def open(self, folder: Path) -> "KernelSession":
        return KernelSession(self, folder)

    def close(self) -> None:
        self.closed = True
        shutil.rmtree(self.scratch, ignore_errors=True)


class KernelSession:
    def __init__(self, runner: KernelRunner, folder: Path) -> None:
        self._runner = runner
        self._outputs = Outputs(runner.limits)
        self._manager = KernelManager(kernel_name="python3")
        environment = os.environ | {
            "NBGRADER_EXECUTION": "autograde",
            "PYTHONBREAKPOINT": "0",
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._manager.start_kernel(
            cwd=str(folder),
            env=environment,
            stderr=subprocess.DEVNULL,
            extra_arguments=["--HistoryManager.enabled=False"],
        )
        self.alive = True
        self._process = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
        self._client = self._manager.client()
        self._client.start_channels()
        self._flag = new_flag(runner.scratch)
        self.watchdog = Watchdog(self._members, folder, runner.limits, self._flag)
        try:
            self._client.wait_for_ready(timeout=120)
            self.watchdog.begin(120, 120)
            self._execute(SETUP.format(flag=self._flag.name), silent=True)
            self._evaluate("record", CellRecord)
            self.watchdog.forget_start_up()
        except (RuntimeError, Stopped) as error:
            self.close()
            raise RunnerFault(f"A Jupyter kernel could not be started: {error}") from None

    def begin(self, watched: Key) -> None:
        self._evaluate(f"answer({dumps(watched)!r})", Ready)

    def run(self, request: RunCell) -> CellAnswer:
        with OverheadFlag(self._flag.fileno()).raised():
            self._evaluate(f"answer({dumps(replace(request, source=''))!r})", Ready)
        self._execute(request.source, store_history=request.keeps_history)
        outputs = self._outputs.take()
        with OverheadFlag(self._flag.fileno()).raised():
            return CellAnswer(self._evaluate("record", CellRecord), outputs)

    def trial(self, request: TrialRequest, in_a_copy: bool) -> Trial:
        """A kernel cannot be copied."""
        return self._evaluate(f"answer({dumps(request)!r})", Trial)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._flag.close()
            self._client.stop_channels()
            self._manager.shutdown_kernel(now=True)

    def _members(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def _evaluate(self, member: str, kind: type[Answer]) -> Answer:
        expression = f"{SHELL}.agent.as_text({SHELL}.agent.{member})"
        value = self._execute("", silent=True, user_expressions={"value": expression})["user_expressions"]["value"]
        if value["status"] != "ok":
            raise RuntimeError(f"{value['ename']}: {value['evalue']}")
        return loads(ast.literal_eval(value["data"]["text/plain"]), kind)

    def _execute(self, code: str, **options: Any) -> KernelMessage:
        request = self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while (message := self._next(self._client.get_iopub_msg, request))["content"].get("execution_state") != "idle":
            kind, content = message["msg_type"], message["content"]
            if kind == "stream":
                self._outputs.write(content["name"], content["text"])
            elif kind in ("display_data", "execute_result"):
                self._outputs.show(kind, content["data"])
            elif kind == "error":
                self._outputs.fail(content["ename"], content["evalue"], content["traceback"])
            elif kind == "clear_output":
                self._outputs.clear()
        reply = self._next(self._client.get_shell_msg, request)["content"]
        if any(payload.get("source") == "ask_exit" for payload in reply.get("payload", [])):
            self.close()
            raise Stopped.crash(0)
        return reply

    def _next(self, receive: Any, request: str) -> KernelMessage:
        try:
            while True:
                if self._runner.closed:
                    raise RunnerFault("Grading was stopped.")
                self.watchdog.look_if_due()
                try:
                    message = receive(timeout=INTERVAL)
                except queue.Empty:
                    if not self._manager.is_alive():
                        raise Stopped.crash(None) from None
                    continue
                if message["parent_header"].get("msg_id") == request:
                    return message
        except (Stopped, RunnerFault):
            self.close()
            raise
