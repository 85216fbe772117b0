"""The command line. It imports little, so that `--help` is instant."""

import gc
import io
import os
import sys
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the terminal cannot show must not stop a run
    from . import class_commands, course_commands

    command = (vars(class_commands) | vars(course_commands))[arguments.command]
    try:
        return int(command(arguments) or 0)
    except HousefitError as error:
        print(f"housefit: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to carry on.", file=sys.stderr)
        return 130
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the database's errors
        if not isinstance(cause, OSError) and type(cause).__module__ != "sqlite3":
            raise
        where = "" if isinstance(cause, OSError) else "gradebook.db: "
        print(
            f"housefit: {where}{cause}. Nothing is lost: mend that and run the same command again.",
            file=sys.stderr,
        )
        return 1
