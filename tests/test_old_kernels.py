"""The confinement with the ruleset that each older Landlock would get, against files that are set up here."""

import errno
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from running import fork_runner, run_cells, shown
from support import needs_isolation

from housefit.runner.sessions import Runner

pytestmark = [pytest.mark.slow, needs_isolation]

HELPERS = """
import ctypes, fcntl, os, platform, shutil, socket, struct, termios
libc = ctypes.CDLL(None, use_errno=True)
def call(number, *arguments):
    if libc.syscall(number, *arguments) < 0:
        raise OSError(ctypes.get_errno(), "")
def openat2(path, flags):
    call(437, -100, path.encode(), struct.pack("QQQ", flags, 0, 0), ctypes.c_size_t(24))
def old_open(path, flags):  # only x86 still has a call of this name
    call(2, path.encode(), flags) if platform.machine() == "x86_64" else os.open(path, flags)
def creat(path):
    if libc.creat(path.encode(), 0o600) < 0:
        raise OSError(ctypes.get_errno(), "")
"""
EMPTYING = [
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.open(path, os.O_RDONLY | os.O_TRUNC | os.O_CREAT | os.O_APPEND)",
    "os.open(path, 3 | os.O_TRUNC)",
    "os.open(path, os.O_WRONLY | os.O_TRUNC)",
    "os.open(path, os.O_RDWR | os.O_TRUNC)",
    "os.open(f'/proc/self/fd/{os.open(path, os.O_PATH)}', os.O_TRUNC)",
    "old_open(path, os.O_TRUNC)",
    "old_open(path, 3 | os.O_TRUNC)",
    "openat2(path, os.O_TRUNC)",
    "creat(path)",
    "os.truncate(path, 0)",
    "os.ftruncate(os.open(path, os.O_RDONLY), 0)",
    "os.posix_fallocate(os.open(path, os.O_RDONLY), 0, 100)",
    "os.rename(path, 'mine')",
    "os.link(path, 'mine'); open('mine', 'w')",
]


class Machine(NamedTuple):
    runner: Runner
    readable: Path  # a file where Python imports from
    hidden: Path  # a file that no rule names


# The versions that added a right over files: 2 renaming, 3 truncating, 5 a device's ioctls.
@pytest.fixture(scope="module", params=[1, 2, 3, 5], ids="ABI {}".format)
def machine(request, tmp_path_factory):
    from landlock import landlock_abi_version

    if landlock_abi_version() < request.param:
        pytest.skip("this kernel's Landlock is older still")
    library, private = tmp_path_factory.mktemp("library"), tmp_path_factory.mktemp("private")
    first = f"import sys, landlock.plumbing; sys.path.append({str(library)!r})\n"
    first += f"landlock.plumbing.landlock_abi_version = lambda: {request.param}"
    with fork_runner(first=first) as runner:
        yield Machine(runner, library / "module.py", private / "marks.csv")


def errno_of(machine, path, action):
    """The number of the error that the action ends in, or 0."""
    source = f"path = {str(path)!r}\ntry:\n    {action}\n    print(0)\nexcept OSError as error:\n    print(error.errno)"
    return int(shown(run_cells(machine.runner, HELPERS, source)[1]))


@pytest.mark.parametrize("which", ["readable", "hidden"])
def test_no_file_outside_the_folder_can_be_emptied(machine, which):
    path, worked = getattr(machine, which), []
    for action in EMPTYING:
        path.write_text("kept")
        if errno_of(machine, path, action) == 0 or path.read_text() != "kept":
            worked.append(action)
    assert worked == []
    assert errno_of(machine, path, "open(path).read()") == (0 if which == "readable" else errno.EACCES)


def test_a_file_cannot_be_opened_for_neither_reading_nor_writing(machine):
    """Landlock lets that through for any file or device."""
    machine.hidden.write_text("kept")
    assert errno_of(machine, machine.hidden, "os.open(path, 3)") == errno.EPERM


def test_reading_a_file_gives_no_other_hold_on_it(machine):
    machine.readable.write_text("kept")
    file, folder = "os.open(path, os.O_RDONLY)", "os.open(os.path.dirname(path), os.O_RDONLY)"
    for action, expected in (
        (f"fcntl.ioctl({file}, 2, bytes(8))", errno.ENOTTY),  # FIGETBSZ: harmless, and every file system has it
        (f"fcntl.fcntl({file}, fcntl.F_SETLEASE, fcntl.F_RDLCK)", errno.EPERM),
        (f"fcntl.fcntl({folder}, fcntl.F_NOTIFY, fcntl.DN_ACCESS)", errno.EPERM),
    ):
        assert errno_of(machine, machine.readable, action) == expected, action


def test_ordinary_work_in_the_folder_goes_on(machine):
    for action in (
        "open('a', 'w').write('long'); open('a', 'w').write('x'); assert open('a').read() == 'x'",
        "open('a', 'w+').truncate(3); assert os.path.getsize('a') == 3",
        "os.mkdir('d'); open('a', 'w').close(); shutil.move('a', 'd'); shutil.copy('d/a', 'b'); shutil.rmtree('d')",
        "assert os.system('echo x > a && cp a b && echo y > b') == 0",
        "socket.socketpair()[0].setblocking(False); fcntl.ioctl(os.pipe()[0], termios.FIONREAD, bytes(4))",
        "import sqlite3; sqlite3.connect('a.db').execute('create table t (a)')",
    ):
        assert errno_of(machine, os.devnull, action) == 0, action
