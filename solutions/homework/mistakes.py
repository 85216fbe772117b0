"""Wrong versions of the homework's tasks. Code that gives the same results gets the same message."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .tasks import Dataset, Matrix, gradient_descent_step, linear_regression, root_mean_square_error, zip_with

select_columns, from_dataset, from_string = Dataset.select_columns, Matrix.from_dataset, Matrix.from_string


def add(task: Any, id: str, message: str) -> Callable[[Callable[..., Any]], object]:
    return task.mistake(message, id)


def on_arrays(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a wrong version be written on NumPy arrays in place of matrices."""

    def wrong_version(*given: Any) -> Any:
        result = formula(*(np.array(each.rows) if isinstance(each, Matrix) else each for each in given))
        return Matrix(result.tolist()) if np.ndim(result) == 2 else result

    return wrong_version


add(
    zip_with,
    "operands-swapped",
    "`op` gets its arguments in the wrong order. The item from `xs` has to be first.",
)(lambda op, xs, ys: zip_with(op, ys, xs))
add(zip_with, "off-by-one", "The last pair is left out.")(lambda op, xs, ys: zip_with(op, xs, ys)[:-1])
add(zip_with, "off-by-one", "The first pair is left out. Python counts from 0.")(lambda *given: zip_with(*given)[1:])
add(zip_with, "return-in-loop", "Only the first pair is used. Is `return` inside the loop?")(
    lambda *given: zip_with(*given)[:1]
)
add(zip_with, "all-pairs", "It combines every item with every other. Pair them by position, with one loop.")(
    lambda op, xs, ys: [op(x, y) for x in xs for y in ys]
)
add(zip_with, "argument-ignored", "It always adds, and never calls `op`.")(
    lambda op, xs, ys: zip_with(lambda x, y: x + y, xs, ys)
)

add(
    select_columns,
    "columns-in-file-order",
    "The columns are in the order of the table. They have to be in the order of `names`.",
)(lambda table, names: select_columns(table, [name for name in table.rows[0] if name in names]))
add(
    Dataset.select_column,
    "name-matched-loosely",
    "It also picks columns with a similar name. Compare with `==`.",
)(lambda table, name: select_columns(table, [each for each in table.rows[0] if each in name]))
add(
    Dataset.select_column,
    "name-matched-loosely",
    "It also picks columns with a similar name. Compare with `==`.",
)(lambda table, name: select_columns(table, [each for each in table.rows[0] if name in each]))
add(Dataset.select_column, "rows-not-lists", "Each row has to be a list, even when it holds only one entry.")(
    lambda table, name: Dataset([row[0] for row in select_columns(table, [name]).rows])
)
for task, as_names in ((select_columns, list), (Dataset.select_column, lambda name: [name])):
    for id, message, spoil in (
        (
            "header-duplicated",
            "The header is there twice: `rows` already starts with it.",
            lambda rows: rows[:1] + rows,
        ),
        (
            "header-dropped",
            "The header is missing. A `Dataset` keeps it as its first row.",
            lambda rows: rows[1:],
        ),
        (
            "rows-and-columns-swapped",
            "It has a list for each column, not for each row.",
            lambda rows: np.transpose(rows).tolist(),
        ),
    ):
        add(task, id, message)(
            lambda table, asked, as_names=as_names, spoil=spoil: Dataset(
                spoil(select_columns(table, as_names(asked)).rows)
            )
        )

AS_TEXT = "The entries are still strings. Turn each one into a float."
add(from_dataset, "text-not-numbers", AS_TEXT)(lambda table: Matrix(table.rows[1:]))
add(from_string, "text-not-numbers", AS_TEXT)(lambda text: Matrix([line.split() for line in text.splitlines()]))
add(from_dataset, "header-kept", "`from_dataset` has to skip the header.")(
    lambda table: from_dataset(Dataset([[], *table.rows]))
)
add(from_dataset, "first-row-dropped", "`from_dataset` loses a row after the header.")(
    lambda table: from_dataset(Dataset(table.rows[1:]))
)
add(from_string, "first-row-dropped", "`from_string` loses the first line. The text has no header.")(
    lambda text: from_string(text.partition("\n")[2])
)

add(from_dataset, "header-kept", "A table of numbers gives Nothing. Does `from_dataset` leave out the header?")(
    lambda table: Matrix(None)
)

