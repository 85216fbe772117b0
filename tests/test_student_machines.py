"""The handouts on a student's own machine: with the oldest versions that the manual claims, and the newest."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from student import Student
from support import LESSONS, ROOT

from housefit.samples import answers_in

pytestmark = pytest.mark.slow
OLDEST = re.findall(r"([\w-]+) (\d+\.\d+)", re.search(r"oldest.*\n.*", (ROOT / "docs/students.md").read_text())[0])


def pythons():
    """This Python and those that pyenv has, oldest first."""
    found = {sys.version_info.minor: sys.executable}
    for path in Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/3.1[0-9].*/bin/python"):
        found.setdefault(int(path.parts[-3].split(".")[1]), path)
    return [found[minor] for minor in sorted(found)]


@pytest.mark.parametrize("age", ["oldest", "newest"])
def test_the_handouts_work(tmp_path, age):
    python = tmp_path / "env/bin/python"
    subprocess.run([pythons()[0 if age == "oldest" else -1], "-m", "venv", tmp_path / "env"], check=True)
    wanted = [word for name in LESSONS for word in ("-r", ROOT / "release" / name / "requirements.txt")]
    wanted += [f"{name}=={version}.*" for name, version in OLDEST if age == "oldest"]
    assert len(OLDEST) >= 5
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", "ipykernel", *wanted], check=True)
    for name in LESSONS:
        answers = answers_in(json.loads((ROOT / "source" / name / f"{name}.ipynb").read_bytes()))
        with closing(Student(tmp_path / name, name, answers=answers, python=python)) as student:
            outputs = [output for id in list(student.cells) for output in student.run(id)]
        assert [output["evalue"] for output in outputs if output["output_type"] == "error"] == []
        assert "could not be drawn" not in str([output.get("text") for output in outputs])
        verdicts = outputs[-1]["metadata"]["selfcheck"].values()
        assert {"right"} <= {verdict["state"] for verdict in verdicts} <= {"right", "unconfirmed"}
