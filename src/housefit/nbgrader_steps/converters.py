"""Runs a housefit command in place of one of nbgrader's converters.

Each class is set as a converter's `exporter_class`. nbgrader makes the exporter before it touches
a file, so a step does the whole job there and leaves the converter nothing to do. As preprocessors
they would come too late: nbgrader deletes its output first, and again on any failure.

No class here may have a converter's name, or traitlets would give it that converter's settings.
"""

from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NoReturn

from nbconvert.exporters import Exporter
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import NbGraderException

from ..child_command import Finished, run_housefit
from ..course import Course
from ..errors import HousefitError
from ..nbgrader_settings.loading import STEPS
from .totals import read_totals, unmarked_students

# Of nbgrader's command line, what is passed on or changes nothing. housefit reads the rest from the config file.
OPTIONS = {
    *("assignment_id", "student_id", "student_id_exclude", "root", "course_id", "force"),
    *("create_assignment", "create_student", "log_level", "logfile", "source_with_tests"),
}


class Step(Exporter):
    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        self.converter, self.course = parent, Course(Path(parent.coursedir.root).resolve())
        parent.assignments = {}
        try:
            self._require_the_same_settings()
            for name in self._assignments():
                self._run(name)
        except HousefitError as error:
            self.fail(str(error))

    def arguments(self, name: str) -> list[str]:
        raise NotImplementedError

    def check(self, name: str, done: Finished) -> None:
        """Fail if a command that ran to its end did not do what was asked."""

    def summary(self, name: str, done: Finished) -> str:
        """For Formgrader's dialog. nbgrader's command line shows all of the output."""
        return done.output

    def fail(self, message: str) -> NoReturn:
        self.converter.log.error("%s", message)
        raise NbGraderException(message)

    def _require_the_same_settings(self) -> None:
        lost = []
        for section, settings in getattr(self.converter.parent, "cli_config", {}).items():
            lost += [f"{section}.{name}" for name in settings if name not in OPTIONS]
        for step in STEPS:
            where = self.converter.coursedir
            theirs = Path(where.format_path(getattr(where, f"{step}_directory"), "student", "assignment"))
            if not lost and theirs.resolve() != self.course.layout.folder(step, "student", "assignment").resolve():
                lost.append(f"CourseDirectory.{step}_directory")
        if lost:
            self.fail(f"housefit takes {', '.join(lost)} only from the nbgrader_config.py in {self.course.root}.")

    def _assignments(self) -> list[str]:
        pattern = self.converter.coursedir.assignment_id
        names = [name for name in self.course.assignments() if name == pattern or fnmatch(name, pattern)]
        if not names:
            self.course.require(pattern)
        return names

    def _run(self, name: str) -> None:
        done = run_housefit([*self.arguments(name), "--", name], self.course.root)
        if done.failure is not None:
            self.fail(done.failure)
        self.check(name, done)
        is_button = isinstance(self.converter.parent, NbGraderAPI)
        self.converter.log.info("%s", self.summary(name, done) if is_button else done.output)

    def _chosen(self, name: str) -> list[str]:
        where = self.converter.coursedir
        matching = [id for id in self.course.layout.students("submitted", name) if fnmatch(id, where.student_id)]
        return [id for id in matching if id not in where.student_id_exclude.split(",")]


class ReleaseStep(Step):
    def arguments(self, name: str) -> list[str]:
        return ["release"]


class AutogradeStep(Step):
    def arguments(self, name: str) -> list[str]:
        chosen = self._chosen(name)
        if not chosen:
            self.fail(f"No submission of {name} is left to grade.")
        arguments = ["grade"]
        if chosen != self.course.layout.students("submitted", name):
            arguments += [f"--student={id}" for id in chosen]
        if self.converter.force:
            arguments.append("--force")
        return arguments

    def check(self, name: str, done: Finished) -> None:
        if done.status:
            unmarked = unmarked_students(self.course, name)
            lines = [f"No mark for {id}: {unmarked[id]}" for id in self._chosen(name) if id in unmarked]
            self.fail("\n".join(lines) or done.output)

    def summary(self, name: str, done: Finished) -> str:
        chosen, lines = self._chosen(name), []
        for id, total in read_totals(self.course, name).items():
            if id in chosen and total.points is not None:
                lines.append(f"{id}: {total.points:g} / {total.maximum:g}. {total.notes}".strip())
        return "\n".join(lines) or done.output


class FeedbackStep(Step):
    def arguments(self, name: str) -> list[str]:
        return ["feedback"]

    def check(self, name: str, done: Finished) -> None:
        """A page that only says "No mark yet" is not the feedback that was asked for."""
        chosen, unmarked = self._chosen(name), unmarked_students(self.course, name)
        if len(chosen) == 1 and chosen[0] in unmarked:
            self.fail(f"No mark for {chosen[0]}: {unmarked[chosen[0]]}")
        if chosen and all(id in unmarked for id in chosen):
            self.fail(f"Nobody has a mark for {name} yet. Autograde first, or run: housefit grade {name}")

    def summary(self, name: str, done: Finished) -> str:
        chosen, unmarked = self._chosen(name), unmarked_students(self.course, name)
        waiting = [id for id in chosen if id in unmarked]
        line = f"The feedback of {len(chosen) - len(waiting)} of {len(chosen)} is ready."
        if waiting:
            line += f" No mark yet: {', '.join(waiting)}."
        return line
