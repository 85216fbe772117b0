"""From a download to one submission a student. No code is run here."""

import io
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, blank, code, notebook_of, right, solved, tree, wrong

from housefit.assignment import Assignment
from housefit.course import Course
from housefit.errors import HousefitError
from housefit.files import as_zip
from housefit.handins.collection import Handins
from housefit.handins.examiner import Examiner
from housefit.handins.importing import Sources
from housefit.repair.identify import Identifier
from housefit.repair.notebooks import read_cells
from housefit.repair.rebuild import rebuild
from housefit.samples import as_file

RIGHT, WRONG = right(), wrong()
PRELAB = Assignment(Course(ROOT), "prelab")
EXAMINER = Examiner(PRELAB)
HOMEWORK = as_file(solved("homework"))


def collect(root, name="prelab", download=None, roster=None):
    assignment = Assignment(Course(root), name)
    with assignment.course.locked():
        handins = Handins.up_to_date(assignment, [])
        return handins.take_in(Sources(download, roster)), handins.collect()


@pytest.fixture(params=["zip", "folder"])
def take(request, course):
    """Takes in a download, and gives the submissions by student."""
    count = iter(range(99))

    def take(files, name="prelab", roster=None):
        title = f"download{next(count)}"
        zipped = request.param == "zip" or isinstance(files, bytes)
        path = (
            course.put(".", {f"{title}.zip": files if isinstance(files, bytes) else as_zip(files)}) / f"{title}.zip"
            if zipped
            else course.put(title, files)
        )
        roster = roster and course.put(".", {"roster.csv": roster}) / "roster.csv"
        take.report, take.collection = collect(course.root, name, path, roster)
        assert isinstance(files, bytes) or sorted(fate.path for fate in take.report.fates) == sorted(files)
        return {each.student.id: each for each in take.collection.submissions}

    return take


def work(submission):
    return next(iter(submission.read().notebooks.values()))


def reviews(submission):
    return [note.text for note in submission.notes if note.review]


@pytest.mark.parametrize(
    "name",
    [
        "prelab (1).ipynb",
        "Copy of prelab.ipynb",
        "PRELAB.IPYNB",
        "prelab.ipynb.json",
        "prelab.ipynb.txt",
        "Untitled",
        "homework.ipynb",
    ],
)
def test_found_by_content(take, name):
    found = take({f"ana/{name}": RIGHT, "ana/notes.txt": b"hello", f"ben.{name.partition('.')[2] or 'ipynb'}": WRONG})
    assert {id: work(each) for id, each in found.items()} == {"ana": RIGHT, "ben": WRONG}
    assert not reviews(found["ana"])


def test_zips_folders_and_litter(take):
    inner = as_zip(
        {
            "x/y/prelab.ipynb": RIGHT,
            "x/y/.ipynb_checkpoints/prelab-checkpoint.ipynb": WRONG,
            "__MACOSX/x/._prelab.ipynb": b"\0",
            "x/y/helper.py": b"",
        }
    )
    found = take(
        {
            "class/ana.zip": as_zip({"again.zip": inner}),
            "class/ben/a/b/prelab.ipynb": WRONG,
            "class/ben/a/b/._prelab.ipynb": b"\0",
            "__MACOSX/._ana.zip": b"",
        }
    )
    assert {id: work(each) for id, each in found.items()} == {"ana": RIGHT, "ben": WRONG}
    assert list(found["ana"].read().files) == ["helper.py"]
    assert not reviews(found["ana"]) + reviews(found["ben"])


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["ana/prelab.ipynb"], ["ana"]),
        (["ana/prelab.ipynb", "ana/prelab (1).ipynb"], ["ana"]),
        (["submissions/ana.ipynb"], ["ana"]),
        (["week1/ana.ipynb", "week1/ben.ipynb"], ["ana", "ben"]),
        (["week1/101.ipynb", "week1/102.ipynb"], ["101", "102"]),
        (["submitted/ana/prelab/prelab.ipynb", "submitted/ben/prelab/prelab.ipynb"], ["ana", "ben"]),
        (["a.b.ipynb", "Ana Sample.ipynb", "样本.ipynb"], ["Ana Sample", "a.b", "样本"]),
    ],
)
def test_whose_is_whose_in_a_plain_folder(take, paths, students):
    assert list(take(dict.fromkeys(paths, RIGHT))) == students


