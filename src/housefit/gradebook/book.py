"""Opens nbgrader's gradebook, and keeps what housefit adds to it in two tables of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import JSON, Column, MetaData, String, Table, create_engine, delete, insert, select, text

from ..assignment import Assignment
from ..results import Json, Mark, Note, Result, Student

OURS = MetaData()
RESULTS = Table(
    "housefit_result",
    OURS,
    Column("assignment", String, primary_key=True),
    Column("student", String, primary_key=True),
    Column("result", JSON),
)
SETTINGS = Table(
    "housefit_setting",
    OURS,
    Column("assignment", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("value", JSON),
)
# nbgrader's own queries, and so Formgrader, scan whole tables without these.
INDEXES = (("grade", "notebook_id"), ("comment", "notebook_id"), ("submitted_notebook", "assignment_id"))


class Book:
    """The gradebook, as one assignment sees it. Nothing is saved until `commit`."""

    def __init__(self, gradebook: Any, assignment: Assignment) -> None:
        self.db, self.course_id, self.assignment = gradebook.db, gradebook.course_id, assignment

    def commit(self) -> None:
        self.db.commit()

    def students(self) -> list[Student]:
        rows = self.db.execute(select(api.Student.__table__))
        return [
            Student(
                row.id,
                f"{row.first_name or ''} {row.last_name or ''}".strip(),
                row.email or "",
                row.lms_user_id or "",
            )
            for row in rows
        ]

    def results(self) -> dict[str, Result]:
        rows = self.db.execute(select(RESULTS).where(RESULTS.c.assignment == self.assignment.name))
        return {row.student: _result(row.result) for row in rows}

    def save_results(self, results: dict[str, Result]) -> None:
        name = self.assignment.name
        self.db.execute(delete(RESULTS).where(RESULTS.c.assignment == name, RESULTS.c.student.in_(results)))
        rows = [
            {"assignment": name, "student": student, "result": asdict(result)} for student, result in results.items()
        ]
        self.db.execute(insert(RESULTS), rows)

    def setting(self, name: str) -> Json:
        query = select(SETTINGS.c.value).where(SETTINGS.c.assignment == self.assignment.name, SETTINGS.c.name == name)
        return self.db.execute(query).scalar() or {}

    def set(self, name: str, value: Json) -> None:
        if value != self.setting(name):
            self.db.execute(
                delete(SETTINGS).where(SETTINGS.c.assignment == self.assignment.name, SETTINGS.c.name == name)
            )
            self.db.execute(insert(SETTINGS).values(assignment=self.assignment.name, name=name, value=value))

    @property
    def row(self) -> Any:
        """nbgrader's record of the assignment."""
        return self.db.query(api.Assignment).filter_by(name=self.assignment.name).one_or_none()


def _result(stored: Json) -> Result:
    marks, notes = (
        tuple(Mark(**mark) for mark in stored["marks"]),
        tuple(Note(**note) for note in stored["notes"]),
    )
    return Result(**stored | {"marks": marks, "notes": notes, "unanswered": tuple(stored["unanswered"])})


@contextmanager
def open_book(assignment: Assignment) -> Iterator[Book]:
    settings, path = assignment.config.CourseDirectory, assignment.course.root / "gradebook.db"
    if not settings.get("db_url") and not (path.exists() and path.stat().st_size):
        _create(path, assignment.course.staging / path.name)
    with api.Gradebook(
        settings.get("db_url") or f"sqlite:///{path}", settings.get("course_id") or "default_course"
    ) as gradebook:
        OURS.create_all(gradebook.engine)
        for table, column in INDEXES:
            gradebook.db.execute(text(f"CREATE INDEX IF NOT EXISTS housefit_{table} ON {table} ({column})"))
        gradebook.db.commit()
        yield Book(gradebook, assignment)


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
    draft.replace(path)
