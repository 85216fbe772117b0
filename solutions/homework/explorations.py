"""The numbers behind the homework's plot and explorations, worked out here so that no loop is shipped."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

with Path("houseds.csv").open(newline="", encoding="utf-8") as file:
    COLUMNS = [(house["GrLivArea"], house["GarageArea"], house["SalePrice"]) for house in csv.DictReader(file)]
AREA, GARAGE, PRICE = np.array(COLUMNS, dtype=float).T
TRAINING = np.arange(len(PRICE)) % 5 != 4


def facts() -> dict[str, Any]:
    typical = np.polyval(np.polyfit(AREA, PRICE, 1), [1000, 2000])
    return {"rows": np.column_stack([AREA, PRICE]).astype(int), "typical": typical}


def _error(residuals: np.ndarray) -> float:
    return float(np.sqrt(np.mean(residuals**2)))


def _descend(alpha: float, steps: int, scaled: bool = False) -> dict[str, Any]:
    area, price = AREA[TRAINING], PRICE[TRAINING]
    shift, scale = (area.mean(), area.std()) if scaled else (0, 1)
    X, theta = np.column_stack([(area - shift) / scale, np.ones(len(area))]), np.zeros(2)
    errors, intercepts = [], []
    for _ in range(steps + 1):
        errors.append(_error(X @ theta - price))
        intercepts.append(theta[1] - theta[0] * shift / scale)
        theta = theta - alpha / len(X) * X.T @ (X @ theta - price)
    return {"errors": errors, "intercepts": intercepts}


def _held_out(held: np.ndarray) -> dict[str, Any]:
    residuals = np.polyval(np.polyfit(AREA[~held], PRICE[~held], 1), AREA) - PRICE
    return {
        "held": np.flatnonzero(held).tolist(),
        "training": _error(residuals[~held]),
        "evaluation": _error(residuals[held]),
    }


def explorations() -> dict[str, Any]:
    both = np.column_stack([AREA, GARAGE, np.ones(len(AREA))])
    residuals = {
        "one": PRICE - np.polyval(np.polyfit(AREA, PRICE, 1), AREA),
        "two": PRICE - both @ np.linalg.lstsq(both, PRICE)[0],
    }
    return {
        "rates": {f"{alpha:g}": _descend(alpha, 40) for alpha in (2e-8, 2e-7, 6e-7, 8.2e-7)},
        "raw": _descend(6e-7, 150),
        "scaled": _descend(0.1, 150, scaled=True),
        "splits": {
            "The most expensive 20%": _held_out(np.quantile(PRICE, 0.8) < PRICE),
            "20% from the whole table": _held_out(~TRAINING),
        },
        "residuals": {
            name: {"values": (each / 1000).round().astype(int).tolist(), "error": _error(each)}
            for name, each in residuals.items()
        },
    }
