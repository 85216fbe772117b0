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
    memfd_create memfd_secret fallocate truncate truncate64 open_by_handle_at inotify_add_watch fanotify_init
    add_key request_key keyctl bpf perf_event_open userfaultfd syslog
""".split()  # noqa: SIM905
# Landlock does not govern these. They report success, so that copying a file still works.
IGNORED_CALLS = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    chown32 fchown32 lchown32 utimensat_time64
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
""".split()  # noqa: SIM905
# By number, because an older libseccomp has no name for them. Programs fall back on the older calls.
# clone3 and openat2 keep their flags in memory, where a filter cannot look. Then fchmodat2, the xattrat pair
# and file_setattr.
ABSENT_CALLS = (435, 437, 452, 463, 466, 469)
CLONE_NEWUSER = 0x10000000
# F_SETOWN and F_SETOWN_EX aim a signal. F_SETLEASE, F_NOTIFY and F_SET_RW_HINT hold up, watch or mark a file
# that is only open for reading.
REFUSED_FCNTLS = (8, 15, 1024, 1026, 1036)
FLAGS_ARGUMENT = {"open": 1, "openat": 2}
ACCESS_MODE = NEITHER_READ_NOR_WRITE = 3
TERMINAL_IOCTLS = 0x5400  # the second byte of a request names its family
FAMILY_BITS = range(8, 16)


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
    calls.add_rule(refuse, "socketpair", Arg(0, NE, socket.AF_UNIX))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # such a pair could send to any local address
        calls.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    for name in ("fcntl", "fcntl64"):
        for command in REFUSED_FCNTLS:
            calls.add_rule(refuse, name, Arg(1, MASKED_EQ, 0xFFFFFFFF, command))
    _refuse_unchecked_opens(calls)
    _refuse_file_ioctls(calls)
    return calls


def _refuse_unchecked_opens(calls: Any) -> None:
    """Landlock judges an open by its access mode, and only from Linux 6.2 by O_TRUNC as well.

    What is left can empty a file only by opening it for writing, which every Landlock governs.
    """
    from pyseccomp import ERRNO, MASKED_EQ, Arg

    refuse = ERRNO(errno.EPERM)
    for name, flags in FLAGS_ARGUMENT.items():
        calls.add_rule(refuse, name, Arg(flags, MASKED_EQ, ACCESS_MODE | os.O_TRUNC, os.O_RDONLY | os.O_TRUNC))
        calls.add_rule(refuse, name, Arg(flags, MASKED_EQ, ACCESS_MODE, NEITHER_READ_NOR_WRITE))


def _refuse_file_ioctls(calls: Any) -> None:
    """Leave only the family for terminals and pipes. Each file system has ioctls that change a file open for reading.

    A rule cannot say "differs under a mask", so there is one for each bit that could differ.
    """
    from pyseccomp import ERRNO, MASKED_EQ, Arg

    for position in FAMILY_BITS:
        bit = 1 << position
        calls.add_rule(ERRNO(errno.ENOTTY), "ioctl", Arg(1, MASKED_EQ, bit, ~TERMINAL_IOCTLS & bit))


def load_filter(calls: Any) -> None:
    from pyseccomp import ERRNO, NE, Arg

    for name in ("kill", "tgkill"):
        calls.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, os.getpid()))
    calls.load()
