"""Failures that the user can mend. Each message names the cause and the fix."""


class HousefitError(Exception):
    """A command cannot go on. It is shown without a traceback."""

    exit_status = 2


class Unreadable(HousefitError):
    """A file is not what it should be. Within a class, it costs only its own submission."""


class RunnerFault(HousefitError):
    """The machinery around a student's code failed, so no mark can be given."""

    exit_status = 1
