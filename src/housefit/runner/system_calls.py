"""The seccomp filter: it refuses what the oldest Landlock does not govern, on every kernel alike."""

import errno
import os
import socket
from contextlib import suppress
from typing import Any

REFUSED_CALLS = """
    socket connect bind io_uring_setup io_uring_enter io_uring_register
    setsid setpgid unshare setns ptrace process_vm_readv process_vm_writev process_madvise
    tkill pidfd_open pidfd_send_signal pidfd_getfd rt_sigqueueinfo rt_tgsigqueueinfo
    setpriority sched_setscheduler sched_setparam sched_setattr sched_setaffinity ioprio_set
    shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink
    memfd_create memfd_secret fallocate truncate open_by_handle_at inotify_add_watch fanotify_init
    add_key request_key keyctl bpf perf_event_open userfaultfd syslog
""".split()  # noqa: SIM905
# Landlock does not govern these. They report success, so that copying a file still works.
IGNORED_CALLS = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
""".split()  # noqa: SIM905
# Calls that an older libseccomp has no name for: clone3, fchmodat2, the xattrat pair, file_setattr.
ABSENT_CALLS = (435, 452, 463, 466, 469)
CLONE_NEWUSER, F_SETOWN, F_SETOWN_EX = 0x10000000, 8, 15
REFUSED_IOCTLS = (0x8901, 0x8902, 0x40086602, 0x401C5820)  # signal owners and file attribute flags


def call_filter() -> Any:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    calls, refuse = SyscallFilter(ALLOW), ERRNO(errno.EPERM)
    for action, names in (
        (refuse, REFUSED_CALLS),
        (ERRNO(0), IGNORED_CALLS),
        (ERRNO(errno.ENOSYS), ABSENT_CALLS),
    ):
        for name in names:
            with suppress(OSError):  # not every architecture has every call
                calls.add_rule(action, name)
    calls.add_rule(refuse, "clone", Arg(0, MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER))
    calls.add_rule(refuse, "prlimit64", Arg(0, NE, 0))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # such a pair could send to any local address
        calls.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    for call, commands in (("fcntl", (F_SETOWN, F_SETOWN_EX)), ("ioctl", REFUSED_IOCTLS)):
        for command in commands:
            calls.add_rule(refuse, call, Arg(1, MASKED_EQ, 0xFFFFFFFF, command))
    return calls


def load_filter(calls: Any) -> None:
    from pyseccomp import ERRNO, NE, Arg

    for name in ("kill", "tgkill"):
        calls.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, os.getpid()))
    calls.load()
