"""The outputs of a notebook's cells, as they are scored and shown."""

from collections.abc import Sequence

from nbformat import from_dict
from nbgrader.preprocessors import IgnorePattern

from ..masters import Master
from ..messages import CellAnswer
from ..results import Output, Step

WITHHELD = "[This output quotes a hidden test, so it is not shown.]\n"


def outputs_of(
    master: Master, answers: Sequence[tuple[Step, CellAnswer]], stderr_filter: IgnorePattern
) -> dict[Step, list[Output]]:
    typed = "\n".join(step.source for step, _ in answers if step.own)
    hidden = [line for line in master.hidden_lines if line not in typed]
    outputs = {}
    for step, answer in answers:
        shown = _with_its_error(answer)
        if stderr_filter.enabled:
            cell = from_dict({"cell_type": "code", "outputs": shown})
            shown = stderr_filter.preprocess_cell(cell, {}, 0)[0].outputs
        if step.own:
            shown = [_unless_it_quotes(output, hidden) for output in shown]
        outputs[step] = shown
    return outputs


def _with_its_error(answer: CellAnswer) -> list[Output]:
    """A notebook can switch tracebacks off. As in nbgrader, a cell that raised has failed all the same."""
    error = answer.record.error
    if error is None or any(output["output_type"] == "error" for output in answer.outputs):
        return answer.outputs
    traceback = [f"{error.name}: {error.text}"]
    return [
        *answer.outputs,
        {"output_type": "error", "ename": error.name, "evalue": error.text, "traceback": traceback},
    ]


def _unless_it_quotes(output: Output, hidden: Sequence[str]) -> Output:
    if not hidden:
        return output
    texts = [output.get("text", ""), output.get("evalue", ""), *output.get("traceback", [])]
    texts += [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    text = _unescaped("\n".join(texts))
    if any(_unescaped(line) in text for line in hidden):
        return {"output_type": "stream", "name": "stdout", "text": WITHHELD}
    return output


def _unescaped(text: str) -> str:
    """The same for a line of code and for the `repr` of a string that holds it."""
    return text.replace("\\", "")
