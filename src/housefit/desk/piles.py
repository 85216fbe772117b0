"""One task's answers that a person may mark, a pile for each group."""

from collections import Counter
from dataclasses import dataclass

from ..gradebook.decisions import Decisions, GroupMark
from ..results import PartScore, Standing
from .class_view import ClassView
from .tasks import Task


@dataclass(frozen=True)
class Pile:
    key: str  # the group's. For an answer that is marked alone, a digest that does not give its owner away
    is_group: bool
    answers: list[tuple[Standing, PartScore]]
    given: GroupMark | None

    @property
    def students(self) -> list[str]:
        return [standing.student.id for standing, _ in self.answers]

    @property
    def is_done(self) -> bool:
        if any(part.waiting for _, part in self.answers):
            return False
        return self.given is not None or all(part.by_hand for _, part in self.answers)

    @property
    def example(self) -> PartScore:
        return self.answers[0][1]


@dataclass(frozen=True)
class Phrase:
    """A comment that has been used on this task, with the score that most often went with it."""

    text: str
    score: float | None
    uses: int


def piles_of(view: ClassView, task: Task, decisions: Decisions) -> list[Pile]:
    """The largest first. Their order says nothing about the students' names."""
    answers: dict[str, list[tuple[Standing, PartScore]]] = {}
    for id, standing in view.standings.items():
        if standing.parts:
            part = standing.parts[task.place]
            if part.mark.share != 1 or part.mark.group:
                key = part.group or f"{view.arrived.aliases[id]}-{task.place}"
                answers.setdefault(key, []).append((standing, part))
    piles = []
    for key, members in answers.items():
        members.sort(key=lambda member: view.arrived.aliases[member[0].student.id])
        piles.append(Pile(key, bool(members[0][1].group), members, decisions.group_mark(members[0][1].group)))
    return sorted(piles, key=lambda pile: (-len(pile.answers), pile.key))


def phrases(view: ClassView, task: Task) -> list[Phrase]:
    """The most used first."""
    scores: dict[str, Counter[float | None]] = {}
    for standing in view.standings.values():
        if text := standing.comments.get(task.comment_cell):
            part = standing.parts[task.place]
            scores.setdefault(text, Counter())[part.score if part.by_hand else None] += 1
    found = [Phrase(text, counts.most_common(1)[0][0], counts.total()) for text, counts in scores.items()]
    return sorted(found, key=lambda phrase: (-phrase.uses, phrase.text))
