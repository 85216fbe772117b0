"""Each of nbgrader's settings is obeyed, or refused by name."""

import io
import os
import re
import subprocess
import sys
import zipfile
from functools import partial

import pytest
from nbgrader import converters, preprocessors
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from plain_course import PlainCourse, answer, graded
from support import ROOT, code, notebook_of, text
from traitlets.config import PyFileConfigLoader

from housefit import deadlines
from housefit.assignment import Assignment
from housefit.course import Course
from housefit.errors import HousefitError
from housefit.handout.bundle import gradescope_bundle
from housefit.judge.keys.answer_key import AnswerKey
from housefit.nbgrader_settings.loading import OLD_NAMES, STEPS
from housefit.nbgrader_settings.refusals import REFUSALS
from housefit.samples import as_file

RENAMED = "".join(f"c.CourseDirectory.{step}_directory = 'my/{step}s'\n" for step in STEPS)
BY_ASSIGNMENT = "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'"


@pytest.fixture
def make(tmp_path, plain_runner):
    return partial(PlainCourse, tmp_path / "course", plain_runner)


def configured(folder, config):
    (folder / "nbgrader_config.py").write_text(config)
    return Course(folder)


@pytest.mark.parametrize(
    "config",
    [
        RENAMED,
        BY_ASSIGNMENT,
        "c.CourseDirectory.source_directory = 'solutions'",
        "import os\nc.CourseDirectory.submitted_directory = os.path.abspath('../elsewhere')",
    ],
)
def test_folders_are_where_nbgrader_looks_for_them(make, config):
    lab = make(config=config)
    lab.put(lab.course.source("lab"), {"data.csv": "a,b\n1,2\n"})
    lab.release()
    assert lab.mark(ana=lab.handout(answer="x = 1")) == {"ana": 1}
    theirs = CourseDirectory(config=lab.course.config, root=str(lab.root))
    for step, student, file in (
        ("release", ".", "data.csv"),
        ("submitted", "ana", "lab.ipynb"),
        ("autograded", "ana", "lab.ipynb"),
        ("feedback", "ana", "lab.html"),
    ):
        assert (lab.root / theirs.format_path(getattr(theirs, f"{step}_directory"), student, "lab") / file).exists()
    assert Course.containing(lab.course.source("lab")).root == lab.root


def test_a_gradebook_elsewhere_is_used_from_any_folder(make):
    lab = make(config="c.CourseDirectory.db_url = 'sqlite:///db/marks.db'\nc.Exchange.course_id = 'stats'")
    lab.mark(ana=lab.handout(answer="x = 1"))
    assert not (lab.root / "gradebook.db").exists()
    with Gradebook(f"sqlite:///{lab.root}/db/marks.db", "stats") as book:
        assert (book.find_submission("lab", "ana").score, book.find_assignment("lab").course_id) == (1, "stats")


def test_earlier_spellings_mean_what_they_mean_to_nbgrader(tmp_path):
    for (section, old), new in OLD_NAMES.items():
        course = configured(tmp_path, f"c.{section}.{old} = 'chosen'")
        theirs = PyFileConfigLoader(str(tmp_path / "nbgrader_config.py")).load_config()
        NbGrader()._load_config(theirs)
        assert course.config.CourseDirectory == theirs.CourseDirectory == {new: "chosen"}


def test_jupyters_own_config_folder_is_read_first(tmp_path, monkeypatch):
    (tmp_path / "jupyter").mkdir()
    configured(tmp_path / "jupyter", RENAMED)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    course = configured(tmp_path, "c.CourseDirectory.release_directory = 'out'")
    assert (course.source("a"), course.release("a")) == (tmp_path / "my/sources/a", tmp_path / "out/a")


def test_a_root_elsewhere_is_refused_unless_it_is_another_machines(tmp_path):
    (tmp_path / "other").mkdir()
    configured(tmp_path, "c.CourseDirectory.root = 'other'")
    with pytest.raises(HousefitError, match="CourseDirectory.root is .*other"):
        Course.containing(tmp_path)
    configured(tmp_path, "c.CourseDirectory.root = '/home/nobody/course'")
    assert Course.containing(tmp_path).root == tmp_path


