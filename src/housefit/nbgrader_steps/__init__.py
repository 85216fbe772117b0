"""Lets nbgrader's commands, and Formgrader's buttons, run housefit's. A course's config names these classes."""

from .converters import AutogradeStep as Autograde
from .converters import FeedbackStep as Feedback
from .converters import ReleaseStep as Release
from .dialogs import keep_dialogs_short
from .exchange import ReleaseGradedFeedback as ReleaseFeedback

__all__ = ["Autograde", "Feedback", "Release", "ReleaseFeedback"]

keep_dialogs_short()
