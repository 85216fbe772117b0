"""Takes the grader's own paths out of what is shown of a student's run."""

import re
import sys
from functools import cache
from pathlib import Path

from ..checking.evidence import Failure, Trial
from ..messages import CellAnswer

LAST_PATH = re.compile(r"(?:[A-Z]:)?[/\\]\S*\Z")
LONGEST_PATH = 4096


def _spellings(path: Path) -> list[str]:
    return list(dict.fromkeys((str(path), str(path.resolve()), repr(str(path))[1:-1])))


@cache
def _places_around(scratch: Path) -> tuple[dict[str, str], re.Pattern[str]]:
    """What each of the grader's folders is to be called, and a pattern that finds them."""
    places = {Path.home(): "~", Path(sys.prefix): "<python>", Path(sys.base_prefix): "<python>"}
    places |= {Path(place): "" for place in (*sys.path, str(Path(__file__).parents[2]))} | {scratch: ".."}
    # /usr and the like tell nothing, and occur in any text.
    telling = [path for path in places if path.is_absolute() and len(path.parts) > 2]
    names = {spelling: places[path] for path in telling for spelling in _spellings(path)}
    longest_first = sorted(names, key=len, reverse=True)
    return names, re.compile(f"({'|'.join(map(re.escape, longest_first))})(?![\\w-])([/\\\\]?)")


class PrivatePaths:
    """A library's file becomes `sklearn/base.py`, and one in the student's folder `./data.csv`."""

    def __init__(self, folder: Path) -> None:
        self._own = _spellings(folder)
        self._names, self._pattern = _places_around(folder.parent)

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
        text = self._without_cut_path(text)
        for spelling in self._own:
            text = text.replace(spelling, ".")
        return self._pattern.sub(self._shortened, text)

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
        places = [*self._own, *self._names]
        if last is None or last[0] in places or len(Path(last[0]).parts) <= 2:
            return text
        if any(path.startswith(last[0]) for path in places):
            return text[: last.start()] + "…"
        return text
