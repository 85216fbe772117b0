"""Lets nbgrader's commands, and Formgrader's buttons, run housefit's.

Each class is set as a converter's `exporter_class`. nbgrader makes the exporter before it touches
a file, so a step does the whole job there and leaves the converter nothing to do. As preprocessors
they would come too late: nbgrader deletes its output first, and again on any failure.
"""

import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import NbGraderException


class _Step(Exporter):
    def __init__(self, parent: Any, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        names = sorted({Path(folder).name for folder in parent.assignments})
        parent.assignments = {}
        for name in names:
            # A new process, because Formgrader calls this inside the threaded Jupyter server.
            command = [sys.executable, "-P", "-m", "housefit", *self.arguments(parent, name)]
            done = subprocess.run(command, cwd=parent.coursedir.root, capture_output=True, text=True, check=False)
            said = (done.stdout + done.stderr).strip()
            if done.returncode:
                parent.log.error("%s", said)
                raise NbGraderException(said)
            parent.log.info("%s", said)

    def arguments(self, converter: Any, name: str) -> list[str]:
        raise NotImplementedError


class Release(_Step):
    def arguments(self, converter: Any, name: str) -> list[str]:
        return ["release", "--", name]


class Autograde(_Step):
    def arguments(self, converter: Any, name: str) -> list[str]:
        where = converter.coursedir
        everyone = [folder.parent.name for folder in Path(where.root).glob(f"submitted/*/{name}")]
        chosen = [
            id for id in everyone if fnmatch(id, where.student_id) and id not in where.student_id_exclude.split(",")
        ]
        if not chosen:
            raise NbGraderException(f"No submission of {name} is left to grade.")
        students = [f"--student={id}" for id in chosen] if chosen != everyone else []
        return ["grade", *students, *["--force"] * converter.force, "--", name]


class Feedback(_Step):
    def arguments(self, converter: Any, name: str) -> list[str]:
        return ["feedback", "--", name]
