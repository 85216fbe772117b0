"""A student's feedback page: one file that needs no network and shows nothing hidden."""

import base64
import json
import shutil
from pathlib import Path
from typing import Any

from ..assignment import Assignment
from ..files import digest, digest_files, read_folder, write_file, write_folder
from ..masters import Master
from ..results import Cell, Notebook, PartScore, Standing, Submission
from .markup import as_one_block
from .sections import Section, sections_of, with_work
from .templating import TEMPLATES


class FeedbackWriter:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._course = assignment, assignment.course
        self._sections = {master.name: sections_of(master) for master in assignment.masters}
        self._edition = digest(repr(self._sections), digest_files(read_folder(Path(__file__).parent / "templates")))

    def pages(self, standing: Standing) -> dict[str, bytes]:
        """The student's pages as written, under the names that an LMS is given."""
        folder = self._course.feedback(standing.student.id, self._assignment.name)
        return {f"{name}-feedback.html": (folder / f"{name}.html").read_bytes() for name in self._sections}

    def write(self, standing: Standing, submission: Submission | None) -> None:
        """Write the student's pages, unless those on disk already say the same."""
        student, name = standing.student.id, self._assignment.name
        ran = self._autograded(standing)
        folder = self._course.feedback(student, name)
        if standing.status == "missing":
            if folder.exists():  # it told of a mark that has been taken back
                shutil.rmtree(folder)
            return
        attempt, bookkeeping = (submission.attempt, submission.bookkeeping) if submission else ("", {})
        pages = {notebook: folder / f"{notebook}.html" for notebook in self._sections}
        about = (standing, attempt, bookkeeping, self._assignment.fingerprint, list(ran))
        stamp = f"<!-- {digest(self._edition, repr(about))} -->\n"
        if self._course.plots(student, name).exists() and all(_starts_with(page, stamp) for page in pages.values()):
            return
        files, plots = dict(bookkeeping), {}
        for master in self._assignment.masters:
            sections, scores = self._marked_sections(master, standing)
            page = TEMPLATES.get_template("feedback.html").render(
                assignment=self._assignment,
                notebook=master.name,
                standing=standing,
                sections=sections,
                scores=scores,
            )
            files[f"{master.name}.html"] = (stamp + page).encode(errors="replace")
            for section in sections:
                images = [
                    output["data"]["image/png"]
                    for cell in section.work
                    for output in cell.get("outputs", [])
                    if "image/png" in output.get("data", {})
                ]
                if images and section.graded:
                    plots[plot_name(self._assignment.column(master, section.graded[0]))] = base64.b64decode(
                        images[-1] + "=="
                    )
        write_folder(self._course.plots(student, name), plots, self._course.staging)
        write_folder(folder, files, self._course.staging)

    def as_notebook(self, standing: Standing, name: str) -> bytes:
        """The same feedback as a notebook, for an LMS that gives it back under the name of the student's file."""
        master = next(master for master in self._assignment.masters if master.name == name)
        sections, scores = self._marked_sections(master, standing)
        macros: Any = TEMPLATES.get_template("marks.html").module
        cells = [_text_cell(macros.overview(self._assignment, name, standing, sections, scores))]
        for section in sections:
            cells.append(_text_cell(macros.task(name, standing, section, scores)))
            cells += section.work
        cells = [cell | {"id": f"cell-{number}", "metadata": {}} for number, cell in enumerate(cells)]
        notebook = {"cells": cells, "metadata": master.handout.metadata, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook).encode()

    def _autograded(self, standing: Standing) -> dict[str, Path]:
        """The notebooks as they ran, by name."""
        folder = self._course.autograded(standing.student.id, self._assignment.name)
        paths = {name: folder / f"{name}.ipynb" for name in self._sections}
        return {name: path for name, path in paths.items() if standing.parts and path.exists()}

    def _marked_sections(self, master: Master, standing: Standing) -> tuple[list[Section], dict[str, PartScore]]:
        """The tasks with the student's work on them, and the scores by cell."""
        if not standing.parts:
            return [], {}
        path = self._autograded(standing).get(master.name)
        notebook = self._read(master, path) if path else {"cells": []}
        scores = {part.mark.cell: part for part in standing.parts if part.mark.notebook == master.name}
        return with_work(self._sections[master.name], notebook), scores

    def _read(self, master: Master, path: Path) -> Notebook:
        """The autograded notebook, brought up to date if points have changed: Formgrader shows its copy."""
        notebook = json.loads(path.read_bytes())
        points = {cell.grade_id: cell.points for cell in master.graded}
        stored = (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"])
        outdated = [
            about
            for about in stored
            if about.get("grade_id") in points and about.get("points") != points[about["grade_id"]]
        ]
        for about in outdated:
            about["points"] = points[about["grade_id"]]
        if outdated:
            write_file(path, json.dumps(notebook), self._course.staging)
        return notebook


def _text_cell(markup: str) -> Cell:
    return {"cell_type": "markdown", "source": as_one_block(str(markup))}


def plot_name(part: str) -> str:
    return f"{part.replace('/', '-')}.png"


def _starts_with(page: Path, stamp: str) -> bool:
    if not page.exists():
        return False
    with page.open("rb") as file:
        return file.read(len(stamp)) == stamp.encode()
