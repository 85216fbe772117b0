"""Opens nbgrader's gradebook, and keeps what housefit adds to it in tables of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import create_engine, delete, insert, inspect, select, text
from sqlalchemy.orm import Session

from ..assignment import Assignment
from ..files import write_file
from ..results import Result, Student
from .migrations import check_format, migrate
from .schema import INDEXES, OURS, RESULTS, SETTINGS

Value = TypeVar("Value")


class Book:
    """The gradebook, as one assignment sees it. Nothing is saved until `commit`."""

    def __init__(self, db: Session, assignment: Assignment, course_id: str = "") -> None:
        self.db, self.assignment = db, assignment
        self.course_id = course_id or _course_id(assignment)

    def commit(self) -> None:
        self.db.commit()

    def students(self) -> list[Student]:
        students = []
        for row in self.db.execute(select(api.Student.__table__)):
            name = f"{row.first_name or ''} {row.last_name or ''}".strip()
            students.append(Student(row.id, name, row.email or "", row.lms_user_id or ""))
        return students

    def results(self, students: Sequence[str] | None = None) -> dict[str, Result]:
        query = select(RESULTS).where(RESULTS.c.assignment == self.assignment.name)
        rows = self.db.execute(query if students is None else query.where(RESULTS.c.student.in_(students)))
        return {row.student: msgspec.convert(row.result, Result) for row in rows}

    def save_results(self, results: dict[str, Result]) -> None:
        self.delete_results(list(results))
        for_assignment = {"assignment": self.assignment.name}
        rows = [for_assignment | {"student": id, "result": msgspec.to_builtins(each)} for id, each in results.items()]
        self.db.execute(insert(RESULTS), rows)

    def delete_results(self, students: list[str]) -> None:
        ours = RESULTS.c.assignment == self.assignment.name
        self.db.execute(delete(RESULTS).where(ours, RESULTS.c.student.in_(students)))

    def setting(self, name: str, kind: type[Value]) -> Value:
        """One of the assignment's settings. If it was never set, `kind()`."""
        stored = self._stored(name)
        return msgspec.convert(stored, kind) if stored else kind()

    def set(self, name: str, value: object) -> None:
        value = msgspec.json.decode(msgspec.json.encode(value))
        if (value or None) != (self._stored(name) or None):
            where = (SETTINGS.c.assignment == self.assignment.name, SETTINGS.c.name == name)
            self.db.execute(delete(SETTINGS).where(*where))
            self.db.execute(insert(SETTINGS).values(assignment=self.assignment.name, name=name, value=value))

    def _stored(self, name: str) -> object:
        if not self._has_settings:
            return None
        query = select(SETTINGS.c.value).where(SETTINGS.c.assignment == self.assignment.name, SETTINGS.c.name == name)
        return self.db.execute(query).scalar()

    @cached_property
    def _has_settings(self) -> bool:
        """A gradebook that only nbgrader has written lacks our tables."""
        return inspect(self.db.connection()).has_table(SETTINGS.name)

    def zones_of_due_dates(self) -> list[str]:
        """The course's zone as it was when each assignment's due date was last stored."""
        if not self._has_settings:
            return []
        typed = self.db.execute(select(SETTINGS.c.value).where(SETTINGS.c.name == "due")).scalars()
        return sorted({each["zone"] for each in typed if each and each["zone"]})

    @property
    def row(self) -> api.Assignment:
        """nbgrader's record of the assignment. It is None until the cells are first stored."""
        return self.db.query(api.Assignment).filter_by(name=self.assignment.name).one_or_none()


@contextmanager
def read_book(assignment: Assignment) -> Iterator[Book | None]:
    """The gradebook as it stands, if there is one. Nothing is made, migrated or saved."""
    if not _exists(assignment):
        yield None
        return
    engine = create_engine(database_url(assignment))
    try:
        with Session(engine) as db:
            check_format(db)
            yield Book(db, assignment) if inspect(engine).has_table(api.Student.__tablename__) else None
    finally:
        engine.dispose()


@contextmanager
def open_book(assignment: Assignment) -> Iterator[Book]:
    """The gradebook, made or migrated if need be."""
    with read_book(assignment):  # a newer format is refused before nbgrader writes to it
        pass
    if not _exists(assignment):
        _create(assignment.course.gradebook, assignment.course.staging / "gradebook.db")
    with api.Gradebook(database_url(assignment), _course_id(assignment)) as gradebook:
        OURS.create_all(gradebook.engine)
        for table, column in INDEXES:
            gradebook.db.execute(text(f"CREATE INDEX IF NOT EXISTS housefit_{table} ON {table} ({column})"))
        migrate(gradebook.db)
        gradebook.db.commit()
        yield Book(gradebook.db, assignment)


def _course_id(assignment: Assignment) -> str:
    return str(assignment.config.CourseDirectory.get("course_id") or "default_course")


def database_url(assignment: Assignment) -> str:
    return str(assignment.config.CourseDirectory.get("db_url") or f"sqlite:///{assignment.course.gradebook}")


def _exists(assignment: Assignment) -> bool:
    path = assignment.course.gradebook
    return bool(assignment.config.CourseDirectory.get("db_url")) or (path.exists() and path.stat().st_size > 0)


def _create(path: Path, draft: Path) -> None:
    """nbgrader would run `alembic` from PATH for this, and a kill could leave half a database."""
    from alembic.script import ScriptDirectory

    engine = create_engine(f"sqlite:///{draft}")
    with engine.begin() as connection:
        connection.execute(text("PRAGMA synchronous = OFF"))
        api.Base.metadata.create_all(connection)
        OURS.create_all(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(
            text("INSERT INTO alembic_version VALUES (:head)"),
            {"head": ScriptDirectory(ALEMBIC_DIR).get_current_head()},
        )
    engine.dispose()
    write_file(path, draft.read_bytes(), draft.parent)  # db_url may name another folder, or another disk
    draft.unlink()
