"""The inputs that the homework's tasks are tried on, and the facts that its plot is held to."""

import random
from typing import Any

import numpy as np

from housefit.judge.authoring import Box, Case, Edge

from .data import AREA, GARAGE, PRICE

NOTHING = Box("Matrix")
HEADER = ["GrLivArea", "Street", "GarageArea", "Area", "SalePrice"]

MEETS_NOTHING = Edge(
    "nothing-not-propagated", "It fails on Nothing. Before anything else, ask whether each `rows` is None."
)
SIZES = Edge("no-dimension-check", "Sizes that do not match have to give Nothing. Compare all the sizes that matter.")
NO_ERROR_TO_MEASURE = Edge(
    "nothing-not-propagated",
    "When the sizes do not match, or a matrix is Nothing, the result has to be None.",
)
NOT_SQUARE = Edge("square-only", "It is right only for square matrices. Keep the numbers of rows and of columns apart.")
UNEQUAL = Edge("unequal-lengths", "It fails when the lists differ in length. Stop at the end of the shorter one.")
RAGGED = Edge("no-dimension-check", "Rows of different lengths have to give Nothing.")
NO_ROWS = Edge("no-rows-check", "No rows at all has to give Nothing: `rows` is None.")
SPACING = Edge(
    "single-space-only",
    "Columns may be apart by several spaces or a tab. See what `split()` does with no argument.",
)
DECIMALS = Edge("whole-numbers-only", "It is right for whole numbers only. The entries are floats.")
NOT_A_COLUMN = Edge("no-dimension-check", "Only a matrix with one column has a root mean square. Any other gives None.")
MORE_FEATURES = Edge(
    "one-feature-only",
    "It is right for one feature but not for more. There is a parameter for each feature, plus one.",
)
ZERO = Edge(
    "zero-taken-for-nothing",
    "A result of 0 is a number, not Nothing. Test with `is None`, because `if not 0` is true.",
)
REPEATS = Edge(
    "zeros-or-repeats",
    "It fails when a value is 0, or comes twice. `if not x` is true of 0, and `.index` finds only the first match.",
)
MORE_PARAMETERS = Edge("one-feature-only", "It is right for two parameters but not for more.")


class Inputs:
    """Small inputs for the self-check, whose messages quote them, and larger ones for marking."""

    def __init__(self, hidden: bool) -> None:
        self.extra = 2 if hidden else 0
        self._random = random.Random(60606 if hidden else 3)

    def numbers(self, count: int) -> list[float]:
        pool = (
            [number / 4 for number in range(-99, 99, 2)]
            if self.extra
            else [float(n) for n in (*range(-9, -1), *range(2, 10))]
        )
        return self._random.sample(pool, count)

    def matrix(self, rows: int, columns: int) -> Box:
        """Sizes above one grow for marking, so that both keys test the same relations."""
        rows, columns = (size + self.extra * (size > 1) for size in (rows, columns))
        return self.exactly(rows, columns)

    def exactly(self, rows: int, columns: int) -> Box:
        entries = self.numbers(rows * columns)
        return Box("Matrix", [entries[row * columns : (row + 1) * columns] for row in range(rows)])

    def repetitive(self) -> Box:
        """A square matrix of zeros and one other number, with rows and columns that come twice."""
        (number,), size = self.numbers(1), 3 + self.extra
        return Box(
            "Matrix", [[number * (row * column % 2 == 0) + 0.0 for column in range(size)] for row in range(size)]
        )

    def table(self, rows: int) -> Box:
        """Every column rises with the row, so sorting first changes nothing."""
        start = 1000 + 700 * self.extra
        body = [
            [str(row), f"Road{row}", str(row + 1000), str(row + 2000), str(row * 100)]
            for row in range(start, start + rows)
        ]
        return Box("Dataset", [HEADER, *body])


def cases(hidden: bool) -> dict[str, list[Case]]:
    inputs = Inputs(hidden)
    return _dataset_cases(inputs) | _matrix_cases(inputs) | _regression_cases(inputs)


def _dataset_cases(inputs: Inputs) -> dict[str, list[Case]]:
    short, long = 2 + inputs.extra, 3 + 2 * inputs.extra
    subtract = "zip_with(lambda x, y: x - y, xs, ys)"
    small = {"table": inputs.table(short)}
    about = f"on a table with the columns {', '.join(HEADER)}"
    shares = (
        [(210, 0.2), (125, 0.4), (261, 0.15), (133, 0.7)]
        if inputs.extra
        else [(200, 0.2), (100, 0.4), (243, 0.15), (121, 0.75)]
    )
    return {
        "zip_with": [
            Case(subtract, {"xs": inputs.numbers(long), "ys": inputs.numbers(long)}),
            Case(
                "zip_with(lambda x, y: x + y, xs, ys)",
                {"xs": list("abcde"[:short]), "ys": list("vwxyz"[:short])},
            ),
            Case(subtract, {"xs": inputs.numbers(long), "ys": inputs.numbers(short)}, edge=UNEQUAL),
            Case(subtract, {"xs": inputs.numbers(short), "ys": inputs.numbers(long)}, edge=UNEQUAL),
            Case(subtract, {"xs": [2, 2, 0, long], "ys": [2, short + 5, 0, 1]}, edge=REPEATS),
            Case(subtract, {"xs": [], "ys": inputs.numbers(short)}, edge=UNEQUAL),
        ],
        "select_columns": [
            Case(f"table.select_columns({names!r})", small, about)
            for names in (["SalePrice", "GrLivArea"], ["GarageArea"], ["Street", "Area", "GarageArea"])
        ],
        "select_column": [
            Case(f"table.select_column({name!r})", small, about) for name in ("GarageArea", "Area", "GrLivArea")
        ],
        "split": [
            Case(
                "table.split(share)",
                {"table": inputs.table(rows), "share": share},
                f"on {rows} rows with `share = {share}`",
                by_rule=True,
            )
            for rows, share in shares
        ],
    }


