"""Where a course keeps things, and its settings."""

import os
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

from traitlets.config import Config

from .errors import Busy, HousefitError
from .files import write_file
from .nbgrader_settings.execution import cell_timeout
from .nbgrader_settings.layout import NOBODY, Layout, read_layout
from .nbgrader_settings.loading import CONFIG, STEPS, load_config, setting

SETTINGS = "housefit.toml"
COURSE_FILES = ("source", "solutions", "datasets", CONFIG, SETTINGS, ".gitignore")
SIGNS_OF_USE = ("handins", "submitted", "gradebook.db")
SQLITE = "sqlite:///"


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


def is_a_course(folder: Path) -> bool:
    if (folder / "source").is_dir():
        # With another directory_structure, each assignment has a source/ of its own, inside the course.
        is_inside_one = (folder.parent / CONFIG).exists() and not (folder / CONFIG).exists()
        return not is_inside_one or any(folder.glob("source/[!.]*/*.ipynb"))
    # A config file inside a course that is in use may be a student's, and must not be run.
    in_use = any((parent / name).exists() for parent in folder.parents for name in SIGNS_OF_USE)
    return (folder / CONFIG).is_file() and not in_use


@dataclass(frozen=True)
class Course:
    """A folder in nbgrader's layout."""

    root: Path
    new_zone: ZoneInfo | None = None  # holds in place of the one in the settings, until `save_zone`

    @classmethod
    def containing(cls, folder: Path) -> "Course":
        for root in (folder.resolve(), *folder.resolve().parents):
            if is_a_course(root):
                course = cls(root)
                course._require_own_root()
                return course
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

    def _require_own_root(self) -> None:
        """A root that does not exist is another machine's, and says nothing about this one."""
        named = self.root / setting(self.config, "CourseDirectory.root", ".")
        if named.is_dir() and not named.samefile(self.root):
            raise HousefitError(
                f"CourseDirectory.root is {named}, so nbgrader works there and not in {self.root}. "
                f"Run housefit there, or change that setting in {CONFIG}."
            )

    @cached_property
    def config(self) -> Config:
        """Its nbgrader settings."""
        return load_config(self.root)

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.root, self.config)

    def shown(self, path: Path) -> str:
        """A path as messages give it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def assignments(self) -> list[str]:
        return [name for name in self.layout.assignments() if any(self.source(name).glob("*.ipynb"))]

    def require(self, name: str) -> None:
        if name in self.assignments():
            return
        if name in self.layout.assignments():
            raise HousefitError(f"{self.shown(self.source(name))} has no notebook yet. Add one.")
        raise HousefitError(
            f"There is no assignment {name!r} in {self.shown(self.layout.top('source'))}/. "
            f"This course has: {', '.join(self.assignments()) or 'none'}."
        )

    def source(self, name: str) -> Path:
        return self.layout.folder("source", NOBODY, name)

    @property
    def solutions(self) -> Path:
        """The private modules. Some courses have given that folder's name to one of nbgrader's."""
        usual = self.root / "solutions"
        if any(self.layout.top(step).is_relative_to(usual) for step in STEPS):
            return self.root / "references"
        return usual

    def release(self, name: str) -> Path:
        return self.layout.folder("release", NOBODY, name)

    def release_zip(self, name: str) -> Path:
        return self.release(name).with_name(f"{self.release(name).name}.zip")

    def reports(self, name: str) -> Path:
        return self.root / "reports" / name

    def submitted(self, student: str, name: str) -> Path:
        return self.layout.folder("submitted", student, name)

    def autograded(self, student: str, name: str) -> Path:
        return self.layout.folder("autograded", student, name)

    def feedback(self, student: str, name: str) -> Path:
        return self.layout.folder("feedback", student, name)

    def plots(self, student: str, name: str) -> Path:
        return self.reports(name) / "plots" / student

    @property
    def handins(self) -> Path:
        return self.root / "handins"

    @property
    def gradebook(self) -> Path:
        return self.root / (self.sqlite_file or "gradebook.db")

    @property
    def sqlite_file(self) -> str:
        """The file that `db_url` names, if that is all it says."""
        url = str(setting(self.config, "CourseDirectory.db_url", ""))
        return url.removeprefix(SQLITE) if url.startswith(SQLITE) and "?" not in url else ""

    @property
    def excluded_students(self) -> set[str]:
        """Those whose folders in submitted/ are passed over."""
        return set(setting(self.config, "CourseDirectory.student_id_exclude", "").split(",")) - {""}

    @property
    def outside_folders(self) -> list[Path]:
        """What the settings have put outside the course's folder."""
        places = [self.gradebook, *(self.layout.top(step) for step in STEPS)]
        return [place for place in places if not place.resolve().is_relative_to(self.root)]

    @property
    def stays_in_its_folder(self) -> bool:
        """Whether a copy of it shares no folder and no database with the original."""
        has_server = bool(setting(self.config, "CourseDirectory.db_url")) and not self.sqlite_file
        return not has_server and not self.outside_folders

    def autotests(self, name: str) -> Path:
        """The tests that an assignment's AUTOTEST lines were turned into."""
        return self.root / ".housefit" / "autotests" / name

    def wordings(self, name: str) -> Path:
        """A digest of each text cell of an assignment's earlier handouts."""
        return self.root / ".housefit" / "wordings" / name

    @property
    def staging(self) -> Path:
        """Where files are written before they are moved into place. It exists while the course is locked."""
        return self.root / ".housefit" / "staging"

    @contextmanager
    def locked(self, waits: bool = True) -> Iterator[None]:
        """Hold the course against other housefit commands. Without `waits`, it may raise `Busy`."""
        from filelock import FileLock, Timeout

        if setting(self.config, "CourseDirectory.groupshared"):
            os.umask(os.umask(0o077) & ~0o070)  # the other instructors may change what this command writes
        self.staging.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.staging.parent / "lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            if not waits:
                raise Busy("A housefit command is at work on this course.") from None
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
        for name, value in given.items():
            if name not in known:
                raise HousefitError(f"{SETTINGS}: there is no limit {name!r}. Use {', '.join(known)}.")
            if type(value) not in (int, float) or not 0 < value < 1e9:
                raise HousefitError(f"{SETTINGS}: {name} must be a number above 0, not {value!r}.")
        if seconds := cell_timeout(self.config):
            # A cell gets at most half of the time that is left.
            whole = max(Limits.submission_seconds, 4 * seconds)
            given = {"cell_seconds": seconds, "wait_seconds": seconds, "submission_seconds": whole} | given
        return Limits(**given)
