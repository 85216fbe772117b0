"""The columns of the Ames data that the homework uses."""

import csv
from pathlib import Path

import numpy as np

with (Path(__file__).parents[2] / "datasets" / "houseds.csv").open(newline="", encoding="utf-8") as file:
    HEADER, *BODY = csv.reader(file)

AREA, GARAGE, PRICE = (
    np.array([row[place] for row in BODY], dtype=float)
    for place in map(HEADER.index, ("GrLivArea", "GarageArea", "SalePrice"))
)
