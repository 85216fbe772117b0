"""The parts of the homework."""

from functools import partial

from .probe.rubric import Function, Plot, Rubric

from .predictions import judge_predictions
from .splits import judge_split, judge_training_rows

Task = partial(Function, keeps_inputs=True, discouraged=["numpy", "pandas"])

RUBRIC = Rubric(
    [
        Task("zip_with", ["zip_with"]),
        Task("select_columns", ["Dataset.select_columns"]),
        Task("select_column", ["Dataset.select_column"]),
        Task("split", ["Dataset.split"], rule=judge_split),
        Task("constructors", ["Matrix.__init__", "Matrix.from_dataset", "Matrix.from_string"]),
        Task("transpose", ["Matrix.transpose"]),
        Task("matmul", ["Matrix.__matmul__"]),
        Task("subtract", ["Matrix.__sub__"]),
        Task("normalize", ["Matrix.normalize"]),
        Task("map", ["Matrix.map"]),
        Task("append_column", ["Matrix.append_column"]),
        Task("dimensions", ["Matrix.dimensions"]),
        Task("root_mean_square", ["Matrix.root_mean_square"]),
        Task("rmse", ["root_mean_square_error"]),
        Task("descent_step", ["gradient_descent_step"]),
        Task("linear_regression", ["linear_regression"], rule=judge_training_rows),
        Plot("predictions", judge_predictions),
    ],
    watch=["linear_regression"],
    boxes={"Dataset": "rows", "Matrix": "rows"},
)
