"""A course that 0.1.0 stored opens with every total unchanged. That release is taken from git and really run."""

import shutil

import pytest
from office import Office, moodle, work, worksheet
from support import tree

from housefit.files import as_zip

PEOPLE = [(1, "Kim Sample", "k1@x.edu"), (2, "Kim Sample", "k2@x.edu"), (3, "Ana Sample", "a@x.edu")]
FIRST = {moodle("Kim Sample", 1): work(100), moodle("Kim Sample", 2): work(200)[:50], moodle("Ana Sample", 3): work(1)}
SECOND = FIRST | {moodle("Ana Sample", 3): work(300)}


@pytest.fixture(scope="module")
def stored(tmp_path_factory, first_release, plain_runner):
    office = Office(tmp_path_factory.mktemp("stored") / "course", plain_runner)

    def old(*arguments):
        first_release(office.root, *arguments)

    def grade(name, files, *options):
        old("grade", name, office.file("download.zip", as_zip(files)), *options)

    grade("alpha", FIRST, "--roster", office.file("sheet.csv", worksheet(*PEOPLE, (4, "Dee Sample", "d@x.edu"))))
    office.by_hand("ana-sample", 350, "For the first try")
    office.put("submitted/kim-sample-2/alpha", {"alpha.ipynb": work(200)})
    grade("alpha", SECOND)
    old("due", "beta", "2027-02-01 23:59", "--timezone", "America/Chicago", "--per-day", "10%")
    stem = "Beta_{}_attempt_2027-02-0{}-10-00-00_n.ipynb"
    attempts = [("cy", 1, 400), ("cy", 3, 500), ("eve", 4, 600), ("flo", 2, 700), ("gone", 1, 1)]
    grade("beta", {stem.format(user, day): work(score, "beta") for user, day, score in attempts})
    shutil.rmtree(office.root / "submitted/gone")
    for score, time in ((1, "2027-02-01 07:00:00 UTC"), (800, "2027-02-02 07:00:00 UTC")):
        office.put("submitted/hal/beta", {"beta.ipynb": work(score, "beta"), "timestamp.txt": time})
        old("grade", "beta")
    old("extend", "beta", "eve", "--days", "2")
    old("extend", "beta", "newcomer", "--days", "5")
    return office


def copy_of(stored, office, *names):
    for name in names:
        (shutil.copytree if (stored.root / name).is_dir() else shutil.copy)(stored.root / name, office.root / name)


def rows(office):
    columns = ("total", "late_penalty", "status")
    return {
        (name, id): [row[column] for column in columns]
        for name in ("alpha", "beta")
        for id, row in office.grades(name).items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("only_the_backup", [False, True])
def test_every_total_is_unchanged(stored, office, only_the_backup):
    assert stored.totals() == {"ana-sample": 350, "dee-sample": None, "kim-sample": 100, "kim-sample-2": 200}
    assert {id: total for id, total in stored.totals("beta").items() if total} == {
        "cy": 300,
        "eve": 500,
        "flo": 600,
        "hal": 700,
    }
    copy_of(stored, office, "handins", "gradebook.db")
    expected = rows(stored)
    if only_the_backup:  # which does not say that a folder was deleted
        expected["beta", "gone"] = ["1.0", "0.0", "graded"]
    else:
        copy_of(stored, office, "submitted", "autograded", "feedback", "reports", "housefit.toml")
    for command in ("feedback", "grade"):
        for name in ("alpha", "beta"):
            office.run(command, name)
        assert rows(office) == expected
    assert "For the first try" in office.page("ana-sample", "alpha")
    assert "latest of 2 attempts" in office.grades("beta")["hal"]["notes"]
    assert tree(stored.root / "handins").items() <= tree(office.root / "handins").items()


def test_the_term_goes_on(stored, office):
    copy_of(stored, office, "handins", "gradebook.db", "submitted", "reports", "housefit.toml")
    for download in (SECOND, FIRST):
        assert office.grade(download) == stored.totals()
    assert [row["Grade"] for row in office.export(worksheet(*PEOPLE))[0]] == ["100.00", "200.00", "350.00"]
    late = {"Beta_newcomer_attempt_2027-02-04-10-00-00_n.ipynb": work(900, "beta")}
    assert office.grade(late, "beta")["newcomer"] == 900
