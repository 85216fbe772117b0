"""Nothing that holds an answer ships, and everything else does."""

import base64
import bz2
import gzip
import io
import json
import lzma
import marshal
import pickle
import random
import re
import shutil
import tarfile
import tempfile
import tracemalloc
import zipfile
import zlib
from functools import cache
from html import escape
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import nbconvert
import nbformat
import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from support import NAMES, ROOT, code, needs_isolation, notebook_of, text

from housefit.assignment import Assignment
from housefit.course import Course
from housefit.errors import HousefitError
from housefit.files import as_zip, fill_folder, read_folder
from housefit.handout.bundle import gradescope_bundle
from housefit.handout.contents import handout_files
from housefit.handout.strays import refuse_stray_notebooks
from housefit.judge.keys.answer_key import AnswerKey
from housefit.samples import as_file, filled_in
from housefit.screening.unwrapping import BLOCK_BYTES

ANSWER = "    middle = sum(values) / len(values)\n    return max(abs(value - middle) for value in values)"
HIDDEN_TEST = "assert spread([-4, 10, 3]) == 7, 'mind the negative values'"
ESSAY = "One *far* value moves it a long way, because the largest distance\ndecides alone. Café prices show this."
CHINESE = "因为最大的距离单独决定结果，所以一个很远的值就会改变它。"
SCHEME = "One point for labelled axes; another for a title that gives the units."
REFERENCE = (
    "def spread(values):\n    centre = numpy.mean(values)\n    return numpy.abs(numpy.array(values) - centre).max()\n"
)
PLOT = "import numpy as np\nplt.hist(np.log(prices), bins=30)\nplt.xlabel('Logarithm of the price')\nplt.show()"


def region(kind, body):
    return f"### BEGIN {kind}\n{body}\n### END {kind}"


def lab():
    written = {"solution": True, "grade": True, "points": 1}
    return notebook_of(
        text("# Spread\n\nThis lab measures how far values lie from their mean. Finish each function, then test it."),
        code("readings = [3, 5, 10]\nprint(len(readings), 'readings')", locked=True, grade_id="setup"),
        code("def spread(values):\n" + region("SOLUTION", ANSWER), solution=True, grade_id="spread"),
        code("def square(n):\n" + region("SOLUTION", "    return n * n"), solution=True, grade_id="square"),
        code(
            "assert spread(readings) == 4\n" + region("HIDDEN TESTS", HIDDEN_TEST),
            grade=True,
            locked=True,
            grade_id="test_spread",
            points=1,
        ),
        code(PLOT, solution=True, grade_id="plot"),
        text(ESSAY, grade_id="why", **written),
        text(CHINESE, grade_id="why_again", **written),
        text("Draw the readings.\n" + region("MARK SCHEME", SCHEME), task=True, locked=True, grade_id="draw", points=2),
    )


def unmarked(notebook):
    for each in notebook["cells"]:
        each["source"] = re.sub(r".*### (BEGIN|END) .*\n?", "", "".join(each["source"]))
    return notebook


def bare(notebook):
    """Without markers or nbgrader's metadata."""
    for each in notebook["cells"]:
        each["metadata"] = {}
    return unmarked(notebook)


def older():
    """The lab when every hidden part was something else."""
    notebook = bare(lab())
    notebook["cells"][2]["source"] = "def spread(data):\n    return np.abs(data - np.mean(data)).max()"
    notebook["cells"][3]["source"] = "def square(n):\n    return n ** 2"
    notebook["cells"][4]["source"] = "assert spread(readings) == 4"
    del notebook["cells"][5:]
    return notebook


def assignment_with(root, files, notebook=None, config="", solutions=None):
    everything = {f"source/lab/{name}": content for name, content in files.items()}
    everything |= {f"solutions/{name}": content for name, content in (solutions or {}).items()}
    everything |= {"source/lab/lab.ipynb": as_file(notebook or lab()), "nbgrader_config.py": config}
    fill_folder(root, {name: as_bytes(content) for name, content in everything.items()})
    return Assignment(Course(root), "lab")


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def exported(notebook, form):
    node = nbformat.reads(as_file(notebook).decode(), as_version=4)
    if form in ("latex", "rst") and not shutil.which("pandoc"):  # which nbconvert needs for Markdown cells
        node.cells = [each for each in node.cells if each.cell_type == "code"]
    return nbconvert.get_exporter(form)().from_notebook_node(node)[0].encode()


