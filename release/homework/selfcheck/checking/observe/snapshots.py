"""Turns a live value into data."""

import datetime
import decimal
import math
import numbers
import sys
import warnings
from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np

from ..values import Classes, Compound, Value
from .building import build

MOST_ITEMS = 2_000_000  # in one value
MOST_TEXT = 100_000
MOST_DEPTH = 20
MOST_BITS = 10_000  # of a whole number
TOO_LARGE = "a value too large to compare"
UNFITTED = "a model that is not fitted, or is fitted to other features,"
PLAIN = (type(None), bool, float)
# A name that the student made up is never repeated: it could carry a hidden input into the feedback.
KNOWN_TYPES = {"generator", "map", "zip", "filter", "function", "method", "type", "bytes", "reversed", "enumerate"}
KNOWN_TYPES |= {"DataFrameGroupBy", "SeriesGroupBy", "Figure", "Axes", "builtin_function_or_method", "ellipsis"}
OTHER_NAMES = {f"a {name}" for name in KNOWN_TYPES} | {TOO_LARGE, UNFITTED}


def snapshot(value: object, classes: Classes, probes: Sequence[Value] = (), most: int = MOST_ITEMS) -> Value:
    return Snapshots(classes, probes, most).take(value)


def is_model(item: object) -> bool:
    return hasattr(type(item), "fit") and (hasattr(item, "predict") or hasattr(item, "transform"))


class Snapshots:
    def __init__(self, classes: Classes, probes: Sequence[Value] = (), most: int = MOST_ITEMS) -> None:
        self._classes, self._probes, self._left = classes, probes, most
        self._pandas: Any = sys.modules.get("pandas")

    def take(self, item: Any, depth: int = 0) -> Value:
        self._left -= 1
        if type(item) in PLAIN:
            return item
        if type(item) is int and item.bit_length() < MOST_BITS:
            return item
        if isinstance(item, str):
            return str.__str__(item)[:MOST_TEXT]
        if self._left < 0 or depth > MOST_DEPTH:
            return Compound("other", name=TOO_LARGE)
        if type(item) is list:
            return Compound("list", self._all(item, depth))
        for base in type(item).__mro__:
            if base.__name__ in self._classes:
                names = [name for name in self._classes[base.__name__].attributes if hasattr(item, name)]
                content = (getattr(item, name) for name in names)
                return Compound("object", self._all(content, depth), list(names), base.__name__)
        if self._pandas and type(item).__module__.startswith("pandas"):
            return self._from_pandas(item, depth)
        return self._single(item, depth)

    def _single(self, item: Any, depth: int) -> Value:
        if isinstance(item, np.datetime64 | np.timedelta64):
            return self.take(item.astype(f"{item.dtype.char}8[us]").item())
        if isinstance(item, np.bool_):
            return bool(item)
        if isinstance(item, numbers.Integral):
            whole = int(item)
            return whole if whole.bit_length() < MOST_BITS else math.inf
        if isinstance(item, numbers.Real | decimal.Decimal):
            return float(item)
        if isinstance(item, numbers.Complex):
            return Compound("complex", [float(item.real), float(item.imag)])
        if isinstance(item, datetime.date):
            has_clock = isinstance(item, datetime.datetime)
            return Compound("time", name=item.isoformat() + ("" if has_clock else "T00:00:00"))
        if isinstance(item, datetime.timedelta):
            return Compound("duration", [item.total_seconds()])
        return self._collection(item, depth)

    def _collection(self, item: Any, depth: int) -> Value:
        if isinstance(item, np.ndarray):
            return self.take(item[()], depth + 1) if item.ndim == 0 else self._array(item, str(item.dtype), depth)
        if isinstance(item, tuple):
            return Compound("tuple", self._all(item, depth))
        if isinstance(item, list | deque | range | type({}.keys()) | type({}.values())):
            return Compound("list", self._all(item, depth))
        if isinstance(item, Set):
            return Compound("set", sorted(self._all(item, depth), key=repr))
        if isinstance(item, Mapping):
            return Compound("dict", self._all(item.values(), depth), self._all(item.keys(), depth))
        if type(item).__module__.startswith("scipy.sparse") and math.prod(item.shape) < self._left:
            return self.take(item.toarray(), depth + 1)
        if is_model(item):
            return self.model(item)
        return self.other(item)

    def other(self, item: object) -> Value:
        name = type(item).__name__
        return Compound("other", name=f"a {name}" if name in KNOWN_TYPES else "")

    def model(self, model: Any) -> Value:
        """A fitted model is what it predicts."""
        for probe in self._probes:
            inputs = build(probe, {}, {})
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # about the names of the features
                    if hasattr(inputs, "columns") and hasattr(model, "feature_names_in_"):
                        inputs = inputs[list(model.feature_names_in_)]
                    result = model.predict(inputs) if hasattr(model, "predict") else model.transform(inputs)
                    chances = model.predict_proba(inputs) if hasattr(model, "predict_proba") else []
            except Exception:  # it is not fitted, or not to these features
                continue
            dense = result.toarray() if hasattr(result, "toarray") else result
            return Compound("model", self._array(np.ravel(dense), "", 0).items, np.ravel(chances).tolist())
        return Compound("other", name=UNFITTED)

    def _all(self, items: Iterable[Any], depth: int) -> list[Value]:
        return [self.take(item, depth + 1) for item in islice(items, max(0, self._left) + 1)]

    def _array(self, array: Any, dtype: str, depth: int) -> Compound:
        if array.size > self._left:
            return Compound("other", name=TOO_LARGE)
        flat = np.asarray(array).ravel()
        if flat.dtype.kind in "biuf":
            self._left -= flat.size
            return Compound("array", flat.tolist(), name=dtype, shape=list(array.shape))
        return Compound("array", self._all(flat, depth), name=dtype, shape=list(array.shape))

    def _from_pandas(self, item: Any, depth: int) -> Value:
        pd = self._pandas
        if item is pd.NA or item is pd.NaT:
            return None
        if isinstance(item, pd.Interval | pd.Period):
            return str(item)
        if isinstance(item, pd.Series | pd.DataFrame) and item.size > self._left:
            return Compound("other", name=TOO_LARGE)
        if isinstance(item, pd.Series):
            return Compound("series", [self._column(item, depth)], [self.take(item.name)], index=self._index(item))
        if isinstance(item, pd.DataFrame):
            columns: list[Value] = [self._column(column, depth) for _, column in item.items()]
            return Compound("table", columns, self._all(item.columns, depth), index=self._index(item))
        if isinstance(item, pd.Index | pd.api.extensions.ExtensionArray):
            return self._column(item, depth)
        return self._single(item, depth)

    def _column(self, column: Any, depth: int) -> Compound:
        is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        array = self._array(column.to_numpy(dtype=None if is_plain else object), str(column.dtype), depth)
        if array.name == "category":
            array.labels = self._all(column.dtype.categories, depth)
        return array

    def _index(self, table: Any) -> Compound:
        return Compound("index", self._column(table.index, 0).items, self._all(table.index.names, 0))
