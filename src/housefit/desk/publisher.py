"""Rewrites the feedback and the reports after each change, in the gaps between requests."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..gradebook.term import read_term
from ..publishing import reports, write_report

if TYPE_CHECKING:
    from .desk import Desk

TURN_SECONDS = 0.02  # for which it may keep a change waiting
QUIET_SECONDS = 0.15  # a change is followed at once by the next page, which should go first
MOST_PATIENCE_SECONDS = 2


class Publisher:
    """Its thread lives only while there is work, and Python waits for it before it exits."""

    def __init__(self, desk: "Desk") -> None:
        self._desk, self._guard = desk, threading.Lock()
        self._due: dict[str, set[str]] = {}  # by assignment, the students whose feedback is behind
        self._thread: threading.Thread | None = None
        self._requests, self._last_request = 0, 0.0
        self.failures: dict[str, str] = {}  # by assignment, why its pages could not be written

    def ask(self, name: str, students: Iterable[str]) -> None:
        with self._guard:
            self._due.setdefault(name, set()).update(students)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="housefit-publisher", daemon=False)
                self._thread.start()

    def wait(self) -> None:
        while thread := self._thread:
            thread.join()

    @contextmanager
    def standing_back(self) -> Iterator[None]:
        """Hold this while a request is answered."""
        with self._guard:
            self._requests += 1
        try:
            yield
        finally:
            with self._guard:
                self._requests, self._last_request = self._requests - 1, time.monotonic()

    def _work(self) -> None:
        while True:
            with self._guard:
                if not self._due:
                    self._thread = None
                    return
                name = next(iter(self._due))
                students = self._due.pop(name)
            if name in self.failures:
                students |= self._desk.everyone(name)
            try:
                self._publish(name, students)
                self.failures.pop(name, None)
            except Exception as error:  # such as a full disk. The marks are safe, and every page says so
                logging.getLogger("housefit").error("The feedback and reports of %s are behind: %s", name, error)
                self.failures[name] = str(error)

    def _publish(self, name: str, students: set[str]) -> None:
        desk = self._desk
        while True:
            self._wait_for_a_gap()
            with desk.locked():
                view, started = desk.current(name), time.monotonic()
                while students and time.monotonic() - started < TURN_SECONDS:
                    if standing := view.standings.get(students.pop()):
                        view.materials.feedback.write(standing, view.arrived.submissions.get(standing.student.id))
            if not students:
                break
        self._wait_for_a_gap()
        with desk.book(view.assignment) as book:
            term = read_term(book)
        files = reports(view.assignment, list(view.standings.values()), term)
        with desk.locked():
            if desk.current(name).load == view.load:  # if not, another command has written newer ones
                for path, text in files.items():
                    write_report(view.assignment, path, text)

    def _wait_for_a_gap(self) -> None:
        started = time.monotonic()
        time.sleep(TURN_SECONDS / 2)  # for other processes, which cannot tell us that they wait
        while self._requests or time.monotonic() - self._last_request < QUIET_SECONDS:
            if time.monotonic() - started > MOST_PATIENCE_SECONDS:
                return
            time.sleep(0.02)
