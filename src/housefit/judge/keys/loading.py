"""Gets an assignment's key: from the last build if nothing has changed, and otherwise from a new one."""

import json
import logging
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ...assignment import Assignment
from ...checking.key import GivenCell
from ...checking.records import dumps, loads
from ...environment import numerical_settings
from ...errors import HousefitError
from ...files import digest, write_file
from .answer_key import CLASS, AnswerKey, CheckedCell, KeyRequest

MOST_SECONDS = 600


def answer_key(assignment: Assignment, thorough: bool = False) -> AnswerKey:
    """It holds no tasks for an ordinary nbgrader assignment."""
    if not assignment.checked:
        return AnswerKey()
    course, request = assignment.course, _request(assignment, thorough)
    data = [(path.name, path.stat().st_mtime_ns) for path in sorted(course.root.glob("datasets/*"))]
    libraries = [version(name) for name in ("numpy", "pandas", "matplotlib", "scikit-learn")]
    stamp = digest(
        assignment.fingerprint, dumps(replace(request, module="", thorough=False)), repr((data, libraries, sys.version))
    )
    stored = course.root / ".housefit" / "keys" / assignment.name
    if not thorough and stored.exists():
        stored_stamp, _, text = stored.read_text(encoding="utf-8").partition("\n")
        if stored_stamp == stamp:
            return loads(text, AnswerKey)
    logging.getLogger("housefit").debug("Building the key from %s", request.module)
    text = _build(assignment, request)
    answers = loads(text, AnswerKey)
    if answers.error:
        raise HousefitError(answers.error, details=answers.traceback)
    stored.parent.mkdir(parents=True, exist_ok=True)
    write_file(stored, f"{stamp}\n{text}", stored.parent)
    return answers


def _request(assignment: Assignment, thorough: bool) -> KeyRequest:
    cells = [cell for master in assignment.masters for cell in master.cells]
    code = [cell for cell in cells if cell.full["cell_type"] == "code"]
    answers = {cell.grade_id: cell.handout for cell in code if cell.role == "answer"}
    points = {cell.part: cell.points for cell in cells if cell.role == "probed"}
    titles = {name: title for master in assignment.masters for name, title in master.task_numbers.items()}
    checked = []
    for name in assignment.checked:
        answer = answers.get(name, {})
        checked.append(
            CheckedCell(name, titles.get(name, ""), points.get(name, 0), answer.get("id", ""), answer.get("source"))
        )
    return KeyRequest(
        str(assignment.reference_module),
        " and ".join(f"{master.name}.ipynb" for master in assignment.masters),
        checked,
        [GivenCell(cell.handout.get("id", ""), cell.handout["source"]) for cell in code if cell.role != "answer"],
        _class_names(assignment),
        round(assignment.points - sum(points.values()), 6),
        thorough,
    )


def _class_names(assignment: Assignment) -> list[str]:
    """Also those that stand in an answer, so it reads the source itself."""
    paths = [assignment.course.source(assignment.name) / f"{master.name}.ipynb" for master in assignment.masters]
    cells = [cell for path in paths for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    return sorted({name for cell in cells for name in CLASS.findall("".join(cell["source"]))})


def _build(assignment: Assignment, request: KeyRequest) -> str:
    """In another process, so that the author's code meets neither our threads nor a notebook's figures."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "key")
        try:
            done = subprocess.run(
                [sys.executable, "-B", "-P", "-m", __package__, str(output)],
                input=dumps(request),
                cwd=assignment.course.source(assignment.name),
                env=os.environ | numerical_settings(),
                capture_output=True,
                text=True,
                timeout=MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise HousefitError(f"{request.module} was still running after {MOST_SECONDS} seconds.") from None
        if not output.exists():
            last_line = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise HousefitError(f"No key could be built from {request.module}: {last_line}", details=done.stderr)
        return output.read_text(encoding="utf-8")
