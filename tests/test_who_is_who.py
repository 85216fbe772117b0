"""Each mark goes to the student who earned it, or the import is refused with nothing stored."""

import pytest
from office import canvas_sheet, moodle, table, work, worksheet
from support import tree

from housefit.errors import HousefitError
from housefit.files import as_zip

ANA, BEN, CY = "Ana Sample", "Ben Sample", "Cy Sample"
KIMS = [(1, "Kim Sample", "k1@example.edu"), (2, "Kim Sample", "k2@example.edu")]


def refused(office, cause, *arguments, **options):
    before = tree(office.root)
    with pytest.raises(HousefitError, match=cause):
        office.grade(*arguments, **options)
    assert {name: data for name, data in tree(office.root).items() if data} == {
        name: data for name, data in before.items() if data
    }


def marks(rows, key="ID", column="Alpha (7)"):
    return {row[key]: float(row[column]) for row in rows if row[key]}


@pytest.mark.parametrize("login", ["2.02701E+11", "2,02701E+11", "unknown", "-"])
def test_a_value_that_several_share_is_no_key(office, login):
    first = [("Sample, Ana", 11, login), ("Sample, Ben", 12, login)]
    office.grade({"sampleana_11_1_a.ipynb": work(1), "sampleben_12_2_a.ipynb": work(2)}, roster=canvas_sheet(*first))
    later = canvas_sheet(("Sample, Cy", 13, login), *first)
    office.grade({"samplecy_13_3_a.ipynb": work(3)}, roster=later)
    assert marks(office.export(later)[0]) == {"11": 1, "12": 2, "13": 3}


def test_one_login_under_two_user_ids_is_two_students(office):
    office.grade({"sampleana_11_1_a.ipynb": work(1)}, roster=canvas_sheet(("Sample, Ana", 11, "same")))
    totals = office.grade({"sampleana_12_2_a.ipynb": work(2)}, roster=canvas_sheet(("Sample, Ana", 12, "same")))
    assert totals == {"same": 1, "same-2": 2}


def test_a_number_that_lost_its_zeros_is_the_same_student(office):
    office.grade({"00123.ipynb": work(1)}, roster="id,name\n00123,Ana Sample\n")
    assert office.grade(roster="id,name\n123,Ana Sample\n") == {"00123": 1}


def test_rounded_numbers_with_nothing_else_are_refused(office):
    refused(office, "rounded", {"ana.ipynb": work(1)}, roster="id\n2.02701E+11\n2.02701E+11\n")


def blackboard(user, score, day=10, title="Lab_1", word="attempt", receipt=True):
    stem = f"{title}_{user}_{word}_2027-01-{day}-10-00-00"
    files = {f"{stem}_n.ipynb": work(score)}
    if receipt:
        files[f"{stem}.txt"] = f"Name: Sample {user} ({user})\nAssignment: {title}\n".encode()
    return files


@pytest.mark.parametrize("receipt", [True, False])
def test_a_user_name_with_an_underscore_alone_in_a_later_download(office, receipt):
    office.grade(blackboard("smith", 1, receipt=receipt) | blackboard("j_smith", 2, receipt=receipt))
    assert office.grade(blackboard("j_smith", 3, day=11, receipt=receipt)) == {"smith": 1, "j_smith": 3}


def test_a_lone_name_that_nothing_splits_is_refused(office):
    refused(office, "1_j_smith or j_smith or smith", blackboard("j_smith", 1, receipt=False))


@pytest.mark.parametrize("word", ["poging", "Versuch", "尝试"])
def test_blackboard_in_other_languages(office, word):
    files = blackboard("ana", 1, word=word) | blackboard("b_en", 2, word=word)
    assert office.grade(files) == {"ana": 1, "b_en": 2}


def test_files_that_only_the_receipt_maps(office):
    files = {}
    for user, name, score in (("ana", "3fa9c1.ipynb", 1), ("ben", "77d0e2.ipynb", 2)):
        receipt = f"Naam: {user} Sample ({user})\n\nBestanden:\n\tOorspronkelijke bestandsnaam: mijn.ipynb\n"
        files[f"Lab_{user}_poging_2027-01-10-10-00-00.txt"] = f"{receipt}\tBestandsnaam: {name}\n".encode()
        files[name] = work(score)
    assert office.grade(files) == {"ana": 1, "ben": 2}


