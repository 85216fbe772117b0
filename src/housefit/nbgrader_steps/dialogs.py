"""Keeps tracebacks out of Formgrader's dialogs, where the log already says what is wrong.

nbgrader has no setting for this. Every button goes through `capture_log`, so that is wrapped.
"""

from typing import Any

from nbgrader import utils
from nbgrader.apps import api
from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError

from .converters import Step
from .exchange import ReleaseGradedFeedback


def keep_dialogs_short() -> None:
    api.capture_log = _capture_log


def _capture_log(app: Any, *arguments: Any) -> dict[str, Any]:
    is_step = issubclass(getattr(app, "exporter_class", object), Step)
    if not is_step and not isinstance(app, ReleaseGradedFeedback):
        return dict(utils.capture_log(app, *arguments))
    if is_step:
        # nbgrader would give up on a folder with no .ipynb file. Our steps look inside, and say what is there.
        app.init_notebooks = lambda: None
    start, explained = app.start, []

    def start_and_note_failure() -> None:
        try:
            start()
        except (NbGraderException, ExchangeError) as error:
            explained.append(error)

    app.start = start_and_note_failure
    return {**utils.capture_log(app, *arguments), **({"success": False} if explained else {})}
