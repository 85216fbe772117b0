"""Makes sample submissions by putting answers into the handout."""

import copy
import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from .assignment import Assignment
from .files import fill_folder
from .results import Notebook


def filled_in(handout: Notebook, answers: Mapping[str, str]) -> Notebook:
    """The notebook with the given answer cells replaced."""
    notebook = copy.deepcopy(handout)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
    return notebook


def answers_in(source: Notebook) -> dict[str, str]:
    """The instructor's own answers, from a source notebook."""
    cells = ((cell["metadata"].get("nbgrader", {}), "".join(cell["source"])) for cell in source["cells"])
    return {
        about["grade_id"]: re.sub(r".*(BEGIN|END) SOLUTION.*\n?", "", text)
        for about, text in cells
        if about.get("solution")
    }


def as_file(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def write_class(assignment: Assignment) -> Path:
    """A folder of sample submissions: right, blank, unreadable, and any in `solutions/<name>.samples.toml`."""
    listed = assignment.course.solutions / f"{assignment.name}.samples.toml"
    changes = tomllib.loads(listed.read_text(encoding="utf-8")) if listed.exists() else {}
    files = {f"sample-pdf/{assignment.name}.ipynb": b"%PDF-1.7\n"}
    for master in assignment.masters:
        name = f"{master.name}.ipynb"
        right = answers_in(json.loads((assignment.course.source(assignment.name) / name).read_bytes()))
        samples = {"right": right, "blank": {}} | {sample: right | cells for sample, cells in changes.items()}
        files |= {
            f"sample-{sample}/{name}": as_file(filled_in(master.handout, answers))
            for sample, answers in samples.items()
        }
    folder = assignment.course.root / "samples" / assignment.name
    fill_folder(folder, files)
    return folder