def _matrix_cases(inputs: Inputs) -> dict[str, list[Case]]:
    matrix = inputs.matrix

    def of_one(call: str, *shapes: tuple[int, int], repeats: bool = True, **more: Any) -> list[Case]:
        ordinary = [Case(call, {"a": matrix(*shape), **more}) for shape in shapes or [(2, 3), (3, 1), (2, 2)]]
        edges = [(NOTHING, MEETS_NOTHING)] + [(inputs.repetitive(), REPEATS)] * repeats
        return [*ordinary, *(Case(call, {"a": a, **more}, edge=edge) for a, edge in edges)]

    def of_two(call: str, edge: Edge | None, *shapes: tuple[int, int, int, int]) -> list[Case]:
        return [Case(call, {"a": matrix(*shape[:2]), "b": matrix(*shape[2:])}, edge=edge) for shape in shapes]

    def with_oddities(call: str) -> list[Case]:
        pairs = [(NOTHING, matrix(2, 2)), (matrix(2, 2), NOTHING), (NOTHING, NOTHING)]
        repeats = Case(call, {"a": inputs.repetitive(), "b": inputs.repetitive()}, edge=REPEATS)
        return [*(Case(call, {"a": a, "b": b}, edge=MEETS_NOTHING) for a, b in pairs), repeats]

    def words(whole: bool) -> list[list[str]]:
        return [[str(int(entry * 4) if whole else entry + 0.5) for entry in row] for row in matrix(2, 3).content]

    def text(separator: str, whole: bool = True) -> dict[str, str]:
        return {"text": "\n".join(separator.join(row) for row in words(whole))}

    def dataset(whole: bool) -> dict[str, Box]:
        return {"table": Box("Dataset", [list("ABCDE"[: 3 + inputs.extra]), *words(whole)])}

    rows = matrix(3, 2).content
    return {
        "constructors": [
            Case("Matrix(rows)", {"rows": rows}),
            Case("Matrix(rows)", {"rows": matrix(1, 1).content}),
            Case("Matrix.from_dataset(table)", dataset(whole=True)),
            Case("Matrix.from_string(text)", text(" ")),
            *(Case(call, edge=NO_ROWS) for call in ("Matrix()", "Matrix(None)", "Matrix([])")),
            Case("Matrix(rows)", {"rows": [*rows[:-1], rows[-1][1:]]}, edge=RAGGED),
            Case("Matrix(rows)", {"rows": [rows[0], [*rows[1], 1.0], *rows[2:]]}, edge=RAGGED),
            Case("Matrix(rows)", {"rows": [rows[0], rows[1][1:], [*rows[2], 1.0]]}, edge=RAGGED),
            Case("Matrix(rows)", {"rows": [[0.0] * len(rows[0])] * 2}, edge=REPEATS),
            Case("Matrix.from_string(text)", {"text": text(" ")["text"] + " 7"}, edge=RAGGED),
            Case("Matrix.from_dataset(table)", dataset(whole=False), edge=DECIMALS),
            Case("Matrix.from_string(text)", text(" ", whole=False), edge=DECIMALS),
            Case("Matrix.from_string(text)", text("   "), edge=SPACING),
            Case("Matrix.from_string(text)", text("\t"), edge=SPACING),
        ],
        "transpose": [
            *of_one("a.transpose()", (2, 2), (3, 3)),
            *(Case("a.transpose()", {"a": matrix(*shape)}, edge=NOT_SQUARE) for shape in [(2, 3), (3, 1), (1, 2)]),
        ],
        "matmul": [
            *of_two("a @ b", None, (2, 2, 2, 2), (3, 3, 3, 3)),
            *of_two("a @ b", NOT_SQUARE, (2, 3, 3, 1), (3, 2, 2, 4), (1, 3, 3, 2), (2, 1, 1, 3)),
            *of_two("a @ b", SIZES, (2, 3, 2, 3), (2, 2, 3, 2)),
            *with_oddities("a @ b"),
        ],
        "subtract": [
            *of_two("a - b", None, (2, 2, 2, 2), (3, 3, 3, 3)),
            *of_two("a - b", NOT_SQUARE, (2, 3, 2, 3), (3, 1, 3, 1)),
            *of_two("a - b", SIZES, (2, 2, 2, 3), (2, 3, 2, 2), (3, 2, 2, 2), (2, 2, 3, 2), (2, 3, 3, 2)),
            *with_oddities("a - b"),
        ],
        "normalize": [
            *of_one("a.normalize(n)", n=4 + 3 * inputs.extra),
            Case("a.normalize(n)", {"a": matrix(2, 1), "n": 7}),
        ],
        "map": of_one("a.map(lambda x: x * x + 0.5)"),
        "append_column": [
            *of_one("a.append_column(value)", value=2.5 + inputs.extra),
            Case("a.append_column(1)", {"a": matrix(1, 2)}),
            Case("a.append_column(0)", {"a": matrix(2, 1)}, edge=REPEATS),
        ],
        "dimensions": of_one("a.dimensions()"),
        "root_mean_square": [
            *of_one("a.root_mean_square()", (3, 1), (4, 1), (1, 1), repeats=False),
            Case("a.root_mean_square()", {"a": Box("Matrix", [[0.0]] * (2 + inputs.extra))}, edge=ZERO),
            *(Case("a.root_mean_square()", {"a": matrix(*shape)}, edge=NOT_A_COLUMN) for shape in [(1, 3), (2, 2)]),
        ],
    }


