"""A term from the command line: grading, lateness, regrading and marks given by hand."""

import subprocess

import pytest
from support import blank, cell, code, right, tree, wrong

from housefit.course import Course
from housefit.files import as_zip


def by_hand(course, student, test, score=None, comment=None):
    """What Formgrader does when a score or a comment is typed in."""
    with course.gradebook() as book:
        if score is not None:
            grade = book.find_grade(f"test_{test}", "prelab", "prelab", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(test, "prelab", "prelab", student).manual_comment = comment
        book.db.commit()


def test_a_class_is_graded_around_a_file_that_is_not_a_notebook(course):
    files = {"ana.ipynb": right(), "ben.ipynb": wrong(), "cy.ipynb": blank(), "dee.ipynb": b"%PDF-1.4"}
    course.put(".", {"class.zip": as_zip(files), "roster.csv": "id\nana\nben\ncy\ndee\neve\n"})
    output = course.run("grade", "prelab", "class.zip", "--roster", "roster.csv", status=1)
    assert "dee.ipynb is a PDF" in output
    assert (course.root / "reports/prelab/grades.csv").read_text().splitlines()[:3] == [
        "student,total,max,scatter,cost_lin,grad_lin,cost_plot,fit_plot,late_penalty,status,mistakes,notes",
        "ana,2.0,2.0,0.5,0.25,0.25,0.5,0.5,0.0,graded,,",
        "ben,1.75,2.0,0.5,0.0,0.25,0.5,0.5,0.0,graded,cost_lin:half-missing,",
    ]
    assert [(row["total"], row["status"]) for row in course.grades().values()][2:] == [
        ("0.0", "graded"),
        ("", "no-mark"),
        ("", "missing"),
    ]
    with course.gradebook() as book:
        assert {each.student.id: each.score for each in book.assignment_submissions("prelab")} == {
            "ana": 2,
            "ben": 1.75,
            "cy": 0,
        }
    assert set(files.values()) <= set(tree(course.root / "handins").values())
    assert "exactly twice" in course.page("ben")
    assert "not a zero" in course.page("dee")

    before = tree(course.root / "feedback") | tree(course.root / "reports")
    assert "Ran 0 of 4" in course.run("grade", "prelab", "class.zip", status=1)
    assert "Ran 3 of 4" in course.run("grade", "prelab", "class.zip", "--force", "--jobs", 1, status=1)
    assert tree(course.root / "feedback") | tree(course.root / "reports") == before


@pytest.mark.slow
def test_lateness(course):
    times = {
        "early": "2027-02-01 23:59",
        "grace": "2027-02-02 05:05:00 UTC",
        "late": "2027-02-02T21:30:00-0800",
        "later": "2027-03-01 10:00",
    }
    files = {f"{id}/prelab/timestamp.txt": time for id, time in times.items()}
    course.put("submitted", files | {f"{id}/prelab/prelab.ipynb": right() for id in (*times, "untimed")})
    course.run("grade", "prelab")
    assert set(course.totals().values()) == {2}
    ran = tree(course.root / "autograded")

    output = course.run(
        "due",
        "prelab",
        "2027-02-01 23:59",
        "--timezone",
        "America/New_York",
        "--grace",
        10,
        "--per-day",
        "10%",
        "--cap",
        0.5,
    )
    assert course.totals() == {"early": 2, "grace": 2, "late": 1.6, "later": 1, "untimed": 2}
    assert "late: 2 -> 1.6 (-0.4)" in output
    assert "late penalty is 0.4" in course.page("late")

    course.run("extend", "prelab", "late", "--days", 1)
    course.run("extend", "prelab", "newcomer", "--until", "2027-03-02")
    course.run("due", "prelab", "--timezone", "Europe/London")
    assert course.totals() == {"early": 2, "grace": 1.8, "late": 1.8, "later": 1, "untimed": 2}
    assert tree(course.root / "autograded") == ran

    course.run(
        "grade",
        "prelab",
        course.put("in", {"newcomer/prelab.ipynb": right(), "newcomer/timestamp.txt": "2027-03-01 10:00"}),
    )
    assert course.totals()["newcomer"] == 2
    with course.gradebook() as book:
        assert book.find_submission("prelab", "later").late_submission_penalty == 1
        assert book.find_submission("prelab", "newcomer").total_seconds_late == 0
    course.run("due", "prelab", "none")
    assert set(course.totals().values()) == {2}


@pytest.mark.slow
def test_regrading(course):
    course.run("grade", "prelab", course.put("in", {"ana.ipynb": right(), "ben.ipynb": wrong()}))
    by_hand(course, "ben", "cost_lin", 0.2, "Close: <b>see</b> me")

    def more_points_and_other_words(notebook):
        cell(notebook, "test_scatter")["metadata"]["nbgrader"]["points"] = 1.5
        cell(notebook, "task_scatter")["source"] = "### Draw it\nNew wording."

    course.edit_source(more_points_and_other_words)
    output = course.run("grade", "prelab")
    assert "Ran 0 of 2" in output
    assert "ana: 2 -> 3 (+1)" in output
    assert course.totals() == {"ana": 3, "ben": 2.95}
    assert "Close: &lt;b&gt;see" in course.page("ben")
    assert "New wording" in course.page("ben")
    assert "Close: <b>see</b> me" in course.grades()["ben"]["notes"]

    added = code("assert len(costs) > 100", grade=True, locked=True, grade_id="test_history", points=1) | {
        "id": "added"
    }
    course.edit_source(lambda notebook: notebook["cells"].append(added))
    course.run("release", "prelab")
    assert "Ran 2 of 2" in course.run("grade", "prelab")
    assert course.totals() == {"ana": 4, "ben": 3.95}

    reference = course.root / "solutions/prelab/tasks.py"
    reference.write_text(reference.read_text().replace("errors @ X / len(X)", "errors @ X"))
    assert "ana: 4 -> 3.75 (-0.25)" in course.run("grade", "prelab")

    assert "Ran 1 of 2" in course.run("grade", "prelab", course.put("again", {"ben.ipynb": right()}))
    ben = course.grades()["ben"]
    assert (ben["cost_lin"], ben["status"]) == ("0.2", "needs-review")
    assert "older attempt" in ben["notes"]
    by_hand(course, "ben", "cost_lin", 0.25)
    course.run("feedback", "prelab")
    assert (course.grades()["ben"]["cost_lin"], course.grades()["ben"]["status"]) == ("0.25", "graded")

    course.edit_source(lambda notebook: notebook["cells"].pop())
    course.run("grade", "prelab")
    assert course.totals() == {"ana": 2.75, "ben": 2.75}


@pytest.mark.slow
def test_a_cell_with_marks_given_by_hand_is_not_dropped(course):
    course.run("grade", "prelab", course.put("in", {"ana.ipynb": right()}))
    by_hand(course, "ana", "train", comment="Neat")
    course.edit_source(lambda notebook: cell(notebook, "train")["metadata"]["nbgrader"].update(grade_id="training"))
    assert "given by hand" in course.run("grade", "prelab", status=2)
    with course.gradebook() as book:
        assert book.find_comment("train", "prelab", "prelab", "ana").comment == "Neat"


def test_a_handout_from_before_a_fix_still_grades(course):
    def fix(notebook):
        cell(notebook, "add_ones")["source"] = (
            "train_X = np.insert(train_x, 0, 1, axis=1)\ntest_X = np.insert(test_x, 0, 1, axis=1)"
        )

    course.edit_source(fix)
    course.run("grade", "prelab", course.put("in", {"ana.ipynb": right()}))
    assert (course.totals(), course.grades()["ana"]["notes"]) == ({"ana": 2}, "")


@pytest.mark.slow
def test_a_fault_of_ours_is_no_zero_and_is_tried_again(course):
    rules = course.root / "source/prelab/selfcheck/fit_plot.py"
    sound = rules.read_text()
    rules.write_text(sound.replace("MOST = 0.97", "MOST = None"))
    course.run("grade", "prelab", course.put("in", {"ana.ipynb": right()}), status=1)
    assert (course.totals(), course.grades()["ana"]["status"]) == ({"ana": None}, "no-mark")
    assert "Ran 1 of 1" in course.run("grade", "prelab", status=1)


@pytest.mark.slow
def test_a_second_grader_waits(course):
    folder = course.put("in", {"ana.ipynb": right()})
    with Course(course.root).locked():
        second = subprocess.Popen(
            course.command("housefit", "grade", "prelab", folder),
            cwd=course.root,
            stderr=subprocess.PIPE,
            text=True,
        )
        assert "Waiting" in second.stderr.readline()
        assert not (course.root / "gradebook.db").exists()
    second.communicate()
    assert course.totals() == {"ana": 2}


def test_wrong_calls_say_what_is_wrong(course):
    assert "homework, overfitting, prelab" in course.run("grade", "lab", status=2)
    assert "does not exist" in course.run("grade", "prelab", "nowhere.zip", status=2)
    assert "10%" in course.run("due", "prelab", "--per-day", 10, status=2)
    assert "twice" in course.run("due", "prelab", "2027-10-31 02:30 Europe/Berlin", status=2)
    assert "already holds" in course.run("init", ".", status=2)
    course.put(".", {"housefit.toml": "[limits]\ncell_second = 3"})
    assert "cell_seconds" in course.run("grade", "prelab", status=2)
