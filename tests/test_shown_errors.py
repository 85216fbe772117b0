"""What a student is shown of an error or a warning, under either runner."""

import pytest
from running import error_of, fork_runner, kernel_runner, run_cells, shown


@pytest.fixture(scope="module", params=[fork_runner, kernel_runner])
def runner(request):
    with request.param() as runner:
        yield runner


@pytest.mark.parametrize("source", ["def f(): f()\nf()", "def f(): g()\ndef g(): f()\nf()"])
def test_a_deep_stack_is_shown_by_its_ends_and_only_they_are_looked_up(runner, source):
    counting = "import linecache\nlookups, real = [], linecache.getlines\n"
    counting += "linecache.getlines = lambda *a, **k: lookups.append(a) or real(*a, **k)"
    _, failed, count = run_cells(runner, counting, source, "len(lookups)")
    assert error_of(failed) == "RecursionError"
    assert "Cell, line 1, in f\n    def f(): " in shown(failed)
    assert "more calls]" in shown(failed)
    assert len(shown(failed).splitlines()) < 25
    assert int(shown(count)) < 100


def test_an_error_inside_a_library_shows_the_students_line_and_the_cause(runner):
    (failed,) = run_cells(
        runner, "import pandas as pd\ndef price(table): return table['b']\nprice(pd.DataFrame({'a': [1]}))"
    )
    cause, _, last = shown(failed).partition("That led to the next error.")
    assert "KeyError: 'b'" in cause
    assert "Cell, line 2, in price\n    def price(table): return table['b']" in last
    assert last.count("File ") == 2
    assert last.endswith("KeyError: 'b'")
