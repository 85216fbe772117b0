import csv
import io
import zipfile

import nbformat
import openpyxl
import pytest
from office import canvas_sheet, moodle, work, worksheet
from support import Sandbox, right, wrong

from housefit.assignment import Assignment
from housefit.course import Course
from housefit.errors import HousefitError
from housefit.exporting import export
from housefit.files import as_zip

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz 1 (70)", "Prelab: regression (71)", "Current Score"],
    ["    Points Possible", "", "", "", "5.00", "10.00", "(read only)"],
    ["Sample, Anaïs", "101", "007", "A", "4.50", "", "90.00"],
    ["Sample, Ben", "102", "ben", "A", "EX", "3.00", ""],
    ["Sample, Cy", "103", "cy", "A", "", "EX", ""],
    ["Sample, Dee", "104", "dee", "A", "", "", ""],
    ["Sample, Eve", "105", "eve", "A", "", "", ""],
]
# Canvas applies every cell that it is sent, so other columns and the rows without a new mark stay at home.
UPLOAD = [
    ["Student", "ID", "SIS Login ID", "Section", "Prelab: regression (71)"],
    ["    Points Possible", "", "", "", "10.00"],
    ["Sample, Anaïs", "101", "007", "A", "10.00"],
    ["Sample, Ben", "102", "ben", "A", "8.75"],
]
MOODLE = [
    ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade", "Last modified (grade)"],
    ["Participant 7", "Zoë Sample", "z@example.edu", "Submitted", "", "100.00", "-"],
    [
        "Participant 8",
        "Yan Sample",
        "y@example.edu",
        "No submission",
        "",
        "100.00",
        "Monday, 1 February 2027, 9:00 AM",
    ],
]


def saved(rows, delimiter=",", newline="\r\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting).writerows(rows)
    return text.getvalue()


def german(rows):
    return [[cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row] for row in rows]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Sandbox(tmp_path_factory.mktemp("export"))
    canvas = {
        "sampleanais_101": right(),
        "sampleben_LATE_102": wrong(),
        "samplecy_103": right(),
        "sampledee_104": b"",
        "sampleflo_106": right(),
    }
    course.run(
        "grade",
        "prelab",
        course.put("canvas", {f"{who}_9{who[-1]}_prelab.ipynb": data for who, data in canvas.items()}),
        status=1,
    )
    course.run(
        "grade",
        "prelab",
        course.put("moodle", {"Zoë Sample_7_assignsubmission_file_/p.ipynb": wrong()}),
        status=1,
    )
    return course


@pytest.fixture(scope="module")
def fill(graded):
    def fill(data, column=None):
        assignment = Assignment(Course(graded.root), "prelab")
        with assignment.course.locked():
            export(assignment, graded.put(".", {"sheet.csv": data}) / "sheet.csv", graded.root / "out.csv", column)
        text = (graded.root / "out.csv").read_bytes().decode("utf-8-sig")
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=";" if ";" in text else ","))

    return fill


def with_marks(rows, column, marks):
    return [
        rows[0],
        *([*row[:column], mark, *row[column + 1 :]] for row, mark in zip(rows[1:], marks, strict=True)),
    ]


@pytest.mark.slow
def test_canvas(graded):
    graded.put(".", {"canvas.csv": saved(CANVAS)})
    output = graded.run("export", "prelab", "canvas.csv", "-o", "up/load.csv")
    assert (graded.root / "up/load.csv").read_bytes() == saved(UPLOAD).encode()
    for line in (
        "no submission (1): Sample, Eve",
        "left as it was (1): Sample, Dee",
        "not on the sheet (2): sampleflo_106",
    ):
        assert line in output
    with zipfile.ZipFile(graded.root / "up/load-feedback.zip") as pages:
        assert len(pages.namelist()) == 4
        notebook = nbformat.reads(pages.read("sampleben_LATE_102_92_feedback.ipynb"), 4)
    nbformat.validate(notebook)
    for words in ("1.75 / 2", "exactly twice", "def cost_lin", "image/png"):
        assert words in str(notebook)
    assert "hidden_test" not in str(notebook)


def test_moodle(graded, fill):
    assert fill(saved(MOODLE)) == with_marks(MOODLE, 4, ["87.50", ""])[:2]
    with zipfile.ZipFile(graded.root / "out-feedback.zip") as pages:
        assert pages.namelist() == ["Zoë Sample_7_assignsubmission_file_/prelab-feedback.html"]


@pytest.mark.parametrize(
    "data",
    [
        saved(CANVAS).encode("utf-8-sig"),
        saved(CANVAS).encode("cp1252"),
        saved(CANVAS, "\t").encode("utf-16"),
        saved(CANVAS, newline="\r"),
        saved(CANVAS, newline="\n", quoting=csv.QUOTE_ALL),
        "sep=;\n" + saved(CANVAS, ";"),
        saved([["Grades, spring"], [], *CANVAS[:3], [""] * 7, *CANVAS[3:], [], [""] * 7]),
    ],
    ids=["bom", "windows", "utf-16", "mac", "quoted", "sep", "title-and-gaps"],
)
def test_a_sheet_saved_again(fill, data):
    assert fill(data) == UPLOAD


def test_decimal_commas_stay_decimal_commas(fill):
    assert fill(saved(german(CANVAS), ";")) == german(UPLOAD)
    assert fill(saved(german(MOODLE), ";"))[1][4] == "87,50"


