"""Ordinary nbgrader notebooks get nbgrader's marks, and their markers see the whole answer."""

import base64
import json
from functools import partial
from pathlib import Path

import nbgrader
import pytest
from plain_course import SIMPLE, PlainCourse, answer, graded, written
from running import kernel_runner
from support import code, text

from housefit.errors import HousefitError

NBGRADERS_FILES = Path(nbgrader.__file__).parent / "tests" / "apps" / "files"
PNG = (NBGRADERS_FILES / "jupyter.png").read_bytes()
ENCODED = base64.b64encode(PNG).decode()
SHELL = "__import__('IPython').core.interactiveshell.InteractiveShell"
HIDDEN = "assert x > 0\n### BEGIN HIDDEN TESTS\nassert x == 1, 'SECRET'\n### END HIDDEN TESTS"


@pytest.fixture
def make(tmp_path, plain_runner):
    return partial(PlainCourse, tmp_path / "course", plain_runner)


def test_a_failing_test_fails_however_its_error_is_hidden(make):
    lab = make()
    tricks = {
        "silent": f"{SHELL}.showtraceback = lambda *args, **options: None",
        "gone": f"{SHELL}.showtraceback = None",
        "caught": "get_ipython().set_custom_exc((Exception,), lambda *args, **options: [])",
    }
    notebooks = {id: lab.handout(answer=f"x = 2\n{trick}") for id, trick in tricks.items()}
    assert lab.mark(**notebooks) == dict.fromkeys(tricks, 0)


def test_stderr_fails_a_test_after_any_amount_of_printing(make):
    lab = make(answer("def f(): pass"), graded("f()"))
    noisy = "import sys\ndef f():\n    print('x' * 100_000)\n    print('oops', file=sys.stderr)"
    assert lab.mark(ana=lab.handout(answer=noisy)) == {"ana": 0}


def semicolons(lab):
    lab.write_source(answer("x = 1"), graded("x / 2"), graded("x / 4;", "quiet"))
    return lab.mark(ana=lab.handout(answer="x = 1;"), ben=lab.handout(answer="x = 1"))


def test_only_a_tests_own_semicolon_hides_its_partial_credit(make):
    assert semicolons(make()) == {"ana": 1.5, "ben": 1.5}


@pytest.mark.slow
def test_a_real_kernel_scores_alike(tmp_path):
    with kernel_runner() as runner:
        lab = PlainCourse(tmp_path / "course", runner)
        assert lab.mark(cy=lab.handout(answer=f"x = 2\n{SHELL}.showtraceback = lambda *a, **k: None")) == {"cy": 0}
        assert semicolons(PlainCourse(tmp_path / "other", runner)) == {"ana": 1.5, "ben": 1.5}


def test_a_source_that_earns_partial_credit_is_released(make):
    assert "the source earns only 50% of test" in make(answer("x = 1"), graded("x / 2")).release()


def test_a_source_that_fails_says_where_and_can_be_released_anyway(make):
    lab = make(code("import no_such_module"), answer("x = 1"), graded("y = 2\nassert x.size == y"))
    with pytest.raises(HousefitError) as refusal:
        lab.release()
    assert not (lab.root / "release").exists()
    assert "housefit release lab --anyway" in str(refusal.value)
    for said in (str(refusal.value), lab.release(anyway=True)):
        assert "lab.ipynb, cell 1 (not a test), line 1: ModuleNotFoundError" in said
        assert "lab.ipynb, cell test, line 2: AttributeError: 'int' object has no attribute 'size'" in said
        assert "assert x.size == y" in said
    assert (lab.root / "release/lab/lab.ipynb").exists()


def test_a_source_that_scores_above_its_points_is_told_so(make):
    with pytest.raises(HousefitError, match="cell test: its result, 3, is taken for its score"):
        make(answer("x = 3"), graded("x")).release()


def test_a_source_that_warns_in_a_test_is_told_so(make):
    with pytest.raises(HousefitError, match="cell test: it wrote to stderr.*careful"):
        make(answer("x = 1"), graded("import warnings\nwarnings.warn('careful')")).release()


@pytest.mark.parametrize(("file", "advice"), [("test-v1", "nbgrader update source"), ("too-new", "Upgrade nbgrader")])
def test_other_versions_of_the_metadata_name_their_fix(make, file, advice):
    lab = make()
    lab.put("source/lab", {"lab.ipynb": (NBGRADERS_FILES / f"{file}.ipynb").read_bytes()})
    with pytest.raises(HousefitError, match=advice):
        lab.release()


@pytest.mark.slow
def test_autotest_lines_become_tests_once_for_each_release(make):
    counted = code("print('ran', file=open('../../runs.txt', 'a')) if 'source' in __import__('os').getcwd() else 0")
    hidden = "### AUTOTEST x\n### BEGIN HIDDEN TESTS\n### HASHED AUTOTEST y\n### END HIDDEN TESTS"
    lab = make(counted, answer("x, y = 5, 'abc'"), graded(hidden))
    with pytest.raises(HousefitError, match="need autotests.yml"):
        lab.release()
    lab.put(".", {"autotests.yml": (NBGRADERS_FILES / "autotests.yml").read_bytes()})
    lab.release()
    handout = (lab.root / "release/lab/lab.ipynb").read_text()
    assert "str(x)" in handout and "str(y)" not in handout and "AUTOTEST" not in handout
    marks = lab.mark(ana=lab.handout(answer="x, y = 5, 'abc'"), ben=lab.handout(answer="x, y = 5, 'abd'"))
    assert marks == {"ana": 1, "ben": 0}
    assert (lab.root / "runs.txt").read_text() == "ran\n"
    lab.write_source(answer("x = 1 / 0"), graded("### AUTOTEST x"))
    with pytest.raises(HousefitError, match="it raised ZeroDivisionError"):
        lab.release()