def _regression_cases(inputs: Inputs) -> dict[str, list[Case]]:
    def problem(rows: int, columns: int, **changed: Any) -> dict[str, Any]:
        rows += inputs.extra
        made = {
            "X": inputs.exactly(rows, columns),
            "Y": inputs.exactly(rows, 1),
            "parameters": inputs.exactly(columns, 1),
        }
        return made | changed

    def alike(area: int, garage: int, price: int) -> dict[str, Box]:
        """Houses that are all the same, so that every split gives one result. Leading zeros tell the rows apart."""
        body = [["0" * row + str(value) for value in (area, 0, garage, 9, price)] for row in range(20)]
        return {"table": Box("Dataset", [HEADER, *([row[0], "Pave", *row[2:]] for row in body)])}

    error, step = "root_mean_square_error(X, Y, parameters)", "gradient_descent_step(X, Y, parameters, alpha)"
    house = (5, 7, 310) if inputs.extra else (3, 2, 50)
    about = f"on 20 houses that all have GrLivArea {house[0]}, GarageArea {house[1]} and SalePrice {house[2]}"
    # With these prices, one step from zero spells out in binary which rows were trained on.
    count = 40
    telling = [[str(2 ** (count - row)), "Pave", "1", "1", str(2**row)] for row in range(count)]
    telling = telling[::-1] if inputs.extra else telling
    return {
        "rmse": [
            Case(error, problem(3, 2)),
            Case(error, problem(4, 2)),
            Case(error, problem(4, 3), edge=MORE_PARAMETERS),
            Case(
                error,
                problem(2, 2, Y=Box("Matrix", [[0.0]] * (2 + inputs.extra)), parameters=Box("Matrix", [[0.0]] * 2)),
                edge=ZERO,
            ),
            Case(error, problem(2, 2, parameters=inputs.exactly(3, 1)), edge=NO_ERROR_TO_MEASURE),
            Case(error, problem(2, 2, Y=inputs.exactly(7, 1)), edge=NO_ERROR_TO_MEASURE),
            Case(error, problem(2, 2, X=NOTHING), edge=NO_ERROR_TO_MEASURE),
        ],
        "descent_step": [
            Case(step, problem(3, 2, alpha=0.1), "on 3 examples with 2 parameters and `alpha = 0.1`"),
            Case(step, problem(5, 2, alpha=0.03), "on 5 examples with 2 parameters and `alpha = 0.03`"),
            Case(step, problem(4, 3, alpha=0.01), "on 4 examples with 3 parameters", edge=MORE_PARAMETERS),
        ],
        "linear_regression": [
            Case("linear_regression(table, ['GrLivArea'], 3, 0.01)", alike(*house), about),
            Case("linear_regression(table, ['GarageArea'], 6, 0.004)", alike(*house), about),
            Case(
                "linear_regression(table, ['GarageArea', 'GrLivArea'], 4, 0.005)",
                alike(*house),
                about,
                MORE_FEATURES,
            ),
            Case(
                "linear_regression(table, ['GrLivArea'], 1, alpha)",
                {"table": Box("Dataset", [HEADER, *telling]), "alpha": 1e-36},
                f"on {count} different houses",
                by_rule=True,
            ),
        ],
    }


def facts(hidden: bool) -> dict[str, Any]:
    slope, intercept = np.polyfit(AREA, PRICE, 1)
    return {
        "rows": np.column_stack([AREA, PRICE]).astype(int).tolist(),
        "garages": GARAGE.astype(int).tolist(),
        "typical": [slope * area + intercept for area in (1000, 2000)],
    }
