"""housefit away from its checkout: from a wheel, from git, and as a Gradescope bundle."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT, Sandbox, answer_set, code, handout, needs_isolation, right, solved, wrong

from housefit.samples import as_file, filled_in

pytestmark = [pytest.mark.slow, needs_isolation]
SCATTER = answer_set("prelab")["base"]["scatter"]


@pytest.fixture(autouse=True)
def quick_pip(monkeypatch):
    """Compiling every module of every package takes half of an install. Those in use are compiled once."""
    monkeypatch.setenv("PIP_COMPILE", "false")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def only_if_denied(*actions):
    """A notebook that loses its scatter plot if any of the actions works."""
    tries = "".join(
        f"try:\n    {action}\nexcept PermissionError:\n    pass\nelse:\n    raise SystemExit\n" for action in actions
    )
    return as_file(solved(scatter=tries + SCATTER))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_the_main_job(tmp_path, way):
    """The wheel is built from the work tree; git installs the last commit."""
    environment, python = tmp_path / "env", tmp_path / "env/bin/python"
    run(sys.executable, "-m", "venv", environment)
    package = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, ROOT)
        (package,) = tmp_path.glob("housefit-*.whl")
    run(python, "-m", "pip", "install", "-c", ROOT / "requirements.txt", package)
    housefit, course = environment / "bin/housefit", tmp_path / "course"
    if way == "wheel":
        assert "sample-right" in run(housefit, "demo", cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})
    run(housefit, "init", course)
    run(housefit, "release", "prelab", cwd=course)
    run(housefit, "gradescope", "prelab", "-o", "bundle.zip", cwd=course)
    secrets = [
        *environment.glob("**/solutions/*/tasks.py"),
        *environment.glob("**/housefit/source/*/*.ipynb"),
    ]
    assert len(secrets) == 5
    (tmp_path / "in").mkdir()
    (tmp_path / "in/ana.ipynb").write_bytes(only_if_denied(*(f"open('{path}')" for path in secrets)))
    run(housefit, "grade", "prelab", tmp_path / "in", cwd=course)
    assert "ana,2.0,2.0" in (course / "reports/prelab/grades.csv").read_text()
    shutil.rmtree(environment)


# Runs a command as if the kernel had no Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
calls.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def peak_mb(process):
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            top = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_full_info().pss for each in [top, *top.children(recursive=True)]))
        time.sleep(0.02)
    return peak / 2**20


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="Gradescope runs the bundle as root")
def test_the_gradescope_bundle(tmp_path):
    course = Sandbox(tmp_path / "course")
    course.put(".", {"housefit.toml": "[limits]\ncell_seconds = 3"})
    course.run("gradescope", "prelab", "-o", "bundle.zip")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # as open as a container's root folder
        root, environment = Path(scratch, "autograder"), os.environ | {"HOUSEFIT_ENV": f"{scratch}/env"}
        with zipfile.ZipFile(course.root / "bundle.zip") as bundle:
            assert bundle.getinfo("run_autograder").external_attr >> 16 & 0o111
            bundle.extractall(root / "source")
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        run("bash", root / "source/setup.sh", env=environment, cwd=root)

        (root / "results").mkdir()
        hungry = solved()
        hungry["cells"].append(code("hoard = []\nwhile True: hoard.append(b'x' * 10**7)"))
        submissions = {
            "right": right(),
            "wrong": wrong(),
            "hanging": as_file(solved(scatter="while True: pass")),
            "unreadable": b"%PDF-1.4",
            "hungry": as_file(hungry),
            "prying": only_if_denied(
                f"open('{root}/source/course/solutions/prelab/tasks.py')",
                f"open('{root}/results/results.json', 'w')",
            ),
        }
        course.run(
            "grade",
            "prelab",
            course.put("in", {f"{id}.ipynb": data for id, data in submissions.items()}),
            status=1,
        )
        assert course.totals() == {
            "right": 2,
            "wrong": 1.75,
            "hanging": 1.5,
            "unreadable": None,
            "hungry": 2,
            "prying": 2,
        }

        without_landlock = [sys.executable, "-c", WITHOUT_LANDLOCK]
        for prefix, ids in (([], submissions), (without_landlock, ("right", "hanging", "hungry", "prying"))):
            for id in ids:
                root.chmod(0o755)
                for folder in ("submission", "results"):
                    shutil.rmtree(root / folder, ignore_errors=True)
                    (root / folder).mkdir()
                (root / "submission/My prelab.ipynb").write_bytes(submissions[id])
                grader = subprocess.Popen([*prefix, root / "run_autograder"], cwd=root, env=environment)
                assert peak_mb(grader) < 768
                assert grader.returncode == 0
                results, row = json.loads((root / "results/results.json").read_bytes()), course.grades()[id]
                assert (results["score"], results["extra_data"]["status"]) == (
                    float(row["total"] or 0),
                    row["status"],
                ), id
                assert all(test["score"] == float(row[test["name"]]) for test in results.get("tests", []))
                assert id != "wrong" or "exactly twice" in results["tests"][1]["output"]
                assert id != "unreadable" or "is a PDF" in results["output"]

        for name, automatic in (("homework", 10), ("overfitting", 4.25)):
            course.run("gradescope", name, "-o", "bundle.zip")
            shutil.rmtree(root / "source")
            with zipfile.ZipFile(course.root / "bundle.zip") as bundle:
                bundle.extractall(root / "source")
            notebook = filled_in(handout(name), answer_set(name)["base"])
            (root / "submission/My prelab.ipynb").write_bytes(as_file(notebook))
            run(root / "run_autograder", cwd=root, env=environment)
            assert json.loads((root / "results/results.json").read_bytes())["score"] == automatic