def drawn(words, form):
    figure, file = Figure(figsize=(12, 8)), io.BytesIO()
    figure.text(0, 0, words)
    figure.savefig(file, format=form, dpi=20)
    return file.getvalue()


def docx(words):
    runs = "".join(f"<w:r><w:t>{escape(word)}</w:t></w:r>" for word in re.findall(r"\w+|\W", words))
    return as_zip({"word/document.xml": f"<w:document><w:p>{runs}</w:p></w:document>".encode()})


def workbook(*cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(cells)
    book.save(file)
    return file.getvalue()


def tar(content):
    file, member = io.BytesIO(), tarfile.TarInfo("folder/inner")
    member.size = len(content)
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def encrypted_zip():
    packed = bytearray(as_zip({"inner": b"scrambled"}))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    return bytes(packed)


WRAPPINGS = {
    "zip": lambda content: as_zip({"first.csv": b"a,b\n1,2\n", "folder/inner": content}),
    "tar": tar,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zlib": zlib.compress,
}


@cache
def leaks():
    files = {
        "notebook": as_file(lab()),
        "bare notebook": as_file(bare(lab())),
        "older notebook": as_file(older()),
        "older html": exported(older(), "html"),
        "older functions": "def spread(values):\n    return ptp(values)\ndef square(n):\n    return pow(n, 2)",
        "another notebook's script": region("SOLUTION", "x = 1"),
        "answer alone": ANSWER,
        "short answer": "def square(n):\n    return n*n\n",
        "hidden test": HIDDEN_TEST,
        "essay in HTML": "<p>One <em>far</em> value moves it a long\nway, because the largest distance decides alone.",
        "essay in cp1252": ESSAY.encode("cp1252"),
        "essay in escaped JSON": json.dumps({"note": CHINESE}),
        "mark scheme": workbook("draw", SCHEME),
        "swap file": b"b0VIM 9.0\0\0\0\0" + "\0".join(reversed(ANSWER.splitlines())).encode(),
        "pickle": pickle.dumps(bare(lab())),
        "pdf": drawn(ANSWER, "pdf"),
        "docx": docx(ANSWER),
        "pyc": MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(REFERENCE, "x", "exec")),
        "7z": b"7z\xbc\xaf\x27\x1c" + bytes(50),
        "encrypted zip": encrypted_zip(),
        "cut zip": as_zip({"inner": as_file(lab())})[:-40],
        "zip with a hole": as_zip({"inner": as_file(lab())}).replace(b"inner", b"", 1),
        "cut pdf": drawn(ANSWER, "pdf")[:900],
    }
    for form in ("html", "slides", "python", "markdown", "latex", "rst"):
        files[form] = exported(bare(lab()), form)
    for encoding in ("utf-16", "utf-16-be", "utf-32"):
        files[encoding] = CHINESE.join(["Note: ", "\n"]).encode(encoding)
    return {kind: as_bytes(content) for kind, content in files.items()}


@cache
def support_files():
    array = io.BytesIO()
    np.savez_compressed(array, values=np.arange(1000.0))
    files = {
        "empty": "",
        "data": "values,middle,Logarithm of the price\n1,2,3\n",
        "latin-1 data": "town,price\nMálaga,3\n".encode("latin-1"),
        "helper": "import numpy as np\n\ndef label():\n    plt.xlabel('Logarithm of the price')\n    plt.show()\n",
        "helper with one line": "def centred(values):\n    middle = sum(values) / len(values)\n    return middle\n",
        "instructions": lab()["cells"][0]["source"],
        "note on markers": "nbgrader hides what is between BEGIN SOLUTION and END SOLUTION.",
        "picture": drawn("A house", "png"),
        "reading": drawn("The mean is the sum of the values, divided by their number.", "pdf"),
        "workbook": workbook("price", 3),
        "arrays": array.getvalue(),
        "noise": random.Random(0).randbytes(5000),
    }
    return {kind: as_bytes(content) for kind, content in files.items()}


def test_every_leak_is_left_out_and_every_support_file_ships(tmp_path):
    assignment = assignment_with(tmp_path, leaks() | support_files())
    assert assignment.support == support_files()
    assert assignment.selection.withheld.keys() == leaks().keys()


