"""A sample of the class's plots, small enough to go inside the report."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from ..assignment import Assignment
from ..results import PartScore, Standing
from .feedback import plot_name
from .losses import Answer

MOST_PLOTS = 24  # of one part
MOST_TRIED = 100
MOST_BYTES = 1_000_000  # of one part's plots together


@dataclass(frozen=True)
class Plot:
    standing: Standing
    part: PartScore
    png: str  # as base64


def gallery(assignment: Assignment, standings: Sequence[Standing]) -> dict[str, list[Plot]]:
    """By part, the plots that differ: those that lost points first."""
    found = {}
    for place, name in enumerate(assignment.columns):
        plots, room = dict[bytes, Plot](), MOST_BYTES
        for standing, part in islice(_each_group_in_turn(standings, place), MOST_TRIED):
            try:
                png = (assignment.course.plots(standing.student.id, assignment.name) / plot_name(name)).read_bytes()
            except FileNotFoundError:
                continue
            if png not in plots and len(png) <= room and len(plots) < MOST_PLOTS:
                plots[png] = Plot(standing, part, base64.b64encode(png).decode())
                room -= len(png)
        if plots:
            found[name] = sorted(plots.values(), key=lambda plot: (plot.part.passed, plot.part.mark.mistake))
    return found


def _each_group_in_turn(standings: Sequence[Standing], place: int) -> Iterator[Answer]:
    groups: dict[str, list[Answer]] = defaultdict(list)
    for standing in standings:
        if standing.parts:
            groups[standing.parts[place].mark.group].append((standing, standing.parts[place]))
    for turn in zip_longest(*sorted(groups.values(), key=len, reverse=True)):
        yield from filter(None, turn)
