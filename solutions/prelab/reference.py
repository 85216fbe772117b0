"""The right answers to the prelab."""

import numpy as np


def cost_lin(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    errors = X @ theta.ravel() - y.ravel()
    return float(errors @ errors / (2 * len(X)))


def grad_lin(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    errors = X @ theta.ravel() - y.ravel()
    return (errors @ X / len(X)).reshape(theta.shape)
