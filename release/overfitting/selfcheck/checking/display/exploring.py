"""The frame around an ungraded exploration."""

import base64
import io
import os
from collections.abc import Callable
from functools import wraps
from html import escape
from typing import ParamSpec

import matplotlib.style
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#777777"
STYLE = {"axes.spines.top": False, "axes.spines.right": False, "figure.constrained_layout.use": True}


def exploration(explore: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Keeps an exploration out of the marks, and out of the time that grading takes."""

    @wraps(explore)
    def framed(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        if os.environ.get("NBGRADER_EXECUTION"):
            return
        try:
            with matplotlib.style.context(STYLE, after_reset=True):
                explore(*args, **kwargs)
        except Exception as error:  # Run All has to reach the summary
            print(f"This picture could not be drawn: {type(error).__name__}: {error}\nIt does not affect your mark.")
        finally:
            get_ipython().selfcheck.recorder.forget()  # type: ignore[union-attr]

    return framed


def show_figure(figure: Figure, description: str) -> None:
    """Show a figure with alt text, which a bare image output cannot carry in every front end."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    markup = f'<img src="{source}" alt="{escape(description)}" style="max-width:100%">'
    publish_display_data({"text/html": markup, "text/plain": description})
