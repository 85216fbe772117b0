"""Release Feedback, for a class in which not everyone has a mark or handed in through the exchange."""

import glob
from fnmatch import fnmatch
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback

from ..course import Course
from ..errors import HousefitError
from .totals import unmarked_students

RECEIPT = ("timestamp.txt", "submission_secret.txt")  # by these, the exchange knows whose feedback it is


class ReleaseGradedFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        course, name = Course(Path(self.coursedir.root).resolve()), self.coursedir.assignment_id
        try:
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
                self.src_path = glob.escape(str(folder))
                super().copy_files()
        for reason, ids in held.items():
            self.log.warning("%s, so not released: %s", reason, ", ".join(ids))
        self.log.info("Released the feedback of %d of %d.", len(students) - sum(map(len, held.values())), len(students))

    def _students(self, course: Course, name: str) -> list[str]:
        pattern, excluded = self.coursedir.student_id or "*", self.coursedir.student_id_exclude.split(",")
        return [id for id in course.layout.students("feedback", name) if fnmatch(id, pattern) and id not in excluded]
