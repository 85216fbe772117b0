"""Collects a cell's outputs in nbformat's layout, up to the limits."""

from typing import Any

from ..course import Limits
from ..results import Output

CUT = "\n[The rest of this cell's output was cut.]\n"
KEPT_TYPES = ("text/plain", "text/html", "text/markdown", "text/latex", "image/png", "image/jpeg")


class Outputs:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._room = int(limits.output_mb * 1e6)
        self.figures_left = limits.cell_figures
        self.clear()

    def clear(self) -> None:
        self._outputs: list[Output] = []
        self._text_room = int(self._limits.cell_output_kb * 1e3)
        self._cut = False

    def write(self, stream: str, text: str) -> None:
        kept = text[: min(self._text_room, self._room)]
        if text and not kept and stream == "stderr" and all(each.get("name") != stream for each in self._outputs):
            # Anything on stderr fails a test, so printing must not crowd all of it out.
            self._outputs.append({"output_type": "stream", "name": stream, "text": text[:200]})
        self._cut = self._cut or len(kept) < len(text)
        if not kept:
            return
        self._text_room -= len(kept)
        self._room -= len(kept)
        if not (self._outputs and self._outputs[-1].get("name") == stream):
            self._outputs.append({"output_type": "stream", "name": stream, "text": ""})
        self._outputs[-1]["text"] += kept

    def show(self, output_type: str, bundle: dict[str, Any]) -> None:
        data = {kind: bundle[kind] for kind in KEPT_TYPES if isinstance(bundle.get(kind), str)}
        size = 100 + sum(map(len, data.values()))
        pictures = sum(len(content) for kind, content in data.items() if kind.startswith("image/"))
        # nbgrader reads partial credit from a cell's result, so printing must not crowd it out.
        room = self._text_room + (1000 if output_type == "execute_result" or pictures else 0)
        if size > self._room + 1000 or size - pictures > room or (pictures and self.figures_left <= 0):
            self._cut = True
            return
        self._room = max(0, self._room - size)
        self._text_room = max(0, self._text_room - size + pictures)
        self.figures_left -= bool(pictures)
        self._outputs.append({"output_type": output_type, "data": data})

    def fail(self, name: str, text: str, traceback: list[str]) -> None:
        if sum(output["output_type"] == "error" for output in self._outputs) < 3:
            lines = [line[:3000] for line in (*traceback[:6], *traceback[6:][-6:])]
            self._outputs.append({"output_type": "error", "ename": name, "evalue": text[:3000], "traceback": lines})

    def take(self) -> list[Output]:
        outputs = self._outputs
        if self._cut:
            outputs.append({"output_type": "stream", "name": "stdout", "text": CUT})
        self.clear()
        self.figures_left = self._limits.cell_figures
        return outputs
