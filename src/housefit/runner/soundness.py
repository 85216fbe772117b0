"""Proves, from inside the confinement, that its rules took effect.

Landlock accepts a rule on any file system, but on some (9p, which is WSL's /mnt/c) the rule then allows nothing.
Python's late imports would fail there, and with them right answers.
"""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ..errors import HousefitError


class CannotConfine(HousefitError):
    """The confinement does not work as this machine is set up. That is no one student's failure."""


def samples_of(places: Iterable[Path]) -> list[Path]:
    """Each place, and a file from inside it. To be chosen before the process is confined."""
    samples = []
    for place in places:
        if os.access(place, os.R_OK):
            samples.append(place)
            if file := _first_file(place):
                samples.append(file)
    return samples


def _first_file(place: Path) -> Path | None:
    for folder, _, names in os.walk(place):
        for name in names:
            file = Path(folder, name)
            if file.is_file() and not file.is_symlink() and os.access(file, os.R_OK):
                return file
    return None


def require_readable(samples: Iterable[Path]) -> None:
    for sample in samples:
        try:
            os.close(os.open(sample, os.O_RDONLY))
        except OSError as error:
            raise CannotConfine(
                f"Confined code cannot read {sample} ({error.strerror}), so its imports would fail. This happens on "
                "a Windows drive under WSL, such as /mnt/c, and on shared folders. Move Python's environment and "
                "housefit into the Linux file system: make them anew in a folder under your Linux home."
            ) from None


def require_writable(folder: Path) -> None:
    try:
        with tempfile.NamedTemporaryFile(dir=folder) as file:
            Path(file.name).read_bytes()
    except OSError as error:
        raise CannotConfine(
            f"Confined code cannot use its own folder, {folder} ({error.strerror}). "
            "Set TMPDIR to a folder in the Linux file system, such as /tmp."
        ) from None


def require_unreadable(secrets: Iterable[Path]) -> None:
    for secret in secrets:
        try:
            os.close(os.open(secret, os.O_RDONLY))
        except OSError:
            continue
        raise CannotConfine(
            f"Student code would be able to read {secret}. Move it out of the system's and Python's own folders."
        )