SHARED_ROWS = "Every row is the same list. `[[0] * m] * n` makes only one row and uses it n times."
for task, id, message, formula in (
    (
        Matrix.transpose,
        "not-transposed",
        "The result is the same as the input. Rows have to become columns.",
        lambda a: a,
    ),
    (Matrix.transpose, "aliased-rows", SHARED_ROWS, lambda a: np.tile(a.T[-1], (a.shape[1], 1))),
    (
        Matrix.__matmul__,
        "elementwise-product",
        "It multiplies entry by entry. Each entry of a product is a row times a column.",
        lambda a, b: a * b,
    ),
    (
        Matrix.__matmul__,
        "operands-swapped",
        "The two matrices are swapped. Use the rows of `self` and the columns of `other`.",
        lambda a, b: b @ a,
    ),
    (
        Matrix.__matmul__,
        "rows-times-rows",
        "It multiplies rows by rows. Use the rows of `self` and the columns of `other`.",
        lambda a, b: a @ b.T,
    ),
    (Matrix.__matmul__, "result-transposed", "The result has its rows and columns swapped.", lambda a, b: (a @ b).T),
    (
        Matrix.__matmul__,
        "sum-not-accumulated",
        "Only the last term of each sum is kept. Add the terms up.",
        lambda a, b: a[:, -1:] @ b[-1:],
    ),
    (
        Matrix.__matmul__,
        "sum-not-reset",
        "Each entry includes the entries before it. Start each sum from 0.",
        lambda a, b: (a @ b).cumsum(axis=1),
    ),
    (
        Matrix.__matmul__,
        "sum-not-reset",
        "Each entry includes the entries before it. Start each sum from 0.",
        lambda a, b: (a @ b).cumsum().reshape(len(a), -1),
    ),
    (Matrix.__matmul__, "aliased-rows", SHARED_ROWS, lambda a, b: np.tile((a @ b).sum(axis=0), (len(a), 1))),
    (Matrix.__matmul__, "aliased-rows", SHARED_ROWS, lambda a, b: np.tile((a @ b)[-1], (len(a), 1))),
    (
        Matrix.__sub__,
        "operands-swapped",
        "Every entry has the wrong sign. Subtract `other` from `self`.",
        lambda a, b: b - a,
    ),
    (Matrix.__sub__, "adds", "It adds the matrices. It has to subtract them.", lambda a, b: a + b),
    (Matrix.__sub__, "aliased-rows", SHARED_ROWS, lambda a, b: np.tile((a - b)[-1], (len(a), 1))),
    (
        Matrix.normalize,
        "argument-ignored",
        "It divides by the matrix's own number of rows. Divide by the `n` that is given.",
        lambda a, n: a / len(a),
    ),
    (
        Matrix.normalize,
        "floor-division",
        "The results are rounded down. `//` rounds down, and `/` does not.",
        lambda a, n: a // n,
    ),
    (Matrix.normalize, "multiplies", "It multiplies by `n` where it should divide.", lambda a, n: a * n),
    (
        Matrix.normalize,
        "operands-swapped",
        "It divides `n` by each entry. It has to divide each entry by `n`.",
        lambda a, n: n / a,
    ),
    (Matrix.map, "argument-ignored", "The entries are not changed. Keep what `f` returns.", lambda a, f: a),
    (
        Matrix.append_column,
        "column-first",
        "The new column is at the front. It goes at the end.",
        lambda a, v: np.insert(a, 0, v, axis=1),
    ),
    (
        Matrix.append_column,
        "argument-ignored",
        "It always appends ones. Use `value`.",
        lambda a, v: np.insert(a, a.shape[1], 1, axis=1),
    ),
    (
        Matrix.append_column,
        "row-not-column",
        "It adds a row. Add one entry to every row.",
        lambda a, v: np.insert(a, len(a), v, axis=0),
    ),
    (
        Matrix.dimensions,
        "dimensions-swapped",
        "The two numbers are swapped. The number of rows comes first.",
        lambda a: "({1},{0})".format(*a.shape),
    ),
    (
        Matrix.dimensions,
        "dimensions-format",
        "The result must not have a space after the comma.",
        lambda a: str(a.shape),
    ),
    (
        Matrix.dimensions,
        "dimensions-format",
        "The two numbers have to be inside round brackets.",
        lambda a: "{},{}".format(*a.shape),
    ),
    (Matrix.dimensions, "dimensions-format", "The form is `(rows,columns)`.", lambda a: "{}x{}".format(*a.shape)),
    (
        gradient_descent_step,
        "no-division-by-n",
        "The gradient is not divided by the number of examples.",
        lambda X, Y, p, a: p - a * X.T @ (X @ p - Y),
    ),
    (
        gradient_descent_step,
        "ascent",
        "The step goes in the wrong direction. Look at the signs: an error is the prediction minus the price.",
        lambda X, Y, p, a: p + a / len(X) * X.T @ (X @ p - Y),
    ),
    (
        gradient_descent_step,
        "wrong-n",
        "It divides by the number of parameters. `n` is the number of examples.",
        lambda X, Y, p, a: p - a / len(p) * X.T @ (X @ p - Y),
    ),
    (
        gradient_descent_step,
        "returns-gradient",
        "That is the gradient. Return the parameters after the step.",
        lambda X, Y, p, a: X.T @ (X @ p - Y) / len(X),
    ),
    (
        gradient_descent_step,
        "returns-gradient",
        "That is only the step. Subtract it from the parameters.",
        lambda X, Y, p, a: a * X.T @ (X @ p - Y) / len(X),
    ),
):
    add(task, id, message)(on_arrays(formula))

