"""The command line. It imports little, so that `--help` is instant."""

import atexit
import gc
import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence

from ..errors import HousefitError
from .arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if argv is None and sys.getfilesystemencoding() != "utf-8":  # students' names become folders' names
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # jsonschema spends a second building a grammar for a format that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # most of what we allocate is imports, which never become garbage
    atexit.register(gc.freeze)  # nor is it worth looking for any on the way out
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that students' code needs
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the terminal cannot show must not stop a run
    from ..child_command import take_ending_file, write_ending
    from . import class_commands, course_commands

    command = (vars(class_commands) | vars(course_commands))[arguments.command]
    _set_up_log(arguments.debug)
    ending_file, failure = take_ending_file(), None
    try:
        status = int(command(arguments) or 0)
    except KeyboardInterrupt:
        failure, status = "Stopped. Run the same command again to carry on.", 130
        print(f"\n{failure}", file=sys.stderr)
    except Exception as error:
        if arguments.debug:
            print(getattr(error, "details", ""), traceback.format_exc(), sep="\n", file=sys.stderr)
        failure, status = _explain(error, arguments.debug)
        print(f"housefit: {failure}", file=sys.stderr)
    write_ending(ending_file, failure)
    return status


class _Printable(logging.Formatter):
    """A traceback may come from a student's process, and must not steer the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        from .summary import printable

        return "\n".join(map(printable, super().format(record).split("\n")))


def _set_up_log(debug: bool) -> None:
    """Our own faults are always shown. With --debug, so is each step."""
    log, handler = logging.getLogger("housefit"), logging.StreamHandler()
    handler.setFormatter(_Printable("%(relativeCreated)7.0f ms  %(message)s" if debug else "housefit: %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.DEBUG if debug else logging.ERROR)


def _explain(error: Exception, debug: bool) -> tuple[str, int]:
    """What to say, and the exit status."""
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the database's errors
    status = 1
    if isinstance(error, HousefitError):
        text, status = str(error), error.exit_status
    elif isinstance(cause, OSError) or type(cause).__module__ == "sqlite3":
        where = "" if isinstance(cause, OSError) else "gradebook.db: "
        text = f"{where}{cause}. Nothing is lost: fix that and run the same command again."
    else:
        text = f"a fault of housefit's own: {error!r}." + ("" if debug else " Run it again with --debug to see where.")
    return text, status
