"""Finds the answer to a question that is marked by hand, when it was not typed into the cell meant for it."""

from dataclasses import replace
from itertools import takewhile

from ..masters import Master
from ..results import Note, Step
from .identify import is_untouched
from .notebooks import TypedCell
from .rebuild import Rebuilt


def with_answers_in_place(master: Master, rebuilt: Rebuilt) -> Rebuilt:
    """Text in new cells right under an untouched written answer becomes that answer."""
    steps, notes, pictures = list(rebuilt.steps), list(rebuilt.notes), dict(rebuilt.pictures)
    for stub in _stubs(master, rebuilt.steps):
        texts = [step for step in _added_under(stub, steps) if step.cell_type != "code"]
        if stub.cell_type == "code" or not texts or not _is_graded(master, stub):
            continue
        answer = replace(stub, source="\n\n".join(step.source for step in (stub, *texts)))
        steps[steps.index(stub)] = answer
        pictures[answer] = tuple(picture for step in texts for picture in pictures.get(step, ()))
        steps = [step for step in steps if step not in texts]
        notes.append(Note(f"Took the text under it as the answer: {stub.home}"))
    return Rebuilt(steps, notes, pictures)


def unanswered(master: Master, steps: list[Step]) -> set[str]:
    """The answer cells that are as we gave them. Work under one that is marked by hand may be its answer."""
    untouched = set()
    for stub in _stubs(master, steps):
        if not (_is_graded(master, stub) and _added_under(stub, steps)):
            untouched.add(stub.home)
    return untouched


def _stubs(master: Master, steps: list[Step]) -> list[Step]:
    stubs = []
    for step in steps:
        if not step.home or step.master is None:
            continue
        if is_untouched(TypedCell(step.cell_type, step.source), master.cells[step.master]):
            stubs.append(step)
    return stubs


def _is_graded(master: Master, step: Step) -> bool:
    return step.master is not None and master.cells[step.master].graded


def _added_under(stub: Step, steps: list[Step]) -> list[Step]:
    return list(takewhile(lambda step: step.master is None, steps[steps.index(stub) + 1 :]))
