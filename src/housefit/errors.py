"""Failures that the user can mend. Each message names the cause and the fix."""


class HousefitError(Exception):
    """A command cannot go on. It is shown without a traceback."""

    exit_status = 2

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details  # a traceback from another process, which --debug shows


class Unreadable(HousefitError):
    """A file is not what it should be. Within a class, it costs only its own submission."""


class NotOurs(Unreadable):
    """A sound notebook that belongs to another assignment."""


class Busy(HousefitError):
    """Another housefit command has the course."""


class NewerFormat(HousefitError):
    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} was written by a newer housefit: its format is {found}, and this one reads up to {known}. "
            "Upgrade housefit. Nothing was changed."
        )


class RunnerFault(HousefitError):
    """The machinery around a student's code failed, so no mark can be given."""

    exit_status = 1
