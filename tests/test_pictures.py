import base64
import inspect
import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from running import error_of, run_cells, shown

from housefit.runner.pictures import DPI, picture_of


def random_figure(seed):
    rng = np.random.default_rng(seed)
    figure = Figure(figsize=rng.uniform(9, 11, 2))
    FigureCanvasAgg(figure)
    left, right = figure.add_subplot(2, 2, 1), figure.add_subplot(2, 2, 2)
    figure.add_subplot(2, 2, 3, projection="polar").plot(rng.random(5))
    figure.add_subplot(2, 2, 4, projection="3d").plot(*rng.random((3, 5)))
    left.scatter(*rng.uniform(1, 90, (2, 30)), alpha=0.5)
    left.plot([1, 50, 90], [80, 3, 40], marker="x+1|"[seed % 4], label="$x^2$")
    left.set(xlabel="across", ylabel="up", title="Title", yscale=("linear", "log")[seed % 2])
    left.tick_params(direction=("in", "out", "inout")[seed % 3], labelrotation=15 * seed, top=seed > 1)
    left.grid(seed > 2)
    left.legend()
    right.twinx().set_ylabel("twin", family="serif")
    right.imshow(rng.random((5, 7)), aspect="auto")
    return figure


def pixels_in(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def as_matplotlib_saves_it(figure):
    saved = io.BytesIO()
    figure.savefig(saved, dpi=DPI)
    return pixels_in(saved.getvalue())


@pytest.mark.parametrize("seed", range(4))
def test_a_notebooks_picture_has_the_pixels_that_plain_matplotlib_saves(plain_runner, seed):
    imports = "import numpy as np\nfrom matplotlib.figure import Figure\n"
    imports += "from matplotlib.backends.backend_agg import FigureCanvasAgg\n"
    (answer,) = run_cells(plain_runner, f"{imports}{inspect.getsource(random_figure)}\nrandom_figure({seed})")
    ours = pixels_in(base64.b64decode(answer.outputs[0]["data"]["image/png"]))
    assert np.array_equal(ours, as_matplotlib_saves_it(random_figure(seed)))


@pytest.mark.parametrize("format", ["pdf", "svg", "ps"])
def test_a_notebook_can_save_a_figure_with_its_fonts(plain_runner, format):
    plot = f"import matplotlib.pyplot as plt\nplt.semilogy([1, 500])\nplt.savefig('a.{format}')\nplt.close()"
    answers = run_cells(plain_runner, plot, f"b'DejaVuSans' in open('a.{format}', 'rb').read()")
    assert (error_of(answers[0]), shown(answers[1])) == (None, "True")


def test_no_fork_inherits_an_open_font_file(plain_runner):
    """Forks would move each other's position in it."""
    (answer,) = run_cells(plain_runner, "import psutil\n[each.path for each in psutil.Process().open_files()]")
    assert error_of(answer) is None and ".ttf" not in shown(answer)


def test_a_legend_outside_the_frame_is_kept():
    figure = random_figure(0)
    figure.axes[1].legend(figure.axes[0].collections, ["far away"], bbox_to_anchor=(2, 1))
    ours = pixels_in(base64.b64decode(picture_of(figure)))
    assert ours.shape[1] > as_matplotlib_saves_it(figure).shape[1]
