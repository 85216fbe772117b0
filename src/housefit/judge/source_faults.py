"""Tells an author where a test of their own failed: the cell, the line and the error."""

from collections.abc import Sequence

from ..masters import Master
from ..messages import CellAnswer
from ..results import Mark, Step

Ran = Sequence[tuple[Step, CellAnswer]]


def failure_lines(master: Master, failed: Sequence[Mark], ran: Ran) -> list[str]:
    """For the failed marks of one notebook. An error above the first of them is often the cause of all."""
    by_id = {mark.cell: mark for mark in failed}
    lines: list[str] = []
    earlier = ""
    for step, answer in dict(ran).items():
        if step.master is None:
            continue
        cell = master.cells[step.master]
        place = f"  {master.name}.ipynb, cell {cell.grade_id or step.master + 1}"
        if cell.grade_id in by_id and (fault := _fault(step, answer)):
            if earlier and not lines:
                lines.append(earlier)
            lines.append(f"{place}{fault}")
            del by_id[cell.grade_id]
        elif answer.record.error and not earlier:
            earlier = f"{place} (not a test){_fault(step, answer)}"
    return lines + [f"  {master.name}.ipynb, cell {mark.cell}: {mark.message}" for mark in by_id.values()]


def _fault(step: Step, answer: CellAnswer) -> str:
    """It continues the cell's name."""
    if error := answer.record.error:
        text = f"{error.name}: {error.text}".removesuffix(": ")
        if not error.line:
            return f": {text}"
        source = [line.strip() for line in step.source.splitlines()]
        where = f", line {source.index(error.line) + 1}" if error.line in source else f", in {error.inside}"
        return f"{where}: {text}\n      {error.line}"
    for output in answer.outputs:
        if output.get("name") == "stderr":
            first_line = output["text"].strip().partition("\n")[0]
            return f": it wrote to stderr, which fails a test: {first_line}"
        if output["output_type"] == "execute_result":
            return f": its result, {output['data'].get('text/plain', '')[:80]}, is taken for its score"
    return ""
