"""What the commands print."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..course import Course
from ..results import ImportReport, Outcome, Standing, Undone

SECONDS_BETWEEN_LINES = 5
MOST_LINES = 30  # of one list; the reports have the rest


def printable(text: str) -> str:
    """Students' text must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and otherwise a plain line now and then."""
    from tqdm import tqdm

    bar = None
    started = said = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal bar, said, started
        now = time.monotonic()
        if sys.stderr.isatty():
            bar = (
                bar
                if bar is not None
                else tqdm(total=total, smoothing=0.05, bar_format="{n}/{total} |{bar}| {remaining} left")
            )
            bar.update(done - bar.n)
        elif done == 0:
            started = said = now
        elif done == total or now - said > SECONDS_BETWEEN_LINES:
            said = now
            print(
                f"{done} of {total} done, about {(now - started) / done * (total - done):.0f} s left",
                file=sys.stderr,
                flush=True,
            )

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()


def still_running(students: Sequence[str]) -> None:
    names = printable(", ".join(students[:MOST_LINES])) + (" and more" if len(students) > MOST_LINES else "")
    print(f"\nEveryone else's marks and pages are written. Still running: {names}", file=sys.stderr, flush=True)


def _list(title: str, lines: Sequence[str], most: int = MOST_LINES) -> None:
    if lines:
        print(f"{title} ({len(lines)}):")
        for line in lines[:most]:
            print(f"  {printable(line)}")
        if len(lines) > most:
            print(f"  and {len(lines) - most} more")


def _total(total: float | None) -> str:
    return "no mark" if total is None else f"{total:g}"


def marks(outcome: Outcome, students: Sequence[str] = ()) -> None:
    shown = [each for each in outcome.standings if not students or each.student.id in students]
    width = max((len(each.student.id) for each in shown), default=0)
    for each in shown:
        score = "" if each.total is None else f"{each.total:g} / {each.maximum:g}"
        why = " ".join(f"{part}:{mistake}" for part, mistake in each.mistakes) or next(
            (note.text for note in each.notes if note.review), ""
        )
        print(
            printable(
                f"  {each.student.id:<{width}}  {score:>9}  {each.status:<12}  "
                f"{why if len(why) < 70 else why[:69] + '…'}"
            ).rstrip()
        )


def moves(outcome: Outcome) -> None:
    lines = [
        f"{student}: {_total(old)} -> {_total(new)}" + ("" if old is None or new is None else f" ({new - old:+.4g})")
        for student, old, new in outcome.moved
    ]
    _list("Marks that moved", lines, most=len(lines))


def places(course: Course, name: str) -> None:
    def shown(path: Path) -> str:
        return os.path.relpath(path) if Path.cwd().resolve().is_relative_to(course.root) else str(path)

    print(f"Report:   {shown(course.reports(name) / 'index.html')}")
    print(f"Marks:    {shown(course.reports(name) / 'grades.csv')}")
    print(f"Feedback: {shown(course.feedback('<student>', name))}{os.sep}")


def after_import(name: str, imported: ImportReport) -> None:
    if imported.lms:
        counts = ", ".join(f"{count} {fate}" for fate, count in Counter(each.fate for each in imported.fates).items())
        print(
            f"{imported.lms.capitalize()} download. Students: {imported.new} new, {imported.changed} changed, "
            f"{imported.unchanged} unchanged.\n"
            f"Files: {len(imported.fates)} ({counts or 'none'}). Each is listed in reports/{name}/files.csv."
        )
    for remark in imported.remarks:
        print(printable(remark))
    for fate in ("refused", "unassigned"):
        _list(f"Files {fate}", [f"{each.path}: {each.reason}" for each in imported.fates if each.fate == fate])


def after_undo(course: Course, undone: Undone) -> None:
    kept_in = undone.kept_in.relative_to(course.root)
    print(printable(f"Took back the import of {' and '.join(undone.files)}. Its files are kept in {kept_in}."))
    _list("No hand-in any more", undone.withdrawn)


def _left_for_a_person(standings: Sequence[Standing]) -> None:
    for status, title in (("no-mark", "No mark"), ("needs-review", "Needs review")):
        chosen = [each for each in standings if each.status == status and each.flags]
        _list(title, [f"{each.student.id}: {'. '.join(note.text for note in each.flags)}" for each in chosen])
    waiting = Counter(part.part for each in standings for part in each.parts if part.waiting)
    _list("To be marked by hand", [f"{part}: {count} to go" for part, count in waiting.items()])


def after_grading(course: Course, name: str, outcome: Outcome, students: Sequence[str]) -> None:
    collection, standings = outcome.collection, outcome.standings
    if outcome.imported:
        after_import(name, outcome.imported)
    if students or len(standings) <= MOST_LINES:
        marks(outcome, students)
    if not students:
        _left_for_a_person(standings)
    for each in (each for each in standings if each.student.id in students):
        _list(f"Notes on {printable(each.student.id)}", [note.text for note in each.notes])
    _list("Handed in nothing", [student.name or student.id for student in collection.missing])
    _list(
        "Perhaps late, with no time and so no penalty",
        [each.student.id for each in collection.submissions if each.time_doubt],
    )
    moves(outcome)
    counts = ", ".join(f"{count} {status}" for status, count in Counter(each.status for each in standings).items())
    print(
        f"{name}: {counts or 'nothing has been handed in'}. "
        f"Ran {outcome.ran} of {len(collection.groups())} submissions."
    )
    places(course, name)
    if any(each.flags or each.is_unfinished for each in standings):
        print(f"Settle what is left: housefit review {name}")
