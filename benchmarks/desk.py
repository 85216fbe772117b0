"""Times the marking desk over HTTP, with a large class of the homework and an essay question.

Fifty hand-ins are really run, and the others get copies of their results. The desk cannot tell.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

import psutil
from bs4 import BeautifulSoup
from classes import answer_sheets
from measuring import BIN, fresh_course

from housefit.assignment import Assignment
from housefit.class_run import run_all
from housefit.course import Course
from housefit.files import fill_folder
from housefit.gradebook.recording import record
from housefit.publishing import opened, publish, read_handins
from housefit.runner.choice import best_isolation, start_runner, usable_cores
from housefit.samples import as_file, filled_in

NAME, REALLY_RUN, TOKEN = "homework", 50, "benchmark"
ESSAY = {"grade": True, "solution": True, "locked": False, "task": False, "schema_version": 3, "points": 2}
PAGES = {
    "the term": "../",
    "the queue": "",
    "a student": "student?id=sample0001",
    "all students": "students",
    "the tasks": "tasks",
    "a group of wrong answers": "task?cell=homework/test_zip_with",
    "a written answer": "task?cell=homework/why",
    "similar work": "similar",
}


def make_class(root: Path, size: int) -> None:
    """One in five is flagged, for a second notebook. Half of the essays are the same few words."""
    path = root / "source" / NAME / f"{NAME}.ipynb"
    source = json.loads(path.read_bytes())
    about = {"nbgrader": ESSAY | {"grade_id": "why"}}
    source["cells"].append({"cell_type": "markdown", "id": "why", "source": "It overfits.", "metadata": about})
    path.write_bytes(as_file(source))
    course = Course(root)
    assignment, sheets = Assignment(course, NAME), list(answer_sheets(NAME, REALLY_RUN, seed=1))
    handout = json.loads(as_file(assignment.masters[0].handout))
    for number in range(size):
        essay = f"Sample answer {number if number % 2 else number % 6}."
        files = {f"{NAME}.ipynb": as_file(filled_in(handout, sheets[number % REALLY_RUN] | {"why": essay}))}
        if number % 5 == 0:
            files["old.ipynb"] = as_file(filled_in(handout, {"why": "A draft."}))
        fill_folder(course.submitted(f"sample{number:04}", NAME), files)
    with (
        course.locked(),
        closing(start_runner(course, best_isolation())) as runner,
        opened(assignment, read_handins(assignment)) as (book, collection),
    ):
        everyone = collection.submissions
        run_all(book, runner, collection.groups()[:REALLY_RUN], usable_cores(), lambda done, total: None, print)
        results, copies = book.results(), []
        for number, each in list(enumerate(everyone))[REALLY_RUN:]:
            model = everyone[number % REALLY_RUN].student.id
            shutil.copytree(course.autograded(model, NAME), course.autograded(each.student.id, NAME))
            copies.append((each, replace(results[model], attempt=each.attempt)))
        record(book, copies, results)
        publish(book, collection)


class Client:
    def __init__(self, server: subprocess.Popen[str]) -> None:
        assert server.stdout
        self._base, self._server = server.stdout.readline().split()[-1].partition("?")[0], psutil.Process(server.pid)

    def send(self, address: str, form: dict[str, str] | None = None) -> bytes:
        body = None if form is None else json.dumps(form).encode()
        headers = {"Authorization": f"token {TOKEN}", "Cookie": "housefit_browser=benchmark"}
        with urllib.request.urlopen(urllib.request.Request(urljoin(self._base, address), body, headers)) as answer:
            return bytes(answer.read())

    def filled(self, page: str, action: str, typed: dict[str, str]) -> Callable[[], bytes]:
        """A form of that page, ready to be sent."""
        form = BeautifulSoup(self.send(page), "html.parser").select(f'form[data-post$="/{action}"]')[0]
        hidden = {str(each["name"]): str(each["value"]) for each in form.select("input[type=hidden]")}
        return partial(self.send, action, hidden | typed)

    def timed(self, action: Callable[[], object]) -> tuple[float, float]:
        """In milliseconds: on the clock, and of the server's CPU."""
        cpu, started = self._cpu(), time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - started), 1000 * (self._cpu() - cpu)

    def wait_until_idle(self) -> None:
        while self.timed(partial(time.sleep, 0.6))[1] > 15:
            pass

    def _cpu(self) -> float:
        return sum(self._server.cpu_times()[:2])


def show(title: str, times: list[tuple[float, float]]) -> None:
    walls, cpus = zip(*times, strict=True)
    print(f"| {title} | {statistics.median(walls):.0f} | {max(walls):.0f} | {statistics.fmean(cpus):.0f} |", flush=True)


def measure(client: Client, repeats: int) -> None:
    print("| In ms | Median | Slowest | Server CPU |\n|---|---|---|---|")
    show("Read the class, once at the start", [client.timed(partial(client.send, ""))])
    client.wait_until_idle()
    largest = str(
        BeautifulSoup(client.send(PAGES["a group of wrong answers"]), "html.parser").select("aside a")[0]["href"]
    )
    forms = {
        "agree with a flag": ("", "scores", {"agree": "yes"}),
        "score one student": ("student?id=sample0001", "scores", {"manual_score:homework/test_split": "{}%"}),
        "score a group": (largest, "group", {"score": "{}%", "comment": "Look again."}),
        "score a written answer": (
            "task?cell=homework/why",
            "group",
            {"score": "1", "comment": "Say why."},
        ),
    }
    for title, page in PAGES.items():
        show(f"Open: {title}", [client.timed(partial(client.send, page)) for _ in range(repeats)])
    # Nothing waits for the feedback and reports, which are being rewritten meanwhile.
    for title, (page, action, typed) in forms.items():
        times = []
        for number in range(1, 1 + repeats):
            times.append(client.timed(client.filled(page, action, {key: typed[key].format(number) for key in typed})))
        show(f"Save: {title}", times)
    show("Open: the changes", [client.timed(partial(client.send, "changes")) for _ in range(repeats)])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--students", type=int, default=1000)
    options.add_argument("--repeats", type=int, default=10)
    options.add_argument("--keep", type=Path, metavar="DIR", help="make the class there, or use the one that is there")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch, "course")).resolve()
        if not root.exists():
            make_class(fresh_course(root, NAME), arguments.students)
        saved = (root / "gradebook.db").read_bytes()
        command = [str(BIN / "housefit"), "review", NAME, "--no-browser"]
        environment = os.environ | {"JUPYTER_TOKEN": TOKEN}
        with subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                print(f"Load average: {psutil.getloadavg()[0]:.1f}, on {usable_cores()} cores")
                measure(Client(server), arguments.repeats)
            finally:
                server.terminate()
        (root / "gradebook.db").write_bytes(saved)


if __name__ == "__main__":
    main()
