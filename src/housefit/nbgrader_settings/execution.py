"""The settings for running a notebook, which nbgrader takes from any class that `Execute` derives from."""

from typing import Any

from traitlets.config import Config

from ..errors import HousefitError
from .loading import CONFIG, as_seen_by, setting

EXECUTE = ("NotebookClient", "ExecutePreprocessor", "Execute")  # the last to set a value decides
NO_TIMEOUT = 24 * 3600


def cell_timeout(config: Config) -> float | None:
    """The seconds that the course gives a cell, if it says."""
    unset = object()
    seconds = _execute_setting(config, "timeout", unset)
    if seconds is unset:
        return None
    if seconds is not None and type(seconds) not in (int, float):
        raise HousefitError(f"{CONFIG}: Execute.timeout must be a number of seconds, not {seconds!r}.")
    return min(seconds, NO_TIMEOUT) if seconds and seconds > 0 else NO_TIMEOUT


def skipping_tag(config: Config) -> str:
    """A cell with this tag is not run."""
    return str(_execute_setting(config, "skip_cells_with_tag", "skip-execution"))


def _execute_setting(config: Config, name: str, value: Any) -> Any:
    flat = as_seen_by("Autograde", config)
    for section in EXECUTE:
        value = setting(flat, f"{section}.{name}", value)
    return value
