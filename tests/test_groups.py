"""A group has one hand-in, one run and one mark."""

from itertools import permutations

import pytest
from office import canvas_sheet, moodle, table, work, worksheet

from housefit.errors import HousefitError

PEOPLE = [(7, "Ana Sample", "a@x.edu"), (8, "Ben Sample", "b@x.edu"), (9, "Cy Sample", "c@x.edu")]
TEAMS = worksheet(*PEOPLE, groups={7: "Team B", 8: "Team A", 9: "Team A"})
DOWNLOAD = {moodle("Team A", 7): work(1), moodle("Team B", 8): work(2)}
TOTALS = {"ana-sample": 2, "ben-sample": 1, "cy-sample": 1}
PAIR = "id,group\nana,Lab 2\nben,Lab 2\ncy,\n"


@pytest.mark.parametrize("worksheet_comes", ["before", "with it", "after", "at the export"])
def test_moodle_teams(office, worksheet_comes):
    if worksheet_comes == "before":
        office.grade(roster=TEAMS)
    office.grade(DOWNLOAD, roster=TEAMS if worksheet_comes == "with it" else None)
    assert office.outcome.ran == 2
    if worksheet_comes == "after":
        office.grade(roster=TEAMS)
        assert office.outcome.ran == 0
    rows, files = office.export(TEAMS)
    assert office.totals() == TOTALS
    assert [row["Grade"] for row in rows] == ["2.00", "1.00", "1.00"]
    assert {name: b"earns 1." in page for name, page in files.items()} == {
        "Team A_7_assignsubmission_file/alpha-feedback.html": True,
        "Team B_8_assignsubmission_file/alpha-feedback.html": False,
    }
    assert "earns 1." in office.page("cy-sample", "alpha")
    assert sorted(path.name for path in (office.root / "feedback").iterdir()) == sorted(TOTALS)
    with office.gradebook() as book:
        assert {each.id: each.score for each in book.students} == TOTALS


def test_a_score_given_to_a_team_reaches_its_members(office):
    office.grade(DOWNLOAD)
    office.by_hand("team-a", 50, "Well argued")
    assert office.grade(roster=TEAMS) == {"ana-sample": 2, "ben-sample": 50, "cy-sample": 50}
    assert "Well argued" in office.page("cy-sample", "alpha")


def test_older_moodle_gives_each_member_a_copy(office):
    files = {moodle(f"Team A-{name}", number): work(1) for number, name, _ in PEOPLE[1:]}
    assert office.grade(files | {moodle("Team B-Ana Sample", 7): work(2)}, roster=TEAMS) == TOTALS
    assert (office.outcome.ran, office.flagged()) == (2, {})
    assert sorted(name.split("_")[1] for name in office.export(TEAMS)[1]) == ["7", "8", "9"]


@pytest.mark.parametrize(
    "groups",
    [
        PAIR,
        table(["name", "canvas_user_id", "group_name"], ["Sample, Ana", 13, "lab_2"], ["Sample, Ben", 14, "lab_2"]),
        "Email;Team\nana@x.edu;Second\nben@x.edu;Second\n",
        "id,group\n13,A\n14,A\n",
        "user_id,group\n13,A\n14,A\n",
        "student,group\n13,A\n14,A\n",
        "student,group\nana,A\nben,A\n",
        "student,group\nAna Sample,A\nBen Sample,A\n",
    ],
)
def test_a_canvas_group(office, groups):
    sheet = canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, "ben"), ("Sample, Cy", 2, "cy"))
    assert office.grade({"lab_2_13_502_a.ipynb": work(5)}, roster=sheet, groups=groups) == {
        "ana": 5,
        "ben": 5,
        "cy": None,
    }
    assert list(office.export(sheet)[1]) == ["lab_2_13_502_feedback.ipynb"]


def test_bare_ids_without_a_roster_are_the_downloads_user_ids(office):
    office.grade({"lab_2_13_502_a.ipynb": work(5)}, groups="id,group\n13,Lab 2\n14,Lab 2\n")
    rows, _ = office.export(canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, "ben")))
    assert [row["Alpha (7)"] for row in rows[1:]] == ["5.00", "5.00"]


