"""Takes the grader's own paths out of what is shown of a student's run."""

import re
import sys
from pathlib import Path

from ..checking.evidence import Failure, Trial
from ..messages import CellAnswer

LAST_PATH = re.compile(r"(?:[A-Z]:)?[/\\]\S*\Z")
LONGEST_PATH = 4096


class PrivatePaths:
    """A library's file becomes `sklearn/base.py`, and one in the student's folder `./data.csv`."""

    def __init__(self, folder: Path) -> None:
        names = {Path.home(): "~", Path(sys.prefix): "<python>", Path(sys.base_prefix): "<python>"}
        for place in (*sys.path, str(Path(__file__).parents[2])):
            names[Path(place)] = ""
        names |= {folder.parent: "..", folder: "."}

        self._names: dict[str, str] = {}
        for path, name in names.items():
            if path.is_absolute() and len(path.parts) > 2:  # /usr and the like tell nothing, and occur in any text
                for spelling in (str(path), str(path.resolve()), repr(str(path))[1:-1]):
                    self._names[spelling] = name
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile(f"({'|'.join(map(re.escape, longest_first))})(?![\\w-])([/\\\\]?)")

    def hide_in_cell(self, answer: CellAnswer) -> None:
        self._hide_in_error(answer.record.error)
        for output in answer.outputs:
            if output["output_type"] == "stream":
                output["text"] = self.hide(output["text"])
            elif output["output_type"] == "error":
                output["evalue"] = self.hide(output["evalue"])
                output["traceback"] = [self.hide(entry) for entry in output["traceback"]]
            else:
                for kind, content in output["data"].items():
                    if kind.startswith("text/"):
                        output["data"][kind] = self.hide(content)

    def hide_in_trial(self, trial: Trial) -> None:
        """Only in its errors. The values are compared, so they must stay as they are."""
        for outcome in trial.outcomes:
            self._hide_in_error(outcome.error)

    def hide(self, text: str) -> str:
        return self._pattern.sub(self._shortened, self._without_cut_path(text))

    def _hide_in_error(self, error: Failure | None) -> None:
        if error:
            error.text = self.hide(error.text)

    def _shortened(self, found: re.Match[str]) -> str:
        name, separator = self._names[found[1]], found[2]
        if name:
            return name + separator
        return "" if separator else "<python>"

    def _without_cut_path(self, text: str) -> str:
        """A limit on the text's length may have cut a path short."""
        last = LAST_PATH.search(text, max(0, len(text) - LONGEST_PATH))
        if last is None or last[0] in self._names or len(Path(last[0]).parts) <= 2:
            return text
        if any(path.startswith(last[0]) for path in self._names):
            return text[: last.start()] + "…"
        return text