for id, message, rate in (
    ("argument-ignored", "It uses the constant `ALPHA`. Use the argument `alpha`.", lambda alpha: 6e-7),
    ("alpha-missing", "The gradient is not multiplied by `alpha`.", lambda alpha: 1),
    ("gradient-factor", "The step is exactly twice as long as the formula's.", lambda alpha: 2 * alpha),
    ("gradient-factor", "The step is exactly half as long as the formula's.", lambda alpha: alpha / 2),
    ("divides-by-alpha", "It divides by `alpha` where it should multiply.", lambda alpha: 1 / alpha),
):
    add(gradient_descent_step, id, message)(
        lambda X, Y, p, alpha, rate=rate: gradient_descent_step(X, Y, p, rate(alpha))
    )

for id, message, measure in (
    (
        "no-square-root",
        "That is the mean of the squares. The square root is missing.",
        lambda e: np.mean(e**2),
    ),
    (
        "no-square-root",
        "It divides by 2 instead of taking a root: Python reads `** 1/2` as `(… ** 1) / 2`.",
        lambda e: np.mean(e**2) / 2,
    ),
    ("mean-subtracted", "That is the standard deviation. Do not subtract the mean.", np.std),
    ("extra-square-root", "The square root is taken twice.", lambda e: np.mean(e**2) ** 0.25),
    ("no-division-by-n", "The sum of squares is not divided by the number of rows.", np.linalg.norm),
    (
        "division-outside-root",
        "It divides after it takes the root. Divide first, and then take the root.",
        lambda e: np.linalg.norm(e) / len(e),
    ),
    (
        "absolute-error",
        "That is the mean of the absolute values. Take the mean of the squares, and then its root.",
        lambda e: np.abs(e).mean(),
    ),
    ("square-of-sum", "It squares the sum. Square each entry first.", lambda e: abs(e.sum()) / len(e) ** 0.5),
    ("square-of-sum", "It squares the mean. Square each entry first.", lambda e: abs(e.mean())),
    ("wrong-n", "It divides by n − 1. The formula has n.", lambda e: np.linalg.norm(e) / (len(e) - 1) ** 0.5),
    (
        "extra-half",
        "There is a ½ under the root, and this formula has none.",
        lambda e: np.mean(e**2 / 2) ** 0.5,
    ),
):
    add(Matrix.root_mean_square, id, message)(on_arrays(measure))
    add(root_mean_square_error, id, message)(on_arrays(lambda X, Y, p, measure=measure: measure(X @ p - Y)))
add(
    root_mean_square_error,
    "sizes-do-not-match",
    "The sizes do not match somewhere, so a product or a difference became Nothing. Print the `dimensions()` of each.",
)(lambda X, Y, p: None)
add(
    root_mean_square_error,
    "sizes-do-not-match",
    "The sizes do not match, so the product became Nothing. `parameters` is already a column and needs no transpose.",
)(lambda X, Y, p: root_mean_square_error(X, Y, p.transpose()))
add(
    gradient_descent_step,
    "sizes-do-not-match",
    "The sizes do not match somewhere, so the result became Nothing. Print the `dimensions()` of each step.",
)(lambda *given: Matrix())
add(root_mean_square_error, "prices-not-subtracted", "It measures the predictions. Subtract `Y` from them first.")(
    lambda X, Y, p: root_mean_square_error(X, Y.map(lambda y: 0), p)
)