def test_a_students_config_file_is_never_run(make):
    lab = make()
    lab.hand_in("ana", lab.handout(), files={"nbgrader_config.py": "raise SystemExit"})
    assert Course.containing(lab.root / "submitted/ana/lab").root == lab.root


OWN_STEP = """
def stamp(notebook, resources):
    notebook.cells[0].source += " for " + resources["nbgrader"]["assignment"]
    return notebook, resources
"""
OWN_STYLE = """
import own_steps
c.IncludeHeaderFooter.header = "header.ipynb"
c.GenerateAssignment.IncludeHeaderFooter.footer = "header.ipynb"
c.ClearSolutions.begin_solution_delimeter, c.ClearSolutions.end_solution_delimeter = "ANSWER", "DONE"
c.ClearSolutions.code_stub = {"python": "x = ..."}
c.ClearHiddenTests.begin_test_delimeter, c.ClearHiddenTests.end_test_delimeter = "HIDE", "SHOW"
c.GenerateAssignment.preprocessors.append("own_steps.stamp")
"""


def test_the_handout_is_made_by_the_courses_own_settings(make, tmp_path):
    lab = PlainCourse(tmp_path / "course", None)
    lab.put(".", {"own_steps.py": OWN_STEP, "header.ipynb": as_file(notebook_of(text("Rules")))})
    cells = code("# ANSWER\nx = 1\n# DONE", solution=True, grade_id="answer"), graded("# HIDE\nassert x == 1\n# SHOW")
    lab = make(*cells, config=OWN_STYLE + RENAMED)
    lab.release()
    handout = ["Rules for lab", "x = ...", "", "Rules"]
    assert ["".join(cell["source"]) for cell in lab.handout()["cells"]] == handout
    assert lab.mark(ana=lab.handout(answer="x = 1"), ben=lab.handout()) == {"ana": 1, "ben": 0}

    zipfile.ZipFile(io.BytesIO(gradescope_bundle(lab.assignment("lab"), AnswerKey(), "visible"))).extractall(
        tmp_path / "g"
    )
    (bundled,) = Assignment(Course(tmp_path / "g/course"), "lab").masters
    assert [cell.source for cell in bundled.handout.cells] == handout


@pytest.mark.parametrize(
    ("config", "seconds"),
    [
        ("", 90),
        ("c.ExecutePreprocessor.timeout = 300", 300),
        ("c.Execute.timeout = 5\nc.ExecutePreprocessor.timeout = 300", 5),
        ("c.Execute.timeout = 5\nc.Autograde.Execute.timeout = 7", 7),
        ("c.Execute.timeout = None", 86400),
        ("c.Execute.timeout = -1", 86400),
    ],
)
def test_the_timeout_sets_the_limits(tmp_path, config, seconds):
    limits = configured(tmp_path, config).limits
    assert limits.cell_seconds == seconds <= limits.submission_seconds / 2
    (tmp_path / "housefit.toml").write_text("[limits]\ncell_seconds = 11")
    assert Course(tmp_path).limits.cell_seconds == 11


def test_an_ignored_warning_fails_no_test(make):
    lab = make(answer("x = 1"), graded("import sys\nprint(x, file=sys.stderr)"))
    notebooks = {"ana": lab.handout(answer="x = 'harmless'"), "ben": lab.handout(answer="x = 'grave'")}
    assert lab.mark(**notebooks) == {"ana": 0, "ben": 0}
    lab.put(".", {"nbgrader_config.py": "c.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = 'harm'"})
    assert lab.mark() == {"ana": 1, "ben": 0}


def test_files_at_grading_are_those_that_nbgrader_has(make):
    config = "c.CourseDirectory.include = ['*.py']\nc.Autograde.exclude_overwriting = {'lab': ['theirs.py']}"
    lab = make(answer("pass"), graded("from theirs import n\nassert n == int(open('n.txt').read())"), config=config)
    lab.put("source/lab", {"theirs.py": "n = 7", "n.txt": "7"})
    assert "only at grading" in lab.release()
    assert not (lab.root / "release/lab/n.txt").exists()
    lab.hand_in("ben", lab.handout(), files={"theirs.py": "n = 8", "n.txt": "8"})
    assert lab.mark(ana=lab.handout()) == {"ana": 1, "ben": 0}


