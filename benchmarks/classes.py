"""Makes a class of different submissions by mixing the cells of the answer sets."""

import json
import random
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from housefit.samples import as_file, filled_in

ROOT = Path(__file__).parents[1]
# Cells that work whatever the others are. A prelab always trains with the handout's 15,000 steps.
MIXABLE = {
    "prelab": {"scatter", "cost_lin", "grad_lin", "cost_plot", "fit_plot"},
    "homework": {
        "zip_with",
        "select_columns",
        "split",
        "constructors",
        "transpose",
        "subtract",
        "dimensions",
        "predictions",
    },
    "overfitting": {"clean", "price_histogram", "validation_rmse", "standardize", "degree_plot", "degree_choice"},
}


def answer_sheets(name: str, size: int, seed: int) -> Iterator[dict[str, str]]:
    """Three in four are right. Of the wrong ones, none stops the training from running."""
    sets = [tomllib.loads(path.read_text()) for path in sorted(ROOT.glob(f"tests/answers/{name}*.toml"), reverse=True)]
    usable = [
        answer
        for each in sets
        for answer in each["answer"]
        if answer["cells"].keys() <= MIXABLE[name] and not answer["unsure"] and len(answer["loses"]) <= 1
    ]
    right, wrong = ([answer for answer in usable if bool(answer["loses"]) == loses] for loses in (False, True))
    chance = random.Random(seed)
    for number in range(size):
        cells = sets[0]["base"] | chance.choice(wrong if chance.random() < 0.25 else right)["cells"]
        yield {cell: f"{source}\n# sample {seed}-{number}\n" for cell, source in cells.items()}


def write_submitted(course: Path, name: str, sheets: Iterable[dict[str, str]]) -> None:
    handout = json.loads((course / "release" / name / f"{name}.ipynb").read_bytes())
    for number, cells in enumerate(sheets):
        folder = course / "submitted" / f"sample{number:04}" / name
        folder.mkdir(parents=True)
        (folder / f"{name}.ipynb").write_bytes(as_file(filled_in(handout, cells)))
