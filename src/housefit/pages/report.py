"""The instructor's picture of the class: one file, which needs no other and no script to be read."""

import base64
import hashlib
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from ..assignment import Assignment
from ..results import Standing
from .gallery import gallery
from .losses import losses
from .templating import TEMPLATES

SCRIPT = (Path(__file__).parent / "templates" / "report.js").read_text(encoding="utf-8")
BANDS = 10


def report_page(assignment: Assignment, standings: Sequence[Standing]) -> str:
    marked = [each for each in standings if each.total is not None]
    totals = [each.total or 0 for each in marked]
    parts = [part for each in marked for part in each.parts]
    return TEMPLATES.get_template("report.html").render(
        assignment=assignment,
        standings=standings,
        marked=marked,
        attention=sorted((each for each in standings if each.flags), key=lambda each: each.status != "no-mark"),
        waiting=Counter(part.part for part in parts if part.waiting),
        missing=[each for each in standings if each.status == "missing"],
        mean=statistics.fmean(totals) if totals else 0,
        median=statistics.median(totals) if totals else 0,
        spread=_spread(totals, assignment.points),
        decided=Counter(part.part for part in parts if not part.waiting),
        passed=Counter(part.part for part in parts if part.passed),
        skipped=Counter(part for each in marked for part, mistake in each.mistakes if mistake == "unattempted"),
        losses=losses(marked),
        gallery=gallery(assignment, marked),
        script=Markup(SCRIPT),
        script_hash=base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode(),
    )


def _spread(totals: list[float], maximum: float) -> list[tuple[float, int]]:
    """Each band's lowest mark and its count. Full marks have a band of their own."""
    counts = [0] * (BANDS + 1)
    for total in totals:
        counts[max(0, min(BANDS, int(total / (maximum or 1) * BANDS + 1e-9)))] += 1
    return [(maximum * band / BANDS, count) for band, count in enumerate(counts)]
