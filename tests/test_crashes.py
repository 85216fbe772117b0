"""The grader is killed, or its disk fills up. The next run must end as an unbroken one does."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import count

import pytest
from office import Office, canvas_sheet, work
from support import Sandbox, blank, right, tree, wrong

from housefit.files import as_zip

pytestmark = pytest.mark.slow
WORK = [right(), wrong(), blank(), b"", right(), wrong()] * 2
DOWNLOAD = as_zip({f"sample{n}_{n + 1}_9{n}_prelab.ipynb": data for n, data in enumerate(WORK)})
GRADE = ("grade", "prelab", "class.zip")


def with_download(root):
    course = Sandbox(root)
    course.put(".", {"class.zip": DOWNLOAD})
    return course


def results(course):
    with course.gradebook() as book:
        scores = {each.student.id: each.score for each in book.assignment_submissions("prelab")}
    folders = ("submitted", "feedback", "reports")
    attempts = {name: data for name, data in tree(course.root / "handins").items() if name.endswith(".ipynb")}
    return scores, attempts, {folder: tree(course.root / folder) for folder in folders}


def assert_nothing_is_half_written(course):
    for path in (
        path
        for folder in ("handins", "submitted", "autograded", "feedback", "reports")
        for path in (course.root / folder).rglob("*.*")
    ):
        data = path.read_bytes()
        if path.suffix == ".html":
            assert data.rstrip().endswith(b"</html>")
        elif path.suffix in (".json", ".ipynb") and data not in WORK:
            assert json.loads(data)
    if (course.root / "gradebook.db").exists():
        with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    course = with_download(tmp_path_factory.mktemp("unbroken"))
    started = time.monotonic()
    course.run(*GRADE, status=1)
    return results(course), time.monotonic() - started


@pytest.mark.parametrize("seed", range(3))
def test_killed_at_random_moments(tmp_path, unbroken, seed):
    """Four kills a course: as it takes the download in, at any time, at any time, and as it publishes."""
    expected, seconds = unbroken
    course, chance = with_download(tmp_path), random.Random(seed)
    for appears, within in (
        ("handins", 0.03),
        ("autograded", seconds / 4),
        (".", seconds / 2),
        ("feedback", 0.05),
    ):
        with subprocess.Popen(course.command("housefit", *GRADE), cwd=course.root) as grader:
            while not (course.root / appears).exists() and grader.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, within))
            grader.kill()
        assert_nothing_is_half_written(course)
    course.run(*GRADE, status=1)
    assert results(course) == expected


# Runs a command, and dies without cleaning up just before it puts its nth folder in place or aside.
DIES = """
import os, sys
from housefit.cli import main

left = int(sys.argv.pop(1))
def die(event, arguments):
    global left
    if event == "os.rename" and os.path.isdir(arguments[0]) and (left := left - 1) == 0:
        os._exit(9)
sys.addaudithook(die)
sys.exit(main())
"""


@pytest.mark.parametrize("command", ["grade", "undo"])
def test_a_kill_leaves_an_import_whole_or_absent(office, tmp_path, plain_runner, command):
    absent, whole = {"ana_1": 1, "ben_2": 50}, {"ana_1": 3, "ben_2": 50, "cy": 4, "dee": None}
    office.grade({"ana_1_5_n.ipynb": work(1), "ben_2_6_n.ipynb": work(2)})
    office.by_hand("ben_2", 50)
    download = office.file("new.zip", as_zip({"ana_1_7_n.ipynb": work(3), "cy_3_8_n.ipynb": work(4)}))
    roster = office.file("sheet.csv", canvas_sheet(("Cy", 3, "cy"), ("Dee", 4, "dee")))
    arguments = [command, "alpha"]
    if command == "undo":
        office.grade(download, roster=roster)
        office.by_hand("cy", 60)
        whole["cy"] = 60
    else:
        arguments += [download, "--roster", roster]
    endings = []
    for step in count(1):
        copy = Office(tmp_path / f"copy{step}", plain_runner)
        shutil.copytree(office.root, copy.root, dirs_exist_ok=True)
        status = subprocess.run(
            [sys.executable, "-c", DIES, str(step), *arguments, "--no-isolation"], cwd=copy.root
        ).returncode
        endings.append(copy.grade())
        assert endings[-1] in (absent, whole), step
        if status != 9:
            break
    assert status == 0
    assert [endings[0], endings[-1]] == ([absent, whole] if command == "grade" else [whole, absent])


@pytest.mark.skipif(not shutil.which("mount") or os.geteuid() != 0, reason="mounts a small disk")
@pytest.mark.parametrize("room_kb", [100, 1000, 2000, 2600])
def test_a_full_disk(tmp_path, unbroken, room_kb):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path]).returncode:
        pytest.skip("this container may not mount")
    try:
        course = with_download(tmp_path / "course")
        (tmp_path / "filler").write_bytes(bytes(shutil.disk_usage(tmp_path).free - room_kb * 1024))
        output = course.run(*GRADE, status=1)
        assert "No space left" in output or "disk is full" in output
        assert_nothing_is_half_written(course)
        (tmp_path / "filler").unlink()
        course.run(*GRADE, status=1)
        assert results(course) == unbroken[0]
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
