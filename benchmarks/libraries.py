"""A small assignment on scikit-learn and seaborn, where importing them is most of a notebook's work."""

import json
from pathlib import Path

from classes import write_submitted
from measuring import measure

from housefit.samples import as_file, filled_in

NAME, SIZE = "libraries", 40
ANSWERS = {
    "mean": "from sklearn.dummy import DummyRegressor\nfrom sklearn.linear_model import LinearRegression\n\n"
    "def mean(values):\n    return DummyRegressor().fit(values, values).predict([0])[0]",
    "cheap": 'line = LinearRegression().fit(homes[["area"]], homes["price"])\ncheap = homes.query("price < 200")',
    "prices": 'import seaborn as sns\n\nsns.scatterplot(homes, x="area", y="price")\nplt.show()',
    "best": 'best = "b"',
}


def write_course(course: Path) -> Path:
    """It is the assignment of `housefit new`, with other answers."""
    measure(course.parent, f"housefit init {course.name} && cd {course.name} && housefit new {NAME}")
    path = course / "source" / NAME / f"{NAME}.ipynb"
    solutions = {task: f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION" for task, answer in ANSWERS.items()}
    path.write_bytes(as_file(filled_in(json.loads(path.read_bytes()), solutions)))
    measure(course, f"housefit release {NAME}")
    sheets = ({task: f"{answer}\n# sample {number}" for task, answer in ANSWERS.items()} for number in range(SIZE))
    write_submitted(course, NAME, sheets)
    return course