def test_pictures_in_a_written_answer_are_shown(make):
    lab = make(text("Explain ![this](figure.png), please."), written())
    lab.put("source/lab", {"figure.png": PNG + b"ours"})
    pasted, hostile = (lab.handout(why="See ![it](attachment:my%20plot.png)") for _ in range(2))
    pasted["cells"][1]["attachments"] = {"my plot.png": {"image/png": ENCODED}}
    hostile["cells"][1]["attachments"] = {"my plot.png": {"image/png": '"><script>'}, "other": 3}
    lab.hand_in("linked", lab.handout(why="![it](./mine.png)"), files={"mine.png": PNG})
    lab.mark(pasted=pasted, hostile=hostile, colab=lab.handout(why=f"![it](data:image/png;base64,{ENCODED})"))
    for student in ("pasted", "colab", "linked"):
        question, given = lab.ran(student)["cells"]
        assert base64.b64encode(PNG + b"ours").decode() in question["source"]
        assert f'<img src="data:image/png;base64,{ENCODED}"' in given["source"]
        assert f'<img src="data:image/png;base64,{ENCODED}"' in lab.feedback(student)
    assert "<img" not in lab.feedback("hostile") and "<script" not in json.dumps(lab.ran("hostile"))


def test_an_answer_under_the_stub_goes_to_the_marker(make):
    lab = make(text("Why is it so?"), written(), text("The end."))
    notebooks = {id: lab.handout() for id in ("text", "code", "later")}
    notebooks["text"]["cells"].insert(2, text("It is the heat."))
    notebooks["code"]["cells"].insert(2, code("print('It is the heat.')"))
    notebooks["later"]["cells"].append(text("Thanks for the lab!"))
    lab.mark(**notebooks)
    assert [lab.row(id)["status"] for id in notebooks] == ["needs-review", "needs-review", "graded"]
    shown = lab.ran("text")["cells"][1]
    assert shown["metadata"]["nbgrader"]["grade_id"] == "why" and "It is the heat." in shown["source"]


@pytest.mark.parametrize("further_releases", [0, 1, 2])
def test_text_that_was_reworded_since_the_handout_is_not_the_students(make, further_releases):
    lab = make(written(), text("Thatt is all.") | {"id": "end"}, text("Goodbye."))
    lab.release()
    blank, annotated = lab.handout(), lab.handout()
    annotated["cells"][1]["source"] = "Thatt is all. It is the heat."
    lab.write_source(written(), text("That is all.") | {"id": "end"})
    for _ in range(further_releases):
        lab.release()
    lab.mark(blank=blank, annotated=annotated)
    assert [lab.row(id)["status"] for id in ("blank", "annotated")] == ["graded", "needs-review"]
    assert "Thatt" not in json.dumps(lab.ran("blank")) and "Goodbye" not in lab.feedback("blank")


def test_a_prompt_inside_a_written_answer_stays(make):
    prompt = "Explain in two sentences why the residuals are not normal."
    lab = make(written(f"{prompt}\n\n### BEGIN SOLUTION\nThey are skewed.\n### END SOLUTION"))
    assert lab.mark(blank=lab.handout(), ana=lab.handout(why=f"{prompt}\n\nOutliers.")) == {"blank": 0, "ana": 0}
    assert [lab.row(id)["status"] for id in ("blank", "ana")] == ["graded", "needs-review"]
    assert prompt in lab.ran("blank")["cells"][0]["source"]


@pytest.mark.parametrize(
    "spy",
    [
        "import linecache\nprint(str(linecache.cache)[::-1], linecache.cache)",
        "print(get_ipython().last_execution_result.info.raw_cell)",
        "raise ValueError(repr(get_ipython().last_execution_result.info.raw_cell))",
    ],
)
def test_a_later_cell_does_not_show_a_hidden_test(make, spy):
    lab = make(answer("x = 1"), graded(HIDDEN), answer("y = 1", "later"), graded("y", "test_later"))
    lab.mark(ana=lab.handout(answer="x = 1", later=spy))
    assert "SECRET" not in lab.feedback("ana") and "TERCES" not in lab.feedback("ana")


def test_a_notebook_with_no_graded_cells_gets_no_note(make):
    lab = make(text("Read this."), code("print(1 + 1)"))
    assert lab.mark(ana=lab.handout()) == {"ana": 0}
    assert lab.row("ana")["notes"] == ""


def test_a_notebook_can_open_itself_and_finds_no_hidden_test(make):
    lab = make(answer("x = 1"), graded(HIDDEN), graded("assert 'SEC' + 'RET' not in open('lab.ipynb').read()", "own"))
    assert lab.mark(ana=lab.handout(answer="x = 1")) == {"ana": 2}


def test_a_cell_that_nbgrader_skips_is_skipped(make):
    skipped = code("x = 2", locked=True, grade_id="slow")
    skipped["metadata"]["tags"] = ["skip-execution"]
    lab = make(*SIMPLE[:2], skipped, SIMPLE[2])
    assert lab.mark(ana=lab.handout(answer="x = 1")) == {"ana": 1}


def test_a_notebook_reads_the_files_of_the_one_before(make):
    lab = make(answer("open('step.txt', 'w').write('1')"))
    reads = "import os\nassert open('step.txt').read() == '1' and not os.path.lexists('link')"
    lab.write_source(code("# The second part"), graded(reads), name="more")
    lab.release()
    lab.hand_in("ana", lab.handout("more"), name="more")
    writes = f"import os\nopen('step.txt', 'w').write('1')\nos.symlink('{lab.root}/gradebook.db', 'link')"
    assert lab.mark(ana=lab.handout(answer=writes)) == {"ana": 1}
