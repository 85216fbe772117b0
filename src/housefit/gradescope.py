"""What the Gradescope bundle runs: marks the one submission in its container."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from .archives import folder_entries, load, unpacked
from .assessment import Assessor
from .assignment import Assignment
from .course import Course
from .handins.examiner import Examiner, work_in
from .runner.choice import start_runner
from .runner.confinement import Isolation, why_unavailable

MEMORY_MB = 300  # what is left of Gradescope's default 768 after the grader and the libraries


def results_for(root: Path) -> dict[str, object]:
    settings = json.loads((root / "source" / "bundle.json").read_bytes())
    assignment = Assignment(Course(root / "source" / "course"), settings["assignment"])
    entries = [entry for entry in folder_entries(root / "submission") if not entry.is_litter]
    files, refused = load(entries)
    found = Examiner(assignment).examine(files, refused)
    if found.problem:  # Gradescope has no way to say "no mark"
        output = f"No mark: {found.problem}. Hand in your .ipynb notebook to get one."
        return {
            "score": 0,
            "output": output,
            "output_format": "text",
            "visibility": "visible",
            "extra_data": {"status": "no-mark"},
        }

    work = work_in(unpacked(files)[0], found.notebooks)
    limits = replace(assignment.course.limits, memory_mb=min(assignment.course.limits.memory_mb, MEMORY_MB))
    isolation: Isolation = "user" if why_unavailable() else "landlock"
    secrets = [root / "source", root / "results", root]
    with closing(start_runner(assignment.course, isolation, secrets, limits)) as runner:
        assessment = Assessor(assignment, runner).assess(work.notebooks, work.files)
    review = [note.text for note in (*found.notes, *assessment.notes) if note.review]
    tests = [
        {
            "name": column,
            "score": mark.share * points,
            "max_score": points,
            "status": "passed" if mark.share == 1 else "failed",
            "output": mark.message,
            "output_format": "text",
            "visibility": settings["visibility"],
            "extra_data": {"mistake": mark.mistake},
        }
        for column, points, mark in zip(
            assignment.columns, assignment.points_by_cell.values(), assessment.marks, strict=True
        )
        if mark.share is not None
    ]
    return {
        "score": sum(
            points * (mark.share or 0)
            for points, mark in zip(assignment.points_by_cell.values(), assessment.marks, strict=True)
        ),
        "output": "\n".join(["Ask your instructor to look at this:", *review]) if review else "",
        "output_format": "text",
        "visibility": settings["visibility"],
        "extra_data": {"status": "needs-review" if review else "graded"},
        "tests": tests,
    }


def main(root: Path) -> None:
    # Without Landlock, student code runs as another user, and this keeps it out.
    root.chmod(0o700)
    (root / "results").mkdir(exist_ok=True)
    # If we fail, no results are written, and Gradescope reports a failed autograder rather than a zero.
    (root / "results" / "results.json").write_text(json.dumps(results_for(root), indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
