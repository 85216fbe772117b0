"""Hands an existing nbgrader course's commands and buttons to housefit, and gives them back."""

import re

from .assignment import Assignment
from .course import Course
from .errors import HousefitError
from .files import write_file
from .nbgrader_settings.loading import CONFIG, setting
from .nbgrader_settings.refusals import refuse_what_is_not_obeyed

STEPS = {
    "GenerateAssignment.exporter_class": "housefit.nbgrader_steps.Release",
    "Autograde.exporter_class": "housefit.nbgrader_steps.Autograde",
    "GenerateFeedback.exporter_class": "housefit.nbgrader_steps.Feedback",
    "ExchangeFactory.release_feedback": "housefit.nbgrader_steps.ReleaseFeedback",
}
HEADING = "# These lines make nbgrader run housefit's steps. `housefit adopt --undo` takes them out."
OUR_LINE = re.compile(
    rf"""(?m)^(\r?\n{re.escape(HEADING)}|c\.[\w.]+ = ["']housefit\.nbgrader_steps\.\w+["'])\r?\n?""".encode()
)


def adopt(course: Course) -> list[str]:
    """Gives the lines that say what was done. Nothing is, unless housefit can read the whole course."""
    refuse_what_is_not_obeyed(course.config)
    _require_readable(course)
    missing = _missing_steps(course)
    if not missing:
        return ["nbgrader already runs housefit's steps in this course."]
    path = course.root / CONFIG
    text = path.read_bytes() if path.exists() else b""
    if text and not text.endswith(b"\n"):
        text += b"\n"
    added = ["", HEADING, *(f'c.{name} = "{STEPS[name]}"' for name in missing), ""]
    write_file(path.resolve(), text + "\n".join(added).encode(), course.staging)
    lines = [f"Added {len(missing)} settings to {CONFIG}. nbgrader's commands and Formgrader now run housefit's steps."]
    for name in course.assignments():
        if course.layout.students("submitted", name) and not course.reports(name).exists():
            lines.append(f"{name} has submissions. Before you generate its feedback again, run: housefit grade {name}")
    return [*lines, "To go back: housefit adopt --undo"]


def give_back(course: Course) -> list[str]:
    path = course.root / CONFIG
    text, count = OUR_LINE.subn(b"", path.read_bytes() if path.exists() else b"")
    if not count:
        return [f"{CONFIG} names none of housefit's steps, so nothing was changed."]
    write_file(path.resolve(), text, course.staging)
    return [
        f"Took housefit's steps out of {CONFIG}. nbgrader now runs student code itself, unconfined.",
        "The marks, the comments and the submissions are where nbgrader keeps them.",
    ]


def _require_readable(course: Course) -> None:
    faults = []
    for name in course.assignments():
        try:
            _ = Assignment(course, name).masters
        except HousefitError as error:
            faults.append(str(error))
    if faults:
        raise HousefitError("\n  ".join(["Nothing was changed. Mend these first:", *dict.fromkeys(faults)]))


def _missing_steps(course: Course) -> list[str]:
    missing = []
    for name, ours in STEPS.items():
        theirs = setting(course.config, name)
        if theirs is None:
            missing.append(name)
        elif theirs != ours and name.endswith("exporter_class"):  # another exchange keeps its own step
            raise HousefitError(f"Nothing was changed. housefit needs {name}, which is already set to {theirs}.")
    return missing
