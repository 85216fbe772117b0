"""The Boston data, and descent on it in closed form."""

from pathlib import Path

import numpy as np

PATH = Path(__file__).parents[2] / "datasets" / "BostonHousePrices.csv"
ROOMS, DISTANCE, VALUE = np.loadtxt(PATH, delimiter=",", skiprows=1).T
TRAINING_ROWS = 400
ALL_X = np.column_stack([np.ones(len(ROOMS)), ROOMS])
TRAIN_X, TRAIN_Y = ALL_X[:TRAINING_ROWS], VALUE[:TRAINING_ROWS]
MEAN, SPREAD = TRAIN_X[:, 1].mean(), TRAIN_X[:, 1].std()
SCALING = np.array([[1, -MEAN / SPREAD], [0, 1 / SPREAD]])  # TRAIN_X @ SCALING has standardised rooms


def best_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


def path_of_descent(alpha: float, steps: int, start: np.ndarray | None = None, scaled: bool = False) -> np.ndarray:
    """The (intercept, slope) over rooms at the start and after each step."""
    units = SCALING if scaled else np.eye(2)
    X = TRAIN_X @ units
    bottom = best_fit(X, TRAIN_Y)
    curvatures, directions = np.linalg.eigh(X.T @ X / len(X))
    away = ((np.zeros(2) if start is None else start) - bottom) @ directions
    shrunk = (1 - alpha * curvatures) ** np.arange(steps + 1)[:, np.newaxis]
    return np.asarray((bottom + (shrunk * away) @ directions.T) @ units.T)