def test_excluded_students_are_passed_over(make):
    lab = make(config="c.CourseDirectory.student_id_exclude = 'tutor,test'")
    assert lab.mark(ana=lab.handout(answer="x = 1"), tutor=lab.handout()) == {"ana": 1}
    assert (lab.root / "submitted/tutor/lab/lab.ipynb").exists()


def test_a_release_without_the_database_makes_none(make):
    lab = make(config="c.GenerateAssignment.no_database = True")
    lab.release()
    assert not (lab.root / "gradebook.db").exists()


def test_a_shared_course_is_written_for_the_group(make):
    lab, umask = make(config="c.CourseDirectory.groupshared = True"), os.umask(0o022)
    try:
        lab.release()
    finally:
        os.umask(umask)
    assert (lab.root / "release/lab/lab.ipynb").stat().st_mode & 0o777 == 0o664


HOURLY = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600 / 4
"""


@pytest.mark.parametrize(
    ("config", "late"),
    [
        ("", 1),
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", 0),
        ("c.AssignLatePenalties.plugin_class = 'hourly.Hourly'", 0.5),
    ],
)
def test_late_plugins_take_their_penalty(make, config, late):
    lab = make(config=config)
    lab.put(".", {"hourly.py": HOURLY})
    for student, time in (("early", "11:00"), ("late", "14:00")):
        lab.hand_in(student, lab.handout(answer="x = 1"), files={"timestamp.txt": f"2027-02-01 {time}:00 UTC"})
    with lab.course.locked():
        deadlines.change(lab.assignment("lab"), "2027-02-01 12:00", {})
    assert lab.mark() == {"early": 1, "late": late}
    with lab.course.locked():
        deadlines.change(lab.assignment("lab"), None, {"per_day": 0.1})
    assert lab.mark() == {"early": 1, "late": 0.9}


@pytest.mark.parametrize(
    "line",
    [
        "c.Autograde.post_convert_hook = print",
        "c.Autograde.create_student = False",
        "c.BaseConverter.permissions = 600",
        "c.ExecutePreprocessor.kernel_name = 'sage'",
        "c.Execute.extra_arguments.append('--x')",
        "c.Autograde.autograde_preprocessors.append('mine.Lint')",
        "c.Autograde.sanitize_preprocessors = []",
        "c.GenerateFeedback.preprocessors = [print]",
        "c.CourseDirectory.notebook_id = 'one'",
        "c.CourseDirectory.directory_structure = '{nbgrader_step}/{assignment_id}'",
        "c.CourseDirectory.feedback_directory = 'reports'",
        "c.CourseDirectory.release_directory = 'source'",
        "c.IncludeHeaderFooter.header = 'gone.ipynb'",
    ],
)
def test_what_cannot_be_obeyed_is_refused_by_name(make, line):
    lab = make()
    lab.put(".", {"nbgrader_config.py": line})
    with pytest.raises(HousefitError, match=re.match(r"c\.(\w+\.\w+)", line)[1]):
        lab.release()
    assert not (lab.root / "release").exists()


def test_the_manual_gives_the_fate_of_every_setting():
    """A new version of nbgrader may bring a setting that nobody has thought about."""
    manual = (ROOT / "docs/nbgrader.md").read_text(encoding="utf-8")
    replaced = [converters.GenerateAssignment, converters.Autograde, converters.GenerateFeedback, CourseDirectory]
    grading = ("Execute", "IgnorePattern", "LimitOutput", "OverwriteCells", "AssignLatePenalties", "GetGrades")
    replaced += [LateSubmissionPlugin, *(getattr(preprocessors, name) for name in grading)]
    names = {name for kind in replaced for name in kind.class_traits(config=True)}
    names |= {name for refusal in REFUSALS for name in refusal.names}
    assert sorted(name for name in names if not re.search(rf"[`.]{name}`", manual)) == []


def test_the_settings_are_read_without_nbgrader(tmp_path):
    configured(tmp_path, RENAMED + "c.Execute.timeout = 5")
    script = "import sys; from housefit.course import Course; course = Course.here(); course.limits\n"
    script += "course.assignments(); assert 'nbgrader' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
