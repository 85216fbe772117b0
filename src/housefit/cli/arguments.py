"""The commands and their options."""

import argparse
from collections.abc import Callable
from pathlib import Path

LAYOUTS = ("canvas", "moodle", "blackboard", "brightspace", "folder")
DEBUG = "show tracebacks, and log each step"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *details: object) -> None:
        from importlib.metadata import version  # slow, so only when it is asked for

        print(f"housefit {version('housefit')}")
        parser.exit()


def _within(low: float, high: float, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = float(text[:-1]) / 100 if text.endswith("%") and high == 1 else kind(text)
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(
                "write a share such as 10% or 0.1" if high == 1 else f"must be from {low} to {high}"
            )
        return value

    return number


def _pair(text: str) -> tuple[str, str]:
    key, _, id = text.rpartition("=")
    if not key or not id:
        raise argparse.ArgumentTypeError("write it as KEY=ID")
    return key, id


def _add_running_options(add: Callable[..., object]) -> None:
    add(
        "-j", "--jobs", type=_within(1, 1024, int), metavar="N", help="submissions to run at once (default: one a core)"
    )
    add("--no-isolation", action="store_true", help="run student code with your own rights")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="housefit", description="Release, grade and return Jupyter assignments.")
    top.add_argument("--version", action=_Version, nargs=0, help="show the version")
    top.add_argument("--debug", action="store_true", help=DEBUG)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, takes_name: bool = True) -> Callable[..., object]:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--debug", action="store_true", default=argparse.SUPPRESS, help=DEBUG)
        if takes_name:
            sub.add_argument("name", metavar="NAME", help="the assignment")
        return sub.add_argument

    command("demo", "grade a sample class in a scratch copy of the course", takes_name=False)

    add = command("init", "make a fresh copy of the course", takes_name=False)
    add("folder", type=Path, metavar="DIR")

    command("new", "make a small working assignment to edit, with one task of each kind")

    command("upgrade", "bring a course made by an earlier release up to date", takes_name=False)

    add = command("adopt", "make an existing nbgrader course's commands and buttons run housefit", takes_name=False)
    add("--undo", action="store_true", help="go back to nbgrader's own steps")

    add = command("release", "write the handout to release/, as a folder and as a zip", takes_name=False)
    add("name", nargs="?", metavar="NAME", help="the assignment (default: all)")
    add("--anyway", action="store_true", help="release it even if its own answers fail a test")

    add = command("grade", "grade a class, and write its feedback and report")
    add(
        "download",
        nargs="?",
        type=Path,
        metavar="PATH",
        help="a folder, a zip or an LMS download (default: submitted/)",
    )
    add("--roster", type=Path, metavar="SHEET", help="who is in the class, as CSV or .xlsx; an LMS's sheet will do")
    add("--groups", type=Path, metavar="SHEET", help="who is in which group; members share a hand-in and its mark")
    add("--layout", choices=LAYOUTS, default="", help="where the download is from, if its names could mean two things")
    add(
        "--who",
        action="append",
        default=[],
        type=_pair,
        metavar="KEY=ID",
        help='who a record is, if it could be several students; ID may be "new"',
    )
    add("--student", action="append", default=[], metavar="ID", help="run only this student; may be repeated")
    add("--force", action="store_true", help="run unchanged work again")
    _add_running_options(add)

    _add_running_options(command("undo", "take back the latest import; its files are kept, set aside"))

    add = command("review", "open the marking desk, to settle what needs a person", takes_name=False)
    add("name", nargs="?", metavar="NAME", help="the assignment (default: the whole term)")
    add("--port", type=_within(0, 65535, int), help="on the loopback address (default: the first free one from 8888)")
    add("--no-browser", action="store_true", help="only print the address")
    add("--no-isolation", action="store_true", help="run student code with your own rights, if the desk has to grade")

    command("feedback", "write the feedback and report again, after changes made in Formgrader")

    add = command("due", "show or set the due date and the late policy")
    add("time", nargs="?", metavar="TIME", help='such as "2027-02-01 23:59", or "none"')
    add("--timezone", metavar="ZONE", help="set the course's zone, such as Europe/Berlin")
    add(
        "--grace",
        dest="grace_minutes",
        type=_within(0, 10**6),
        metavar="MINUTES",
        help="lateness that costs nothing",
    )
    add(
        "--per-day",
        type=_within(0, 1),
        metavar="SHARE",
        help="of the points, for each day or part of one, such as 10%%",
    )
    add("--cap", type=_within(0, 1), metavar="SHARE", help="the most that lateness can cost")

    add = command("extend", "give one student more time, before or after they hand in")
    add("student", metavar="STUDENT", help="their id, name or email")
    add("--days", type=_within(0, 3650), help="0 takes an extension away")
    add("--hours", type=_within(0, 87600))
    add("--until", metavar="TIME")

    add = command("export", "fill in a Canvas gradebook or Moodle worksheet, and pack the feedback")
    add("sheet", type=Path, metavar="SHEET", help="the sheet that the LMS gave you")
    add("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    add("--column", metavar="TITLE", help="the assignment's column in a Canvas gradebook")

    add = command("gradescope", "make the autograder zip for Gradescope")
    add("-o", "--output", type=Path, required=True, metavar="OUT.zip")
    add(
        "--visibility",
        choices=["visible", "after_due_date", "after_published", "hidden"],
        default="visible",
        help="when students see their results",
    )
    return top