def test_several_notebooks_with_nothing_to_tell_them_apart(take):
    found = take(
        {
            "ana/prelab.ipynb": blank(),
            "ana/mine.ipynb": RIGHT,
            "ben/prelab.ipynb": WRONG,
            "ben/prelab (1).ipynb": RIGHT,
        }
    )
    assert (work(found["ana"]), work(found["ben"])) == (RIGHT, RIGHT)
    assert not reviews(found["ana"])
    assert "most answers" in reviews(found["ben"])[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ana.ipynb", b"", "empty"),
        ("ana.ipynb", RIGHT[:5000], "cut short"),
        ("ana.ipynb", b"%PDF-1.4\n\xff\xfe", "PDF"),
        ("ana.pdf", b"%PDF-1.4", "PDF"),
        ("ana.html", b"<!DOCTYPE html><html>", "HTML"),
        ("ana.py", b"# In[1]:\nimport numpy", "Python script"),
        ("ana.ipynb", b'{"a": 1}', "no cells"),
        ("ana.ipynb", b'{"cells": ' + b"[" * 100_000, "damaged"),
        ("ana.zip", b"PK\x03\x04 half", "not a whole zip"),
        ("ana.ipynb", HOMEWORK, "another assignment, homework"),
        (
            "ana.ipynb",
            as_file(notebook_of(code("import numpy as np\nprint('physics')"))),
            "not the notebook of prelab",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_our_notebook_is_named(take, name, content, cause):
    found = take({name: content, "ben.ipynb": RIGHT})
    assert cause in found["ana"].problem
    assert work(found["ben"]) == RIGHT


def test_names_that_reduce_to_one_id_stay_apart(take):
    files = {"a+b.ipynb": RIGHT, "a&b.ipynb": WRONG, "=cmd().ipynb": RIGHT, "<b>x.ipynb": RIGHT}
    first = {id: work(each) for id, each in take(files).items()}
    assert first == {"a-b": WRONG, "a-b-2": RIGHT, "cmd": RIGHT, "b-x": RIGHT}
    assert {id: work(each) for id, each in take({"a+b.ipynb": RIGHT}).items()} == first


def test_canvas(take):
    found = take(
        {
            "sampleana_101_9001_prelab.ipynb": WRONG,
            "sampleana_101_9002_prelab-1.ipynb": RIGHT,
            "sampleana_LATE_102_9003_my_pre_lab.ipynb": WRONG,
            "LATE_anon_x7Kq2_9004_prelab.ipynb": RIGHT,
            "samplecy_103_text.html": b"<html>see my email</html>",
            "syllabus.docx": b"",
        }
    )
    assert take.report.lms == "Canvas"
    assert {id: bool(each.time_doubt) for id, each in found.items()} == {
        "anon_x7Kq2": True,
        "sampleana_101": False,
        "sampleana_102": True,
        "samplecy_103": False,
    }
    assert work(found["sampleana_101"]) == RIGHT
    assert not reviews(found["sampleana_101"])
    assert found["sampleana_101"].addresses[0].prefix == "sampleana_101_9002_"
    assert found["samplecy_103"].problem
    assert all(each.time is None for each in found.values())
    assert [fate.path for fate in take.report.fates if fate.fate == "unassigned"] == ["syllabus.docx"]


def test_a_student_cannot_supply_their_own_time(take):
    assert take({"ana_1_2_p.ipynb": RIGHT, "ana_1_3_timestamp.txt": b"2020-01-01 10:00"})["ana_1"].time is None


def test_moodle_keeps_a_student_across_assignments(take):
    first = take(
        {
            "José Sample_11_assignsubmission_file_/prelab.ipynb": RIGHT,
            "Jose Sample_12_assignsubmission_file/prelab.ipynb": WRONG,
            "Cy O'Sample_13_assignsubmission_file_my_prelab.ipynb": RIGHT,
        }
    )
    assert {id: work(each) for id, each in first.items()} == {
        "josé-sample": RIGHT,
        "jose-sample": WRONG,
        "cy-o-sample": RIGHT,
    }
    second = take(
        {
            f"{name}_{id}_assignsubmission_file/h.ipynb": HOMEWORK
            for name, id in [("Jose\u0301 Sample", 12), ("Cy O'Sample", 11)]
        },
        "homework",
    )
    assert list(second) == ["cy-o-sample", "josé-sample"]


def test_blackboard(take, course):
    course.put(".", {"housefit.toml": 'timezone = "America/New_York"'})
    stem = "Pre_lab 1_{}_attempt_2027-01-{}-21-26-00"
    found = take(
        {
            stem.format("ana_s", 10) + "_prelab.ipynb": RIGHT,
            stem.format("ana_s", 10) + ".txt": b"Name: Ana Sample (ana_s)\nAssignment: Pre_lab 1\n",
            stem.format("ana_s", "09") + "_prelab.ipynb": WRONG,
            stem.format("ben", 10) + ".txt": b"Name: Ben Sample (ben)\n",
        }
    )
    assert work(found["ana_s"]) == RIGHT
    assert (found["ana_s"].student.name, found["ana_s"].time) == (
        "Ana Sample",
        datetime(2027, 1, 11, 2, 26, tzinfo=UTC),
    )
    assert found["ben"].problem
    kept = tree(course.root / "handins").values()
    assert RIGHT in kept
    assert WRONG in kept


def test_brightspace(take):
    found = take(
        {
            "501-77 - Ana Sample - Sep 24, 2024 926 PM/prelab.ipynb": RIGHT,
            "501-77 - Ana Sample - Sep 24, 2024 1105 AM/prelab.ipynb": WRONG,
            "502-77 - Ben Sample-Two - Oct 1, 2024 1201 AM/prelab.ipynb": WRONG,
            "index.html": b"<html>",
        }
    )
    assert work(found["ana-sample"]) == RIGHT
    assert [each.time for each in found.values()] == [
        datetime(2024, 9, 24, 21, 26, tzinfo=UTC),
        datetime(2024, 10, 1, 0, 1, tzinfo=UTC),
    ]


@pytest.mark.parametrize(
    "roster",
    [
        "id,first_name,last_name\nana,Ana,Sample\nben,Bén,Sample\n",
        "\ufeffID;First Name;Last Name\r\n;;\r\nANA;Ana;Sample\r\nben ;Bén;Sample\r\n",
        "Class list\n\nName\tEmail\nAna Sample\tana@example.edu\nBén Sample\tben@example.edu\n".encode("utf-16"),
        "Student,ID,SIS Login ID,Section\n  Points Possible,,,\n"
        '"Sample, Ana",1,ana,A\n"Sample, Bén",2,ben,A\n"Student, Test",3,x,A\n'.encode("cp1252"),
    ],
)
def test_a_roster_lists_those_who_handed_in_nothing(take, roster):
    assert len(take({"ana.ipynb": RIGHT}, roster=roster)) == 1
    assert ["Bén" in each.name for each in take.collection.missing] == [True]


def test_entries_that_leave_the_archive_or_are_links(take, course):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("../escape.ipynb", "ben/../../escape.ipynb", "/absolute.ipynb", "ana.ipynb"):
            archive.writestr(name, RIGHT)
        link = zipfile.ZipInfo("cy.ipynb")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "../source/prelab/prelab.ipynb")
    found = take(packed.getvalue())
    assert work(found["ana"]) == RIGHT
    assert "link" in found["cy"].problem
    assert sum(fate.fate == "refused" for fate in take.report.fates) == 4
    assert not list(course.root.parent.rglob("escape*"))


def test_a_link_in_a_folder_is_not_followed(course):
    (course.put("submitted/ana/prelab", {}) / "prelab.ipynb").symlink_to(course.root / "source/prelab/prelab.ipynb")
    (ana,) = collect(course.root)[1].submissions
    assert "link" in ana.problem


def test_a_download_that_is_cut_short(take):
    with pytest.raises(HousefitError, match="cut short"):
        take(as_zip({"ana.ipynb": RIGHT})[:-30])


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "code", "cost_lin", "\ud800\0", "def (", "\r"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "id", "checksum"]), inner)
    ),
    max_leaves=5,
)


