"""Adopting housefit in an nbgrader course, and what Formgrader's buttons then show."""

import json
import os
import subprocess
import sys

import pytest
from plain_course import SIMPLE, PlainCourse, written
from support import ACTIVATED, needs_isolation

from housefit import adopting
from housefit.child_command import run_housefit
from housefit.desk.desk import Desk
from housefit.errors import HousefitError

# The buttons call these methods, and show what they return.
PRESS = """
import json, sys
sys.modules["rfc3987_syntax"] = None  # slow to load
from nbgrader.apps import NbGraderAPI
from nbgrader.apps.baseapp import NbGrader
app = NbGrader()
app.initialize([])
api = NbGraderAPI(app.coursedir, parent=app)
print(json.dumps([getattr(api, name)(*arguments) for name, *arguments in json.loads(sys.argv[1])]))
"""
EXCHANGE = "c.CourseDirectory.course_id = 'stats'\nc.Exchange.root = 'exchange'\n"
RECEIPT = {"timestamp.txt": "2027-02-01 11:00:00.000000 UTC"}


def press(lab, *buttons):
    command = [sys.executable, "-c", PRESS, json.dumps(buttons)]
    return json.loads(subprocess.check_output(command, cwd=lab.root, env=ACTIVATED, stderr=subprocess.DEVNULL))


def adopt(lab):
    with lab.course.locked():
        return "\n".join(adopting.adopt(lab.course))


@pytest.mark.parametrize("config", [b"", b"# Ours\nc.Execute.timeout = 5\n", b"c.Execute.timeout = 5\r\n"])
def test_going_back_restores_the_config(tmp_path, config):
    lab = PlainCourse(tmp_path, None, config=config)
    assert "Added 4 settings" in adopt(lab)
    assert lab.course.config.Autograde.exporter_class == "housefit.nbgrader_steps.Autograde"
    assert "already" in adopt(lab)
    adopting.give_back(lab.course)
    assert (tmp_path / "nbgrader_config.py").read_bytes() == config


def test_another_exchange_keeps_its_own_step(tmp_path):
    lab = PlainCourse(tmp_path, None, config="c.ExchangeFactory.release_feedback = 'theirs.Step'")
    adopt(lab)
    assert lab.course.config.ExchangeFactory.release_feedback == "theirs.Step"


def test_a_course_that_cannot_be_read_is_not_adopted(tmp_path):
    lab = PlainCourse(tmp_path, None)
    lab.edit_source(lambda notebook: notebook["metadata"]["kernelspec"].update(language="R"), "lab")
    with pytest.raises(HousefitError, match="source/lab/lab.ipynb: housefit grades Python notebooks, and this is R"):
        adopt(lab)
    assert (tmp_path / "nbgrader_config.py").read_bytes() == b""


@pytest.mark.slow
def test_a_failure_is_told_from_no_mark_whatever_is_printed(tmp_path):
    lab = PlainCourse(tmp_path, None)
    lab.put("submitted/pdf/lab", {"housefit: lab.pdf": "%PDF-1.4"})
    done = run_housefit(["grade", "--no-isolation", "lab"], lab.root)
    assert (done.status, done.failure) == (1, None) and "housefit: lab.pdf" in done.output

    lab.put(".", {"nbgrader_config.py": "c.CourseDirectory.feedback_directory = 'taken'", "taken": "by a file"})
    done = run_housefit(["feedback", "lab"], lab.root)
    assert done.status == 1 and "Nothing is lost" in done.failure


def test_a_command_that_cannot_start_or_is_killed_has_failed(tmp_path):
    lab = PlainCourse(tmp_path, None)
    assert "invalid choice: 'garde'" in run_housefit(["garde"], lab.root).failure
    desk = Desk(lab.root, no_isolation=True)
    lab.put(".", {"nbgrader_config.py": f"import os\nif os.getpid() != {os.getpid()}: os.kill(os.getpid(), 9)"})
    with pytest.raises(HousefitError, match="It could not be graded: housefit was stopped by signal 9"):
        desk.grade("lab", ["ana"])


@pytest.mark.slow
@needs_isolation
def test_every_button_after_adopting_in_the_middle_of_a_term(tmp_path):
    lab = PlainCourse(tmp_path / "course", None, *SIMPLE, written(), config=EXCHANGE)
    for folder in ("exchange", "source/empty"):
        (lab.root / folder).mkdir()
    for student in ("ana", "ben", "lms"):
        receipt = {} if student == "lms" else RECEIPT | {"submission_secret.txt": student}
        lab.hand_in(student, lab.handout(answer="x = 1", why="It is so."), files=receipt)
    lab.put("submitted/pdf/lab", {"lab.pdf": "%PDF-1.4"})
    assert all(each["success"] for each in press(lab, ["generate_assignment", "lab"], ["autograde", "lab", "ana"]))
    with lab.gradebook() as book:
        book.find_grade("why", "lab", "lab", "ana").manual_score = 0.5
        book.db.commit()

    assert "housefit grade lab" in lab.run("adopt")
    *done, feedback, pdf, empty = dialogs = press(
        lab,
        ["generate_assignment", "lab"],
        ["release_assignment", "lab"],
        ["collect", "lab"],
        ["unrelease", "lab"],
        ["autograde", "lab", "ana"],
        ["autograde", "lab", "lms"],
        ["generate_feedback", "lab"],
        ["release_feedback", "lab"],
        ["autograde", "lab", "pdf"],
        ["generate_assignment", "empty"],
    )
    assert all(each["success"] for each in (*done, feedback)), dialogs
    assert not [each for each in dialogs if "error" in each or "exporter_class" in each.get("log", "")]
    assert not pdf["success"] and pdf["log"] == "[ERROR] No mark for pdf: lab.pdf is a PDF, not a notebook\n"
    assert not empty["success"] and empty["log"] == "[ERROR] source/empty has no notebook yet. Add one.\n"
    assert "No mark yet, so not released: ben, pdf" in feedback["log"]
    assert "for an LMS), so not released: lms" in feedback["log"]
    (page,) = (lab.root / "exchange/stats/feedback").iterdir()
    assert "1.5 / 2" in page.read_text(encoding="utf-8")
    assert "CourseDirectory.db_url" in lab.nbgrader("autograde", "lab", "--db=sqlite:///other.db", status=1)

    lab.run("adopt", "--undo")
    assert all(each["success"] for each in press(lab, ["autograde", "lab", "ana"], ["generate_feedback", "lab"]))
    with lab.gradebook() as book:
        assert [book.find_submission("lab", student).score for student in ("ana", "lms")] == [1.5, 1]
