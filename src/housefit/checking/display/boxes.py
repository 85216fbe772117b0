"""The boxes in which a check and the summary are shown."""

import html
from collections import defaultdict
from collections.abc import Mapping

from IPython.display import publish_display_data

from ..compare.verdicts import Verdict
from ..key import Key, Task
from .wording import marked_up

LOOKS = {  # a sign and a word go with every colour
    "right": ("✓", "Passed", "#009E73"),
    "wrong": ("✗", "Not yet", "#D55E00"),
    "unattempted": ("○", "To do", "#888888"),
    "blocked": ("…", "Waiting", "#0072B2"),
    "unconfirmed": ("?", "Not sure", "#B08000"),
}
OTHER_POINTS = {
    "blocked": "waiting for other tasks",
    "unconfirmed": "decided at marking",
    "unattempted": "still to do",
    "wrong": "lost",
}
Saved = Mapping[str, Mapping[str, str]]  # by task: what the notebook's file keeps of a verdict


def show_check(task: Task, verdict: Verdict, saved: Saved) -> None:
    sign, word, colour = LOOKS[verdict.state]
    head, message = f"{sign} {word}: {_name(task)}.", _message(verdict)
    text, markup = f"{head} {message}".strip(), f"<b>{html.escape(head)}</b> {marked_up(message)}"
    if verdict.printed.strip():
        text += f"\nOn that input your code printed:\n{verdict.printed}"
        markup += f"<br>On that input your code printed:<pre>{html.escape(verdict.printed)}</pre>"
    _show(text, markup, colour, saved)


def show_summary(key: Key, verdicts: Mapping[str, Verdict], saved: Saved) -> None:
    tasks = [task for task in key.tasks if task.points]
    points: dict[str, float] = defaultdict(float)  # by state
    lines = []
    for task in tasks:
        verdict = verdicts[task.name]
        is_open = verdict.state in ("blocked", "unconfirmed") and not verdict.share
        points["right"] += task.points * verdict.share
        points[verdict.state] += task.points * (1 - verdict.share)
        score = f"up to {task.points:g}" if is_open else f"{task.points * verdict.share:g} of {task.points:g}"
        lines.append((f"{LOOKS[verdict.state][0]} {_name(task)}, {score}.", _message(verdict)))
    if key.points_by_hand:
        points["unconfirmed"] += key.points_by_hand
        lines.append((f"? The other questions, up to {key.points_by_hand:g}.", "They are not checked here."))
    head = f"Points: {points['right']:g} of {sum(points.values()):g} earned"
    head += "".join(f", {points[state]:g} {words}" for state, words in OTHER_POINTS.items() if points[state])
    foot = (
        "Before you hand in: restart the kernel, run all cells, read this summary again and save. "
        f"Then hand in `{key.notebook}` itself, not a PDF or a script."
    )
    if points["blocked"]:
        foot = f"A waiting function is marked with working versions of the tasks that it needs. A plot is not. {foot}"
    rows = "".join(f"<li><b>{html.escape(name)}</b> {marked_up(message)}</li>" for name, message in lines)
    _show(
        "\n".join([f"{head}.", *(f"{name} {message}".strip() for name, message in lines), foot]),
        f"<b>{head}.</b><ul style='list-style:none;padding-left:0'>{rows}</ul>{marked_up(foot)}",
        LOOKS["blocked" if points["blocked"] + points["unattempted"] + points["wrong"] else "right"][2],
        saved,
    )


def _name(task: Task) -> str:
    return f"{task.name} ({task.title})" if task.title else task.name


def _message(verdict: Verdict) -> str:
    return f"{verdict.message} {verdict.next_step}".strip()


def _show(text: str, markup: str, colour: str, saved: Saved) -> None:
    style = f"border-left:5px solid {colour};background:{colour}1a;padding:.5em .8em;line-height:1.5"
    # tex2jax_ignore keeps a dollar sign in a message from being read as the start of a formula.
    box = f'<div role="status" class="tex2jax_ignore" style="{style}">{markup}</div>'
    publish_display_data({"text/plain": text, "text/html": box}, metadata={"selfcheck": saved})
