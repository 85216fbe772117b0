"""The grader's side of one child of the warm process."""

import os
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

import psutil

from ..checking.evidence import Trial
from ..checking.key import Key
from ..checking.records import Record, dumps, loads
from ..course import Limits
from ..errors import RunnerFault
from ..messages import Branch, CellAnswer, Ended, Envelope, Greeting, Leave, Ready, RunCell, TrialRequest
from .signals import pass_on
from .soundness import CannotConfine
from .watchdog import INTERVAL, Stopped, Watchdog

MOST_BYTES = 150 * 2**20  # from one session
MOST_STRAY_LINES = 1000
Answer = TypeVar("Answer", bound=Record)


class ForkSession:
    def __init__(
        self,
        pid: int,
        channel: socket.socket,
        flag: IO[bytes],
        relay: socket.socket,
        folder: Path,
        limits: Limits,
        end: Callable[[], int],  # kills the child, and gives its exit status
    ) -> None:
        self._pid, self._channel, self._flag, self._limits, self._end = pid, channel, flag, limits, end
        self._relay = relay
        self._incoming = select.poll()
        for each in (channel, relay):
            self._incoming.register(each, select.POLLIN)
        self._received = bytearray()
        self._number = self._total_bytes = 0
        self._branched = False
        self.alive = True
        self.watchdog = Watchdog(self._members, folder, limits, flag)
        try:  # no student code has run yet, so whatever goes wrong here is our fault
            self.watchdog.begin(60, 60)
            greeting = self._await(Greeting)
        except Stopped as stop:
            greeting = Greeting(fault=str(stop))
        if greeting.cannot_confine:
            self.close()
            raise CannotConfine(greeting.cannot_confine)
        if greeting.fault:
            self.close()
            raise RunnerFault(f"A process for student code could not be set up: {greeting.fault}")

    def begin(self, watched: Key) -> None:
        self._ask(watched, Ready)

    def run(self, request: RunCell) -> CellAnswer:
        try:
            answer = self._ask(request, CellAnswer)
            self.watchdog.look_after_cell()
        except Stopped:
            self.close()
            raise
        return answer

    def trial(self, request: TrialRequest, in_a_copy: bool) -> Trial:
        if in_a_copy or request.stand_ins:
            return self._trial_in_a_branch(request)
        try:
            return self._ask(request, Trial)
        except Stopped:
            self.close()
            raise

    def _trial_in_a_branch(self, request: TrialRequest) -> Trial:
        """In a fork of the finished notebook. One with stand-ins has a fork to itself."""
        try:
            if self._branched and request.stand_ins:
                self._end_branch()
            if not self._branched:
                self._ask(Branch(), Ready)
                self._branched = True
            answer = self._ask(request, Trial)
            if request.stand_ins:
                self._end_branch()
        except Stopped:
            self._recover()
            raise
        return answer

    def _end_branch(self) -> None:
        self._send(Leave())
        self._await(Ended)

    def _recover(self) -> None:
        try:
            if self._branched and self.alive:
                for member in self._members():
                    if member.pid != self._pid:
                        with suppress(psutil.Error):
                            member.kill()
                self.watchdog.begin(1, 1)
                self._await(Ended)
        except Stopped:
            self.close()

    def close(self) -> int | None:
        if not self.alive:
            return None
        self.alive = False
        self._channel.close()
        self._flag.close()
        self._relay.close()
        return self._end()

    def _members(self) -> list[psutil.Process]:
        members = []
        for pid in psutil.pids():
            try:  # not `suppress`, which costs more than the question, for each process of the machine
                if os.getpgid(pid) == self._pid:
                    members.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
        return members

    def _ask(self, request: Record, kind: type[Answer]) -> Answer:
        self._send(request)
        return self._await(kind)

    def _send(self, request: Record) -> None:
        self._number += 1
        try:
            self._channel.settimeout(self._limits.wait_seconds)
            self._channel.sendall(dumps(Envelope(self._number, request)).encode() + b"\n")
        except OSError:
            raise Stopped.crash(self.close()) from None

    def _await(self, kind: type[Answer]) -> Answer:
        """The answer to the last request. The student can write to this socket, so expect noise."""
        for _ in range(MOST_STRAY_LINES):
            if not (line := self._line()):
                continue
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                reply = loads(line.decode(), Envelope)
                if isinstance(reply.body, Ended):
                    self._branched = False
                    if kind is not Ended:
                        raise Stopped.crash(int(reply.body.status))
                if isinstance(reply.body, kind) and (reply.number == self._number or kind is Ended):
                    return reply.body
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
