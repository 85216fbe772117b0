"""Each private name of a library that we lean on. If one of these fails, read the file that it names."""

import inspect
import io
import multiprocessing
import multiprocessing.heap
import os
import zipfile

import numpy as np
import threadpoolctl
from hypothesis import given, strategies
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from joblib.externals.loky import process_executor
from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.text import Text
from support import needs_isolation

from housefit.checking.observe.randomness import same_random_numbers
from housefit.files import as_zip
from housefit.runner.shell import MAY_BE_MAGIC


def test_archives_py_reads_the_size_of_a_zips_list():
    end = zipfile._EndRecData(io.BytesIO(as_zip({"a": b"", "b": b"", "c": b""})))
    assert (end[4], end[5]) == (3, 3 * (zipfile.sizeCentralDir + 1))


@needs_isolation
def test_confinement_py_closes_the_ruleset():
    from landlock import Ruleset

    os.close(Ruleset()._fd)


def test_shell_py_replaces_how_ipython_keeps_and_shows_output():
    assert list(inspect.signature(InteractiveShell._tee).parameters) == ["self", "channel"]
    assert list(inspect.signature(InteractiveShell._showtraceback).parameters) == ["self", "etype", "evalue", "stb"]


def test_pictures_py_sees_a_legend_that_was_moved():
    axes = Figure().add_subplot()
    axes.plot([1], label="a")
    assert axes.legend()._bbox_to_anchor is None
    assert axes.legend(bbox_to_anchor=(2, 2))._bbox_to_anchor is not None


def test_pools_py_and_semaphores_py_set_switches_that_exist():
    assert "_HAS_PROCFS" in inspect.getsource(threadpoolctl)
    assert isinstance(process_executor._USE_PSUTIL, bool)
    assert multiprocessing.context._default_context._default_context.get_start_method()
    assert isinstance(multiprocessing.heap.Arena._dir_candidates, list)


def test_randomness_py_reaches_numpys_entropy():
    def draw():
        with same_random_numbers():
            return np.random.default_rng().random()

    assert draw() == draw() != np.random.default_rng().random()


def test_quicker_plots_py_replaces_what_matplotlib_repeats():
    assert "self._update_ticks()" in inspect.getsource(Axis.draw)
    assert "self._get_ticklabel_bboxes(" in inspect.getsource(Axis.draw)
    assert "self._get_layout(" in inspect.getsource(Text.draw)
    assert "copy.deepcopy(marker.__dict__)" in inspect.getsource(MarkerStyle._set_marker)
    assert " _get_font(" in inspect.getsource(font_manager.get_font)


@given(strategies.lists(strategies.sampled_from([*"%?!,;/=( \n'#", "\\\n", "!=", "x", "x ="]), max_size=8).map("".join))
def test_shell_py_knows_every_sign_of_a_magic(cell):
    lines = f"{cell}\n".splitlines(keepends=True)
    if not any(map(MAY_BE_MAGIC.search, lines)):
        assert TransformerManager().do_token_transforms(lines) == lines
