"""The imports on disk: `handins/<assignment>/import-NNNN/`, each a record and the files that came with it.

One rename adds an import and one takes it back, so a kill never leaves half of one.
"""

import json
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from ..course import Course
from ..errors import HousefitError, NewerFormat
from ..files import fill_folder, write_file
from ..results import Pick
from .records import Import, Origin

FORMAT = 2  # 0.1.0 wrote no number, and is 1
FORMAT_FILE, RECORD = "format.json", "import.json"


@dataclass(frozen=True)
class History:
    """Every import of the course, oldest first, as one assignment sees them."""

    course: Course
    assignment: str
    everything: tuple[Import, ...]
    picks: Mapping[str, Pick] = field(default_factory=dict)  # by student. The gradebook stores them

    @classmethod
    def read(cls, course: Course, assignment: str) -> "History":
        check_format(course)
        imports = map(_read_record, course.handins.glob(f"*/import-*/{RECORD}"))
        return cls(course, assignment, tuple(sorted(imports, key=lambda each: (each.number, each.assignment))))

    @property
    def folder(self) -> Path:
        return self.course.handins / self.assignment

    @cached_property
    def imports(self) -> list[Import]:
        """This assignment's."""
        return [each for each in self.everything if each.assignment == self.assignment]

    @property
    def groups(self) -> dict[str, list[str]]:
        return next((each.groups for each in reversed(self.imports) if each.groups is not None), {})

    def with_import(self, record: Import) -> "History":
        return replace(self, everything=tuple(sorted((*self.everything, record), key=lambda each: each.number)))

    def without(self, record: Import) -> "History":
        return replace(self, everything=tuple(each for each in self.everything if each is not record))

    def latest_import(self) -> Import:
        """The one that `undo` takes back."""
        for record in reversed(self.imports):
            if record.origin is Origin.IMPORT:
                return record
        raise HousefitError(
            f"{self.assignment} has no import to take back. Work that was put in submitted/, "
            "or imported by housefit 0.1.0, is not one."
        )

    def set_aside(self, record: Import) -> Path:
        return (self.folder / record.folder).rename(self.folder / f"undone-{record.number:04}")

    def next_number(self) -> int:
        used = [path.parent.name.rpartition("-")[2] for path in self.course.handins.glob(f"*/*-*/{RECORD}")]
        return 1 + max((int(number) for number in used if number.isdigit()), default=0)


class Draft:
    """An import that is being put together. Nothing of it is in `handins/` until `commit`."""

    def __init__(self, history: History, origin: Origin) -> None:
        self._history = history
        self._folder = history.course.staging / uuid.uuid4().hex
        number = 0 if origin is Origin.MIGRATION else history.next_number()
        self.record = Import(number, history.assignment, origin)
        self._kept = 0

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *details: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def keep(self, student: str, files: Mapping[str, bytes]) -> str:
        """Store an attempt's files. Gives the folder that they will have."""
        self._kept += 1
        name = f"{self._kept}-{student}"
        fill_folder(self._folder / name, files)
        return f"{self.record.folder}/{name}"

    def commit(self) -> History:
        course = self._history.course
        fill_folder(self._folder, {RECORD: json.dumps(msgspec.to_builtins(self.record)).encode()})
        write_file(course.handins / FORMAT_FILE, json.dumps({"format": FORMAT}), course.staging)
        self._history.folder.mkdir(exist_ok=True)
        self._folder.rename(self._history.folder / self.record.folder)
        return self._history.with_import(self.record)


def check_format(course: Course) -> None:
    path = course.handins / FORMAT_FILE
    if path.exists() and (found := json.loads(path.read_bytes())["format"]) > FORMAT:
        raise NewerFormat("handins/", found, FORMAT)


def _read_record(path: Path) -> Import:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Import)
    except ValueError as error:
        raise HousefitError(f"{path} is damaged ({error}). Restore handins/ from your backup.") from None
