"""The notebook as it ran, for `autograded/`. Formgrader shows it as it is, so it holds nothing live."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence

from ..masters import Master
from ..repair.pictures import Picture, linked_pictures, with_pictures_inside
from ..repair.rebuild import Rebuilt
from ..results import Cell, Mark, Notebook, Output, Step
from .markup import as_one_block, from_markdown, sanitised, without_escapes

BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


def autograded_notebook(
    master: Master,
    rebuilt: Rebuilt,
    outputs: Mapping[Step, list[Output]],
    marks: Sequence[Mark],
    files: Mapping[str, bytes],
) -> Notebook:
    """`files` lay beside it. They are not kept, so the pictures among them are put into its text."""
    verdicts = {mark.cell: mark for mark in marks}
    cells = []
    for number, step in enumerate(rebuilt.steps):
        ours = None if step.master is None else master.cells[step.master]
        if ours and "hints" in ours.full["metadata"].get("tags", []):
            continue
        metadata = {"housefit": {"role": ours.role if ours else "added", "section": step.section}}
        if ours and ours.grade_id:
            metadata["nbgrader"] = ours.full["metadata"]["nbgrader"]
        cell: Cell = {
            "cell_type": step.cell_type,
            "id": f"cell-{number}",
            "metadata": metadata,
            "source": step.source,
        }
        if step.cell_type == "code":
            shown = list(_safe(outputs.get(step, [])))
            if ours and ours.role == "probed":
                shown = [_verdict(verdicts[ours.grade_id], ours.points)]
            cell |= {"execution_count": None, "outputs": shown}
        elif step.own:
            pictures = rebuilt.pictures.get(step, ()) + linked_pictures(step.source, files)
            cell |= {"cell_type": "markdown", "source": _inert(step, pictures)}
        elif ours:
            cell["source"] = with_pictures_inside(step.source, files)
            if ours.full.get("attachments"):
                cell["attachments"] = ours.full["attachments"]
        cells.append(cell)
    return {"cells": cells, "metadata": master.handout.metadata, "nbformat": 4, "nbformat_minor": 5}


def _inert(step: Step, pictures: Sequence[Picture]) -> str:
    """A student's text as clean HTML, with its pictures under it."""
    markup = from_markdown(step.source) if step.cell_type == "markdown" else f"<pre>{html.escape(step.source)}</pre>"
    for picture in pictures:
        markup += f'<img src="{picture.address}" alt="A picture in this answer">'
    return as_one_block(markup)


def _verdict(mark: Mark, points: float) -> Output:
    """An output from which nbgrader's own rule gives the same score."""
    if mark.share == 1:
        return {"output_type": "stream", "name": "stdout", "text": without_escapes(mark.message)}
    if mark.share:
        score = {"text/plain": repr(mark.share * points), "text/html": html.escape(without_escapes(mark.message))}
        return {"output_type": "execute_result", "execution_count": None, "data": score, "metadata": {}}
    message = without_escapes(mark.message)
    return {"output_type": "error", "ename": "NotPassed", "evalue": message, "traceback": [message]}


def _safe(outputs: list[Output]) -> Iterator[Output]:
    """The student's process reported these, so each is built anew from what can be trusted."""
    for output in outputs:
        kind = output["output_type"]
        if kind == "stream":
            name = "stderr" if output["name"] == "stderr" else "stdout"
            yield {"output_type": kind, "name": name, "text": without_escapes(output["text"])}
        elif kind == "error":
            yield {
                "output_type": kind,
                "ename": without_escapes(output["ename"]),
                "evalue": without_escapes(output["evalue"]),
                "traceback": [without_escapes(line) for line in output["traceback"]],
            }
        elif (data := _safe_data(output["data"])) and kind == "execute_result":
            yield {"output_type": kind, "execution_count": None, "data": data, "metadata": {}}
        elif data:
            yield {"output_type": "display_data", "data": data, "metadata": {}}


def _safe_data(data: dict[str, str]) -> dict[str, str]:
    safe = {kind: data[kind] for kind in ("image/png", "image/jpeg") if BASE64.fullmatch(data.get(kind, ""))}
    if "text/html" in data:
        safe["text/html"] = sanitised(without_escapes(data["text/html"]))
    elif text := data.get("text/markdown") or data.get("text/latex"):
        safe["text/html"] = from_markdown(without_escapes(text))
    if "text/plain" in data:
        safe["text/plain"] = without_escapes(data["text/plain"])
    return safe