@given(
    st.lists(
        st.tuples(st.integers(0, 40), st.sampled_from(["source", "metadata", "id", "cell_type"]), JSON), max_size=8
    )
)
def test_odd_json_never_stops_the_class(damage):
    notebook = solved()
    for place, field, value in damage:
        notebook["cells"][place][field] = value
    data = json.dumps(notebook).encode()
    assert EXAMINER.examine({"a.ipynb": data}, {}, {}).notebooks == {"prelab": "a.ipynb"}
    steps = rebuild(read_cells(data), Identifier(PRELAB.masters[0])).steps
    assert sorted(step.master for step in steps if step.master is not None) == list(range(len(notebook["cells"])))


def huge_member():
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("n.ipynb", "w") as file,
    ):
        for _ in range(600):
            file.write(bytes(10**6))
    return packed.getvalue()


def nested(depth):
    return as_zip({"n.zip": nested(depth - 1)} if depth else {"n.ipynb": RIGHT})


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.zip", huge_member, "50 MB"),
        ("a.zip", lambda: as_zip({f"{n}": b"" for n in range(25_000)}), "20,000 files"),
        ("a.zip", lambda: nested(5), "deep"),
        ("a.ipynb", lambda: b'{"cells": [' + b"{}," * 9_000_000 + b"{}]}", "values"),
        ("a.ipynb", lambda: json.dumps(notebook_of(*[code("")] * 2001)).encode(), "cells"),
        ("a.ipynb", lambda: json.dumps(notebook_of(code("#" * 2_000_000))).encode(), "characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(course, name, make, cause):
    folder = course.put("in", {name: make()})
    script = f"""
import pathlib, resource, psutil
from housefit.assignment import Assignment, Course
from housefit.handins.collection import Handins, Sources
cap = psutil.Process().memory_info().vms + 250 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
assignment = Assignment(Course(pathlib.Path.cwd()), "prelab")
with assignment.course.locked():
    handins = Handins.up_to_date(assignment, [])
    handins.take_in(Sources(pathlib.Path("{folder}")))
    print(handins.collect().submissions[0].problem)
"""
    assert cause in subprocess.check_output([sys.executable, "-c", script], cwd=course.root, text=True)
