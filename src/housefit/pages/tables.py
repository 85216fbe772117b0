"""The spreadsheets in `reports/`."""

import csv
import io
import re
from collections.abc import Sequence

from ..assignment import Assignment
from ..results import FileFate, Standing, Term
from ..similarity.records import SimilarPair


def number(value: float) -> str:
    return f"{round(value, 4):.10g}"


def _as_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula, not even one that splits cells at semicolons."""
    return re.sub(r"(^|;\s*)(?=[=+@-])", r"\1'", " ".join(text.split()))


def files_csv(fates: Sequence[FileFate]) -> str:
    out = io.StringIO()
    rows = sorted((_as_text(each.path), each.fate, each.reason) for each in fates)
    csv.writer(out, lineterminator="\n").writerows([("file", "fate", "reason"), *rows])
    return out.getvalue()


def similar_csv(pairs: Sequence[SimilarPair]) -> str:
    out = io.StringIO()
    rows = [map(_as_text, (pair.student_a, pair.student_b, pair.evidence)) for pair in pairs]
    csv.writer(out, lineterminator="\n").writerows([("student_a", "student_b", "evidence"), *rows])
    return out.getvalue()


def term_csv(term: Term) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["student", *map(_as_text, term.totals), "total"])
    for student in term.students:
        marks = [*term.marks(student.id), term.total(student.id)]
        writer.writerow([_as_text(student.id), *("" if mark is None else round(float(mark), 4) for mark in marks)])
    return out.getvalue()


def grades_csv(assignment: Assignment, standings: Sequence[Standing]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["student", "total", "max", *assignment.columns, "late_penalty", "status", "mistakes", "notes"])
    for each in standings:
        marked = each.total is not None
        scores = [str(round(part.score, 4)) for part in each.parts] or [""] * len(assignment.columns)
        comments = (f"Comment on {cell.rpartition('/')[2]}: {text}" for cell, text in each.comments.items())
        notes = " | ".join([*(note.text for note in each.notes), *comments])
        total, penalty = (round(float(value or 0), 4) if marked else "" for value in (each.total, each.late_penalty))
        mistakes = " ".join(f"{part}:{mistake}" for part, mistake in each.mistakes)
        writer.writerow(
            [
                _as_text(each.student.id),
                total,
                each.maximum,
                *scores,
                penalty,
                each.status,
                mistakes,
                _as_text(notes),
            ]
        )
    return out.getvalue()
