"""The inputs that the homework's tasks are tried on."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from housefit import Case, Edge

from .tasks import Dataset, Matrix, gradient_descent_step, linear_regression, root_mean_square_error, zip_with

Cases = Iterator[Case]
NOTHING = Matrix()
HEADER = ["GrLivArea", "Street", "GarageArea", "Area", "SalePrice"]
MANY = 56  # rows: more than a function may nest its calls

MEETS_NOTHING = Edge(
    "nothing-not-propagated", "It fails when a matrix is Nothing. First test whether the `rows` of each matrix is None."
)
NO_ERROR_TO_MEASURE = Edge(
    "nothing-not-propagated", "When the sizes do not match, or a matrix is Nothing, the result has to be None."
)
SIZES = Edge(
    "no-dimension-check", "If the sizes do not match, the result has to be Nothing. Look at which sizes you compare."
)
RAGGED = Edge("no-dimension-check", "Rows of different lengths have to give Nothing.")
NOT_A_COLUMN = Edge("no-dimension-check", "Only a matrix with one column has a root mean square. Any other gives None.")
NOT_SQUARE = Edge(
    "square-only",
    "It is right only for square matrices. Look at where you use the number of rows and the number of columns.",
)
UNEQUAL = Edge("unequal-lengths", "It fails when the lists differ in length. Stop at the end of the shorter one.")
NO_ROWS = Edge("no-rows-check", "If there are no rows, the matrix has to be Nothing. Set `self.rows` to None.")
SPACING = Edge(
    "single-space-only",
    "There may be several spaces or a tab between columns. See what `split()` does with no argument.",
)
DECIMALS = Edge("whole-numbers-only", "It is right for whole numbers only. The entries are floats.")
MORE_FEATURES = Edge(
    "one-feature-only", "It is right for one feature but not for more. There is a parameter for each feature, plus one."
)
ZERO = Edge(
    "zero-taken-for-nothing",
    "A result of 0 is a number, not Nothing. Test with `is None`, because `not x` is true when `x` is 0.",
)
REPEATS = Edge(
    "zeros-or-repeats",
    "It fails when a value is 0 or appears twice. `not 0` is true, and `.index` finds only the first match.",
)
LONG = Edge("small-only", "It is right for a few rows, but not for many.")


def numbers(rng: Generator, count: int) -> list[float]:
    """Short enough to check by hand, and all different where that is possible."""
    pool = [number / 2 for number in range(-19, 20) if abs(number) > 2]
    return list(map(float, rng.choice(pool, count, replace=count > len(pool))))


def matrix(rng: Generator, rows: int, columns: int) -> Matrix:
    entries = numbers(rng, rows * columns)
    return Matrix([entries[row * columns : (row + 1) * columns] for row in range(rows)])


def repetitive(rng: Generator) -> Matrix:
    """A square matrix of zeros and one other number, with rows and columns that come twice."""
    (number,) = numbers(rng, 1)
    return Matrix([[0.0 if row * column % 2 else number for column in range(4)] for row in range(4)])


def table(rng: Generator, rows: int, columns: int = len(HEADER)) -> Dataset:
    """Every column rises with the row, so sorting first changes nothing."""
    start = int(rng.integers(1000, 1700))
    body = [
        [str(row), f"Road{row}", str(row + 1000), str(row + 2000), str(row * 100)] for row in range(start, start + rows)
    ]
    return Dataset([row[-columns:] for row in (HEADER, *body)])


@zip_with.cases
def _(rng: Generator) -> Cases:
    def subtracting(xs: list[Any], ys: list[Any], edge: Edge | None = None) -> Case:
        return Case({"op": lambda x, y: x - y, "xs": xs, "ys": ys}, edge=edge)

    yield subtracting(numbers(rng, 3), numbers(rng, 3))
    letters = rng.permutation(list("abcdefgh")).tolist()
    yield Case({"op": lambda x, y: x + y, "xs": letters[:4], "ys": letters[4:]})
    for left, right in ((3, 2), (2, 5), (0, 2)):
        yield subtracting(numbers(rng, left), numbers(rng, right), UNEQUAL)
    yield subtracting([2, 2, 0, 3], [2, 7, 0, 1], REPEATS)
    yield subtracting(numbers(rng, MANY), numbers(rng, MANY), LONG)


ABOUT_TABLE = f"on a table with the columns {', '.join(HEADER)}"


@Dataset.select_columns.cases
def _(rng: Generator) -> Cases:
    for names in (["SalePrice", "GrLivArea"], ["GarageArea"], ["Street", "Area", "GarageArea"]):
        yield Case({"self": table(rng, 2), "names": names}, f"{ABOUT_TABLE} and `names = {names}`")
    yield Case({"self": table(rng, MANY, 1), "names": ["SalePrice"]}, f"on {MANY} rows", LONG)


@Dataset.select_column.cases
def _(rng: Generator) -> Cases:
    for name in ("GarageArea", "Area", "GrLivArea"):
        yield Case({"self": table(rng, 2), "name": name}, f"{ABOUT_TABLE} and `name = {name!r}`")


@Dataset.split.cases
def _(rng: Generator) -> Cases:
    for fewest, share in ((200, 0.2), (100, 0.4), (240, 0.15), (120, 0.7)):
        rows = fewest + int(rng.integers(0, 25))
        yield Case({"self": table(rng, rows, 2), "percentage": share}, f"on {rows} rows with `percentage = {share}`")


def words(rng: Generator, whole: bool) -> list[list[str]]:
    return [[str(int(entry * 2) if whole else entry + 0.25) for entry in row] for row in matrix(rng, 2, 3).rows or []]


@Matrix.__init__.cases
def _(rng: Generator) -> Cases:
    first, second, third = rows = matrix(rng, 3, 2).rows or []
    yield from (Case({"rows": rows}), Case({"rows": [numbers(rng, 1)]}))
    yield from (Case({}, edge=NO_ROWS), Case({"rows": None}, edge=NO_ROWS), Case({"rows": []}, edge=NO_ROWS))
    for ragged in ([first, second, third[1:]], [first, [*second, 1.0], third], [first, second[1:], [*third, 1.0]]):
        yield Case({"rows": ragged}, edge=RAGGED)
    yield Case({"rows": [[0.0, 0.0], [0.0, 0.0]]}, edge=REPEATS)


@Matrix.from_dataset.cases
def _(rng: Generator) -> Cases:
    yield Case({"dataset": Dataset([list("ABC"), *words(rng, whole=True)])})
    yield Case({"dataset": Dataset([list("ABC"), *words(rng, whole=False)])}, edge=DECIMALS)


@Matrix.from_string.cases
def _(rng: Generator) -> Cases:
    def text(separator: str, whole: bool = True) -> str:
        return "\n".join(separator.join(row) for row in words(rng, whole))

    yield Case({"text": text(" ")})
    yield Case({"text": text(" ") + " 7"}, edge=RAGGED)
    yield Case({"text": text(" ", whole=False)}, edge=DECIMALS)
    yield from (Case({"text": text(separator)}, edge=SPACING) for separator in ("   ", "\t"))


def of_one(rng: Generator, *shapes: tuple[int, int], **more: object) -> Cases:
    for shape in shapes or ((2, 3), (3, 1), (2, 2)):
        yield Case({"self": matrix(rng, *shape), **more})
    yield Case({"self": NOTHING, **more}, edge=MEETS_NOTHING)
    yield Case({"self": repetitive(rng), **more}, edge=REPEATS)
    yield Case({"self": matrix(rng, MANY, 1), **more}, f"on {MANY} rows", LONG)


def of_two(rng: Generator, edge: Edge | None, *shapes: tuple[int, int, int, int]) -> Cases:
    for shape in shapes:
        yield Case({"self": matrix(rng, *shape[:2]), "other": matrix(rng, *shape[2:])}, edge=edge)


@Matrix.transpose.cases
def _(rng: Generator) -> Cases:
    yield from of_one(rng, (2, 2), (3, 3))
    yield from (Case({"self": matrix(rng, *shape)}, edge=NOT_SQUARE) for shape in ((2, 3), (3, 1), (1, 2)))


@Matrix.__matmul__.cases
@Matrix.__sub__.cases
def _(rng: Generator) -> Cases:
    yield from of_two(rng, None, (2, 2, 2, 2), (3, 3, 3, 3))
    for left, right in ((NOTHING, matrix(rng, 2, 2)), (matrix(rng, 2, 2), NOTHING), (NOTHING, NOTHING)):
        yield Case({"self": left, "other": right}, edge=MEETS_NOTHING)
    yield Case({"self": repetitive(rng), "other": repetitive(rng)}, edge=REPEATS)


@Matrix.__matmul__.cases
def _(rng: Generator) -> Cases:
    yield from of_two(rng, NOT_SQUARE, (2, 3, 3, 1), (3, 2, 2, 4), (1, 3, 3, 2), (2, 1, 1, 3))
    yield from of_two(rng, SIZES, (2, 3, 2, 3), (2, 2, 3, 2))
    yield from of_two(rng, LONG, (1, MANY, MANY, 1))


@Matrix.__sub__.cases
def _(rng: Generator) -> Cases:
    yield from of_two(rng, NOT_SQUARE, (2, 3, 2, 3), (3, 1, 3, 1))
    yield from of_two(rng, SIZES, (2, 2, 2, 3), (2, 3, 2, 2), (3, 2, 2, 2), (2, 2, 3, 2), (2, 3, 3, 2))
    yield from of_two(rng, LONG, (MANY, 1, MANY, 1))


@Matrix.normalize.cases
def _(rng: Generator) -> Cases:
    yield from of_one(rng, n=4)
    yield Case({"self": matrix(rng, 2, 1), "n": int(rng.integers(5, 12))})


@Matrix.map.cases
def _(rng: Generator) -> Cases:
    yield from of_one(rng, f=lambda x: x * x + 0.5)


@Matrix.append_column.cases
def _(rng: Generator) -> Cases:
    yield from of_one(rng, value=numbers(rng, 1)[0])
    yield Case({"self": matrix(rng, 1, 2), "value": 1})
    yield Case({"self": matrix(rng, 2, 1), "value": 0}, edge=REPEATS)


@Matrix.dimensions.cases
def _(rng: Generator) -> Cases:
    yield from of_one(rng, (2, 3), (3, 1), (1, 2), (int(rng.integers(4, 40)), 2))


@Matrix.root_mean_square.cases
def _(rng: Generator) -> Cases:
    yield from (case for case in of_one(rng, (3, 1), (4, 1), (1, 1)) if case.edge is not REPEATS)
    yield Case({"self": Matrix([[0.0], [0.0]])}, edge=ZERO)
    yield from (Case({"self": matrix(rng, *shape)}, edge=NOT_A_COLUMN) for shape in ((1, 3), (2, 2)))


def problem(rng: Generator, rows: int, columns: int) -> dict[str, object]:
    return {"X": matrix(rng, rows, columns), "Y": matrix(rng, rows, 1), "parameters": matrix(rng, columns, 1)}


@root_mean_square_error.cases
def _(rng: Generator) -> Cases:
    yield from (Case(problem(rng, 3, 2)), Case(problem(rng, 4, 2)), Case(problem(rng, 4, 3), edge=MORE_FEATURES))
    yield Case(problem(rng, 1, 1))
    yield Case(problem(rng, 2, 2) | dict.fromkeys(("Y", "parameters"), Matrix([[0.0], [0.0]])), edge=ZERO)
    for misfit in ({"parameters": matrix(rng, 3, 1)}, {"Y": matrix(rng, 7, 1)}, {"X": NOTHING}):
        yield Case(problem(rng, 2, 2) | misfit, edge=NO_ERROR_TO_MEASURE)


@gradient_descent_step.cases
def _(rng: Generator) -> Cases:
    for rows, columns, alpha in ((3, 2, 0.1), (5, 2, 0.03), (4, 3, 0.01)):
        about = f"on {rows} examples with {columns} parameters and `alpha = {alpha}`"
        yield Case(problem(rng, rows, columns) | {"alpha": alpha}, about, MORE_FEATURES if columns > 2 else None)


@linear_regression.cases
def _(rng: Generator) -> Cases:
    # Houses that are all the same, so that every split gives one result. Leading zeros tell the rows apart.
    area, garage, price = int(rng.integers(2, 5)), int(rng.integers(5, 8)), int(rng.integers(50, 400))
    alike = [[f"{area:0{row}}", "Pave", f"{garage:0{row}}", "9", f"{price:0{row}}"] for row in range(1, 21)]
    for features, steps, alpha in (
        (["GrLivArea"], 3, 0.01),
        (["GarageArea"], 6, 0.004),
        (["GarageArea", "GrLivArea"], 4, 0.005),
    ):
        about = f"on 20 houses that all have GrLivArea {area}, GarageArea {garage} and SalePrice {price}, "
        about += f"with `features = {features}`, `steps = {steps}` and `alpha = {alpha}`"
        arguments = {"dataset": Dataset([HEADER, *alike]), "features": features, "steps": steps, "alpha": alpha}
        yield Case(arguments, about, MORE_FEATURES if len(features) > 1 else None)
    # With these prices, one step from zero spells out in binary which rows were trained on.
    telling = [[str(2 ** (40 - row)), "Pave", "1", "1", str(2**row)] for row in rng.permutation(40).tolist()]
    arguments = {"dataset": Dataset([HEADER, *telling]), "features": ["GrLivArea"], "steps": 1, "alpha": 1e-36}
    yield Case(arguments, "on 40 different houses", by_rule=True)
