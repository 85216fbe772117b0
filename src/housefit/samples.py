"""Makes sample submissions by putting answers into the handout."""

import copy
import json
from collections.abc import Mapping
from typing import Any

from .results import Json


def filled_in(handout: Json, answers: Mapping[str, str]) -> Json:
    """The notebook with the given answer cells replaced."""
    notebook = copy.deepcopy(handout)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
    return notebook


def answers_in(source: Any) -> dict[str, str]:
    """The instructor's own answers, from a source notebook."""
    cells = ((cell["metadata"].get("nbgrader", {}), "".join(cell["source"])) for cell in source["cells"])
    return {about["grade_id"]: text for about, text in cells if about.get("solution")}


def as_file(notebook: Json) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
