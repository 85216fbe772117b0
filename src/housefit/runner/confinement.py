"""Shuts a process in: Landlock for files, seccomp for what Landlock leaves, and no privileges."""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from .soundness import require_readable, require_unreadable, require_writable, samples_of
from .system_calls import call_filter, load_filter

# "user" relies on file permissions, and so suits only a container that holds nothing else.
Isolation = Literal["landlock", "user", "none"]

SYSTEM = (
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",  # joblib reads these three to count the cores
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
    "/proc/cpuinfo",
    "/proc/meminfo",
)
SYSTEM_SETTINGS = ("ld.so.cache", "localtime", "fonts", "alternatives", "mime.types", "os-release")
DEVICES = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")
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
        import_places = [Path(place).resolve() for place in (*sys.path, str(Path(__file__).parents[1])) if place]
        wanted: list[str | Path] = [
            *SYSTEM,
            *(f"/etc/{name}" for name in SYSTEM_SETTINGS),
            *(f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")),
            *import_places,
        ]
        self._readable = list(without({Path(path).resolve() for path in wanted}, self._secrets))
        self._import_samples = samples_of(without(import_places, self._secrets))
        self._filter = None
        if isolation == "landlock":
            import landlock  # noqa: F401  # once, and not in each child
        if isolation != "none":
            with suppress(*([RuntimeError, OSError] if isolation == "user" else [])):
                self._filter = call_filter()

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
                load_filter(self._filter)
        require_readable(self._import_samples)
        require_writable(folder)
        require_unreadable(self._secrets)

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