@settings(max_examples=60)
@given(
    data=st.data(),
    folder=st.sampled_from(["", "data/", "selfcheck/", ".old/deep/"]),
    name=st.sampled_from(
        ["lab.ipynb.bak", "lab.ipynb~", ".lab.swp", "a.txt", "a.json", "a.csv", "a.png", "a.zip", "a"]
    ),
    wrappings=st.lists(st.sampled_from(sorted(WRAPPINGS)), max_size=3),
)
def test_neither_name_nor_wrapping_changes_what_ships(data, folder, name, wrappings):
    leak = leaks()[data.draw(st.sampled_from(sorted(leaks())))]
    harmless = support_files()[data.draw(st.sampled_from(sorted(support_files())))]
    for wrapping in wrappings:
        leak, harmless = WRAPPINGS[wrapping](leak), WRAPPINGS[wrapping](harmless)
    with tempfile.TemporaryDirectory() as root:
        assignment = assignment_with(Path(root), {f"{folder}{name}": leak, f"other/{folder}{name}": harmless})
        assert assignment.support == {f"other/{folder}{name}": harmless}


@pytest.mark.parametrize("name", NAMES)
def test_exports_of_the_lessons_change_neither_the_files_nor_the_marks(course, name):
    before = Assignment(Course(course.root), name)
    expected = before.selection.shipped, before.fingerprint
    notebook = bare(json.loads((course.root / "source" / name / f"{name}.ipynb").read_bytes()))
    exports = {form: exported(notebook, form) for form in ("html", "python", "markdown", "latex", "rst")}
    course.put(f"source/{name}", exports | {"selfcheck/notes.py": exports["python"], "selfcheck/old.ipynb": "{}"})
    after = Assignment(Course(course.root), name)
    assert (after.selection.shipped, after.fingerprint) == expected
    assert after.selection.withheld.keys() == {*exports, "selfcheck/notes.py"}


def test_an_export_of_the_blank_handout_ships_until_a_blank_is_filled(tmp_path):
    blank = json.loads(handout_files(assignment_with(tmp_path, {}), None)["lab.ipynb"])
    started = filled_in(blank, {"square": "def square(n):\n    return n ** 2"})
    files = {"blank.html": exported(blank, "html"), "started.html": exported(started, "html")}
    assert list(assignment_with(tmp_path, files).support) == ["blank.html"]


@pytest.mark.parametrize("module", ["lab.py", "lab/reference.py"])
def test_what_comes_from_solutions_is_left_out(tmp_path, module):
    loader = "def prices():\n    return pandas.read_csv('prices.csv').dropna().set_index('identifier')\n"
    solutions = {module: f"{loader}\n{REFERENCE}", "other/key.csv": "1,b\n2,d\n", "other/__init__.py": ""}
    files = {
        "function.py": REFERENCE,
        "windows.py": solutions[module].replace("\n", "\r\n"),
        "key.zip": as_zip({"key": b"1,b\n2,d\n"}),
    }
    harmless = {"__init__.py": b"", "loader.py": loader.encode(), "prices.csv": b"price\n3\n"}
    assignment = assignment_with(tmp_path, files | harmless, solutions=solutions)
    (tmp_path / "source/lab/link").symlink_to(tmp_path / "solutions" / module)
    (tmp_path / "source/lab/folder").symlink_to(tmp_path / "solutions")
    (tmp_path / "solutions/prices.csv").symlink_to(tmp_path / "source/lab/prices.csv")
    assert assignment.support == harmless


def test_the_courses_own_markers_are_known(tmp_path):
    config = "c.ClearSolutions.begin_solution_delimeter = '>>>>'\nc.ClearSolutions.end_solution_delimeter = '<<<<'"
    notebook = json.loads(json.dumps(lab()).replace("BEGIN SOLUTION", ">>>>").replace("END SOLUTION", "<<<<"))
    files = {"answer.txt": ANSWER, "other.html": exported(notebook_of(code("# >>>>\nx = 1\n# <<<<")), "html")}
    withheld = assignment_with(tmp_path, files, notebook, config).selection.withheld
    assert withheld == {
        "answer.txt": "holds the hidden part of cell spread in lab.ipynb",
        "other.html": "holds a region marked >>>>",
    }


def test_a_list_of_columns_in_an_answer_does_not_make_the_data_an_answer(tmp_path):
    columns = ["living_area_in_feet", "year_of_construction", "neighbourhood"]
    answer = code(f"wanted = {json.dumps(columns, indent=4)}", solution=True, grade_id="wanted")
    assert list(assignment_with(tmp_path, {"data.csv": ",".join(columns)}, notebook_of(answer)).support) == ["data.csv"]


