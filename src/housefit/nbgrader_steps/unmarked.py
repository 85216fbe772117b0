"""Who has no mark, as of the last time that the feedback was written."""

import csv

from ..course import Course


def unmarked_students(course: Course, name: str) -> dict[str, str]:
    """Why, by student. Nobody, if only nbgrader has graded the assignment."""
    path = course.reports(name) / "grades.csv"
    if not path.exists():
        return {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "no-mark"]
    return {row["student"].removeprefix("'"): row["notes"] for row in rows}  # the quote guards against formulas
