import subprocess
import sysconfig
import venv
from contextlib import ExitStack, closing
from functools import cache

import pytest
from hypothesis import settings
from office import Office
from support import ROOT, Sandbox

from housefit.assessment import Assessor
from housefit.assignment import Assignment
from housefit.course import Course
from housefit.runner.choice import best_isolation, start_runner
from housefit.runner.confinement import why_unavailable
from housefit.samples import as_file

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assess():
    """Marks a notebook as `housefit grade` would, with a runner that stays warm."""
    with ExitStack() as runners:

        @cache
        def assessor(name, limits):
            course = Course(ROOT)
            runner = runners.enter_context(closing(start_runner(course, best_isolation(), limits=limits)))
            return Assessor(Assignment(course, name), runner)

        def assess(notebook, name="prelab", files=None, limits=None):
            data = notebook if isinstance(notebook, bytes) else as_file(notebook)
            return assessor(name, limits).assess({name: data}, files or {})

        yield assess


@pytest.fixture
def course(tmp_path):
    return Sandbox(tmp_path / "course")


@pytest.fixture(scope="session")
def plain_runner(tmp_path_factory):
    """A runner for assignments that have no reference module."""
    course = Course(tmp_path_factory.mktemp("empty"))
    with closing(start_runner(course, best_isolation())) as runner:
        yield runner


@pytest.fixture
def office(tmp_path, plain_runner):
    return Office(tmp_path / "course", plain_runner)


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """Runs a command of housefit 0.1.0, which is taken from this repository's history."""
    folder = tmp_path_factory.mktemp("first-release")
    archive = subprocess.check_output(["git", "archive", "44ed833"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    # Its runner starts Python with a clean environment, so it needs an environment of its own.
    venv.create(folder / "env", symlinks=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "old.pth").write_text(f"{folder / 'src'}\n{sysconfig.get_path('purelib')}\n")

    def run(course, *arguments):
        unconfined = ["--no-isolation"] if arguments[0] == "grade" and why_unavailable() else []
        command = [folder / "env/bin/python", "-m", "housefit", *arguments, *unconfined]
        done = subprocess.run(command, cwd=course, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr

    return run