def test_pictures_of_answers_are_left_out(tmp_path):
    plot = drawn("The right plot", "png")
    notebook = lab()
    notebook["cells"][5]["outputs"] = [
        {"output_type": "display_data", "metadata": {}, "data": {"image/png": base64.b64encode(plot).decode()}}
    ]
    notebook["cells"][6]["source"] = "![](question.png)\n" + region("SOLUTION", "![](img/sketch.png) ![](question.png)")
    files = {name: drawn(name, "png") for name in ("question.png", "img/sketch.png", "notes_files/notes_5_0.png")}
    files |= {"saved.png": plot, "notes.md": exported(lab(), "markdown")}
    assert list(assignment_with(tmp_path, files, notebook).support) == ["question.png"]


def test_nothing_rides_along_in_the_notebook(tmp_path):
    notebook = lab()
    picture, secret = {"image/png": "cGljdHVyZQ=="}, {"image/png": "U0VDUkVU"}
    notebook["cells"][6]["source"] = "![](attachment:a%20map.png)\n" + region("SOLUTION", "![](attachment:a)")
    notebook["cells"][6]["attachments"] = {"a map.png": picture, "a": secret, "forgotten.png": secret}
    notebook["cells"][2]["metadata"] |= {"history": ["U0VDUkVU"], "tags": ["kept"], "name": HIDDEN_TEST}
    notebook["cells"][2]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "U0VDUkVU"}]
    notebook["metadata"] |= {"widgets": {"state": "U0VDUkVU"}, "rise": {"scroll": True}}
    assignment = assignment_with(tmp_path, {}, notebook)
    shipped = json.loads(handout_files(assignment, None)["lab.ipynb"])
    assert "U0VDUkVU" not in json.dumps([shipped, [each.full for each in assignment.masters[0].cells]])
    assert shipped["cells"][6]["attachments"] == {"a map.png": picture}
    assert shipped["cells"][2]["metadata"].keys() == {"nbgrader", "deletable", "tags"}
    assert shipped["metadata"].keys() == {"kernelspec", "rise"}


@pytest.mark.parametrize(
    ("config", "shipped"),
    [
        ("", {"a.csv", "big.csv", "b.txt", "private/c.csv"}),
        ("c.CourseDirectory.ignore = ['*.txt', 'private']", {"a.csv", "big.csv", "d.pyc", "feedback/e.csv"}),
        ("c.CourseDirectory.ignore.append('b*')", {"a.csv", "private/c.csv"}),
        ("c.CourseDirectory.include = ['*.csv']", {"a.csv", "big.csv", "private/c.csv"}),
        ("c.CourseDirectory.max_file_size = 1", {"a.csv", "b.txt", "private/c.csv"}),
    ],
)
def test_nbgraders_settings_are_obeyed(tmp_path, config, shipped):
    names = ["a.csv", "b.txt", "private/c.csv", "d.pyc", "feedback/e.csv", ".git/HEAD", ".ipynb_checkpoints/f.csv"]
    files = dict.fromkeys(names, "1" * 1000) | {"big.csv": "1" * 1001}
    assert assignment_with(tmp_path, files, config=config).support.keys() == shipped


def test_the_instructor_can_vouch_for_one_file(tmp_path):
    config = "c.CourseDirectory.include = ['*', 'lab/worked.py', 'other/second.py', 'second.py']"
    assignment = assignment_with(tmp_path, {"worked.py": ANSWER, "second.py": ANSWER}, config=config)
    assert list(assignment.support) == ["worked.py"]


@pytest.mark.parametrize("name", ["lab-Copy1.ipynb", "lab (solved).ipynb"])
@pytest.mark.parametrize("copy", [lab(), unmarked(lab()), bare(lab()), older()])
def test_a_copy_of_the_notebook_is_refused_until_it_is_ignored(tmp_path, name, copy):
    with pytest.raises(HousefitError, match=re.escape(f"source/lab/{name} ")):
        refuse_stray_notebooks(assignment_with(tmp_path, {name: as_file(copy)}))
    ignoring = assignment_with(tmp_path, {}, config=f"c.CourseDirectory.ignore = [{name!r}]")
    assert list(handout_files(ignoring, None)) == ["lab.ipynb"]


