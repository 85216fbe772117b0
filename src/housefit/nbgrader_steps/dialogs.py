"""Keeps Formgrader's dialogs to what the button has to say: no traceback, and nothing else of the server's log.

nbgrader has no setting for this. Every button goes through `capture_log`, so that is wrapped.
"""

import logging
from typing import Any

from nbgrader import utils
from nbgrader.apps import api
from nbgrader.converters import NbGraderException
from nbgrader.exchange import ExchangeError

from .converters import Step


def keep_dialogs_short() -> None:
    api.capture_log = _capture_log


def _capture_log(app: Any, *arguments: Any) -> dict[str, Any]:
    # A dialog shows all that reaches the app's logger, which would be the whole server's.
    app.log = logging.getLogger(app.log.name).getChild("button")
    app.log.setLevel(logging.INFO)
    explained: tuple[type[Exception], ...] = (ExchangeError,)
    if issubclass(getattr(app, "exporter_class", object), Step):
        explained += (NbGraderException,)
        # nbgrader would give up on a folder with no .ipynb file. Our steps look inside, and say what is there.
        app.init_notebooks = lambda: None
    start, failures = app.start, []

    def start_and_note_failure() -> None:
        try:
            start()
        except explained as error:
            failures.append(error)

    app.start = start_and_note_failure
    result = dict(utils.capture_log(app, *arguments))
    if failures:
        result["success"] = False
        result.setdefault("log", str(failures[0]))  # another exchange may raise without logging
    return result