@pytest.mark.parametrize(("maximum", "mark"), [("100", "87.50"), ("1.000E+02", "87.50"), ("1,000.00", "875.00")])
def test_the_maximum_in_other_spellings(fill, maximum, mark):
    assert fill(saved(with_marks(MOODLE, 5, [maximum] * 2)))[1][4] == mark


def test_names_survive_an_ascii_locale(graded):
    graded.put(".", {"moodle.csv": saved(MOODLE)})
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "Filled in 1 marks" in graded.run("export", "prelab", "moodle.csv", "-o", "out.csv", env=ascii_only)


def test_the_column_can_be_named(fill):
    assert [row[4] for row in fill(saved(CANVAS), "Quiz 1")][2:4] == ["5.00", "5.00"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved(CANVAS).replace("Quiz 1", "Prelab quiz"), "--column"),
        (saved(CANVAS).replace("Prelab:", "Homework:"), "--column"),
        (saved(CANVAS[:1] + CANVAS[2:]), "Points Possible"),
        (saved(CANVAS).replace("10.00", "1.000"), "plain number"),
        (saved(CANVAS).replace("101", "1.01E+02"), "whole number"),
        (saved(CANVAS).replace('"Sample, Ben"', "Sample, Ben").replace("3.00,", "3.00,1"), "more cells"),
        ("name,score\nAna,1\n", "neither"),
        ("1,2\n3,4\n", "no header"),
        (b"PK\x03\x04", "workbook"),
        (saved(UPLOAD).replace("Prelab: regression", "Quiz"), "--column"),
        (saved(CANVAS).replace("102", "101"), "several students"),
    ],
    ids=lambda value: value if len(value) < 16 and isinstance(value, str) else "",
)
def test_a_sheet_that_could_be_misread_is_refused(fill, data, cause):
    with pytest.raises(HousefitError, match=cause):
        fill(data)


def test_a_workbook(fill):
    workbook, data = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["My notes"])
    tab = workbook.create_sheet("Grades")
    for row in CANVAS:
        tab.append([float(cell) if cell[:1] in tuple("123456789") else cell or None for cell in row])
    workbook.save(data)
    assert fill(data.getvalue())[2:] == UPLOAD[2:]


def test_canvas_feedback_opens_under_the_name_of_the_upload(office):
    uploads = {"a_1_5_n.zip": as_zip({"n.ipynb": work(1)}), "b_2_6_n.html": b"<html>", "c_3_7_n.pdf": b"%PDF"}
    office.grade(uploads | {"d_4_8_linked.ipynb": work(2), "e_5_text.html": b"<html>"})
    files = office.export(canvas_sheet(*((name, user, name) for user, name in enumerate("abcde", start=1))))[1]
    assert list(files) == ["a_1_5_feedback.zip", "b_2_6_feedback.html", "d_4_8_feedback.ipynb"]
    assert zipfile.ZipFile(io.BytesIO(files["a_1_5_feedback.zip"])).namelist() == ["alpha-feedback.html"]
    assert b"not a zero" in files["b_2_6_feedback.html"]
    assert [ids for reason, ids in office.exported.lists.items() if "No feedback" in reason] == [["e_5"], ["c_3"]]


def test_anonymous_grading(office):
    office.grade({"anon_x7Kq2_5_n.ipynb": work(1), "LATE_anon_b1_6_n.ipynb": work(2)})
    sheet = office.file("sheet.csv", canvas_sheet(("Sample, Ana", 1, "ana")))
    assert "graded anonymously" in office.run("export", "alpha", sheet, "-o", "up.csv", status=1)
    assert not (office.root / "up.csv").exists()
    with zipfile.ZipFile(office.root / "up-feedback.zip") as pages:
        assert pages.namelist() == ["LATE_anon_b1_6_feedback.ipynb", "anon_x7Kq2_5_feedback.ipynb"]


def test_moodle_is_sent_no_blank_comment_and_the_way_to_send_corrections_is_given(office):
    office.grade({moodle("=Ana Sample", 1): work(1)})
    (row,), _ = office.export(worksheet((1, "=Ana Sample", "a@x.edu"), (2, "Ben Sample", "b@x.edu")))
    assert (row["Full name"], row["Grade"], row["Last modified (grade)"]) == ("'=Ana Sample", "1.00", "-")
    assert "Feedback comments" not in row
    assert "Allow updating records" in " ".join(office.exported.advice)


@pytest.mark.parametrize("written", ["1,015", "1015.0", " 1015 "])
def test_canvas_is_sent_its_own_titles_and_plain_ids(office, written):
    office.grade({"sampleana_1015_5_n.ipynb": work(1)})
    sheet = canvas_sheet(("Sample, Ana", written, "ana")).replace("ID,", "id ,")
    row = office.export(sheet)[0][1]
    assert (row["ID"], row["SIS Login ID"]) == ("1015", "ana")


def test_an_export_neither_replaces_its_sheet_nor_passes_off_older_feedback(office):
    office.grade({"ana.ipynb": work(1)})
    sheet = office.file("sheet.csv", canvas_sheet(("Sample, Ana", 1, "ana")))
    with pytest.raises(HousefitError, match="another name"):
        export(office.assignment(), sheet, sheet, None)
    older = office.file("up-feedback.zip", as_zip({}))
    with office.assignment().course.locked():
        done = export(office.assignment(), sheet, older.with_name("up.csv"), None)
    assert [names for reason, names in done.lists.items() if "do not upload" in reason] == [[older.name]]
