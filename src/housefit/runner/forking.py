"""The grader's side of the warm process and its children."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

import psutil

from ..course import Limits
from ..errors import RunnerFault
from ..results import Json
from .confinement import Isolation
from .overhead import new_flag
from .signals import pass_on
from .soundness import CannotConfine
from .watchdog import INTERVAL, Stopped, Watchdog

MOST_BYTES = 150 * 2**20  # from one session
MOST_STRAY_LINES = 1000
START = "import gc; gc.disable(); from housefit.runner.warm import main; main()"


class ForkRunner:
    def __init__(self, rubric: Path | None, limits: Limits, isolation: Isolation, secrets: Sequence[Path]) -> None:
        """Returns at once; the warm process gets ready in the background."""
        self.rubric, self.limits = rubric, limits
        self.scratch = Path(tempfile.mkdtemp(prefix="housefit-")).resolve()
        self.scratch.chmod(0o711)
        self._lock = threading.Lock()
        self._used = False
        self._control, theirs = socket.socketpair()
        settings = {
            "rubric": str(rubric or ""),
            "limits": asdict(limits),
            "isolation": isolation,
            "scratch": str(self.scratch),
            "secrets": [str(path) for path in (*secrets, self.scratch)],
        }
        with theirs:
            self._warm = subprocess.Popen(
                [sys.executable, "-P", "-c", START, str(theirs.fileno()), json.dumps(settings)],
                env=_environment(self.scratch),
                cwd=self.scratch,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # it outlives a killed grader just long enough to clean up
            )

    def open(self, folder: Path) -> "ForkSession":
        self._used = True
        ours, theirs = socket.socketpair()
        flag = new_flag(self.scratch)
        relay, their_relay = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, their_relay:
            pid = self.ask({"folder": str(folder)}, [theirs.fileno(), flag.fileno(), their_relay.fileno()])
        return ForkSession(self, pid, ours, flag, relay, folder)

    def ask(self, request: Json, descriptors: Sequence[int] = ()) -> int:
        with self._lock:
            try:
                socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
                return int(self._control.recv(64))
            except (OSError, ValueError):
                raise RunnerFault("The process that starts student code has stopped.") from None

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if not self._used:  # do not wait for a warm-up that nobody needs
            self._warm.kill()
        self._warm.wait()
        self._control.close()
        if self.scratch.exists():
            subprocess.run(["rm", "-rf", self.scratch], check=False)


def _environment(scratch: Path) -> dict[str, str]:
    """Nothing of the grader's, apart from what finds and tunes the libraries."""
    passed = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
    return {name: os.environ[name] for name in passed if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
        "HOME": str(scratch),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),  # the list of fonts
        "LANG": "C.UTF-8",
        "MPLBACKEND": "agg",
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "PYTHONBREAKPOINT": "0",
        "PYTHONHASHSEED": "0",
        "MALLOC_ARENA_MAX": "1",
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    }


class ForkSession:
    def __init__(
        self, runner: ForkRunner, pid: int, channel: socket.socket, flag: IO[bytes], relay: socket.socket, folder: Path
    ) -> None:
        self._runner, self._pid, self._channel, self._flag = runner, pid, channel, flag
        self._relay = relay
        self._incoming = select.poll()
        for each in (channel, relay):
            self._incoming.register(each, select.POLLIN)
        self._received = bytearray()
        self._number = self._total_bytes = 0
        self._branched = False
        self.alive = True
        self.watchdog = Watchdog(self._members, folder, runner.limits, flag)
        try:  # no student code has run yet, so whatever goes wrong here is our fault
            self.watchdog.begin(60, 60)
            greeting = self._await()
        except Stopped as stop:
            greeting = {"fault": str(stop)}
        if reason := greeting.get("cannot_confine"):
            self.close()
            raise CannotConfine(reason)
        if fault := greeting.get("fault"):
            self.close()
            raise RunnerFault(f"A process for student code could not be set up: {fault}")

    def run(self, source: str, history: bool) -> Json:
        try:
            answer = self._ask({"do": "run", "source": source, "history": history})
            self.watchdog.look_after_cell()
        except Stopped:
            self.close()
            raise
        return answer

    def trial(self, request: Json) -> Json:
        """Trials run in a fork of the finished notebook; one with stand-ins has a fork to itself."""
        try:
            if self._branched and request["stand_ins"]:
                self._end_branch()
            if not self._branched:
                self._ask({"do": "branch"})
                self._branched = True
            answer = self._ask({"do": "trial"} | request)
            if request["stand_ins"]:
                self._end_branch()
        except Stopped:
            self._recover()
            raise
        return answer

    def _end_branch(self) -> None:
        self._send({"do": "leave"})
        self._await(ending=True)

    def _recover(self) -> None:
        try:
            if self._branched and self.alive:
                for member in self._members():
                    if member.pid != self._pid:
                        with suppress(psutil.Error):
                            member.kill()
                self.watchdog.begin(1, 1)
                self._await(ending=True)
        except Stopped:
            self.close()

    def close(self) -> int | None:
        if not self.alive:
            return None
        self.alive = False
        self._channel.close()
        self._flag.close()
        self._relay.close()
        return self._runner.ask({"end": self._pid})

    def _members(self) -> list[psutil.Process]:
        members = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self._pid:
                    members.append(psutil.Process(pid))
        return members

    def _ask(self, request: Json) -> Json:
        self._number += 1
        self._send(request | {"id": self._number})
        return self._await()

    def _send(self, request: Json) -> None:
        try:
            self._channel.settimeout(self._runner.limits.wait_seconds)
            self._channel.sendall(json.dumps(request).encode() + b"\n")
        except OSError:
            raise Stopped.crash(self.close()) from None

    def _await(self, ending: bool = False) -> Json:
        """The answer to the last request. The student can write to this socket, so expect noise."""
        for _ in range(MOST_STRAY_LINES):
            line = self._line()
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                reply = json.loads(line)
                if reply["id"] is None:
                    self._branched = False
                    if ending:
                        return None
                    raise Stopped.crash(int(reply["answer"]["ended"]))
                if reply["id"] == self._number and isinstance(reply["answer"], dict) and not ending:
                    return reply["answer"]
        raise Stopped.crash(self.close())

    def _line(self) -> bytes:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if self._total_bytes > MOST_BYTES:
                self.close()
                raise Stopped("too-much-output", "it produced more data than can be read back")
            chunk = self._receive()
            if chunk == b"" or (chunk is None and self._has_died()):
                raise Stopped.crash(self.close())
            self._received += chunk or b""
            self._total_bytes += len(chunk or b"")
            self.watchdog.look_if_due()
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    def _receive(self) -> bytes | None:
        """What the channel holds: None if nothing yet, and empty once it is closed. Passes signals on meanwhile."""
        ready = dict(self._incoming.poll(1000 * INTERVAL))
        if self._relay.fileno() in ready:
            if request := _read(self._relay):
                pass_on(request, self._members)
            else:
                self._incoming.unregister(self._relay)
        if self._channel.fileno() in ready:
            return _read(self._channel)
        return None

    def _has_died(self) -> bool:
        """Its children may keep the socket open after it is gone."""
        try:
            return bool(psutil.Process(self._pid).status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True


def _read(source: socket.socket) -> bytes:
    try:
        return source.recv(2**20)
    except ConnectionError:  # the other end went, leaving something unread
        return b""
