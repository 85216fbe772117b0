"""Times every command, Formgrader's buttons, the self-checks and the two pages, at several class sizes."""

import argparse
import json
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import nbformat
from classes import answer_sheets
from measuring import fresh_course, measure
from nbclient import NotebookClient
from nbgrader.apps import NbGraderAPI
from playwright.sync_api import sync_playwright
from traitlets.config import PyFileConfigLoader

from housefit.files import as_zip
from housefit.samples import as_file, filled_in

Timings = Iterator[tuple[str, float]]

# Of a hundred students, those whose last answer takes some seconds longer, and the one whose answer never ends.
DELAYS = {20: "for _ in range(10**8): pass", 70: "for _ in range(10**8): pass", 45: "while True: pass"}
CELL_SECONDS = 10  # in place of 90, which would only be waited out


def class_zip(course: Path, name: str, size: int, seed: int) -> bytes:
    handout = json.loads((course / "release" / name / f"{name}.ipynb").read_bytes())
    files = {}
    for number, cells in enumerate(answer_sheets(name, size, seed), start=1):
        cells[list(cells)[-1]] += DELAYS.get(number % 100, "")
        files[f"sample{number}_{number}_9{number}_{name}.ipynb"] = as_file(filled_in(handout, cells))
    return as_zip(files)


def commands(course: Path, name: str, size: int, seed: int) -> Timings:
    (course / "housefit.toml").write_text(f"[limits]\ncell_seconds = {CELL_SECONDS}\n")
    (course / "class.zip").write_bytes(class_zip(course, name, size, seed))
    rows = "".join(f"Sample {n},{n},A,\n" for n in range(1, size + 1))
    (course / "sheet.csv").write_text(f"Student,ID,Section,{name} (1)\nPoints Possible,,,10\n{rows}")
    yield "grade, nothing handed in", measure(course, f"housefit grade {name}").wall
    started = time.time()
    first = measure(course, f"housefit grade {name} class.zip")
    yield "grade a Canvas zip", first.wall
    written = sorted(page.stat().st_mtime for page in course.glob(f"feedback/*/{name}/{name}.html"))
    yield "  until 95% had their pages", written[size * 95 // 100] - started
    yield "  its peak memory, MB", first.peak_mb
    for label, arguments in {
        "grade it again": f"grade {name} class.zip",
        "feedback": f"feedback {name}",
        "due": f"due {name} 2027-02-01 --per-day 10%",
        "extend": f"extend {name} sample1_1 --days 1",
        "export": f"export {name} sheet.csv -o out.csv",
    }.items():
        yield label, measure(course, f"housefit {arguments}").wall
    measure(course, "cp -r . ../undone")
    yield "undo", measure(course.with_name("undone"), f"housefit undo {name} && rm -r ../undone").wall


def buttons(course: Path, name: str) -> Timings:
    """The calls that Formgrader makes, without the browser around them."""
    api = NbGraderAPI(config=PyFileConfigLoader(str(course / "nbgrader_config.py")).load_config())
    for label, press in {
        "Formgrader: Generate": lambda: api.generate_assignment(name)["success"],
        "Formgrader: Autograde one": lambda: api.autograde(name, "sample1_1")["success"],
        "Formgrader: Generate Feedback": lambda: api.generate_feedback(name)["success"],
        "Formgrader: list submissions": lambda: api.get_submissions(name),
    }.items():
        started = time.perf_counter()
        assert press(), label
        yield label, time.perf_counter() - started


def pages(course: Path, name: str) -> Timings:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        for label, act in {
            "open a feedback page": lambda: page.goto((course / f"feedback/sample1_1/{name}/{name}.html").as_uri()),
            "open the report": lambda: page.goto((course / f"reports/{name}/index.html").as_uri()),
            "sort the report": lambda: page.evaluate("document.querySelectorAll('th button')[2].click()"),
            "search the report": lambda: page.fill("#search", "sample1"),
        }.items():
            started = time.perf_counter()
            act()
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            yield label, time.perf_counter() - started


def without_a_class(course: Path, name: str, seed: int) -> Timings:
    for arguments in (
        "--help",
        "init copy",
        f"release {name}",
        f"gradescope {name} -o b.zip",
        "demo",
        "new a",
        "upgrade",
    ):
        yield arguments.split()[0], measure(course, f"TMPDIR=$PWD/.. housefit {arguments}").wall
    folder = course / "release" / name
    handout = json.loads((folder / f"{name}.ipynb").read_bytes())
    notebook = nbformat.reads(json.dumps(filled_in(handout, next(answer_sheets(name, 1, seed)))), 4)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    stamps = [cell.metadata.execution for cell in notebook.cells if cell.source.startswith("check")]
    spans = [[datetime.fromisoformat(each[f"iopub.status.{at}"]) for at in ("busy", "idle")] for each in stamps]
    yield "slowest self-check", max((end - start).total_seconds() for start, end in spans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["prelab", "homework", "overfitting"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 100, 1000])
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    for name in arguments.names:
        table = defaultdict(list)
        with tempfile.TemporaryDirectory() as scratch:
            for size in arguments.sizes:
                course = fresh_course(Path(scratch, str(size)), name)
                for timings in (
                    commands(course, name, size, arguments.seed),
                    buttons(course, name),
                    pages(course, name),
                ):
                    for label, value in timings:
                        table[label].append(value)
            for label, value in without_a_class(course, name, arguments.seed):
                table[label].append(value)
        print(f"\n{name + ', seconds':32}", *(f"{size:8}" for size in arguments.sizes))
        for label, values in table.items():
            print(f"{label:32}", *(f"{value:8.2f}" for value in values), flush=True)


if __name__ == "__main__":
    main()
