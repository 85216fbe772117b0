"""Writes a small working assignment, with one task of each kind, for an author to edit."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..course import Course
from ..errors import HousefitError
from ..files import fill_folder

TEMPLATES = Path(__file__).with_name("templates")
INTRODUCTION = """\
Run the cells from the top. Write each answer where the cell says `YOUR CODE HERE`, then run the check under it.

The table `homes` has twelve made-up homes, with their `area` in square metres and their `price` in thousands."""
# Each task's name, what is asked, the given start of its cell, and the answer.
TASKS = (
    (
        "mean",
        "a function\n\nWrite `mean(values)`, which gives the mean of a list of numbers.",
        "def mean(values):\n",
        "    return sum(values) / len(values)",
    ),
    (
        "cheap",
        "a value\n\nPut the rows of `homes` whose price is under 200 in a table called `cheap`.",
        "",
        'cheap = homes[homes["price"] < 200]',
    ),
    (
        "prices",
        "a plot\n\nDraw a scatter plot of price (on the vertical axis) against area.",
        "",
        'homes.plot.scatter("area", "price")\nplt.show()',
    ),
    (
        "best",
        "a choice\n\nAs the area grows, does the price (a) fall, (b) rise or (c) stay the same? "
        'Set `best` to `"a"`, `"b"` or `"c"`.',
        "",
        'best = "b"',
    ),
)
TEST = """check("{0}")
### BEGIN HIDDEN TESTS
from housefit.judge.in_kernel import hidden_test

hidden_test("{0}")
### END HIDDEN TESTS"""


def write_starter(course: Course, name: str) -> list[str]:
    """Gives the paths of the notebook and the reference module."""
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        raise HousefitError(f"{name!r} cannot be the name of an assignment. Use letters, digits, - and _.")
    folder, module = course.source(name), course.solutions / f"{name}.py"
    for path in (folder, course.solutions / name, module):
        if path.exists():
            raise HousefitError(f"{course.shown(path)} exists already. Choose another name.")
    notebook = (nbformat.writes(_notebook(name)) + "\n").encode()
    fill_folder(folder, {f"{name}.ipynb": notebook, "homes.csv": (TEMPLATES / "homes.csv").read_bytes()})
    fill_folder(course.solutions, {module.name: (TEMPLATES / "reference.txt").read_bytes()})
    return [course.shown(folder / f"{name}.ipynb"), course.shown(module)]


def _notebook(name: str) -> NotebookNode:
    cells = [
        new_markdown_cell(f"# {name}\n\n{INTRODUCTION}", id="introduction"),
        _code("load_checks", "from selfcheck import check", "ungraded"),
        _code("load_data", 'import matplotlib.pyplot as plt\nimport pandas as pd\n\nhomes = pd.read_csv("homes.csv")'),
    ]
    for number, (task, asked, start, answer) in enumerate(TASKS, start=1):
        indentation = "    " if start else ""
        source = f"{start}{indentation}### BEGIN SOLUTION\n{answer}\n{indentation}### END SOLUTION"
        cells.append(new_markdown_cell(f"### Task {number}: {asked}", id=f"task_{task}"))
        cells.append(_code(task, source, "" if start else "raises-exception", solution=True, locked=False))
        cells.append(_code(f"test_{task}", TEST.format(task), grade=True, points=1))
    cells.append(_code("summary", "check.summary()", "ungraded"))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _code(id: str, source: str, tag: str = "", **role: object) -> NotebookNode:
    about = {"grade": False, "solution": False, "locked": True, "task": False, "schema_version": 3, "grade_id": id}
    return new_code_cell(source, id=id, metadata={"nbgrader": about | role, "tags": [tag] if tag else []})
