"""Marks the cells of an ordinary nbgrader assignment by nbgrader's own rules."""

import builtins

from nbformat import from_dict
from nbgrader.utils import determine_grade

from ..masters import MasterCell
from ..results import Mark, Output


def mark_plain_cell(notebook: str, cell: MasterCell, outputs: list[Output], untouched: bool) -> Mark:
    def mark(share: float | None, message: str, mistake: str = "") -> Mark:
        return Mark(notebook, cell.grade_id, share, message, mistake)

    if cell.role != "test":
        return mark(0.0, "Not attempted.", "unattempted") if untouched else mark(None, "")
    errors = [output for output in outputs if output["output_type"] == "error"]
    try:
        score = determine_grade(from_dict({**cell.full, "outputs": outputs}))[0]
    except (ValueError, KeyError):  # such as more partial credit than the cell is worth
        return mark(None, "This test gave a score that needs a person.")
    share = score / cell.points if cell.points else float(not errors)
    if share == 1:
        return mark(1.0, "The test passed.")
    if share > 0 or not errors:
        return mark(share, "The test gave partial credit." if share else "The test did not pass.")
    name = errors[0]["ename"]
    if name == "NotImplementedError":
        return mark(0.0, "Not attempted.", "unattempted")
    if name == "Stopped":
        return mark(0.0, "The test was stopped: it reached one of the grader's limits, or crashed.", "stopped")
    # An error's text could quote a hidden test.
    return mark(0.0, f"The test failed with {name if hasattr(builtins, name) else 'an error'}.")
