"""The settings that housefit's steps cannot obey. Grading on without them could change a mark in silence."""

from dataclasses import dataclass

from traitlets.config import Config

from ..errors import HousefitError
from .execution import EXECUTE
from .loading import CONFIG, as_seen_by, setting

CONVERTERS = ("GenerateAssignment", "Autograde", "GenerateFeedback")
ANY_CONVERTER = ("BaseConverter", *CONVERTERS)
NO_KERNEL = "notebooks run in housefit's own Python, confined, and not in a kernel"
CELL_HOOKS = (
    *("on_notebook_start", "on_notebook_complete", "on_notebook_error"),
    *("on_cell_start", "on_cell_execute", "on_cell_complete", "on_cell_executed", "on_cell_error"),
)


@dataclass(frozen=True)
class Refusal:
    sections: tuple[str, ...]
    names: tuple[str, ...]
    reason: str
    harmless: tuple[object, ...] = (None,)  # the values that ask for what housefit does anyway


REFUSALS = (
    Refusal(ANY_CONVERTER, ("pre_convert_hook", "post_convert_hook"), "housefit calls no hooks"),
    Refusal(ANY_CONVERTER, ("permissions",), "files get your umask; CourseDirectory.groupshared is obeyed", (644,)),
    Refusal(("Autograde",), ("create_student",), "whoever hands in is added to the gradebook", (True,)),
    Refusal(("GenerateAssignment",), ("create_assignment",), "a release adds its assignment", (True,)),
    Refusal(("CourseDirectory",), ("notebook_id",), "an assignment is released and graded whole", ("*",)),
    Refusal(("CourseDirectory",), ("student_id",), "name a student with --student", ("*",)),
    Refusal(EXECUTE, ("kernel_name",), NO_KERNEL, ("", "python", "python3")),
    Refusal(EXECUTE, ("extra_arguments", "kernel_manager_class", *CELL_HOOKS), NO_KERNEL, (None, [])),
    Refusal(EXECUTE, ("timeout_func",), "one limit holds for every cell; set Execute.timeout"),
    Refusal(EXECUTE, ("force_raise_errors",), "the cells after an error are always run", (False,)),
    Refusal(("Execute", "OverwriteCells", "SaveAutoGrades"), ("enabled",), "grading always takes that step", (True,)),
)
# Lists of steps that housefit replaces. nbgrader's own steps may be rearranged, if these stay.
PIPELINES = {
    "Autograde.sanitize_preprocessors": ("OverwriteCells",),
    "Autograde.autograde_preprocessors": ("Execute", "SaveAutoGrades", "AssignLatePenalties"),
    "GenerateFeedback.preprocessors": (),
}


def refuse_what_is_not_obeyed(config: Config) -> None:
    flat = as_seen_by("Autograde", config)
    faults = []
    for refusal in REFUSALS:
        for name in (f"{section}.{name}" for section in refusal.sections for name in refusal.names):
            if setting(flat, name, refusal.harmless[-1]) not in refusal.harmless:
                faults.append(f"{name}: {refusal.reason}")
    for name, needed in PIPELINES.items():
        faults += _pipeline_faults(name, needed, flat)
    if faults:
        heading = f"housefit cannot obey these nbgrader settings. Take them out of {CONFIG}, or use nbgrader alone:"
        raise HousefitError("\n  ".join([heading, *faults]))


def _pipeline_faults(name: str, needed: tuple[str, ...], config: Config) -> list[str]:
    steps = []
    for step in setting(config, name, [f"nbgrader.preprocessors.{step}" for step in needed]):
        steps.append(step if isinstance(step, str) else f"{step.__module__}.{getattr(step, '__name__', step)}")
    faults = []
    for step in steps:
        if not step.startswith(("nbgrader.", "nbconvert.")):
            faults.append(f"{name}: housefit cannot run {step}")
    for step in needed:
        if not any(each.endswith(f".{step}") for each in steps):
            faults.append(f"{name}: grading always takes the step {step}")
    return faults
