"""Who is looking at what, so that people who mark at once are led to different work. It never forbids anything."""

import time
from collections.abc import Iterable
from contextlib import suppress

from ..course import Course
from ..files import digest, write_file
from .messages import Visitor

CLAIM_SECONDS = 300


class Claims:
    """A small file for each browser, so that it also works between the servers of a hub."""

    def __init__(self, course: Course, visitor: Visitor) -> None:
        self._folder, self._visitor = course.staging.parent / "desk", visitor
        self._own = self._folder / f"{digest(visitor.browser)}.claim"
        self.others: dict[str, str] = {}  # by item, the name of who has it open
        for path in self._folder.glob("*.claim"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > CLAIM_SECONDS:
                    path.unlink()
                elif path != self._own:
                    name, _, item = path.read_text(encoding="utf-8").rpartition("\n")
                    self.others[item] = name

    def take(self, item: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        write_file(self._own, f"{self._visitor.name}\n{item}", self._folder)

    def first_free(self, items: Iterable[str]) -> str:
        """If others have them all, the first. Empty if there are none."""
        items = list(items)
        return next((item for item in (*(each for each in items if each not in self.others), *items)), "")
