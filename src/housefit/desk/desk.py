"""The desk's hold on a course: it keeps each class in memory, and makes every change under the course's lock."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from sqlalchemy import Engine, NullPool, create_engine, make_url
from sqlalchemy.orm import Session

from ..assignment import Assignment
from ..child_command import run_housefit
from ..comparing import stored_pairs
from ..course import SETTINGS, Course
from ..errors import Busy, HousefitError
from ..gradebook.book import Book, database_url
from ..gradebook.changes import Proposal, apply
from ..gradebook.decisions import Field, picks
from ..gradebook.term import save_totals
from ..gradebook.totals import settle
from ..handins.counting import Counting
from ..nbgrader_settings.loading import CONFIG
from ..publishing import opened, read_handins
from .class_view import Arrived, ClassView, Materials, Stamp
from .messages import NotFound
from .publisher import Publisher

SHORT_WAIT_SECONDS = 0.25  # enough for another desk to finish a change
Propose = Callable[[ClassView, Book], Proposal]


class Desk:
    """Safe to use from several threads."""

    def __init__(self, root: Path, no_isolation: bool) -> None:
        self.course, self._no_isolation = Course(root), no_isolation
        self._views: dict[str, ClassView] = {}
        self._turn, self._loads = threading.Lock(), count()
        self.publisher = Publisher(self)

    def require(self, name: str) -> None:
        if name not in self.course.assignments():
            raise NotFound(f"There is no assignment {name!r} in this course.")
        if not (self.course.handins / name).exists() and not self.course.reports(name).exists():
            raise NotFound(f"Nothing has been graded for {name} yet. Run `housefit grade {name} DOWNLOAD`.")

    def everyone(self, name: str) -> set[str]:
        return set(self._views[name].standings)

    def view(self, name: str) -> ClassView:
        """The class as it is now. While another command has the course, as it last was."""
        self.require(name)
        view = self._views.get(name)
        if view and view.stamp == _stamp(view.assignment):
            return view
        try:
            with self.locked(waits=False):
                return self.current(name)
        except Busy:
            if view is None:
                raise
            return view

    def is_behind(self, view: ClassView) -> bool:
        return self._views.get(view.assignment.name) is view and view.stamp != _stamp(view.assignment)

    def warm_up(self, name: str) -> None:
        with suppress(HousefitError):  # the page will say why
            self.view(name)

    def change(self, name: str, propose: Propose, author: str) -> int:
        """Gives its number in the log, or 0 if there was nothing to change. It waits for any other command."""
        with self.locked():
            view = self.current(name)
            with self.book(view.assignment) as book:
                proposal = propose(view, book)
                if not proposal.edits:
                    return 0
                number = apply(book, proposal, author)
                moved = {member for id in proposal.students for member in view.team(id)} | _joined(view, proposal)
                view = view.with_standings(settle(book, view.arrived.collection, sorted(moved)))
                save_totals(book, list(view.standings.values()))
                is_only_writer = view.stamp.gradebook == _gradebook_stamp(view.assignment)
                book.commit()
            is_pick = any(edit.slot.field is Field.PICK for edit in proposal.edits)
            if is_only_writer and not is_pick:
                self._keep(view)
            self.publisher.ask(name, moved)
        if is_pick:
            self.grade(name, proposal.students)
        return number

    def grade(self, name: str, students: Sequence[str]) -> None:
        """Getting no mark is not a failure: the student's page says why."""
        arguments = ["grade", *(f"--student={id}" for id in students)]
        if self._no_isolation:
            arguments.append("--no-isolation")
        done = run_housefit([*arguments, "--", name], self.course.root)
        if done.failure is not None:
            raise HousefitError(f"It could not be graded: {done.failure}")

    @contextmanager
    def locked(self, waits: bool = True) -> Iterator[None]:
        """The course's lock. No thread holds the desk's own while it waits for that one."""
        started = time.monotonic()
        while True:
            with self._turn, ExitStack() as held:
                try:
                    held.enter_context(self.course.locked(waits=False))
                except Busy as busy:
                    if not waits and time.monotonic() - started > SHORT_WAIT_SECONDS:
                        raise Busy(f"{busy} This page will open when it has finished.") from None
                else:
                    yield
                    return
            time.sleep(0.01)

    @contextmanager
    def book(self, assignment: Assignment) -> Iterator[Book]:
        """The gradebook, which has to exist. Nothing is saved without a commit."""
        with Session(_engine(database_url(assignment))) as db:
            yield Book(db, assignment)

    def current(self, name: str) -> ClassView:
        """Call it with the course locked. It reads again only what has changed."""
        old = self._views.get(name)
        stamp = _stamp(old.assignment if old else Assignment(self.course, name))
        if old and old.stamp == stamp:
            return old
        if old and replace(old.stamp, gradebook=stamp.gradebook) == stamp and self._has_same_picks(old):
            materials, arrived = old.materials, old.arrived
        else:
            is_same = old and old.stamp.materials == stamp.materials
            materials = old.materials if old and is_same else Materials(Assignment(Course(self.course.root), name))
            handins = read_handins(materials.assignment)
            with opened(materials.assignment, handins) as (book, collection):
                book.commit()
            arrived = Arrived(Counting(handins.history), collection)
        with self.book(materials.assignment) as book:
            standings = settle(book, arrived.collection)
            save_totals(book, standings)
            pairs = stored_pairs(book)
            book.commit()
        stamp = replace(_stamp(materials.assignment), materials=stamp.materials)
        view = ClassView(materials, arrived, {}, pairs, stamp, next(self._loads)).with_standings(standings)
        self._views[name] = view
        self.publisher.ask(name, view.standings)  # Formgrader or a kill may have left the pages behind
        return view

    def _has_same_picks(self, view: ClassView) -> bool:
        with self.book(view.assignment) as book:
            return picks(book) == view.arrived.counting.history.picks

    def _keep(self, changed: ClassView) -> None:
        """Our own commit leaves every class that was current still so."""
        before, after = changed.stamp.gradebook, _gradebook_stamp(changed.assignment)
        for name, view in (self._views | {changed.assignment.name: changed}).items():
            if view.stamp.gradebook == before or view is changed:
                self._views[name] = replace(view, stamp=replace(view.stamp, gradebook=after))


def _joined(view: ClassView, proposal: Proposal) -> set[str]:
    """Everyone who is in a changed group now, which may be more than when a change that is undone was made."""
    groups = {edit.slot.about for edit in proposal.edits if edit.slot.field is Field.GROUP_MARK}
    if not groups:
        return set()
    return {id for id, each in view.standings.items() if any(part.group in groups for part in each.parts)}


@cache
def _engine(url: str) -> Engine:
    """One for good, since it keeps the compiled statements. It keeps no connection."""
    return create_engine(url, poolclass=NullPool)


def _stamp(assignment: Assignment) -> Stamp:
    course = assignment.course
    materials = [course.root / SETTINGS, course.root / CONFIG, *course.solutions.rglob("*.py")]
    materials += course.source(assignment.name).glob("*.ipynb")
    imports = set(course.handins.glob("*/import-*"))
    return Stamp({path: _stat(path) for path in materials}, imports, _gradebook_stamp(assignment))


def _gradebook_stamp(assignment: Assignment) -> object:
    url = make_url(database_url(assignment))
    if url.get_backend_name() != "sqlite":  # a database server has no file to watch
        return int(time.time() / 10)
    return _stat(Path(url.database or ""))


def _stat(path: Path) -> object:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
