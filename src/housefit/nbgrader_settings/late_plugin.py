"""The late penalty that a course has set up in nbgrader."""

import logging
from pathlib import Path

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError
from traitlets.config import Config

from ..errors import HousefitError
from .loading import CONFIG, as_seen_by, importing_from


class LatePlugin:
    def __init__(self, root: Path, config: Config) -> None:
        try:
            with importing_from(root):
                step = AssignLatePenalties(config=as_seen_by("Autograde", config), log=logging.getLogger("housefit"))
                step.init_plugin()
        except TraitError as error:
            raise HousefitError(f"{CONFIG}: {error}") from None
        self._plugin = step.plugin_inst
        is_idle = type(self._plugin) is LateSubmissionPlugin and self._plugin.penalty_method == "none"
        self.is_active = bool(step.enabled) and not is_idle

    def penalty(self, student: str, score: float, seconds_late: float) -> float:
        """For one notebook. As in nbgrader, it is at least 0 and at most the score."""
        if not self.is_active or seconds_late <= 0:
            return 0
        try:
            penalty = float(self._plugin.late_submission_penalty(student, score, seconds_late) or 0)
        except Exception as error:  # the course's own code
            name = type(self._plugin).__name__
            raise HousefitError(f"AssignLatePenalties.plugin_class: {name} raised {error!r} for {student}.") from None
        return max(0, min(penalty, score))
