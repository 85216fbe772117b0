"""What housefit adds to nbgrader's gradebook."""

from sqlalchemy import JSON, Boolean, Column, Integer, MetaData, String, Table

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
DECISIONS = Table(
    "housefit_decision",
    OURS,
    Column("assignment", String, primary_key=True),
    Column("student", String, primary_key=True),
    Column("field", String, primary_key=True),
    Column("about", String, primary_key=True),
    Column("value", JSON),
)
CHANGES = Table(
    "housefit_change",
    OURS,
    Column("number", Integer, primary_key=True),
    Column("assignment", String),
    Column("time", String),
    Column("author", String),
    Column("summary", String),
    Column("edits", JSON),
    Column("undoes", Integer),
    Column("is_undone", Boolean),
    Column("students", JSON),
)
# nbgrader's own queries, and so Formgrader, scan whole tables without these.
INDEXES = (("grade", "notebook_id"), ("comment", "notebook_id"), ("submitted_notebook", "assignment_id"))
