"""Where a class lost points, in groups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..results import PartScore, Standing

Answer = tuple[Standing, PartScore]


@dataclass(frozen=True)
class Loss:
    part: str
    mistake: str  # its id, if it has a name
    example: str  # what one of them was told
    students: list[Standing]
    are_alike: bool = True  # False for the rest of a part's wrong answers, of which no two are


def losses(standings: Sequence[Standing]) -> list[Loss]:
    """The largest first. Answers with no named mistake are grouped by how they behave."""
    alike: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for standing in standings:
        for part in standing.parts:
            if not (part.passed or part.waiting or part.mark.mistake == "unattempted"):
                alike[part.part, part.mark.mistake or part.mark.group or standing.student.id].append((standing, part))
    found = []
    alone: dict[str, list[Answer]] = defaultdict(list)
    for (name, _), answers in alike.items():
        if answers[0][1].mark.mistake or len(answers) > 1:
            found.append(_loss(answers, are_alike=True))
        else:
            alone[name] += answers
    found += [_loss(answers, are_alike=False) for answers in alone.values()]
    return sorted(found, key=lambda loss: -len(loss.students))


def _loss(answers: list[Answer], are_alike: bool) -> Loss:
    part = answers[0][1]
    example = part.mark.message or "Marked by hand."
    return Loss(part.part, part.mark.mistake, example, [standing for standing, _ in answers], are_alike)