@pytest.mark.parametrize("ending", ["2027_01_15", "2027_11_15_alpha", "15_11_2027", "hw_1_2027_final"])
def test_numbers_in_plain_names_are_not_canvas_ids(office, ending):
    office.grade({f"ana_{ending}.ipynb": work(1), f"ben_{ending}.ipynb": work(2)})
    assert office.grade({f"ben_{ending}.ipynb": work(3)}) == {f"ana_{ending}": 1, f"ben_{ending}": 3}


@pytest.mark.parametrize("name", ["{}_2027_01_15", "{}_alpha", "Alpha - {}", "{}_alpha_15-1-2027"])
@pytest.mark.parametrize("roster_comes", ["with it", "after"])
def test_a_login_with_a_date_or_the_assignment_beside_it(office, name, roster_comes):
    roster = "id,name\nana,Ana Sample\nj_ana,Jo Sample\n"
    files = {f"{name.format('ana')}.ipynb": work(1), f"{name.format('j_ana')}.ipynb": work(2)}
    office.grade(files, roster=roster if roster_comes == "with it" else None)
    office.grade(roster=roster)
    assert {each.student.name: each.total for each in office.outcome.standings} == {ANA: 1, "Jo Sample": 2}


def test_plain_names_that_change_with_the_assignment(office):
    office.grade({"ana_alpha.ipynb": work(1), "ben_2027_01_15.ipynb": work(2)})
    totals = office.grade({"ana_beta.ipynb": work(3, "beta"), "ben_2027_02_15.ipynb": work(4, "beta")}, "beta")
    assert totals == {"ana_alpha": 3, "ben_2027_01_15": 4}
    office.grade({"ben_2027_01_16.ipynb": work(5)})
    assert "named like ben_2027_01_15" in office.flagged()["ben_2027_01_16"]


def test_one_user_id_under_two_names_is_refused_until_the_layout_is_given(office):
    files = {"ana_5_1_a.ipynb": work(1), "ben_5_2_a.ipynb": work(2), "cy_6_3_a.ipynb": work(3)}
    refused(office, "--layout", files)
    assert sorted(office.grade(files, layout="folder").values()) == [1, 2, 3]


def test_a_user_id_that_changes_its_name_is_refused(office):
    office.grade({"ana_5_1_a.ipynb": work(1)})
    refused(office, "another name", {"ben_5_2_a.ipynb": work(2)})
    assert office.grade({"ben_5_2_a.ipynb": work(2)}, layout="canvas") == {"ana_5": 2}


@pytest.mark.parametrize("inside", ["alpha.ipynb", "alpha/alpha.ipynb", "Untitled1.ipynb", "my_answers.ipynb"])
def test_a_download_that_is_one_students(office, inside):
    office.grade(office.put("../ana", {inside: work(1), "notes.txt": "hello"}))
    assert office.grade(office.file("ben.zip", as_zip({inside: work(2)}))) == {"ana": 1, "ben": 2}


def test_a_roster_says_that_the_folder_is_the_student(office):
    assert office.grade(office.put("../ana", {"regression.ipynb": work(1)}), roster="id\nana\n") == {"ana": 1}


def test_work_that_nothing_names_is_refused(office):
    refused(office, "Nothing says whose", {"alpha.ipynb": work(1)})
    refused(office, "Nothing says whose", office.file("alpha.ipynb", work(1)))
    refused(office, "Nothing says whose", office.put("../ana", {"alpha.ipynb": work(1), "rough.ipynb": work(2)}))


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["lab_1_11_501_a.ipynb", "lab_2_13_502_a.ipynb"], ["11", "13"]),
        (["lab_2_13_502_a.ipynb", "sampleana_14_503_a.ipynb"], ["13", "14"]),
        (["sampleana_13_502_2027_a.ipynb", "sampleben_14_503_a.ipynb"], ["13", "14"]),
        (["sampleana_113_502_9001_a.ipynb", "sampleben_114_503_9002_a.ipynb"], ["113", "114"]),
        (["7_13_502_a.ipynb", "_14_503_a.ipynb", "lab_2_LATE_15_504_a.ipynb"], ["13", "14", "15"]),
    ],
)
def test_the_rest_of_a_canvas_download_says_which_number_is_the_user(office, files, students):
    office.grade({name: work(1) for name in files})
    assert sorted(each.student.lms_id for each in office.outcome.standings) == students


