"""Release Feedback, for a class in which not everyone has a mark or handed in through the exchange."""

import glob
import logging
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import temp_attrs

from ..child_command import run_housefit
from ..course import Course
from ..errors import HousefitError
from .totals import read_totals, unmarked_students

RECEIPT = ("timestamp.txt", "submission_secret.txt")  # by these, the exchange knows whose feedback it is


class ReleaseGradedFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        course, name = Course(Path(self.coursedir.root).resolve()), self.coursedir.assignment_id
        try:
            _bring_up_to_date(course, name)
            students = self._students(course, name)
        except HousefitError as error:
            self.fail(str(error))
        if not students:
            self.fail(f"{name} has no feedback to release. Generate it first.")
        unmarked = unmarked_students(course, name)
        held: dict[str, list[str]] = {}
        for student in students:
            folder = course.feedback(student, name)
            if student in unmarked:
                held.setdefault("No mark yet", []).append(student)
            elif not all((folder / file).exists() for file in RECEIPT):
                reason = "Not handed in through the exchange (`housefit export` packs their feedback for an LMS)"
                held.setdefault(reason, []).append(student)
            else:
                self._send(folder)
        sent = len(students) - sum(map(len, held.values()))
        reasons = [f"{reason}, so not released: {', '.join(ids)}." for reason, ids in held.items()]
        if not sent:
            self.fail(" ".join(reasons))
        self.log.info("%s", " ".join([f"Released the feedback of {sent} of {len(students)}.", *reasons]))

    def _send(self, folder: Path) -> None:
        """By nbgrader's own code, without its two lines for each page."""
        quiet = logging.getLogger(self.log.name).getChild("pages")
        quiet.setLevel(logging.WARNING)
        with temp_attrs(self, log=quiet, src_path=glob.escape(str(folder))):
            super().copy_files()

    def _students(self, course: Course, name: str) -> list[str]:
        pattern, excluded = self.coursedir.student_id or "*", self.coursedir.student_id_exclude.split(",")
        return [id for id in course.layout.students("feedback", name) if fnmatch(id, pattern) and id not in excluded]


def _bring_up_to_date(course: Course, name: str) -> None:
    """Formgrader changes scores and due dates without writing the pages. Pages that nbgrader wrote are left alone."""
    if read_totals(course, name):
        done = run_housefit(["feedback", "--", name], course.root)
        if done.failure is not None:
            raise HousefitError(done.failure)
