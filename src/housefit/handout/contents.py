"""The files that students get."""

import json
from pathlib import Path

import nbformat

from ..assignment import SELFCHECK, Assignment
from ..files import as_zip, read_folder
from ..judge.keys import Solutions

HERE = Path(__file__).parent
STANDALONE = '''"""The checks and pictures of this notebook. It holds results to compare with, and no answers."""

import json
from pathlib import Path

from .probe.live import SelfCheck
from .rubric import RUBRIC

check = SelfCheck(RUBRIC, lambda: json.loads(Path(__file__).with_name("results.json").read_bytes()))
'''


def handout_files(assignment: Assignment, solutions: Solutions | None) -> dict[str, bytes]:
    files = {f"{master.name}.ipynb": (nbformat.writes(master.handout) + "\n").encode() for master in assignment.masters}
    files |= assignment.support
    if solutions:
        own = assignment.selfcheck
        package = {name: code.replace(b"from housefit.probe", b"from .probe") for name, code in own.items()}
        package |= {f"probe/{name}": code for name, code in read_folder(HERE.parent / "probe").items()}
        # Rounded, because the last digits differ between processors and would make every release a change.
        rounded = json.loads(json.dumps(solutions.shipped), parse_float=lambda text: float(f"{float(text):.9g}"))
        package |= {
            "__init__.py": STANDALONE.encode(),
            "results.json": json.dumps(rounded, separators=(",", ":")).encode(),
        }
        files |= {f"{SELFCHECK}/{name}": content for name, content in package.items()}
    return files


def handout_zip(assignment: Assignment, files: dict[str, bytes]) -> bytes:
    """The handout in one folder, with the few lines that a student needs to start."""
    start = (HERE / "templates" / "START-HERE.txt").read_text(encoding="utf-8")
    start = start.format(name=assignment.name, notebook=f"{assignment.masters[0].name}.ipynb")
    return as_zip(
        {f"{assignment.name}/{name}": content for name, content in (files | {"START-HERE.txt": start.encode()}).items()}
    )
