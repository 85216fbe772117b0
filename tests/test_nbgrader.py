"""nbgrader's own commands, with our config and without it."""

import getpass
import json
import shutil
import subprocess

import pytest
from support import (
    ACTIVATED,
    BIN,
    Sandbox,
    blank,
    code,
    hidden_size,
    needs_isolation,
    notebook_of,
    right,
    solved,
    text,
    tree,
    wrong,
)

from housefit.samples import as_file, filled_in

pytestmark = [pytest.mark.slow, needs_isolation]


def scores(course, name):
    with course.gradebook() as book:
        return {
            (submission.student.id, notebook.name, grade.name): grade.auto_score
            for submission in book.assignment_submissions(name)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def test_nbgraders_commands_give_what_ours_give(course, tmp_path):
    theirs = Sandbox(tmp_path / "theirs")
    spy = solved(scatter=f"open('{theirs.root}/solutions/prelab/tasks.py')\nplt.scatter(x, y)")
    files = {"ana": right(), "ben": b"\xef\xbb\xbf" + wrong(), "cy": blank(), "spy": as_file(spy)}
    for each in (course, theirs):
        each.put("submitted", {f"{id}/prelab/prelab.ipynb": data for id, data in files.items()})
    course.run("release", "prelab")
    course.run("grade", "prelab")
    theirs.nbgrader("generate_assignment", "prelab")
    theirs.nbgrader("autograde", "prelab", "--student", "ben")
    assert theirs.totals() == {"ana": None, "ben": 1.75, "cy": None, "spy": None}
    theirs.nbgrader("autograde", "prelab")
    shutil.rmtree(theirs.root / "feedback")
    theirs.nbgrader("generate_feedback", "prelab")
    assert tree(theirs.root / "release") == tree(course.root / "release")
    assert theirs.totals() == {"ana": 2, "ben": 1.75, "cy": 0, "spy": 1.5}
    assert scores(theirs, "prelab") == scores(course, "prelab")
    assert theirs.page("ben") == course.page("ben")


def test_without_our_config_hidden_tests_judge_on_the_spot(course):
    (course.root / "nbgrader_config.py").unlink()
    course.nbgrader("generate_assignment", "prelab")
    by_size = (
        "def cost_lin(theta, X, y):\n"
        f"    return np.mean((X @ theta.ravel() - y.ravel()) ** 2) / 2 + (len(y) == {hidden_size()})"
    )
    files = {"ana": right(), "ben": as_file(solved(cost_lin=by_size)), "cy": blank()}
    course.put("submitted", {f"{id}/prelab/prelab.ipynb": data for id, data in files.items()})

    def totals():
        course.nbgrader("autograde", "prelab", "--force")
        return {id: sum(score for key, score in scores(course, "prelab").items() if key[0] == id) for id in files}

    assert totals() == {"ana": 2, "ben": 1.75, "cy": 0}
    for folder in ("solutions", "submitted/ben", "submitted/cy"):
        shutil.rmtree(course.root / folder)
    assert totals()["ana"] == 0


def test_a_missing_step_stops_nbgrader_before_any_code_runs(course):
    config = course.root / "nbgrader_config.py"
    config.write_text(config.read_text().replace("housefit.nbgrader_steps", "not_installed"))
    course.put("submitted/ana/prelab", {"prelab.ipynb": right()})
    assert "not_installed" in course.nbgrader("autograde", "prelab", status=1)
    assert not (course.root / "autograded").exists()


def test_validate_fails_when_a_self_check_does(course):
    course.run("release", "prelab")
    course.put("release/prelab", {"right.ipynb": right(), "wrong.ipynb": wrong()})
    assert "Success" in course.nbgrader("validate", "release/prelab/right.ipynb")
    output = " ".join(course.nbgrader("validate", "release/prelab/wrong.ipynb").split())
    assert "FAILED ON 1 CELL" in output
    assert "exactly twice" in output


def test_the_exchange_from_release_to_feedback(course, tmp_path):
    home = tmp_path / "student"
    home.mkdir()

    def student(*arguments):
        options = [
            f"--Exchange.root={course.root}/exchange",
            f"--Exchange.cache={home}/cache",
            "--course=housefit",
        ]
        subprocess.run([BIN / "nbgrader", *arguments, *options], cwd=home, env=ACTIVATED, check=True)

    course.run("release", "prelab")
    course.nbgrader("release_assignment", "prelab")
    student("fetch_assignment", "prelab")
    (home / "prelab/prelab.ipynb").write_bytes(wrong())
    student("submit", "prelab")
    course.nbgrader("collect", "prelab")
    course.run("grade", "prelab")
    assert course.totals() == {getpass.getuser(): 1.75}
    course.nbgrader("release_feedback", "prelab")
    student("fetch_feedback", "prelab")
    (page,) = home.glob("prelab/feedback/*/prelab.html")
    assert "exactly twice" in page.read_text(encoding="utf-8")


def graded(source, id, points):
    return code(source, grade=True, locked=True, grade_id=id, points=points)


SOLUTION = "    ### BEGIN SOLUTION\n    {}\n    ### END SOLUTION"
ORDINARY = {
    "one": notebook_of(
        code("limit = 3"),
        code("from helper import offset", locked=True, grade_id="setup"),
        code("def square(n):\n" + SOLUTION.format("return n * n"), solution=True, grade_id="square"),
        graded(
            "assert square(2) == 4\n### BEGIN HIDDEN TESTS\nassert square(-31) == 961, 'SECRET'\n### END HIDDEN TESTS",
            "test_square",
            2,
        ),
        graded("sum(square(n) == n * n for n in range(offset, offset + limit))", "test_partly", 3),
        text("Because.", solution=True, grade=True, grade_id="why", points=1),
    ),
    "two": notebook_of(
        text(
            "Tidy up.\nBEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME",
            task=True,
            locked=True,
            grade_id="tidy",
            points=1,
        ),
        code(
            "def words():\n" + SOLUTION.format("return open('words.txt').read().split()"),
            solution=True,
            grade_id="words",
        ),
        graded("assert words() == ['a', 'b']", "test_words", 1.5),
    ),
}
WORDS = "def words():\n    return open('words.txt').read().split()"
ORDINARY_ANSWERS = {
    "right": {"square": "def square(n): return n ** 2", "why": "Since.", "words": WORDS},
    "partly": {"square": "def square(n): return 2 * n", "words": "def words(): return []"},
    "noisy": {
        "square": "import sys\ndef square(n):\n    print('x', file=sys.stderr)\n    return n * n",
        "words": WORDS,
    },
    "blank": {},
    "forgot-two": {"square": "def square(n): return n ** 2"},
}


def test_an_ordinary_assignment_gets_stock_nbgraders_marks(course, tmp_path):
    stock = Sandbox(tmp_path / "stock")
    (stock.root / "nbgrader_config.py").unlink()
    for each in (course, stock):
        each.put(
            "source/plain",
            {f"{name}.ipynb": as_file(notebook) for name, notebook in ORDINARY.items()}
            | {"helper.py": "offset = 0", "words.txt": "a b"},
        )
    course.run("release", "plain")
    stock.nbgrader("generate_assignment", "plain")
    for each in (course, stock):
        for id, answers in ORDINARY_ANSWERS.items():
            names = ["one"] if id == "forgot-two" else ORDINARY
            handouts = {name: json.loads((each.root / f"release/plain/{name}.ipynb").read_bytes()) for name in names}
            each.put(
                f"submitted/{id}/plain",
                {f"{name}.ipynb": as_file(filled_in(handout, answers)) for name, handout in handouts.items()}
                | {"words.txt": "theirs"},
            )
    course.run("grade", "plain")
    stock.nbgrader("autograde", "plain")
    assert scores(course, "plain") == scores(stock, "plain")
    assert course.totals("plain") == {"blank": 0, "forgot-two": 5, "noisy": 1.5, "partly": 2, "right": 6.5}
    assert "To be marked by hand: one/why, two/tidy" in course.grades("plain")["right"]["notes"]
    assert not [
        path
        for path, data in (tree(course.root / "feedback") | tree(course.root / "release/plain")).items()
        if b"SECRET" in data
    ]
