"""Lets confined code signal its own processes, which a pool must do to stop its workers.

seccomp cannot tell whose process a number names, and Landlock can only from Linux 6.12. So the call itself stays
refused, and the grader sends the signal, if the target belongs to the same session.
"""

import errno
import os
import signal
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

import psutil

REQUEST = struct.Struct("ii")  # a process id and a signal


def signal_through(relay: socket.socket) -> None:
    """The confined side: `os.kill` asks the grader when it is refused."""
    direct_kill = os.kill

    def kill(pid: int, number: int, /) -> None:
        try:
            direct_kill(pid, number)
        except PermissionError:
            # Only so that the caller gets the usual errors. The grader checks for itself.
            if pid <= 0 or os.getpgid(pid) != os.getpgid(0):
                raise
            if not 0 <= number < signal.NSIG:
                raise OSError(errno.EINVAL, os.strerror(errno.EINVAL)) from None
            relay.send(REQUEST.pack(pid, number))

    os.kill = kill


def pass_on(request: bytes, members: Callable[[], list[psutil.Process]]) -> None:
    """The grader's side. Student code can send any bytes."""
    if len(request) != REQUEST.size:
        return
    pid, number = REQUEST.unpack(request)
    for member in members():
        if member.pid == pid and 0 < number < signal.NSIG:
            with suppress(psutil.NoSuchProcess):  # psutil also makes sure that the id has not been used again
                member.send_signal(number)
