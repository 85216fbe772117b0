"""Which attempt counts, taking an import back, and what is kept."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from office import Office, moodle, work
from support import tree

from housefit.errors import HousefitError
from housefit.files import as_zip

ANA, BEN = moodle("Ana Sample", 1), moodle("Ben Sample", 2)


def visible(office):
    folders = ("submitted", "autograded", "feedback")
    with office.gradebook() as book:
        scores = {each.id: (each.email, each.score) for each in book.students}
    return scores, office.grades(), [tree(office.root / folder) for folder in folders]


@pytest.mark.slow
def test_an_import_says_what_it_found(office):
    office.grade({ANA: work(1), BEN: work(2)})
    download = office.file("d.zip", as_zip({ANA: work(1), BEN: work(3), moodle("Cy Sample", 3): work(4)}))
    assert "Moodle download. Students: 1 new, 1 changed, 1 unchanged." in office.run("grade", "alpha", download)
    output = office.run("undo", "alpha")
    assert "Took back the import of d.zip" in output
    assert "ben-sample: 3 -> 2" in output


@pytest.mark.parametrize("path", [moodle("Ana Sample", 1), "ana.ipynb", "ana_1_{}_n.ipynb"])
def test_good_then_bad_then_the_same_good_file(office, path):
    for upload, score in enumerate([9, 1, 9], start=1):
        assert list(office.grade({path.format(upload): work(score)}).values()) == [score]


def test_going_back_is_flagged_only_if_the_download_could_be_old(office):
    office.grade({ANA: work(9), BEN: work(1)})
    office.grade({ANA: work(1), BEN: work(1)})
    assert office.grade({ANA: work(9), BEN: work(2)}) == {"ana-sample": 9, "ben-sample": 2}
    assert office.flagged() == {}
    office.grade({ANA: work(1), BEN: work(2)})
    assert list(office.flagged()) == ["ana-sample"]


def test_an_old_download_changes_nothing(office):
    files = {ANA: work(1), BEN: work(2)}
    old = office.file("old.zip", as_zip(files))
    office.grade(old)
    office.grade({ANA: work(3)})
    assert office.grade(old) == {"ana-sample": 3, "ben-sample": 2}
    office.grade({BEN: work(4)})
    assert office.grade(files) == {"ana-sample": 3, "ben-sample": 4}  # a copy of it
    assert "old download" in office.outcome.imported.remarks[0]
    assert office.undo() == {"ana-sample": 3, "ben-sample": 2}


def test_a_folder_that_grows_does_not_bring_old_work_back(office):
    folder = office.put("../in", {"ana.ipynb": work(1)})
    office.grade(folder)
    office.grade({"ana.ipynb": work(2)})
    assert office.grade(office.put("../in", {"ben.ipynb": work(3)})) == {"ana": 2, "ben": 3}


def test_an_unreadable_new_attempt_does_not_lose_the_old_one(office):
    office.grade({"ana.ipynb": work(1)})
    assert office.grade({"ana.ipynb": work(2)[:99]}) == {"ana": 1}
    assert "cut short" in office.flagged()["ana"]


@pytest.mark.parametrize("again", ["ana_1_5_n.ipynb", "ana_LATE_1_5_n.ipynb", "ana_1_6_n.ipynb"])
def test_a_mended_notebook_stays_until_the_work_changes(office, again):
    office.grade({"ana_1_5_n.ipynb": work(1)[:-5]})
    office.put("submitted/ana_1/alpha", {"alpha.ipynb": work(2)})
    assert office.grade({again: work(1)[:-5]}) == {"ana_1": 2}
    assert office.grade({"ana_1_7_n.ipynb": work(3)}) == {"ana_1": 3}
    assert office.undo() == {"ana_1": 2}


def test_an_earlier_attempt_can_be_put_back_by_hand(office):
    office.grade({"ana.ipynb": work(1)})
    office.grade({"ana.ipynb": work(2)})
    for score in (1, 2, 1):
        office.put("submitted/ana/alpha", {"alpha.ipynb": work(score)})
        assert office.grade() == {"ana": score}


def test_work_that_nbgrader_collects_again_counts_and_outlives_an_undo(office):
    office.grade({"ana.ipynb": work(1)})
    for day in (2, 3):
        stamp = f"2027-02-0{day} 10:00:00.000000 UTC"
        office.put("submitted/ana/alpha", {"alpha.ipynb": work(day), "timestamp.txt": stamp})
        assert office.grade() == {"ana": day}
    assert office.undo() == {"ana": 3}
    assert (office.root / "feedback/ana/alpha/timestamp.txt").read_text() == stamp


@pytest.mark.parametrize("numbers", [(1, 2), (11, 12), (2, 1)])
def test_another_slots_download_is_taken_back_whole(office, numbers):
    office.grade({ANA: work(1), BEN: work(2)})
    office.by_hand("ben-sample", 7, "Good")
    office.publish()
    before = visible(office)
    names = ["Ana Sample", "Ben Sample"]
    wrong = {moodle(name, number): work(50 + number) for name, number in zip(names, numbers, strict=True)}
    roster = "name,email\nAna Sample,wrong@x.edu\nEve Sample,e@x.edu\n"
    totals = office.grade(wrong | {moodle("Dee Sample", 40): work(5)}, roster=roster)
    assert totals == {"ana-sample": 50 + numbers[0], "ben-sample": 7, "dee-sample": 5, "eve-sample": None}
    assert list(office.flagged()) == ["ben-sample"]
    office.undo()
    assert visible(office) == before
    assert work(5) in tree(office.root / "handins/alpha/undone-0002").values()


def test_marks_by_hand_come_back_with_the_work(office):
    office.grade({"ana.ipynb": work(1)})
    office.by_hand("ana", 7, "Good")
    assert office.undo() == {}
    with pytest.raises(HousefitError, match="no import to take back"):
        office.undo()
    assert office.grade({"sampleana_1_2_n.ipynb": work(1)}) == {"sampleana_1": 7}
    assert "Good" in office.page("sampleana_1", "alpha")


def test_undo_leaves_other_assignments_alone(office):
    office.grade({ANA: work(1)})
    office.grade({moodle("Ana Sample", 5): work(2, "beta")}, "beta")
    assert office.undo() == {}
    assert office.grade(name="beta") == {"ana-sample": 2}


@pytest.mark.slow
def test_the_backup_brings_the_class_back(office, tmp_path, plain_runner):
    late = {"ana/n.ipynb": work(500), "ana/timestamp.txt": b"2027-02-02T06:30:00Z", "ben.zip": as_zip({"x": work(2)})}
    on_time = {"cy/n.ipynb": work(500), "cy/timestamp.txt": b"2027-02-02T05:30:00Z"}
    office.grade(late | on_time, roster="id\nana\nben\ncy\ndee\n")
    office.put("submitted/ben/alpha", {"alpha.ipynb": work(3)})
    office.run("due", "alpha", "2027-02-01 23:59", "--timezone", "America/Chicago", "--per-day", "10%")
    office.grade()
    office.by_hand("cy", 600, "Good")
    assert office.publish() == {"ana": 400, "ben": 3, "cy": 600, "dee": None}

    fresh = Office(tmp_path / "fresh", plain_runner)
    shutil.copytree(office.root / "handins", fresh.root / "handins")
    shutil.copy(office.root / "gradebook.db", fresh.root)
    assert "America/Chicago" in fresh.run("feedback", "alpha")
    assert fresh.grades() == office.grades()
    fresh.grade()
    assert visible(fresh) == visible(office)


def test_nothing_of_a_students_is_ever_deleted(office):
    folder = office.put("submitted/ana/alpha", {"work.zip": as_zip({"n.ipynb": work(1)}), "big.bin": bytes(51_000_000)})
    before = tree(office.root)
    assert "no due date" in office.run("due", "alpha")
    assert tree(office.root) == before
    assert office.grade() == {"ana": 1}
    assert (folder / "big.bin").exists()
    assert office.grade({"ana.ipynb": work(2)}) == {"ana": 2}
    assert [path.stat().st_size for path in (office.root / "handins").rglob("big.bin")] == [51_000_000]


@pytest.mark.slow
def test_showing_and_failing_write_nothing(office):
    office.grade({"ana.ipynb": work(1)})
    office.run("due", "alpha", "2027-02-01")
    office.put(".", {"housefit.toml": 'timezone = "Europe/Berlin"', "submitted/ben/alpha/alpha.ipynb": work(2)})
    before = tree(office.root)
    assert "2027-02-01 23:59 CET" in office.run("due", "alpha")
    assert "not a time" in office.run("due", "alpha", "soon", "--timezone", "Asia/Tokyo", status=2)
    assert "not a time zone" in office.run("due", "alpha", "2027-03-01", "--timezone", "Mars", status=2)
    assert tree(office.root) == before


@pytest.mark.parametrize(("points", "score"), [(100, 500), (2000, 1000)])
def test_a_score_by_hand_is_flagged_when_the_points_change(office, points, score):
    office.grade({"ana.ipynb": work(1), "ben.ipynb": work(2)})
    office.by_hand("ana", score)
    office.set_points(points)
    for _ in range(2):
        office.grade()
        assert office.flagged() == {"ana": f"alpha was given {score} by hand, but is now worth {points}"}
    office.by_hand("ana", min(score, points))
    office.publish()
    assert office.flagged() == {}


@pytest.mark.parametrize("newer", ["handins/", "gradebook.db"])
def test_a_newer_format_is_refused(office, newer):
    office.grade({"ana.ipynb": work(1)})
    if newer == "handins/":
        office.put("handins", {"format.json": json.dumps({"format": 99})})
    else:
        with closing(sqlite3.connect(office.root / newer)) as database, database:
            database.execute("UPDATE housefit_setting SET value = 99 WHERE name = 'format'")
    before = tree(office.root)
    for command in ("due", "feedback"):
        assert f"{newer} was written by a newer housefit" in office.run(command, "alpha", status=2)
    assert tree(office.root) == before


def test_a_mended_notebook_comes_back_with_the_work(office):
    files = {"sampleana_1_5_n.ipynb": work(1)[:-5]}
    office.grade(files)
    office.put("submitted/sampleana_1/alpha", {"alpha.ipynb": work(2)})
    office.grade()
    assert office.undo() == {}
    assert office.grade(files) == {"sampleana_1": 2}