def test_one_word_under_student_may_be_a_name(office):
    roster = "username,name\nana,样本\nben,Sample\n"
    totals = office.grade({"ana.ipynb": work(1)}, roster=roster, groups="student,group\n样本,A\nSample,A\n")
    assert totals == {"ana": 1, "ben": 1}


@pytest.mark.parametrize("ids", [(1, 2), (4, 5)])
def test_bare_ids_that_fit_in_two_ways_are_refused(office, ids):
    office.grade(roster=canvas_sheet(("Sample, Dee", 4, "dee"), ("Sample, Eli", 6, "5")))
    office.grade(roster=canvas_sheet(("Sample, Ana", 1, "2"), ("Sample, Ben", 2, "3"), ("Sample, Cy", 3, "1")))
    with pytest.raises(HousefitError, match=r"Username.*Canvas user id"):
        office.grade(groups=table(["id", "group"], *([id, "A"] for id in ids)))


def test_bare_ids_that_fit_one_student_in_two_ways(office):
    sheet = "id,name,group\n13,Ana Sample,A\n"
    office.grade(roster=sheet)
    assert office.grade({"sampleana_13_502_a.ipynb": work(5)}, roster=sheet, groups=sheet) == {"13": 5}


def test_groups_by_moodles_identifiers(office):
    groups = "Identifier,Group\nParticipant 7,A\nParticipant 8,A\n"
    totals = office.grade({moodle("Ana Sample", 7): work(1)}, roster=worksheet(*PEOPLE), groups=groups)
    assert totals == {"ana-sample": 1, "ben-sample": 1, "cy-sample": None}


def test_groups_that_do_not_fit_the_download_or_the_roster(office):
    sheet = canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, "ben"), ("Sample, Cy", 15, "cy"))
    files = {"red_13_502_a.ipynb": work(5), "samplecy_15_503_a.ipynb": work(6)}
    office.grade(files, roster=sheet)
    assert "give --groups (1): red for ana." in office.outcome.imported.remarks[0]
    with pytest.raises(HousefitError, match="in the group red"):
        office.grade(files, groups="id,group\nana,Blue\ncy,Blue\nben,Red\n")
    office.grade(files, groups="id,group\nana,Red\nbne,Red\n")
    assert office.outcome.imported.remarks == ["Not on the roster, and so taken for new students (1): bne."]


def test_a_file_named_after_the_group(office):
    assert office.grade({"Lab 2.ipynb": work(5)}, groups=PAIR) == {"ana": 5, "ben": 5}


def test_a_groups_name_does_not_follow_its_member_to_the_next_assignment(office):
    office.grade({"red_13_502_a.ipynb": work(5)})
    totals = office.grade({"sampleana_13_602_a.ipynb": work(6, "beta")}, "beta", groups="login,group\nben,Red\n")
    assert totals == {"red_13": 6, "ben": None}


def test_the_latest_of_any_member_counts_and_a_tie_is_flagged(office):
    office.grade({"ana.ipynb": work(1), "ben.ipynb": work(2)}, groups=PAIR)
    assert list(office.flagged()) == ["ana", "ben"]
    assert office.grade({"ana.ipynb": work(3)}) == {"ana": 3, "ben": 3}
    assert office.flagged() == {}
    assert office.grade({"ana.ipynb": work(4, "beta")}, "beta") == {"ana": 4}


def test_marks_by_hand_and_extensions_are_shared(office):
    office.grade({"ana.ipynb": work(1)}, groups=PAIR + "dee,Lab 2\n")
    office.by_hand("ben", 9, "Nearly")
    assert office.publish() == {"ana": 9, "ben": 9, "dee": 9}
    assert "Nearly" in office.page("ana", "alpha")
    with office.gradebook() as book:
        assert book.find_submission("alpha", "dee").score == 9
    office.by_hand("ana", 5)
    office.publish()
    assert list(office.flagged()) == ["dee"]
    office.run("due", "alpha", "2027-02-01")
    assert "for ana, ben, dee" in office.run("extend", "alpha", "ben", "--days", 1)


