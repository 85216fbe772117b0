"""Marking by task: a group of answers at a time."""

from pathlib import Path

from ...gradebook.changes import Slots
from ...gradebook.decisions import Decisions, as_stored
from ...pages.feedback import plot_name
from ..messages import NotFound, Response
from ..piles import phrases, piles_of
from ..rendering import Visit, neighbours
from ..tasks import Task, work_of
from .students import card

MOST_PHRASES = 40
MOST_SAMPLED = 20  # students, to learn whether a task has plots


def tasks(visit: Visit) -> Response:
    view, decisions = visit.view, Decisions(visit.book, [])
    rows = [(task, piles_of(view, task, decisions)) for task in view.materials.tasks.values()]
    marked = [id for id, each in view.standings.items() if each.parts]
    drawn = {task.key for task, _ in rows if any(_plot_path(visit, id, task).exists() for id in marked[:MOST_SAMPLED])}
    return visit.page("tasks.html", tab="tasks", rows=rows, marked=marked, drawn=drawn)


def task(visit: Visit) -> Response:
    """The pile that is asked for. Otherwise the next open one that nobody else is looking at."""
    view, request, claims = visit.view, visit.request, visit.claims()
    task = view.task(request["cell"])
    piles = piles_of(view, task, Decisions(visit.book, []))
    keys = [pile.key for pile in piles]
    key = request["pile"]
    if key not in keys:
        start = keys.index(request["after"]) + 1 if request["after"] in keys else 0
        key = claims.first_free(pile.key for pile in piles[start:] + piles[:start] if not pile.is_done)
    values = {"tab": "tasks", "task": task, "piles": piles, "others": claims.others}
    if not key:
        return visit.page("task.html", **values)
    claims.take(key)
    pile = piles[keys.index(key)]
    member = min(request.number("member"), len(pile.answers) - 1)
    standing = pile.answers[member][0]
    work = work_of(view.assignment, standing.student.id, task.notebook)
    return visit.page(
        "task.html",
        pile=pile,
        seen=as_stored(pile.given),
        member=member,
        standing=standing,
        card=card(visit, standing, task, Slots(visit.book, [standing.student.id]), work),
        phrases=phrases(view, task)[:MOST_PHRASES],
        neighbours=neighbours(keys, key),
        **values,
    )


def plots(visit: Visit) -> Response:
    """Everyone's plot for one task."""
    view = visit.view
    task = view.task(visit.request["cell"])
    drawn = [
        (each, each.parts[task.place])
        for id, each in view.standings.items()
        if each.parts and _plot_path(visit, id, task).exists()
    ]
    drawn.sort(key=lambda each: (each[1].passed, each[1].group, visit.alias(each[0])))
    return visit.page("plots.html", tab="tasks", task=task, drawn=drawn)


def plot(visit: Visit) -> Response:
    view = visit.view
    id = view.standing(view.arrived.by_alias.get(visit.request["alias"], "")).student.id
    path = _plot_path(visit, id, view.task(visit.request["cell"]))
    if not path.exists():
        raise NotFound("That student drew no plot for this task.")
    return Response(path.read_bytes(), "image/png")


def _plot_path(visit: Visit, student: str, task: Task) -> Path:
    assignment = visit.view.assignment
    return assignment.course.plots(student, assignment.name) / plot_name(task.name)


def reference_plot(visit: Visit) -> Response:
    from ..drawing import as_png  # Matplotlib is slow to import, and only this needs it

    panels = visit.view.task(visit.request["cell"]).reference.panels
    if not panels:
        raise NotFound("The reference draws no plot for this task.")
    return Response(as_png(panels), "image/png")
