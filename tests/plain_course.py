"""An ordinary nbgrader course with one assignment, `lab`, made of the cells that a test gives."""

import json

from office import Office
from support import code, notebook_of, text

from housefit import releasing
from housefit.course import Course
from housefit.samples import as_file, filled_in


def answer(source, id="answer"):
    return code(f"### BEGIN SOLUTION\n{source}\n### END SOLUTION", solution=True, grade_id=id)


def graded(source, id="test", points=1):
    return code(source, grade=True, locked=True, grade_id=id, points=points)


def written(source="Because.", id="why"):
    return text(source, solution=True, grade=True, grade_id=id, points=1)


SIMPLE = (code("# All about the lab"), answer("x = 1"), graded("assert x == 1"))


class PlainCourse(Office):
    def __init__(self, root, runner, *cells, config=""):
        self.root = root
        self._runner, self._numbers = runner, iter(range(1, 1000))
        self.put(".", {"nbgrader_config.py": config})
        self.write_source(*(cells or SIMPLE))

    @property
    def course(self):
        return Course(self.root)

    def write_source(self, *cells, name="lab"):
        self.put(self.course.source("lab"), {f"{name}.ipynb": as_file(notebook_of(*cells))})

    def release(self, anyway=False):
        with self.course.locked():
            return "\n".join(releasing.release(self.assignment("lab"), self._runner, anyway))

    def handout(self, name="lab", **answers):
        (master,) = (master for master in self.assignment("lab").masters if master.name == name)
        return filled_in(json.loads(json.dumps(master.handout)), answers)

    def hand_in(self, student, notebook, name="lab", files=None):
        self.put(self.course.submitted(student, "lab"), {f"{name}.ipynb": as_file(notebook)} | (files or {}))

    def mark(self, **notebooks):
        """Each student's total."""
        for student, notebook in notebooks.items():
            self.hand_in(student, notebook)
        return self.grade(name="lab")

    def ran(self, student):
        return json.loads((self.course.autograded(student, "lab") / "lab.ipynb").read_bytes())

    def feedback(self, student):
        return (self.course.feedback(student, "lab") / "lab.html").read_text(encoding="utf-8")

    def row(self, student):
        return self.grades("lab")[student]
