"""The instructor's picture of the class."""

import base64
import hashlib
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from ..assignment import Assignment
from ..results import PartScore, Standing
from .feedback import plot_name
from .templating import TEMPLATES

SCRIPT = (Path(__file__).parent / "templates" / "report.js").read_text(encoding="utf-8")
BANDS = 10


@dataclass(frozen=True)
class CommonMistake:
    part: str
    id: str
    example: str
    students: list[Standing]


def report_page(assignment: Assignment, standings: Sequence[Standing]) -> str:
    marked = [each for each in standings if each.total is not None]
    totals = [each.total or 0 for each in marked]
    passed = {part: sum(each.parts[place].passed for each in marked) for place, part in enumerate(assignment.columns)}
    return TEMPLATES.get_template("report.html").render(
        assignment=assignment,
        standings=standings,
        marked=marked,
        attention=sorted(
            (each for each in standings if each.status in ("no-mark", "needs-review")),
            key=lambda each: each.status != "no-mark",
        ),
        missing=[each for each in standings if each.status == "missing"],
        mean=statistics.fmean(totals) if totals else 0,
        median=statistics.median(totals) if totals else 0,
        spread=_spread(totals, assignment.points),
        passed=passed,
        skipped=Counter(part for each in marked for part, mistake in each.mistakes if mistake == "unattempted"),
        mistakes=_common_mistakes(marked),
        gallery=_gallery(assignment, marked),
        script=Markup(SCRIPT),
        script_hash=base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode(),
    )


def _spread(totals: list[float], maximum: float) -> list[tuple[float, int]]:
    """Each band's lowest mark and its count. Full marks have a band of their own."""
    counts = [0] * (BANDS + 1)
    for total in totals:
        counts[max(0, min(BANDS, int(total / (maximum or 1) * BANDS + 1e-9)))] += 1
    return [(maximum * band / BANDS, count) for band, count in enumerate(counts)]


def _common_mistakes(marked: Sequence[Standing]) -> list[CommonMistake]:
    makers = defaultdict(list)
    for standing in marked:
        for mistake in standing.mistakes:
            if mistake[1] != "unattempted":
                makers[mistake].append(standing)
    found = [
        CommonMistake(part, id, next(each.mark.message for each in students[0].parts if each.part == part), students)
        for (part, id), students in makers.items()
    ]
    return sorted(found, key=lambda mistake: -len(mistake.students))


def _gallery(assignment: Assignment, marked: Sequence[Standing]) -> dict[str, list[tuple[Standing, PartScore, str]]]:
    """For each part, the students' plots: those that lost points first, grouped by mistake."""
    gallery = defaultdict(list)
    for standing in marked:
        drawn = {path.name for path in assignment.course.plots(standing.student.id, assignment.name).glob("*.png")}
        for part in standing.parts:
            if plot_name(part.part) in drawn:
                gallery[part.part].append((standing, part, plot_name(part.part)))
    order = [part.part for standing in marked[:1] for part in standing.parts]
    return {
        name: sorted(gallery[name], key=lambda each: (each[1].passed, each[1].mark.mistake))
        for name in order
        if name in gallery
    }
