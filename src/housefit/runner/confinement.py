"""Shuts a process in: Landlock for files, seccomp for what Landlock leaves, and no privileges."""

import ctypes
import errno
import os
import socket
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

# "user" relies on file permissions, and so suits only a container that holds nothing else.
Isolation = Literal["landlock", "user", "none"]

SYSTEM = (
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/proc/cpuinfo",
    "/proc/meminfo",
)
SYSTEM_SETTINGS = ("ld.so.cache", "localtime", "fonts", "alternatives", "mime.types", "os-release")
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")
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
CAP_DAC_OVERRIDE = 1
FIRST_UID, UIDS = 40_000, 20_000


def why_unavailable() -> str:
    """Why student code cannot be confined on this machine, or "" if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        from landlock import landlock_abi_version

        ctypes.set_errno(0)  # the library takes any earlier errno for its own
        landlock_abi_version()
    except Exception:
        return "this kernel has no Landlock (Linux 5.13 or later, with Landlock enabled)"
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError, OSError):
        return "libseccomp is not installed (the libseccomp2 package on Debian and Ubuntu)"
    return ""


def without(allowed: Iterable[Path], secrets: Sequence[Path]) -> Iterator[Path]:
    """The paths, with any that holds a secret replaced by its other children: Landlock only allows."""
    for path in allowed:
        if path in secrets or not path.exists():
            continue
        if any(secret.is_relative_to(path) for secret in secrets):
            yield from without((child for child in path.iterdir() if not child.is_symlink()), secrets)
        else:
            yield path


class Confinement:
    """Prepared once in the warm process, and entered by each child."""

    def __init__(self, isolation: Isolation, secrets: Sequence[Path]) -> None:
        self._isolation = isolation
        self._secrets = [secret.resolve() for secret in secrets]
        prefixes = {sys.prefix, sys.base_prefix}
        python = [
            *filter(None, sys.path),
            *(f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")),
        ]
        wanted: list[str | Path] = [
            *SYSTEM,
            *(f"/etc/{name}" for name in SYSTEM_SETTINGS),
            *python,
            Path(__file__).parents[1],
        ]
        self._readable = list(without({Path(path).resolve() for path in wanted}, self._secrets))
        self._filter = None
        if isolation != "none":
            with suppress(*([RuntimeError, OSError] if isolation == "user" else [])):
                self._filter = _call_filter()

    def enter(self, folder: Path) -> None:
        """Confine this process and all that it starts. It may write only in `folder`."""
        if self._isolation == "none":
            return
        if os.geteuid() == 0:
            self._leave_root(folder)
        if self._isolation == "landlock":
            self._restrict_files(folder)
        if self._filter:
            with suppress(*([OSError] if self._isolation == "user" else [])):
                _load(self._filter)
        os.listdir(Path(os.__file__).parent)  # noqa: PTH208 - without its library, Python would fail right answers
        for secret in self._secrets:
            with suppress(OSError):
                os.close(os.open(secret, os.O_RDONLY))
                raise RuntimeError(f"student code would be able to read {secret}")

    def _restrict_files(self, folder: Path) -> None:
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)
        rules = Ruleset()
        read = FSAccess.READ_FILE | FSAccess.EXECUTE
        for path in (*self._readable, Path("/proc/self")):
            rules.allow(path, rules=read | FSAccess.READ_DIR if path.is_dir() else read)
        rules.allow(*DEVICES, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
        rules.allow(folder)
        rules.apply()
        os.close(rules._fd)

    def _leave_root(self, folder: Path) -> None:
        """Become a user of our own, because the process limit does not bind root."""
        libc = ctypes.CDLL(None, use_errno=True)
        user = FIRST_UID + os.getpid() % UIDS
        # Under Landlock we keep the right to pass file permissions: Python may be in root's home.
        kept = 1 << CAP_DAC_OVERRIDE if self._isolation == "landlock" else 0
        # A container may map no other user. Under Landlock, losing root's capabilities is enough.
        with suppress(*([OSError] if kept else [])):
            if kept and libc.prctl(28, 1 << 2, 0, 0, 0):  # PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP
                raise OSError(ctypes.get_errno(), "capabilities cannot be kept")
            os.chown(folder, user, user)
            os.setgroups([])
            os.setresgid(user, user, user)
            os.setresuid(user, user, user)
        header = (ctypes.c_uint32 * 2)(0x20080522, 0)
        if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept, kept)) and libc.capset(
            header, (ctypes.c_uint32 * 6)()
        ):
            raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
        if kept:
            libc.prctl(47, 2, CAP_DAC_OVERRIDE, 0, 0)  # PR_CAP_AMBIENT_RAISE, for `!` commands
        libc.prctl(38, 1, 0, 0, 0)  # PR_SET_NO_NEW_PRIVS


def _call_filter() -> Any:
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


def _load(calls: Any) -> None:
    from pyseccomp import ERRNO, NE, Arg

    for name in ("kill", "tgkill"):
        calls.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, os.getpid()))
    calls.load()
