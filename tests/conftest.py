from contextlib import ExitStack, closing
from functools import cache

import pytest
from hypothesis import settings
from support import ROOT, Sandbox

from housefit.assessment import Assessor
from housefit.assignment import Assignment
from housefit.course import Course
from housefit.runner.choice import best_isolation, start_runner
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
            runner = runners.enter_context(closing(start_runner(course, name, best_isolation(), limits=limits)))
            return Assessor(Assignment(course, name), runner)

        def assess(notebook, name="prelab", files=None, limits=None):
            data = notebook if isinstance(notebook, bytes) else as_file(notebook)
            return assessor(name, limits).assess({name: data}, files or {})

        yield assess


@pytest.fixture
def course(tmp_path):
    return Sandbox(tmp_path / "course")