def test_a_canvas_name_that_reads_two_ways_needs_a_sheet(office):
    files = {"lab_2_13_502_a.ipynb": work(5)}
    refused(office, r"user 2 \(as lab\) or user 13 \(as lab_2\)", files)
    roster = canvas_sheet(("Sample, Ana", 2, "ana"), ("Sample, Ben", 13, "ben"))
    assert office.grade(files, roster=roster) == {"ana": None, "ben": 5}


def test_two_lmss_in_one_download_are_refused(office):
    refused(office, "by itself", {moodle(ANA, 1): work(1), "sampleben_12_2_a.ipynb": work(2)})


def test_moodle_keeps_a_student_across_assignments(office):
    office.grade(
        {moodle("José Sample", 11): work(1), moodle("Jose Sample", 12): work(2), moodle("Wei Li", 13): work(3)}
    )
    second = {moodle("Jose\u0301 Sample", 12): work(4, "beta"), moodle("Li Wei", 11): work(5, "beta")}
    assert office.grade(second, "beta") == {"josé-sample": 4, "li-wei": 5}


def test_namesakes_are_told_apart_by_the_worksheet(office):
    office.grade({moodle("Kim Sample", 1): work(1), moodle("Kim Sample", 2): work(2)}, roster=worksheet(*KIMS))
    sheet = worksheet((8, *KIMS[0][1:]), (7, *KIMS[1][1:]))
    assert office.grade({moodle("Kim Sample", 7): work(3, "beta")}, "beta", sheet) == {
        "kim-sample": None,
        "kim-sample-2": 3,
    }


def test_namesakes_that_nothing_tells_apart_are_refused_until_someone_says(office):
    office.grade({moodle("Kim Sample", 1): work(1), moodle("Kim Sample", 2): work(2)})
    files = {moodle("Kim Sample", 8): work(3, "beta"), moodle("Kim Sample", 9): work(4, "beta")}
    refused(office, '--who "8=kim-sample"', files, "beta")
    refused(office, "nothing in this import", files, "beta", who={"8": "kim-sample-2", "9": "new", "5": "new"})
    for _ in range(2):
        totals = office.grade(files, "beta", who={"8": "kim-sample-2", "9": "new"})
        assert totals == {"kim-sample-2": 3, "kim-sample-3": 4}


def test_a_namesake_who_joins_late_is_kept_apart_and_flagged(office):
    office.grade({moodle("Kim Sample", 1): work(1), moodle(ANA, 2): work(2)})
    assert office.grade({moodle("Kim Sample", 9): work(3)}) == {"kim-sample": 1, "ana-sample": 2, "kim-sample-2": 3}
    assert list(office.flagged()) == ["kim-sample-2"]


@pytest.mark.parametrize("numbers", [(21, 22), (2, 1)])
@pytest.mark.parametrize("with_sheet", [True, False])
def test_another_assignments_worksheet(office, numbers, with_sheet):
    sheet = worksheet((1, ANA, "a@example.edu"), (2, BEN, "b@example.edu"), times={1: "2027-01-05 10:00"})
    office.grade({moodle(ANA, 1): work(1), moodle(BEN, 2): work(2)}, roster=sheet if with_sheet else None)
    files = {moodle(ANA, numbers[0]): work(3, "beta"), moodle(BEN, numbers[1]): work(4, "beta")}
    assert office.grade(files, "beta", sheet) == {"ana-sample": 3, "ben-sample": 4}
    assert [each.time for each in office.outcome.collection.submissions] == [None, None]
    with pytest.raises(HousefitError, match="participant numbers of alpha"):
        office.export(sheet, "beta")
    own = worksheet((numbers[0], ANA, "a@example.edu"), (numbers[1], BEN, "b@example.edu"))
    assert marks(office.export(own, "beta")[0], "Full name", "Grade") == {ANA: 3, BEN: 4}