@pytest.mark.parametrize(("score", "comment"), [(50, "Well argued"), (None, "Well argued")])
def test_what_was_given_in_one_group_is_not_shared_with_the_next_until_a_person_agrees(office, score, comment):
    office.grade({"ana.ipynb": work(1), "cy.ipynb": work(3)}, groups="id,group\nana,A\nben,A\ncy,B\n")
    office.by_hand("ben", score, comment)
    assert office.grade(groups="id,group\nana,A\nben,B\ncy,B\n") == {"ana": 1, "ben": score or 3, "cy": 3}
    assert list(office.flagged()) == ["ben"] and comment not in office.page("cy", "alpha")
    office.by_hand("ben", 4)
    assert office.publish() == {"ana": 1, "ben": 4, "cy": 4}


def test_someone_who_leaves_a_group_leaves_its_mark_behind(office):
    office.grade({"ana.ipynb": work(1)}, groups=PAIR)
    office.by_hand("ben", 9)
    assert office.grade(groups="id,group\nana,Lab 2\ncy,Lab 2\n").get("ben") is None
    assert not any((office.root / folder / "ben").exists() for folder in ("autograded", "feedback"))
    with office.gradebook() as book:
        assert sorted(each.student.id for each in book.assignment_submissions("alpha")) == ["ana", "cy"]
    assert office.undo() == {"ana": 9, "ben": 9}


def test_groups_can_be_taken_back(office):
    office.grade({"ana.ipynb": work(1), "ben.ipynb": work(2)})
    office.grade(groups=PAIR)
    assert office.undo() == {"ana": 1, "ben": 2}


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ("id\nana\n", "column called Group"),
        ("group,name,name\nA,ana,ben\n", "several columns called name"),
        ("id,group\nana,N/A\nben,N/A\n", "Empty those cells"),
        ("id,group\nana,none\nben,None\n", "Empty those cells"),
        ("id,group\nana,A\nana,B\n", "both A and B"),
        ("id,group\nana,1-11\nben,11-1\n", "cannot tell apart"),
    ],
)
def test_unclear_groups_are_refused(office, groups, cause):
    with pytest.raises(HousefitError, match=cause):
        office.grade({"ana.ipynb": work(1)}, groups=groups)


def in_order(office, order, **sources):
    """Import the sources in the steps that `order` lists. Gives the totals by name."""
    for step in order.split():
        office.grade(**{name: sources[name] for name in step.split("+")})
    assert office.flagged() == {}
    return sorted((each.student.name, each.total) for each in office.outcome.standings)


ORDERS = [" ".join(order) for order in permutations(["files", "roster", "groups"])] + ["files+roster+groups"]
CLASS = canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, "ben"), ("Sample, Cy", 15, "cy"))
ANA_AND_BEN = [("Sample, Ana", 5), ("Sample, Ben", 5), ("Sample, Cy", None)]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("title", ["student", "Login"])
def test_members_under_the_ids_that_a_canvas_download_gives(office, order, title):
    groups = f"{title},group\nsampleana_13,A\nsampleben_14,A\n"
    files = {"sampleana_13_502_a.ipynb": work(5)}
    assert in_order(office, order, files=files, roster=CLASS, groups=groups) == ANA_AND_BEN


def test_a_login_that_only_looks_like_a_canvas_downloads_id(office):
    office.grade({"sampleana_13_502_a.ipynb": work(5)}, roster=CLASS)
    totals = office.grade(groups="login,group\nother_13,A\nben,A\n")
    assert totals == {"ana": 5, "ben": None, "cy": None, "other_13": None}


def test_members_under_the_ids_in_grades_csv(office):
    office.grade({moodle("Ana Sample", 7): work(1), moodle("Cy Sample", 9): work(2)})
    office.grade(roster="login,name\nana,Ana Sample\nben,Ben Sample\ncy,Cy Sample\n")
    assert office.grade(groups="id,group\nana-sample,A\nben,A\n") == {"ana-sample": 1, "ben": 1, "cy-sample": 2}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("ben", ["ben", "13"])
