"""The version of what housefit stores in the gradebook, and the steps from older ones."""

from sqlalchemy import delete, insert, inspect, select, update
from sqlalchemy.orm import Session

from ..errors import NewerFormat
from .schema import RESULTS, SETTINGS

FORMAT = 2  # 0.1.0 wrote no number, and is 1
WHERE_FORMAT = (SETTINGS.c.assignment == "", SETTINGS.c.name == "format")


def check_format(db: Session) -> int:
    found = 1
    if inspect(db.connection()).has_table(SETTINGS.name):
        found = db.execute(select(SETTINGS.c.value).where(*WHERE_FORMAT)).scalar() or 1
    if found > FORMAT:
        raise NewerFormat("gradebook.db", found, FORMAT)
    return found


def migrate(db: Session) -> None:
    """Bring the gradebook to today's format, within the caller's transaction."""
    found = check_format(db)
    if found == FORMAT:
        return
    for step in STEPS[found - 1 :]:
        step(db)
    db.execute(delete(SETTINGS).where(*WHERE_FORMAT))
    db.execute(insert(SETTINGS).values(assignment="", name="format", value=FORMAT))


def _outdated_marks_as_records(db: Session) -> None:
    """They were stored as {"notebook/cell column": value}."""
    for row in db.execute(select(RESULTS)).all():
        outdated = []
        for key, value in row.result["outdated"].items():
            cell, _, column = key.rpartition(" ")
            outdated.append({"cell": cell, "column": column, "value": value})
        this_row = (RESULTS.c.assignment == row.assignment, RESULTS.c.student == row.student)
        db.execute(update(RESULTS).where(*this_row).values(result=row.result | {"outdated": outdated}))


STEPS = [_outdated_marks_as_records]  # the first leads from format 1 to 2