def test_a_worksheet_from_an_assignment_that_we_never_saw(office):
    office.grade({moodle(ANA, 1): work(1), moodle(BEN, 2): work(2)})
    other = worksheet((31, ANA, "a@example.edu"), (32, BEN, "b@example.edu"))
    assert office.grade(roster=other) == {"ana-sample": 1, "ben-sample": 2}
    with pytest.raises(HousefitError, match="another assignment"):
        office.export(other)


def test_canvas_with_a_name_in_two_columns(office):
    sheet = table(
        ["LastName", "FirstName", "ID", "SIS Login ID", "Section", "Alpha (7)"],
        ["    Points Possible", "", "", "", "", 1000],
        ["Sample", "Ana", 11, "ana", "A", ""],
        ["Student", "Test", 99, "x", "A", ""],
    )
    office.grade({"sampleana_11_1_a.ipynb": work(1)})
    assert office.grade(roster=sheet) == {"sampleana_11": 1}
    assert [row["Student"].strip() for row in office.export(sheet)[0]] == ["Points Possible", "Sample, Ana"]


def test_a_plain_file_beside_an_lmss_files_is_the_same_students(office):
    files = {"sampleana_11_1_a.pdf": b"%PDF", "sampleben_12_2_a.ipynb": work(2), "ana.ipynb": work(1)}
    assert office.grade(files, roster=canvas_sheet(("Sample, Ana", 11, "ana"))) == {"ana": 1, "sampleben_12": 2}


@pytest.mark.parametrize("path", [moodle, "{}_{}_5_n.ipynb".format, "{}{}.ipynb".format])
def test_another_assignments_download_is_refused(office, path):
    files = {path("ana", 8): work(1, "beta"), path("ben", 9): work(2, "beta")}
    refused(office, "another assignment, beta", files)
    office.grade({path("ana", 1): work(1), path("ben", 2): work(2), path("cy", 3): work(3, "beta")})
    refused(office, "another assignment, beta", files)


@pytest.mark.parametrize(
    ("roster", "id"), [("email\nana@one.example\nana@two.example\n", "ana"), (worksheet(*KIMS), "kim-sample")]
)
def test_a_file_does_not_go_to_the_namesake_who_was_listed_first(office, roster, id):
    office.grade(roster=roster)
    refused(office, f"or {id}-2", {f"{id}.ipynb": work(1)})
    assert office.grade({f"{id}.ipynb": work(1)}, who={id: f"{id}-2"}) == {id: None, f"{id}-2": 1}
    assert office.grade({f"{id}.ipynb": work(2)}) == {id: None, f"{id}-2": 2}


def test_a_sheet_whose_columns_no_longer_line_up_is_refused(office):
    roster = canvas_sheet(("Sample, Ana", 11, "ana"), ("Sample, Ben", 12, "ben"))
    office.grade({"sampleana_11_1_a.ipynb": work(1)}, roster=roster)
    crossed = canvas_sheet(("Sample, Ana", 12, "ana"), ("Sample, Ben", 11, "ben"))
    refused(office, "one column sorted", roster=crossed)
    with pytest.raises(HousefitError, match="one column sorted"):
        office.export(crossed)
    assert office.grade(roster=crossed, who={"11": "ana", "12": "ben"}) == {"ana": 1, "ben": None}


@pytest.mark.parametrize("titles", [("student id", "student number"), ("student number", "id")])
def test_a_namesake_with_what_may_be_another_student_number_is_asked_about(office, titles):
    office.grade({"1001.ipynb": work(1)}, roster=f"{titles[0]},name\n1001,Kim Sample\n")
    later = f"{titles[1]},name\n1002,Kim Sample\n"
    refused(office, "or someone new", roster=later)
    assert list(office.grade(roster=later, who={"1002": "new"}).values()).count(None) == 1