def test_a_second_notebook_from_the_same_template_is_released(tmp_path):
    cube = code("def cube(n):\n" + region("SOLUTION", "    return n ** 3"), solution=True, grade_id="cube")
    files = {
        "lab2.ipynb": as_file(notebook_of(*lab()["cells"][:2], cube)),
        "reading.ipynb": as_file(notebook_of(text("Read this first."), code("import numpy as np"))),
    }
    assignment = assignment_with(tmp_path, files)
    refuse_stray_notebooks(assignment)
    assert handout_files(assignment, None).keys() == {"lab.ipynb", *files}


def test_large_data_is_searched_to_its_end_in_little_memory(tmp_path):
    rows = b"1,2,3\n" * (40 * BLOCK_BYTES // 6 - 3)  # so that the answer starts in one block and ends in the next
    files = {"data.gz": gzip.compress(rows, 1), "leak.gz": gzip.compress(rows + ANSWER.encode(), 1)}
    assignment = assignment_with(tmp_path, files)
    tracemalloc.start()
    try:
        assert list(assignment.support) == ["data.gz"]
        assert tracemalloc.get_traced_memory()[1] < len(rows) / 2
    finally:
        tracemalloc.stop()


def test_gradescope_gets_the_same_files(tmp_path):
    assignment = assignment_with(tmp_path / "here", {"data.csv": "1,2"}, solutions={"other/key.csv": "1,b"})
    (tmp_path / "here/source/lab/key.csv").symlink_to(tmp_path / "here/solutions/other/key.csv")
    (tmp_path / "here/solutions/lab").mkdir()
    (tmp_path / "here/solutions/lab/data.csv").symlink_to(tmp_path / "here/source/lab/data.csv")
    zipfile.ZipFile(io.BytesIO(gradescope_bundle(assignment, AnswerKey(), "visible"))).extractall(tmp_path / "there")
    assert Assignment(Course(tmp_path / "there/course"), "lab").support == {"data.csv": b"1,2"}


@pytest.mark.slow
def test_release_says_what_it_ships_and_what_it_left_out(course):
    source = (ROOT / "source/prelab/prelab.ipynb").read_bytes()
    files = {"old.zip": as_zip({"a.bak": source}), "x.pyc": "", "scan.pdf": drawn("", "pdf"), "x.bin": bytes(9)}
    course.put("source/prelab", files)
    assert course.run("release", "prelab").splitlines()[1:] == [
        "  Ships:",
        "    prelab.ipynb",
        "    BostonHousePrices.csv",
        "    scan.pdf",
        "    x.bin",
        "    requirements.txt",
        f"    selfcheck/ ({len(read_folder(course.root / 'release/prelab/selfcheck'))} files)",
        "  Shipped, but check these yourself:",
        "    scan.pdf is a PDF with no text to search",
        "    x.bin is binary, so only the plain text in it was searched",
        "  Left out:",
        "    old.zip contains a.bak, which holds the hidden part of cell scatter in prelab.ipynb",
        "    x.pyc matches CourseDirectory.ignore",
        "  If one of these holds no answer, name it in nbgrader_config.py, like this:",
        '    c.CourseDirectory.include = ["*", "prelab/old.zip"]',
    ]
    released = read_folder(course.root / "release")
    assert not {"prelab/old.zip", "prelab/x.pyc"} & released.keys()
    course.put("source/prelab", {"prelab (solved).ipynb": as_file(bare(json.loads(source)))})
    assert "prelab (solved).ipynb holds" in course.run("release", "prelab", status=2)
    assert read_folder(course.root / "release") == released


@needs_isolation
def test_students_code_cannot_read_a_file_that_was_left_out(course):
    notebook = notebook_of(lab()["cells"][2], code("assert stolen", grade=True, locked=True, grade_id="t", points=1))
    course.put("source/lab", {"lab.ipynb": as_file(notebook), "answer.py": ANSWER, "data.csv": "1"})
    paths = {"ana": "data.csv", "ben": "answer.py", "cy": course.root / "source/lab/answer.py"}
    for student, path in paths.items():
        handed_in = filled_in(notebook, {"spread": f"stolen = open({str(path)!r}).read()"})
        course.put(f"submitted/{student}/lab", {"lab.ipynb": as_file(handed_in)})
    course.run("grade", "lab")
    assert course.totals("lab") == {"ana": 1, "ben": 0, "cy": 0}
