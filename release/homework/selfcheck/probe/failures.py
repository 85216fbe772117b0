"""Describes an exception from a notebook as data."""

import linecache
import traceback

from .functions import Namespace
from .plain import Json


def describe_error(error: BaseException, namespace: Namespace) -> Json:
    """The error, with the last line of the notebook's own code that led to it."""
    own = [
        (frame.f_code, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace and frame.f_code.co_filename != "<string>"
    ]
    line = linecache.getline(own[-1][0].co_filename, own[-1][1] or 0) if own else ""
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, SyntaxError):
        line, text = error.text or line, error.msg
    inside = own[-1][0].co_name if own else ""
    return {
        # Python and NumPy raise private subclasses, such as _IncompleteInputError for a SyntaxError.
        "name": next(kind.__name__ for kind in type(error).__mro__ if not kind.__name__.startswith("_")),
        "text": text.strip().partition("\n")[0][:200],
        "line": line.strip()[:200],
        "inside": inside,
        "missing": getattr(error, "name", None) if isinstance(error, NameError | AttributeError) else None,
        "stub": type(error) is NotImplementedError and inside == "<module>",
    }