for id, message, settings in (
    (
        "parameters-never-updated",
        "The parameters are still zeros. Keep what each step returns.",
        lambda steps, alpha: (0, alpha),
    ),
    (
        "one-step-only",
        "That is the result of one step. Each step starts from the one before.",
        lambda steps, alpha: (1, alpha),
    ),
    ("off-by-one", "It takes one step too few.", lambda steps, alpha: (steps - 1, alpha)),
    ("off-by-one", "It takes one step too many.", lambda steps, alpha: (steps + 1, alpha)),
    (
        "argument-ignored",
        "It takes `STEPS` steps. Use the argument `steps`.",
        lambda steps, alpha: (150, alpha),
    ),
    (
        "argument-ignored",
        "The steps use the constant `ALPHA`. Give your argument `alpha` to `gradient_descent_step`.",
        lambda steps, alpha: (steps, 6e-7),
    ),
    (
        "argument-ignored",
        "It uses `STEPS` and `ALPHA`, not its own arguments.",
        lambda steps, alpha: (150, 6e-7),
    ),
):
    add(linear_regression, id, message)(
        lambda table, features, *given, settings=settings: linear_regression(table, features, *settings(*given))
    )
for id, message, repack in (
    (
        "ones-first",
        "The intercept is the first parameter, but it has to be the last. Put the column of ones last in `X`.",
        lambda p, error: (Matrix(p.rows[::-1]), error),
    ),
    (
        "pair-swapped",
        "The two results are swapped. Return the parameters first, and then the error.",
        lambda p, error: (error, p),
    ),
    (
        "error-missing",
        "It returns the parameters alone. Return the training RMSE with them.",
        lambda p, error: p,
    ),
    ("wrong-return-type", "The parameters have to be a column `Matrix`.", lambda p, error: (p.rows, error)),
    (
        "wrong-return-type",
        "The parameters have to be a column `Matrix`.",
        lambda p, error: (p.transpose(), error),
    ),
    (
        "wrong-return-type",
        "The parameters have to be a column `Matrix`.",
        lambda p, error: (p.transpose().rows[0], error),
    ),
):
    add(linear_regression, id, message)(lambda *given, repack=repack: repack(*linear_regression(*given)))
add(linear_regression, "argument-ignored", "It always uses `GrLivArea`. Use the argument `features`.")(
    lambda table, features, *given: linear_regression(table, ["GrLivArea"], *given)
)


def descend_from(start: float, ones: bool) -> Callable[..., Any]:
    def wrong_version(table: Dataset, features: list[str], steps: int, alpha: float) -> Any:
        X, Y = (from_dataset(select_columns(table, names)) for names in (features, ["SalePrice"]))
        X = X.append_column(1) if ones else X
        parameters = Matrix([[start]] * (len(features) + ones))
        for _ in range(steps):
            parameters = gradient_descent_step(X, Y, parameters, alpha)
        return parameters, root_mean_square_error(X, Y, parameters)

    return wrong_version


add(linear_regression, "ones-missing", "There is no column of ones, so the line has no intercept.")(
    descend_from(0, ones=False)
)
add(linear_regression, "wrong-start", "The parameters start from ones. Start from zeros.")(descend_from(1, ones=True))


@add(
    gradient_descent_step,
    "not-simultaneous",
    "It changes the parameters one after another. Compute the whole step from the old values.",
)
def one_at_a_time(X: Matrix, Y: Matrix, parameters: Matrix, alpha: float) -> Matrix:
    rows = list(parameters.rows or [])
    for place in range(len(rows)):
        rows[place] = (gradient_descent_step(X, Y, Matrix(rows), alpha).rows or [])[place]
    return Matrix(rows)


@add(linear_regression, "stale-error", "The error is measured before the last step. Measure it after the loop.")
def measured_too_early(table: Dataset, features: list[str], steps: int, alpha: float) -> tuple[Matrix, float]:
    return linear_regression(table, features, steps, alpha)[0], linear_regression(table, features, steps - 1, alpha)[1]