def test_canvas_user_ids_under_a_bare_title(office, order, ben):
    roster = canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, ben), ("Sample, Cy", 15, "cy"))
    files = {"sampleana_13_502_a.ipynb": work(5)}
    assert in_order(office, order, files=files, roster=roster, groups="id,group\n13,A\n14,A\n") == ANA_AND_BEN


@pytest.mark.parametrize("title", ["id", "student", "user_id"])
def test_an_export_settles_the_kind_of_earlier_bare_ids(office, title):
    office.grade(groups=f"{title},group\n13,A\n14,A\n16,A\n")
    office.grade({"a_13_502_a.ipynb": work(5)})
    sheet = canvas_sheet(("Sample, Ana", 13, "ana"), ("Sample, Ben", 14, "ben"), ("Sample, Cy", 15, "16"))
    assert [row["ID"] for row in office.export(sheet)[0][1:]] == ["13", "14"]


def test_earlier_bare_ids_may_turn_out_to_be_logins(office):
    roster = canvas_sheet(("Sample, Ana", 14, "13"), ("Sample, Ben", 21, "14"), ("Sample, Cy", 22, "cy"))
    files, groups = {"sampleana_14_502_a.ipynb": work(5)}, "id,group\n13,A\n14,A\n"
    assert in_order(office, "groups files+roster", files=files, roster=roster, groups=groups) == ANA_AND_BEN


def test_earlier_bare_ids_that_fit_in_two_ways_are_refused(office):
    office.grade(groups="id,group\n1,A\n2,A\n")
    with pytest.raises(HousefitError, match=r"Username.*Canvas user id.*undo"):
        office.grade(roster=canvas_sheet(("Sample, Ana", 1, "2"), ("Sample, Ben", 2, "3"), ("Sample, Cy", 3, "1")))


def test_a_groups_file_as_people_type_it(office):
    groups = "id,group\nana,Lab\u00a02\nben,Lab  2\nTotal,\n"
    totals = office.grade({"ana.ipynb": work(1)}, roster="id,age\nana,20\nben,21\nTotal,41\n", groups=groups)
    assert totals == {"ana": 1, "ben": 1}


def test_a_dash_is_no_group(office):
    totals = office.grade({"ana.ipynb": work(1), "ben.ipynb": work(2)}, groups="id,group\nana,-\nben,-\ncy,A\n")
    assert totals == {"ana": 1, "ben": 2, "cy": None}


@pytest.mark.parametrize(("groups", "flagged"), [("ana,Blue\ncy,Blue", ["ana", "cy"]), ("cy,Red", ["ana"])])
def test_work_under_the_name_of_another_group_is_flagged(office, groups, flagged):
    office.grade({"red_13_502_a.ipynb": work(5)}, roster=CLASS)
    office.grade(groups=f"id,group\nben,Red\n{groups}\n")
    assert list(office.flagged()) == flagged
    assert "the group Red, which ana is not in" in office.flagged()["ana"]
    office.grade(groups="id,group\nana,Red\nben,Red\n")
    assert office.flagged() == {}


def test_a_student_whose_id_is_a_groups_name(office):
    totals = office.grade({"1.ipynb": work(1), "2.ipynb": work(2)}, groups="id,group\n1,\n2,1\n3,1\n")
    assert (totals, list(office.flagged())) == ({"1": 1, "2": 2, "3": 2}, ["1"])


@pytest.mark.parametrize(
    ("sheets", "remark"),
    [
        ({"groups": "id,group\n13,1\n14,1\n"}, "handed in different work, of which one counts (1): 1."),
        ({"groups": "group,id\nA,13\n,15\n"}, "In no group, and with no work of their own (1): 15."),
        ({"roster": "id,group\n13,A\n14,A\n"}, "give it with --groups too."),
        ({"roster": "name\nAna Sample\nBenjamin Sample\n"}, "Handed in, but not on this roster (1): sampleben_14."),
    ],
)
def test_a_sheet_that_may_hold_a_slip_gets_a_remark(office, sheets, remark):
    office.grade({"sampleana_13_501_a.ipynb": work(1), "sampleben_14_502_a.ipynb": work(2)})
    office.grade(**sheets)
    (said,) = office.outcome.imported.remarks
    assert said.endswith(remark)
