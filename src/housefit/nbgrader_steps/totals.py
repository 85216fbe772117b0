"""Each student's total, as of the last time that the feedback was written."""

import csv
from dataclasses import dataclass

from ..course import Course


@dataclass(frozen=True)
class Total:
    points: float | None  # None for no mark
    maximum: float
    notes: str  # with no mark, why


def read_totals(course: Course, name: str) -> dict[str, Total]:
    """By student, for those who handed in. Empty, if only nbgrader has graded the assignment."""
    path = course.reports(name) / "grades.csv"
    if not path.exists():
        return {}
    totals = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["status"] != "missing":
                student = row["student"].removeprefix("'")  # the quote guards against formulas
                points = float(row["total"]) if row["total"] else None
                totals[student] = Total(points, float(row["max"]), row["notes"].removeprefix("'"))
    return totals


def unmarked_students(course: Course, name: str) -> dict[str, str]:
    """Why, by student."""
    return {id: total.notes for id, total in read_totals(course, name).items() if total.points is None}
