"""Semaphores and shared memory that live in the student's folder.

The C library keeps them in /dev/shm, which every student would share. It is imported by each Python that
confined code starts, so it uses only the standard library.
"""

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import importlib
import mmap
import multiprocessing.heap
import os
from pathlib import Path
from typing import Any, Self

FOLDER_VARIABLE = "HOUSEFIT_FOLDER"
SEMAPHORE_BYTES = 128  # room for a sem_t on any machine
NativeSemLock: Any = _multiprocessing.SemLock


class FolderSemLock(NativeSemLock):
    """Python's own semaphore in every way, apart from where its memory comes from."""

    name: str | None = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Self:
        if unlink:  # only forks will share it, so it needs no file
            memory = mmap.mmap(-1, SEMAPHORE_BYTES)
        else:
            with _file_of(name).open("x+b") as file:
                file.truncate(SEMAPHORE_BYTES)
                memory = mmap.mmap(file.fileno(), SEMAPHORE_BYTES)
        between_processes = 1
        libc = ctypes.CDLL(None, use_errno=True)
        if libc.sem_init(ctypes.c_void_p(_address(memory)), between_processes, ctypes.c_uint(value)):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return cls._over(memory, kind, maxvalue, None if unlink else name)

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Self:
        """How another process gets hold of a semaphore that was sent to it."""
        with _file_of(name).open("r+b") as file:
            return cls._over(mmap.mmap(file.fileno(), SEMAPHORE_BYTES), kind, maxvalue, name)

    @classmethod
    def _over(cls, memory: mmap.mmap, kind: int, maxvalue: int, name: str | None) -> Self:
        # Given no name, Python takes the handle as the address of a semaphore that is already there.
        lock = super()._rebuild(_address(memory), kind, maxvalue, None)
        lock.name, lock._memory = name, memory
        return lock


def keep_in_folder() -> None:
    """Call this before anything imports `multiprocessing.synchronize`, which binds the names that it replaces."""
    vars(_multiprocessing).update(SemLock=FolderSemLock, sem_unlink=_unlink)
    vars(importlib.import_module("_posixshmem")).update(shm_open=_open, shm_unlink=_unlink)
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]  # for Value and Array


def _address(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def _file_of(name: str) -> Path:
    return Path(os.environ[FOLDER_VARIABLE], ".shared-" + name.lstrip("/"))


def _open(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_file_of(name), flags, mode)


def _unlink(name: str) -> None:
    _file_of(name).unlink()
