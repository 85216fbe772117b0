"""Describes an exception from a notebook as data."""

import linecache
import traceback

from ..evidence import Failure
from .definitions import Namespace


def describe_error(error: BaseException, namespace: Namespace) -> Failure:
    """The error, with the last line of the notebook's own code that led to it."""
    # Python and NumPy raise private subclasses, such as _IncompleteInputError for a SyntaxError.
    failure = Failure(next(kind.__name__ for kind in type(error).__mro__ if not kind.__name__.startswith("_")))
    failure.bases = [kind.__name__ for kind in type(error).__mro__[1:-2]]
    place = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace and frame.f_code.co_filename != "<string>":
            place = frame.f_code, number
    if place:
        failure.line, failure.inside = linecache.getline(place[0].co_filename, place[1] or 0), place[0].co_name
    try:
        failure.text = str(error)
    except Exception:  # the student's own class of error may fail to print
        failure.text = ""
    if isinstance(error, SyntaxError):
        failure.line, failure.text = error.text or failure.line, error.msg
    if isinstance(error, NameError | AttributeError | ImportError):
        failure.missing = str(error.name or "")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        failure.errno = error.errno
    failure.text, failure.line = failure.text.strip().partition("\n")[0][:200], failure.line.strip()[:200]
    return failure
