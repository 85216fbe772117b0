"""Where a course keeps things, and its settings."""

import shutil
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from .errors import HousefitError
from .files import write_file

SETTINGS = "housefit.toml"
COURSE_FILES = ("source", "solutions", "datasets", "nbgrader_config.py", SETTINGS, ".gitignore")


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Times are CPU seconds, except `wait_seconds`."""

    cell_seconds: float = 90
    submission_seconds: float = 240
    probe_seconds: float = 3
    wait_seconds: float = 60
    memory_mb: int = 1024
    processes: int = 64
    disk_mb: int = 100
    cell_output_kb: int = 50
    output_mb: int = 10
    cell_figures: int = 20


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise HousefitError(f"{name!r} is not a time zone. Use a name such as Europe/Berlin.") from None


def packaged_course() -> Path:
    """The course that came with housefit: the checkout, or the data that a wheel installed."""
    package = Path(__file__).resolve().parent
    if package.parent.name == "src":
        return package.parents[1]
    places = [folder / "share" / "housefit" for folder in package.parents]
    return next((place for place in places if place.is_dir()), places[0])


@dataclass(frozen=True)
class Course:
    """A folder in nbgrader's layout."""

    root: Path
    new_zone: ZoneInfo | None = None  # holds in place of the one in the settings, until `save_zone`

    @classmethod
    def containing(cls, folder: Path) -> "Course":
        for root in (folder.resolve(), *folder.resolve().parents):
            if (root / "source").is_dir():
                return cls(root)
        raise HousefitError(
            f"{folder} is not in a course: there is no source/ folder. Make one with `housefit init DIR`."
        )

    @classmethod
    def here(cls, assignment: str | None = None) -> "Course":
        """The course around the current folder. It must have the assignment, if one is named."""
        course = cls.containing(Path.cwd())
        if assignment is not None:
            course.require(assignment)
        return course

    def assignments(self) -> list[str]:
        return sorted({path.parent.name for path in self.root.glob("source/[!.]*/*.ipynb")})

    def require(self, name: str) -> None:
        if name not in self.assignments():
            raise HousefitError(
                f"There is no assignment {name!r} in source/. This course has: {', '.join(self.assignments())}."
            )

    def source(self, name: str) -> Path:
        return self.root / "source" / name

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    def release(self, name: str) -> Path:
        return self.root / "release" / name

    def reports(self, name: str) -> Path:
        return self.root / "reports" / name

    def submitted(self, student: str, name: str) -> Path:
        return self.root / "submitted" / student / name

    def autograded(self, student: str, name: str) -> Path:
        return self.root / "autograded" / student / name

    def feedback(self, student: str, name: str) -> Path:
        return self.root / "feedback" / student / name

    def plots(self, student: str, name: str) -> Path:
        return self.reports(name) / "plots" / student

    @property
    def handins(self) -> Path:
        return self.root / "handins"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def staging(self) -> Path:
        """Where files are written before they are moved into place. It exists while the course is locked."""
        return self.root / ".housefit" / "staging"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the course against other housefit commands."""
        from filelock import FileLock, Timeout

        self.staging.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.staging.parent / "lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another housefit command on this course to finish…", file=sys.stderr)
            held = lock.acquire()
        with held:
            shutil.rmtree(self.staging)  # drafts that a killed run left
            self.staging.mkdir()
            yield

    @cached_property
    def _settings(self) -> dict[str, Any]:
        path = self.root / SETTINGS
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise HousefitError(f"{SETTINGS} is not valid UTF-8 TOML: {error}") from None
        if unknown := set(settings) - {"timezone", "limits"}:
            raise HousefitError(f"{SETTINGS} takes timezone and [limits], not {', '.join(sorted(unknown))}.")
        return settings

    @property
    def zone(self) -> ZoneInfo:
        return self.new_zone or zone_named(self._settings.get("timezone", "UTC"))

    def save_zone(self) -> None:
        """Write the zone into the settings file, and keep the rest of it as it was written."""
        import tomlkit

        path = self.root / SETTINGS
        settings = tomlkit.parse(path.read_text(encoding="utf-8-sig") if self._settings else "")
        settings["timezone"] = self.zone.key
        write_file(path, tomlkit.dumps(settings), self.staging)

    @property
    def limits(self) -> Limits:
        given = self._settings.get("limits", {})
        known = [field.name for field in fields(Limits)]
        for setting, value in given.items():
            if setting not in known:
                raise HousefitError(f"{SETTINGS}: there is no limit {setting!r}. Use {', '.join(known)}.")
            if type(value) not in (int, float) or not 0 < value < 1e9:
                raise HousefitError(f"{SETTINGS}: {setting} must be a number above 0, not {value!r}.")
        return Limits(**given)
