"""What the tests share: the answer sets, notebooks made from them, and a course to run commands in."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest

from housefit.assignment import Assignment
from housefit.course import COURSE_FILES, Course
from housefit.files import fill_folder
from housefit.judge.keys.loading import answer_key
from housefit.runner.confinement import why_unavailable
from housefit.samples import as_file, filled_in

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
NAMES = ["prelab", "homework"]  # the lessons of the first release
LESSONS = [*NAMES, "overfitting"]
ACTIVATED = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
needs_isolation = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

# A right descent in a sixth of the steps, for the tests that are not about training.
QUICK_TRAINING = """
theta, costs = np.zeros((1, 2)), []
for i in range(2500):
    theta = theta - 0.045 * grad_lin(theta, train_X, train_y)
    costs.append(cost_lin(theta, train_X, train_y))
"""
HALF_MISSING = "def cost_lin(theta, X, y):\n    return np.mean((theta @ X.T - y) ** 2)"


@cache
def answer_set(name):
    return tomllib.loads((ROOT / "tests" / "answers" / f"{name}.toml").read_text(encoding="utf-8"))


def handout(name="prelab", root=ROOT):
    return json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())


def answered(name, answer):
    return filled_in(handout(name), answer_set(name)["base"] | answer["cells"])


def solved(name="prelab", **changes):
    """A right notebook, with some answer cells changed."""
    notebook = answered(name, {"cells": {"train": QUICK_TRAINING} | changes})
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"])
    return notebook


def right():
    return as_file(solved())


def wrong():
    """Scores 1.75."""
    return as_file(solved(cost_lin=HALF_MISSING))


def blank():
    return as_file(handout())


def place(notebook, id):
    return next(index for index, each in enumerate(notebook["cells"]) if each.get("id") == id)


def cell(notebook, id):
    return notebook["cells"][place(notebook, id)]


def code(source, **nbgrader):
    metadata = {}
    if nbgrader:
        defaults = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
        metadata["nbgrader"] = defaults | nbgrader
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def text(source, **nbgrader):
    return {"cell_type": "markdown", "source": source, "metadata": code("", **nbgrader)["metadata"]}


def notebook_of(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": list(cells), "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


def lost(assessment):
    return {mark.cell.removeprefix("test_") for mark in assessment.marks if mark.share != 1}


def said(assessment, part):
    return next(mark for mark in assessment.marks if mark.cell == f"test_{part}")


def needs_review(assessment):
    return [note.text for note in assessment.notes if note.review]


def printed(assessment):
    """Everything that the cells put out, as one string."""
    cells = (each for notebook in assessment.notebooks.values() for each in notebook["cells"])
    return json.dumps([each.get("outputs") for each in cells])


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


@cache
def built_keys():
    """So that each copy of the course need not run the reference modules again."""
    for name in NAMES:
        answer_key(Assignment(Course(ROOT), name))
    return ROOT / ".housefit" / "keys"


class Sandbox:
    """A copy of the course, used as an instructor uses it."""

    def __init__(self, root, copies=True):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        for name in COURSE_FILES if copies else ():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, root / name)
        if copies:
            shutil.copytree(built_keys(), root / ".housefit" / "keys", ignore=shutil.ignore_patterns(".*"))

    def command(self, program, *arguments):
        unconfined = ["--no-isolation"] if arguments[:1] == ("grade",) and why_unavailable() else []
        return [str(BIN / program), *map(str, arguments), *unconfined]

    def run(self, *arguments, status=0, program="housefit", env=None, shows_tracebacks=False):
        env = env or (os.environ if program == "housefit" else ACTIVATED)
        done = subprocess.run(self.command(program, *arguments), cwd=self.root, env=env, capture_output=True, text=True)
        output = done.stdout + done.stderr
        assert done.returncode == status, output
        assert program != "housefit" or shows_tracebacks or "Traceback" not in output, output
        return output

    def nbgrader(self, *arguments, status=0):
        return self.run(*arguments, status=status, program="nbgrader")

    def put(self, folder, files):
        fill_folder(
            self.root / folder,
            {name: data.encode() if isinstance(data, str) else data for name, data in files.items()},
        )
        return self.root / folder

    def grades(self, name="prelab"):
        with (self.root / "reports" / name / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def totals(self, name="prelab"):
        return {student: float(row["total"]) if row["total"] else None for student, row in self.grades(name).items()}

    def page(self, student, name="prelab"):
        return (self.root / "feedback" / student / name / f"{name}.html").read_text(encoding="utf-8")

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root}/gradebook.db", "housefit")

    def edit_source(self, change, name="prelab"):
        path = self.root / "source" / name / f"{name}.ipynb"
        notebook = json.loads(path.read_bytes())
        change(notebook)
        path.write_bytes(as_file(notebook))


def hostile():
    """A Moodle download with script wherever a student can put text. If any runs, it sets `window.attacked`."""
    script = "<img src=x onerror=window.attacked=1>"
    markup = f"{script}<script>window.attacked=1</script>"
    markup += "<svg onload=window.attacked=1></svg><a href='javascript:window.attacked=1'>x</a>"
    notebook = solved()
    notebook["cells"] += [
        text(f"{markup}\n\n[x](javascript:window.attacked=1) $\\text{{{script}}}$"),
        text(markup) | {"cell_type": "raw", "metadata": {"format": "text/html"}},
        code(
            f"markup = {markup!r}\nprint(markup)\nfrom IPython.display import *\ndisplay(HTML(markup), "
            "Markdown(markup), Latex(markup), Javascript('window.attacked=1'))"
        ),
        code(
            "display({'image/svg+xml': markup, 'image/png': '\">' + markup}, raw=True)\n"
            "open('page.html', 'w').write(markup)\nraise ImportError(markup)"
        ),
    ]
    return {
        f"{script} Sample_2_assignsubmission_file/p.ipynb": as_file(notebook),
        f"{script} Sample_2_assignsubmission_file/page.html": markup,
        f"=1+1 Sample_3_assignsubmission_file/=cmd;={script}.ipynb": "",
    }


@cache
def hidden_size():
    """A number of rows that only a hidden case of the prelab's `cost_lin` has."""
    cases = answer_key(Assignment(Course(ROOT), "prelab")).key.task("cost_lin").cases
    sizes = [{len(case.call.arguments[2].items) for case in cases if case.hidden == hidden} for hidden in (True, False)]
    return max(sizes[0] - sizes[1])
