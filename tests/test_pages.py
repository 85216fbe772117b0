"""What the feedback, the report and `autograded/` may and may not hold."""

import csv
import io
import json

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, strategies
from nbconvert.filters import markdown2html
from nbgrader.utils import determine_grade, is_grade
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from support import HALF_MISSING, Sandbox, answer_set, code, hostile, solved

from housefit.pages.markup import from_code
from housefit.pages.tables import files_csv
from housefit.results import FileFate
from housefit.samples import as_file


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Sandbox(tmp_path_factory.mktemp("pages"))
    notebook = solved(cost_lin=HALF_MISSING)
    notebook["cells"].append(code("print('my own output')"))
    files = {"Ana Sample_1_assignsubmission_file/p.ipynb": as_file(notebook), **hostile()}
    course.run("grade", "prelab", course.put("in", files), status=1)
    return course


def live_parts(markup):
    """Whatever could run, or reach beyond the disk."""
    tags = BeautifulSoup(markup, "html.parser").find_all()
    active = [tag for tag in tags if tag.name in ("script", "iframe", "object", "embed", "svg", "link", "form", "base")]
    attributes = [(name, value) for tag in tags for name, value in tag.attrs.items()]
    handlers = [name for name, _ in attributes if name.startswith("on")]
    links = [
        value for name, value in attributes if name in ("src", "href") and not value.startswith(("data:image/", "#"))
    ]
    return [*active, *handlers, *links]


def test_feedback_says_what_a_student_needs(graded):
    page = BeautifulSoup(graded.page("ana-sample"), "html.parser")
    for words in ("1.75 / 2", "exactly twice", "def cost_lin(theta, X, y):", "my own output"):
        assert words in page.get_text()
    assert len([image for image in page.find_all("img") if image["alt"]]) == 3
    assert page.select("math mfrac")
    assert "\\frac" not in page.get_text()
    assert "hidden_test" not in page.get_text()


def test_nothing_from_a_student_is_live(graded):
    pages = list(graded.root.glob("feedback/*/prelab/*.html"))
    assert len(pages) == 3
    assert [live_parts(path.read_text()) for path in pages] == [[], [], []]
    (own_script,) = live_parts((graded.root / "reports/prelab/index.html").read_text())
    assert "window.attacked" not in own_script.string
    assert {path.name for path in graded.root.glob("autograded/*/prelab/*")} == {"prelab.ipynb"}
    for path in graded.root.glob("autograded/*/prelab/prelab.ipynb"):
        for each in json.loads(path.read_bytes())["cells"]:
            assert each["cell_type"] != "raw"
            assert each["cell_type"] == "code" or live_parts(markdown2html(each["source"])) == []
            for data in (output.get("data", {}) for output in each.get("outputs", [])):
                assert data.keys() <= {"text/plain", "text/html", "image/png"}
                assert live_parts(data.get("text/html", "")) == []


def test_no_spreadsheet_cell_is_a_formula(graded):
    texts = [(graded.root / "reports/prelab" / name).read_text() for name in ("grades.csv", "files.csv")]
    for text in (*texts, files_csv([FileFate("a;=1+1", "kept"), FileFate("@x", "kept")])):
        for delimiter in ",;":
            assert not [
                cell
                for row in csv.reader(io.StringIO(text), delimiter=delimiter)
                for cell in row
                if cell.startswith(("=", "+", "-", "@"))
            ]


def test_nbgrader_reads_the_same_marks_from_the_autograded_notebook(graded):
    notebook = nbformat.read(graded.root / "autograded/ana-sample/prelab/prelab.ipynb", 4)
    nbformat.validate(notebook)
    assert [determine_grade(each)[0] for each in notebook.cells if is_grade(each)] == [0.5, 0, 0.25, 0.5, 0.5]


def test_the_report_puts_people_first_and_its_links_work(graded):
    page = BeautifulSoup((graded.root / "reports/prelab/index.html").read_text(), "html.parser")
    assert page.h2.string == "Needs a person (1)"
    assert page.select_one("[data-search]")["data-search"] == "cost_lin:half-missing"
    targets = [tag["data-href"] for tag in page.select("a")]
    assert len(targets) > 5
    assert [target for target in targets if not (graded.root / "reports/prelab" / target).exists()] == []


def test_code_is_coloured_line_by_line_as_it_would_be_whole():
    docstring = 'def f():\n    """for\n\n    if\n    """\n\n    return \'a\\\nin\' + 1  # <b>\n'
    cells = [cell for name in ("prelab", "homework") for cell in answer_set(name)["base"].values()]
    for source in (docstring, *cells):
        assert from_code(source) == highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))


@given(strategies.text("a \n\\'\"#<&", min_size=1))
def test_colouring_keeps_every_character_of_the_code(source):
    shown = BeautifulSoup(f"<pre>{from_code(source)}</pre>", "html.parser").get_text()
    assert shown.strip("\n") == source.strip("\n")
