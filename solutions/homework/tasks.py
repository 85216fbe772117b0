"""The homework's tasks. Each also stands in for a student's failed one, so none calls another."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from housefit import function, plot

task = partial(function, keeps_inputs=True, most_depth=20, discouraged=["numpy", "pandas"])
Rows = list[list[float]]


@task()
def zip_with(op: Callable[[Any, Any], Any], xs: Sequence[Any], ys: Sequence[Any]) -> list[Any]:
    return [op(x, y) for x, y in zip(xs, ys, strict=False)]


class Dataset:
    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows

    @task()
    def select_columns(self, names: Sequence[str]) -> "Dataset":
        places = [self.rows[0].index(name) for name in names]
        return Dataset([[row[place] for place in places] for row in self.rows])

    @task()
    def select_column(self, name: str) -> "Dataset":
        return Dataset([[row[self.rows[0].index(name)]] for row in self.rows])

    @task(rule="splits.judge_split")
    def split(self, percentage: float) -> tuple["Dataset", "Dataset"]:
        parts = [self.rows[0]], [self.rows[0]]
        for count, row in enumerate(self.rows[1:]):
            parts[int((count + 1) * percentage + 1e-9) > int(count * percentage + 1e-9)].append(row)
        return Dataset(parts[0]), Dataset(parts[1])


class Matrix:
    @task(name="constructors")
    def __init__(self, rows: Rows | None = None) -> None:
        self.rows = [list(row) for row in rows] if rows and rows[0] and len({len(row) for row in rows}) == 1 else None

    def __repr__(self) -> str:
        return "Nothing" if self.rows is None else f"Matrix({self.rows})"

    @staticmethod
    @task(name="constructors")
    def from_dataset(dataset: Dataset) -> "Matrix":
        return Matrix([[float(cell) for cell in row] for row in dataset.rows[1:]])

    @staticmethod
    @task(name="constructors")
    def from_string(text: str) -> "Matrix":
        return Matrix([[float(word) for word in line.split()] for line in text.splitlines() if line.strip()])

    @task()
    def transpose(self) -> "Matrix":
        return Matrix(self.rows and [list(column) for column in zip(*self.rows, strict=True)])

    @task()
    def __matmul__(self, other: "Matrix") -> "Matrix":
        if self.rows is None or other.rows is None or len(self.rows[0]) != len(other.rows):
            return Matrix(None)
        columns = list(zip(*other.rows, strict=True))
        return Matrix(
            [[sum(a * b for a, b in zip(row, column, strict=True)) for column in columns] for row in self.rows]
        )

    @task(name="subtract")
    def __sub__(self, other: "Matrix") -> "Matrix":
        if self.rows is None or other.rows is None or [*map(len, self.rows)] != [*map(len, other.rows)]:
            return Matrix(None)
        return Matrix([[a - b for a, b in zip(*pair, strict=True)] for pair in zip(self.rows, other.rows, strict=True)])

    @task()
    def normalize(self, n: float) -> "Matrix":
        return Matrix(self.rows and [[entry / n for entry in row] for row in self.rows])

    @task()
    def map(self, f: Callable[[float], float]) -> "Matrix":
        return Matrix(self.rows and [[f(entry) for entry in row] for row in self.rows])

    @task()
    def append_column(self, value: float) -> "Matrix":
        return Matrix(self.rows and [[*row, float(value)] for row in self.rows])

    @task()
    def dimensions(self) -> str:
        return "Nothing" if self.rows is None else f"({len(self.rows)},{len(self.rows[0])})"

    @task()
    def root_mean_square(self) -> float | None:
        if self.rows is None or len(self.rows[0]) != 1:
            return None
        return float((sum(entry * entry for (entry,) in self.rows) / len(self.rows)) ** 0.5)


@task(name="rmse")
def root_mean_square_error(X: Matrix, Y: Matrix, parameters: Matrix) -> float | None:
    if X.rows is None or Y.rows is None or parameters.rows is None:
        return None
    if (len(X.rows), len(X.rows[0]), 1, 1) != (
        len(Y.rows),
        len(parameters.rows),
        len(Y.rows[0]),
        len(parameters.rows[0]),
    ):
        return None
    predictions = [sum(x * theta for x, (theta,) in zip(row, parameters.rows, strict=True)) for row in X.rows]
    return float((sum((h - y) ** 2 for h, (y,) in zip(predictions, Y.rows, strict=True)) / len(X.rows)) ** 0.5)


@task(name="descent_step", watched=True)
def gradient_descent_step(X: Matrix, Y: Matrix, parameters: Matrix, alpha: float = 6e-7) -> Matrix:
    inputs, targets, old = X.rows or [], Y.rows or [], [theta for (theta,) in parameters.rows or []]
    if [len(inputs), *{len(row) for row in inputs}] != [len(targets), len(old)]:
        return Matrix(None)
    new = list(old)
    for row, (y,) in zip(inputs, targets, strict=True):
        error = sum(x * theta for x, theta in zip(row, old, strict=True)) - y
        new = [theta - alpha / len(inputs) * error * x for theta, x in zip(new, row, strict=True)]
    return Matrix([[theta] for theta in new])


@task(rule="splits.judge_training_rows", watched=True)
def linear_regression(
    dataset: Dataset, features: Sequence[str], steps: int = 150, alpha: float = 6e-7
) -> tuple[Matrix, float]:
    header, *body = dataset.rows
    table = np.array([[float(row[header.index(name)]) for name in (*features, "SalePrice")] for row in body])
    training = np.delete(table, np.s_[4::5], axis=0)
    X, y = np.column_stack([training[:, :-1], np.ones(len(training))]), training[:, -1]
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - alpha / len(X) * X.T @ (X @ theta - y)
    return Matrix(theta.reshape(-1, 1).tolist()), float(np.sqrt(np.mean((X @ theta - y) ** 2)))


@plot(rule="predictions.judge_predictions")
def predictions() -> None:
    """It has to show the student's own model, so a rule judges it."""
