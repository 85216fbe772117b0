import base64
import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from housefit.runner.pictures import DPI, picture_of


def random_figure(seed):
    rng = np.random.default_rng(seed)
    figure = Figure(figsize=rng.uniform(6, 9, 2))
    FigureCanvasAgg(figure)
    left, right = figure.subplots(1, 2)
    left.scatter(*rng.uniform(1, 90, (2, 30)), alpha=0.5)
    left.set(xlabel="across", ylabel="up", title="Title", yscale=("linear", "log")[seed % 2])
    right.imshow(rng.random((5, 7)))
    return figure


def pixels_in(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def as_matplotlib_saves_it(figure, **options):
    saved = io.BytesIO()
    figure.savefig(saved, dpi=DPI, **options)
    return pixels_in(saved.getvalue())


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_has_the_pixels_that_matplotlib_saves(seed):
    ours = pixels_in(base64.b64decode(picture_of(random_figure(seed))))
    assert np.array_equal(ours, as_matplotlib_saves_it(random_figure(seed)))


def test_a_legend_outside_the_frame_is_kept():
    figure = random_figure(0)
    figure.axes[1].legend(figure.axes[0].collections, ["far away"], bbox_to_anchor=(2, 1))
    ours = pixels_in(base64.b64decode(picture_of(figure)))
    assert ours.shape[1] > as_matplotlib_saves_it(figure).shape[1]
