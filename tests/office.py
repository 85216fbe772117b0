"""A course of two tiny assignments, for the tests of who gets which mark. A notebook scores the number in it."""

import csv
import io
import json
import os
import zipfile
from itertools import count

from support import Sandbox, code, notebook_of

from housefit import exporting, grading
from housefit.assignment import Assignment
from housefit.course import Course
from housefit.files import as_zip
from housefit.publishing import republish
from housefit.samples import as_file, filled_in

POINTS = 1000
MOODLE_HEADER = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
MOODLE_HEADER += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]


def source(name):
    return notebook_of(
        code(f"# All about {name}", locked=True, grade_id=f"{name}_title"),
        code(f"{name} = 0\n### BEGIN SOLUTION\n{name} = {POINTS}\n### END SOLUTION", solution=True, grade_id=name),
        code(f"float({name})", grade=True, locked=True, grade_id=f"test_{name}", points=POINTS),
    )


def work(score, name="alpha"):
    return as_file(filled_in(source(name), {name: f"{name} = {score}  # earns {score}."}))


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def canvas_sheet(*students, column="Alpha (7)"):
    """Each student is a name, a user id and a login."""
    header = ["Student", "ID", "SIS Login ID", "Section", column]
    return table(header, ["  Points Possible", "", "", "", POINTS], *([*each, "A", ""] for each in students))


def worksheet(*students, groups=None, times=None, drafts=()):
    """Each student is a participant number, a name and an email. The options go by that number."""
    rows = [MOODLE_HEADER + ["Group"] * bool(groups)]
    for number, name, email in students:
        status = "Draft (not submitted)" if number in drafts else "Submitted for grading"
        row = [f"Participant {number}", name, email, status, "", POINTS, (times or {}).get(number, "-"), "-", ""]
        rows.append(row + ([groups[number]] if groups else []))
    return table(*rows)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/n.ipynb"


class Office(Sandbox):
    """Calls the flows behind the commands, with a runner that stays warm."""

    def __init__(self, root, runner):
        self.root, self._runner, self._numbers = root, runner, count(1)
        self.put("source", {f"{name}/{name}.ipynb": as_file(source(name)) for name in ("alpha", "beta")})

    def assignment(self, name="alpha"):
        return Assignment(Course(self.root), name)

    def file(self, name, content):
        """A file outside the course, saved later than the last one."""
        number = next(self._numbers)
        path = self.put(f"../given/{number}", {name: content}) / name
        os.utime(path, (number, number))
        return path

    def grade(self, files=None, name="alpha", roster=None, groups=None, **options):
        """`files` is a download, as its files or as a path. The sheets are text, or paths."""
        download = self.file("submissions.zip", as_zip(files)) if isinstance(files, dict) else files
        sheets = [self.file("sheet.csv", each) if isinstance(each, str) else each for each in (roster, groups)]
        request = grading.Request(grading.Sources(download, *sheets, **options), jobs=2)
        with Course(self.root).locked():
            self.outcome = grading.grade(self.assignment(name), self._runner, request, lambda done, total: None)
        return self.totals(name)

    def undo(self, name="alpha"):
        with Course(self.root).locked():
            grading.undo(self.assignment(name))
        return self.grade(name=name)

    def publish(self, name="alpha"):
        with Course(self.root).locked():
            republish(self.assignment(name))
        return self.totals(name)

    def export(self, sheet, name="alpha"):
        """The rows of the upload, and the files of the feedback zip."""
        path = self.file("sheet.csv", sheet) if isinstance(sheet, str) else sheet
        out = path.with_name(f"out{next(self._numbers)}.csv")
        with Course(self.root).locked():
            self.exported = exporting.export(self.assignment(name), path, out, None)
        rows = list(csv.DictReader(io.StringIO(out.read_text(encoding="utf-8-sig")))) if out.exists() else []
        if not self.exported.feedback:
            return rows, {}
        with zipfile.ZipFile(self.exported.feedback) as packed:
            return rows, {member: packed.read(member) for member in packed.namelist()}

    def totals(self, name="alpha"):
        return super().totals(name)

    def grades(self, name="alpha"):
        return super().grades(name)

    def flagged(self, name="alpha"):
        return {id: row["notes"] for id, row in self.grades(name).items() if row["status"] == "needs-review"}

    def by_hand(self, student, score=None, comment=None):
        """What Formgrader does when a score or a comment is saved."""
        with self.gradebook() as book:
            if score is not None:
                grade = book.find_grade("test_alpha", "alpha", "alpha", student)
                grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment("alpha", "alpha", "alpha", student).manual_comment = comment
            book.db.commit()

    def set_points(self, points):
        notebook = json.loads(as_file(source("alpha")))
        notebook["cells"][-1]["metadata"]["nbgrader"]["points"] = points
        self.put("source/alpha", {"alpha.ipynb": as_file(notebook)})

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root}/gradebook.db")
