"""Cuts a notebook into its tasks."""

import re
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from ..masters import Master, MasterCell
from ..results import Cell, Notebook
from .markup import from_markdown


@dataclass(frozen=True)
class Section:
    """One task: what was asked, how it is marked, and a student's work on it."""

    id: str
    title: str
    asked: Markup
    graded: list[MasterCell] = field(default_factory=list)
    work: list[Cell] = field(default_factory=list)


def sections_of(master: Master) -> list[Section]:
    sections: list[Section] = []
    text = ""
    for cell in master.cells:
        is_task = cell.graded and cell.role == "lesson"
        if cell.role == "lesson" and cell.handout["cell_type"] == "markdown":
            text = cell.handout["source"]
        if is_task or (cell.role == "answer" and cell.grade_id) or (cell.graded and not sections):
            heading = re.match(r"#+ +(.+)\n*", text)
            title = re.sub(r" \([\d.]+ points?\)$", "", heading[1]) if heading else cell.grade_id
            sections.append(
                Section(cell.grade_id, title, Markup(from_markdown(text[heading.end() :] if heading else text)))
            )
            text = ""
        if cell.graded:
            sections[-1].graded.append(cell)
    return sections


def with_work(sections: list[Section], notebook: Notebook) -> list[Section]:
    filled = {section.id: replace(section, work=[]) for section in sections}
    current, waiting = None, []
    for cell in notebook["cells"]:
        role = cell["metadata"].get("housefit", {}).get("role")
        if role in ("answer", "added"):
            waiting.append(cell)
            current = filled.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), current)
            if current:
                current.work.extend(waiting)
                waiting = []
        elif role == "lesson" and cell["cell_type"] == "markdown":
            current = None  # a cell added from here on belongs to the task that comes next
    for last in list(filled.values())[-1:]:
        last.work.extend(waiting)
    return list(filled.values())
