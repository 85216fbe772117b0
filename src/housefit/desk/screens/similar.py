"""Pairs of hand-ins that a person should compare, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...comparing import typed_cells
from ...files import digest
from ...gradebook.decisions import EVERYONE, Decisions, Field, Slot
from ...similarity.records import Lines, Match, SimilarPair, SourceCell
from ..messages import Response
from ..rendering import Visit, neighbours

Marked = list[tuple[str, bool]]  # each line of a cell, and whether the other hand-in shares it


@dataclass(frozen=True)
class Listed:
    key: str  # changes with the work of either
    pair: SimilarPair
    is_compared: bool


@dataclass(frozen=True)
class SideBySide:
    has_same_id: bool
    a: Marked
    b: Marked


def similar(visit: Visit) -> Response:
    view, decisions = visit.view, Decisions(visit.book, [])
    listed = []
    for pair in view.pairs:
        ids = (pair.student_a, pair.student_b)
        if all(id in view.arrived.submissions for id in ids):
            key = digest(*ids, *(view.arrived.submissions[id].attempt for id in ids))
            listed.append(Listed(key, pair, bool(decisions.stored(Slot(Field.COMPARED, EVERYONE, key)))))
    asked = [each for each in listed if each.key == visit.request["pair"]]
    shown = next(iter(asked or [each for each in listed if not each.is_compared]), None)
    if shown is None:
        return visit.page("similar.html", tab="similar", listed=listed)
    a, b = (typed_cells(view.arrived.submissions[id]) for id in (shown.pair.student_a, shown.pair.student_b))
    steps = neighbours([each.key for each in listed], shown.key)
    cells = _side_by_side(shown.pair.matches, a, b)
    return visit.page("similar.html", tab="similar", listed=listed, shown=shown, cells=cells, neighbours=steps)


def _side_by_side(matches: Sequence[Match], a: Sequence[SourceCell], b: Sequence[SourceCell]) -> list[SideBySide]:
    by_cells: dict[tuple[int, int], list[Match]] = {}
    for match in matches:
        if match.a.cell < len(a) and match.b.cell < len(b):  # newer work may not have been searched yet
            by_cells.setdefault((match.a.cell, match.b.cell), []).append(match)
    rows = []
    for (in_a, in_b), found in by_cells.items():
        shared = [match for match in found if match.kind != "cell-id"]
        left, right = _marked(a[in_a], [each.a for each in shared]), _marked(b[in_b], [each.b for each in shared])
        rows.append(SideBySide(len(shared) < len(found), left, right))
    return rows


def _marked(cell: SourceCell, spans: Sequence[Lines]) -> Marked:
    lines = enumerate(cell.source.split("\n"), start=1)
    return [(line, any(span.first <= number <= span.last for span in spans)) for number, line in lines]
