"""Rules for the two tasks that have many right results, because a table can be split in many ways."""

import math
from collections import Counter
from typing import Any

from .checking.compare.verdicts import Verdict, wrong


def judge_split(parts: Any, dataset: Any, share: float) -> Verdict | bool:
    header, *body = dataset.rows
    tables = [part.rows for part in parts if type(part).__name__ == "Dataset"]
    if len(parts) != 2 or len(tables) != 2 or not all(isinstance(rows, list) for rows in tables):
        return wrong("`split` has to give a pair of `Dataset`s: `(training, evaluation)`.", "wrong-return-type")
    if any(rows[:1] != [header] for rows in tables):
        return wrong("Both parts have to start with the header.", "header-dropped")
    if any(header in rows[1:] for rows in tables):
        return wrong(
            "The header is among the rows of one part. Take it out before you split the rows.", "header-duplicated"
        )
    place = {str(row): index for index, row in enumerate(body)}
    training, evaluation = ([place.get(str(row)) for row in rows[1:]] for rows in tables)
    counts = Counter(training + evaluation)
    if None in counts:
        return wrong("A part holds rows that are not in the table. Do not change the rows.")
    if max(counts.values(), default=0) > 1:
        return wrong("Some rows come back twice. Each row goes in exactly one part.", "split-repeats-row")
    if len(counts) < len(body):
        return wrong(
            "Some rows are in neither part. Look at where your loop or slice starts and ends.",
            "split-loses-row",
        )
    wanted = share * len(body)
    if abs(len(evaluation) - wanted) > 1 + 1e-9:
        if abs(len(training) - wanted) <= 1 + 1e-9:
            return wrong(
                "The two parts are swapped. Training comes first, and `percentage` is the share for evaluation.",
                "split-pair-swapped",
            )
        return wrong(
            f"For a share of {share:g}, it held out {len(evaluation) / len(body):.3g} of the rows. "
            "It may be off by only one row.",
            "split-wrong-share",
        )
    for rows in (evaluation, training):
        if len({3 * index // len(body) for index in rows if index is not None}) < 3:
            return wrong(
                "The evaluation rows are too close together. Choose them from the whole table.",
                "split-from-one-end",
            )
    return True


def judge_training_rows(result: Any, dataset: Any, features: list[str], steps: int, alpha: float) -> Verdict | bool:
    """Each price in this table is a power of 2, so the first step spells out in binary which rows were used."""
    count = len(dataset.rows) - 1
    try:
        parameters, error = result
        (slope,), (intercept,) = parameters.rows
    except (TypeError, ValueError, AttributeError):
        slope = intercept = error = None
    if not all(isinstance(number, int | float) and math.isfinite(number) for number in (slope, intercept, error)):
        return wrong("It gives no usable result on a table of different houses.")
    readings = []
    for size in range(1, count + 1):
        total = intercept / alpha * size
        if 0 < total < 2**count and abs(total - round(total)) < 0.01 and round(total).bit_count() == size:
            readings.append((size, math.isclose(error**2 * size, int(f"{round(total):b}", 4), rel_tol=1e-6)))
    if not readings:
        return wrong("On a table of different houses, its first step is not right for any choice of training rows.")
    size, error_fits = max(readings, key=lambda reading: (reading[1], -abs(reading[0] - 0.8 * count)))
    if size == count:
        return wrong("It trains on all the rows. Train on the training part only.", "trains-on-wrong-rows")
    if abs(size - 0.2 * count) <= 1:
        return wrong(
            "It trains on only 20% of the rows. `split` gives the training part first.",
            "trains-on-wrong-rows",
        )
    if abs(size - 0.8 * count) > 1:
        return wrong(f"It trains on about {size / count:.0%} of the rows. The split is 80/20.", "split-wrong-share")
    if not math.isclose(slope, alpha * 2**count, rel_tol=1e-6):
        return wrong(
            "The features and the prices come from different rows. Split once, then pick the columns.",
            "rows-mismatched",
        )
    if not error_fits:
        return wrong("The error that it returns is not measured on the training rows.", "error-on-wrong-rows")
    return True
