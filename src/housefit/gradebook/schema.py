"""What housefit adds to nbgrader's gradebook."""

from sqlalchemy import JSON, Column, MetaData, String, Table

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
