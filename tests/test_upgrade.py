"""A course that release 0.1.0 made, with the handouts that it gave out."""

import json

import pytest
from support import HALF_MISSING, NAMES, ROOT, Sandbox, answer_set, cell, handout, place, text, tree

from housefit.files import read_folder
from housefit.samples import as_file, filled_in


@pytest.fixture
def old(tmp_path, first_release):
    first_release(tmp_path, "init", "course")
    return Sandbox(tmp_path / "course", copies=False)


@pytest.mark.slow
def test_an_upgraded_course_keeps_its_marks_and_grades_its_old_handouts(old, first_release):
    first_release(old.root, "release")
    for name in NAMES:
        right = filled_in(handout(name, old.root), answer_set(name)["base"])
        wrong = filled_in(right, {"cost_lin": HALF_MISSING, "transpose": "", "predictions": ""})
        old.put(f"in-{name}", {"ana.ipynb": as_file(right), "ben.ipynb": as_file(wrong)})
    first_release(old.root, "grade", "prelab", "in-prelab")
    assert old.totals() == {"ana": 2, "ben": 1.75}

    assert "Upgraded homework" in old.run("upgrade")
    old.run("release")
    assert "Ran 2 of 2" in old.run("grade", "prelab")
    old.run("grade", "homework", "in-homework")
    assert (old.totals(), old.totals("homework")) == ({"ana": 2, "ben": 1.75}, {"ana": 10, "ben": 8.5})
    assert {(row["status"], row["notes"]) for name in NAMES for row in old.grades(name).values()} == {("graded", "")}
    assert "Hint 1" not in (old.root / "feedback/ana/homework/homework.html").read_text()


@pytest.mark.slow
def test_an_old_assignment_is_pointed_to_the_upgrade_which_keeps_what_it_replaces(old):
    old.put("in", {"ana.ipynb": as_file(handout())})

    def own_changes(notebook):
        cell(notebook, "task_scatter")["source"] = "### Our own words"
        notebook["cells"].insert(place(notebook, "cost_lin"), text("See our slides.") | {"id": "ours"})
        notebook["cells"].remove(cell(notebook, "peek"))

    old.edit_source(own_changes)
    old.put("solutions/prelab", {"mistakes.py": "# ours"})
    before = tree(old.root)
    for command in (["release", "prelab"], ["grade", "prelab", "in"]):
        assert "housefit upgrade" in old.run(*command, status=2)
    assert not (old.root / "handins").exists()

    output = old.run("upgrade")
    assert "Kept your own version of these cells: task_scatter, ours." in output
    assert ("You had changed solutions/prelab/mistakes.py" in output, output.count("You had")) == (True, 1)
    after = tree(old.root)
    assert all(content in (after.get(path), after.get(f"replaced/1/{path}")) for path, content in before.items())
    upgraded, expected = (json.loads((root / "source/prelab/prelab.ipynb").read_bytes()) for root in (old.root, ROOT))
    own_changes(expected)
    assert {each["id"]: each["source"] for each in upgraded["cells"]} == {
        each["id"]: each["source"] for each in expected["cells"]
    }
    assert place(upgraded, "task_cost_lin") < place(upgraded, "ours") < place(upgraded, "cost_lin")
    assert after["solutions/overfitting.py"] == (ROOT / "solutions/overfitting.py").read_bytes()
    assert "up to date" in old.run("upgrade")


def test_a_course_with_its_sources_elsewhere_is_upgraded_there(old):
    (old.root / "source").rename(old.root / "masters")
    with (old.root / "nbgrader_config.py").open("a") as config:
        config.write('\nc.CourseDirectory.source_directory = "masters"\n')
    assert "You had changed" not in old.run("upgrade")
    assert not (old.root / "source").exists()
    assert read_folder(old.root / "masters").keys() == read_folder(ROOT / "source").keys()
