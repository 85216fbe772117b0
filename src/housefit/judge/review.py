"""Finds the marks that evidence cannot settle, and says why."""

from collections.abc import Iterator, Mapping, Sequence

from ..probe.story import Run
from ..probe.verdicts import Verdict
from ..results import Mark, Note

LIMITS = (
    "endless",
    "out-of-memory",
    "out-of-time",
    "disk-full",
    "too-many-processes",
    "too-much-output",
    "stopped",
)
ONLY_THEY_HAD = ("ModuleNotFoundError", "ImportError", "FileNotFoundError")


def review_notes(marks: Sequence[Mark], verdicts: Mapping[str, Verdict], runs: Sequence[Run]) -> Iterator[Note]:
    for part, verdict in verdicts.items():
        if verdict.review:
            yield Note(f"{part}: {verdict.review}", review=True)
    lost = [mark for mark in marks if mark.share is not None and mark.share < 1]
    # A part with a mistake of its own was not lost to something that happened elsewhere.
    unexplained = any(mark.mistake in ("", "not-defined", "undefined-name", "no-figure", *LIMITS) for mark in lost)
    causes = []
    for run in runs:
        error, where = run.error or {}, f"cell {run.home}" if run.home else "an added cell"
        if error.get("stopped"):
            causes.append(Note(f"Stopped {where}: {error['text']}", review=unexplained and error["stopped"] in LIMITS))
        elif error.get("name") in ONLY_THEY_HAD:
            causes.append(Note(f"In {where}, {error['name']}: {error['text']}", review=unexplained))
    yield from dict.fromkeys(causes)
    for mark in lost:
        at_a_limit = mark.mistake in LIMITS or "MemoryError" in mark.message
        if not any(cause.review for cause in causes) and (
            at_a_limit or any(name in mark.message for name in ONLY_THEY_HAD)
        ):
            yield Note(f"{mark.cell.removeprefix('test_')}: {mark.message}", review=True)
