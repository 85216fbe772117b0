"""Times of hand-in from sheets, and due dates whose meaning is in doubt."""

from datetime import datetime

import openpyxl
import pytest
from office import canvas_sheet, moodle, work, worksheet

from housefit.errors import HousefitError

pytestmark = pytest.mark.slow

LATE_FILE = {"ana_LATE_1_5_n.ipynb": work(500), "ben_2_6_n.ipynb": work(500)}
PEOPLE = [(1, "Ana Sample", "a@x.edu"), (2, "Ben Sample", "b@x.edu")]
TIMES = {1: "Tuesday, 2 February 2027, 12:05 AM", 2: "Monday, 1 February 2027, 11:58 PM"}


@pytest.fixture
def strict(office):
    office.run("due", "alpha", "2027-02-01 23:59", "--timezone", "America/Chicago", "--per-day", "10%")
    return office


def test_a_late_flag_without_a_policy_is_only_noted(office):
    assert set(office.grade(LATE_FILE).values()) == {500}
    assert office.flagged() == {}


@pytest.mark.parametrize("given_by", ["roster", "workbook", "timestamp.txt"])
def test_a_late_flag_goes_to_a_person_until_its_time_is_given(strict, given_by):
    assert strict.grade(LATE_FILE) == {"ana_1": 500, "ben_2": 500}
    assert list(strict.flagged()) == ["ana_1"]
    roster = "Student,ID,Section,Submitted at\nAna,1,A,2027-02-03 09:00\nBen,2,A,\n"
    if given_by == "workbook":
        workbook = openpyxl.Workbook()
        for row in (["Student", "ID", "Section", "Submitted at"], ["Ana", 1.0, "A", datetime(2027, 2, 3, 9)]):
            workbook.active.append(row)
        workbook.save(roster := strict.file("roster.xlsx", b""))
    elif given_by == "timestamp.txt":
        roster = None
        strict.put("submitted/ana_1/alpha", {"timestamp.txt": "2027-02-03 09:00"})
    assert strict.grade(roster=roster) == {"ana_1": 300, "ben_2": 500}
    assert strict.grade(LATE_FILE) == {"ana_1": 300, "ben_2": 500}
    assert strict.flagged() == {}


def test_a_short_sheet_of_times_leaves_the_roster(strict):
    strict.grade(LATE_FILE, roster=canvas_sheet(("Ana", 1, "ana"), ("Ben", 2, "ben"), ("Cy", 3, "cy")))
    assert strict.grade(roster="ID,Submitted at\n1,2027-02-03 09:00\n") == {"ana": 300, "ben": 500, "cy": None}


def test_moodles_times_and_drafts(strict):
    files = {moodle("Ana Sample", 1): work(500), moodle("Ben Sample", 2): work(500)}
    sheet = worksheet(*PEOPLE, times=TIMES, drafts=[2])
    assert strict.grade(files, roster=sheet) == {"ana-sample": 400, "ben-sample": 500}
    assert list(strict.flagged()) == ["ben-sample"]
    assert "draft" in strict.flagged()["ben-sample"]
    strict.grade(roster=worksheet(*PEOPLE, times=TIMES))
    assert strict.flagged() == {}


@pytest.mark.parametrize("roster", [None, worksheet(*PEOPLE, times=TIMES)], ids=["no sheet", "the old sheet"])
def test_an_old_time_is_not_given_to_new_work(strict, roster):
    strict.grade(roster=worksheet(*PEOPLE, times=TIMES))
    assert strict.grade({moodle("Ana Sample", 1): work(500), moodle("Ben Sample", 2): work(1)})["ana-sample"] == 400
    strict.grade({moodle("Ben Sample", 2): work(500)}, roster=roster)
    assert list(strict.flagged()) == ["ben-sample"]


def test_an_ambiguous_time_on_a_sheet_goes_to_a_person(strict):
    strict.grade({"ana.ipynb": work(500)}, roster="id,submitted\nana,02/03/2027 10:00\n")
    assert "ambiguous" in strict.flagged()["ana"]


def test_a_due_date_typed_in_formgrader(strict):
    times = {"early": "2027-02-01 12:00", "evening": "2027-02-01 22:00", "late": "2027-02-02 10:00"}
    files = {f"{id}/timestamp.txt": time.encode() for id, time in times.items()}
    with strict.gradebook() as book:
        book.update_or_create_assignment("alpha", duedate="2027-02-01T23:59 +0000")
    assert strict.grade(files | {f"{id}/n.ipynb": work(500) for id in times}) == {
        "early": 500,
        "evening": 500,
        "late": 400,
    }
    assert list(strict.flagged()) == ["evening"]
    assert "set in Formgrader" in strict.run("due", "alpha")
    strict.run("due", "alpha", "2027-02-01 23:59 UTC")
    assert (strict.totals()["evening"], strict.flagged()) == (400, {})


def test_an_extension_from_before_the_groups_holds_for_the_group(strict):
    strict.run("extend", "alpha", "ana", "--days", 1)
    files = {"ben/n.ipynb": work(500), "ben/timestamp.txt": b"2027-02-03 09:00"}
    assert strict.grade(files, groups="id,group\nana,A\nben,A\n") == {"ana": 400, "ben": 400}


def test_an_export_does_not_pass_over_the_worksheets_late_times(strict):
    strict.grade({moodle("Ana Sample", 1): work(500), moodle("Ben Sample", 2): work(500)})
    strict.export(worksheet(*PEOPLE, times={2: TIMES[2]}, drafts=[2]))
    assert strict.exported.lists["Filled in, but Moodle lists the work as a draft"] == ["Ben Sample"]
    sheet = worksheet(*PEOPLE, times=TIMES)
    with pytest.raises(HousefitError, match=r"Ana Sample's \(1 in all\).*--roster"):
        strict.export(sheet)
    strict.grade(roster=sheet)
    assert [row["Grade"] for row in strict.export(sheet)[0]] == ["400.00", "500.00"]


def test_a_groups_time_is_that_of_the_member_whose_work_counts(strict):
    sheet = worksheet(*PEOPLE, times={1: TIMES[1], 2: "Wednesday, 3 February 2027, 9:00 AM"})
    files = {moodle("Ana Sample", 1): work(500)}
    strict.grade(files, roster=sheet, groups="email,group\na@x.edu,A\nb@x.edu,A\n")
    assert [row["Grade"] for row in strict.export(sheet)[0]] == ["400.00", "400.00"]


def test_two_worksheets_may_have_the_same_times(strict):
    strict.grade(name="beta", roster=worksheet(*PEOPLE, times=TIMES))
    people = [(number + 10, name, email) for number, name, email in PEOPLE]
    sheet = worksheet(*people, times={number + 10: time for number, time in TIMES.items()})
    assert strict.grade({moodle("Ana Sample", 11): work(500)}, roster=sheet)["ana-sample"] == 400
