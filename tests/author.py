"""An assignment that is written in a test: its module, and a notebook made from its answers."""

from functools import cached_property

from support import code, notebook_of

from housefit.assessment import Assessor
from housefit.assignment import Assignment
from housefit.course import Course
from housefit.files import fill_folder
from housefit.release_proof import prove
from housefit.samples import as_file, filled_in
from housefit.starter import TEST

IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"
API = "from housefit import Case, Edge, choice, function, plot, value\n"


class Authored:
    def __init__(self, root, runner, module, answers, given=IMPORTS, files=None, asserts=None):
        """`answers` are the source's own, by task, and `asserts` are further lines of its test cells."""
        cells = [code("from selfcheck import check", locked=True, grade_id="load_checks")]
        cells[0]["metadata"]["tags"] = ["ungraded"]
        cells.append(code(given, locked=True, grade_id="given"))
        for task, answer in answers.items():
            cells.append(code(f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION", solution=True, grade_id=task))
            test = f"{TEST.format(task)}\n{(asserts or {}).get(task, '')}"
            cells.append(code(test, grade=True, locked=True, grade_id=f"test_{task}", points=1))
        written = {"solutions/lab.py": module.encode(), "source/lab/lab.ipynb": as_file(notebook_of(*cells))}
        fill_folder(root, written | {f"source/lab/{name}": content for name, content in (files or {}).items()})
        self.answers, self.assignment, self._runner = answers, Assignment(Course(root), "lab"), runner

    def release(self):
        return prove(self.assignment, self._runner)

    @cached_property
    def _assessor(self):
        return Assessor(self.assignment, self._runner)

    def assess(self, **changes):
        notebook = filled_in(self.assignment.masters[0].handout, self.answers | changes)
        return self._assessor.assess({"lab": as_file(notebook)}, {})
