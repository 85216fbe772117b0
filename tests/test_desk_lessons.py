"""The desk with answers that are judged by their behaviour, and when its process is killed."""

import csv
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from marker import SCORE, Marker, in_nbgrader
from office import work
from support import answered, solved

from housefit.samples import as_file

pytestmark = pytest.mark.slow
KILLED = """
import os, sys
from sqlalchemy import event, Engine
from marker import SCORE, Marker
from housefit.course import Course
from housefit.desk import publisher
sam = Marker.at(Course.here()).open("student?id=ana")
sam.site.desk.publisher.wait()
if sys.argv[1] == "before the commit":
    event.listen(Engine, "commit", lambda connection: os._exit(9))
else:
    publisher.Publisher.ask = lambda *details: os._exit(9)
sam.send("scores", {SCORE: "10"})
"""


def test_scoring_the_cell_that_a_numpy_flag_names_settles_it(course):
    with_numpy = (
        "import numpy as np\ndef zip_with(f, a, b):\n    np.zeros(1)\n    return [f(*pair) for pair in zip(a, b)]"
    )
    notebook = answered("homework", {"cells": {"zip_with": with_numpy, "predictions": "pass"}})
    course.run("grade", "homework", course.put("in", {f"{id}.ipynb": as_file(notebook) for id in ("ana", "ben", "cy")}))

    def flagged():
        return [id for id, row in course.grades("homework").items() if row["status"] == "needs-review"]

    assert flagged() == ["ana", "ben", "cy"]
    named = ("test_zip_with", "test_subtract")  # the second calls the first
    with course.gradebook() as book:  # in Formgrader
        for cell in named:
            grade = book.find_grade(cell, "homework", "homework", "ana")
            grade.manual_score, grade.needs_manual_grade = 0.25, False
        book.db.commit()
    sam = Marker.at(course, "homework").open("student?id=ben")
    sam.send("scores", {f"manual_score:homework/{cell}": "0.25" for cell in named})
    assert flagged() == ["cy"]
    for cell in named:
        sam.open(f"task?cell=homework/{cell}").send("group", {"agree": "yes"})
    assert flagged() == []
    sam.undo()
    assert flagged() == ["cy"]


def test_unnamed_mistakes_group_by_behaviour_and_keep_their_score_through_new_cases(course):
    head = "def cost_lin(theta, X, y):\n    "
    bodies = {"ana": "return 7.0 + len(X)", "ben": "rows = X.shape[0]\n    return rows + 7.0", "cy": "return 9.0"}
    notebooks = {id: solved(cost_lin=head + body) for id, body in bodies.items()}
    notebooks["dee"] = notebooks["ana"]
    course.run("grade", "prelab", course.put("in", {f"{id}.ipynb": as_file(each) for id, each in notebooks.items()}))
    assert "unnamed, all alike" in (course.root / "reports/prelab/index.html").read_text()
    sam = Marker.at(course, "prelab").open("task?cell=prelab/test_cost_lin")
    assert sorted(sam.reads(".members a").split()) == ["ana", "ben", "dee"]
    assert "→" in sam.reads(".reference")
    sam.send("group", {"score": "0.1"})
    assert sam.get("reference-plot?cell=prelab/test_scatter").body.startswith(b"\x89PNG")

    with (course.root / "reports/prelab/similar.csv").open() as file:
        assert [row[:2] for row in csv.reader(file)] == [["student_a", "student_b"], ["ana", "dee"]]
    assert "def cost_lin" in sam.open("similar").reads("mark")
    assert "Every pair has been looked at" in sam.send("compared").open("similar").reads()
    assert "rare" not in course.page("ana") + str(course.grades())

    tasks = course.root / "solutions/prelab/tasks.py"
    more = "\n\ncost_lin.cases(lambda rng: [{'theta': np.ones((1, 2)), 'X': np.ones((3, 2)), 'y': np.ones(3)}])\n"
    tasks.write_text(tasks.read_text() + more)
    assert "Ran 4 of 4" in course.run("grade", "prelab")
    assert [row["cost_lin"] for row in course.grades().values()] == ["0.1", "0.1", "0.0", "0.1"]


def test_a_course_of_the_first_release_opens_on_the_desk(office, first_release):
    files = {"ana/a.ipynb": work(1), "ana/b.ipynb": work(2), "ben.ipynb": work(0)}
    first_release(office.root, "grade", "alpha", office.put("in", files))
    totals = office.totals()
    sam = Marker.at(office).open("/")
    assert "Several notebooks" in sam.open().reads()
    sam.agree().open("task?cell=alpha/test_alpha").open("student?id=ben").send("scores", {SCORE: "5"})
    assert (office.totals(), office.flagged()) == (totals | {"ben": 5}, {})
    assert (office.grade(), office.flagged()) == (totals | {"ben": 5}, {})


@pytest.mark.parametrize(("moment", "score"), [("before the commit", 1), ("before the feedback", 10)])
def test_a_kill_leaves_a_whole_change_or_none(office, moment, score):
    office.grade({"ana.ipynb": work(1)})
    script = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{KILLED}"
    assert subprocess.run([sys.executable, "-c", script, moment], cwd=office.root).returncode == 9
    sam = Marker.at(office).open("changes")
    assert ("scored 10" in sam.reads()) == (score == 10)
    sam.site.desk.publisher.wait()
    assert (office.totals(), in_nbgrader(office, "ana")[0]) == ({"ana": score}, score)
    assert f"{score} / 1000" in office.page("ana", "alpha")


def test_changes_beside_a_running_grade_are_all_kept(office):
    office.grade({f"s{number}.ipynb": work(number) for number in range(1, 7)})
    sam = Marker.at(office).open()
    command = office.command("housefit", "grade", "alpha", "--force")
    with subprocess.Popen(command, cwd=office.root) as grading:
        saved, turns = {}, count()
        while grading.poll() is None or len(saved) < 6:
            turn = next(turns)
            id, score = f"s{turn % 6 + 1}", 100 + turn % 800
            sam.open(f"student?id={id}").send("scores", {SCORE: str(score)})
            saved[id] = score
    assert (grading.returncode, office.totals()) == (0, saved)
