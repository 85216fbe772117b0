"""The grader's side of the warm process."""

import json
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ..course import Limits
from ..environment import student_environment
from ..errors import RunnerFault
from .confinement import Isolation
from .overhead import new_flag
from .sessions import Session

START = "import gc; gc.disable(); from housefit.runner.warm import main; main()"


class ForkRunner:
    def __init__(self, limits: Limits, isolation: Isolation, secrets: Sequence[Path]) -> None:
        """Returns at once; the warm process gets ready in the background."""
        self.limits = limits
        self.scratch = Path(tempfile.mkdtemp(prefix="housefit-")).resolve()
        self.scratch.chmod(0o711)
        self._lock = threading.Lock()
        self._used = False
        self._preloaded: set[str] = set()
        self._control, theirs = socket.socketpair()
        settings = {
            "limits": asdict(limits),
            "isolation": isolation,
            "scratch": str(self.scratch),
            "secrets": [str(path) for path in (*secrets, self.scratch)],
        }
        with theirs:
            self._warm = subprocess.Popen(
                [sys.executable, "-P", "-c", START, str(theirs.fileno()), json.dumps(settings)],
                env=student_environment(self.scratch),
                cwd=self.scratch,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # it outlives a killed grader just long enough to clean up
            )

    def preload(self, modules: Iterable[str]) -> None:
        for module in modules:
            if module not in self._preloaded:
                self.ask({"preload": module})
                self._preloaded.add(module)

    def open(self, folder: Path) -> Session:
        from .fork_session import ForkSession  # it needs NumPy, which must not hold up the warm process's start

        self._used = True
        ours, theirs = socket.socketpair()
        flag = new_flag(self.scratch)
        relay, their_relay = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, their_relay:
            pid = self.ask({"folder": str(folder)}, [theirs.fileno(), flag.fileno(), their_relay.fileno()])
        return ForkSession(pid, ours, flag, relay, folder, self.limits, lambda: self.ask({"end": pid}))

    def ask(self, request: dict[str, str | int], descriptors: Sequence[int] = ()) -> int:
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
