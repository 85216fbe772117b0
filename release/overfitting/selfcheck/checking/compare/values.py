"""The one comparison of values: whether a result is the expected one, and where it differs if not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..key import Options
from ..values import Classes, Compound, Value, as_lists, is_number, kind_of
from .describing import kind_in_words, show
from .tables import Table, is_sorted, label_of, labelled_values, table_of

NEARLY_ZERO = 1e-9  # below this, a result is rounding error
MODEL_TOLERANCE = 1e-4  # solvers stop at different points
CHANCE_TOLERANCE = 0.003


@dataclass(frozen=True)
class Difference:
    kind: Literal["type", "shape", "labels", "order", "value"]
    problem: str  # completes a sentence about the place, and gives away no value that was expected
    where: tuple[str, ...] = ()  # from the outside in, such as ("column 'price'", "row 3")
    wanted: str = ""  # the value that belongs there
    debatable: bool = False  # the values are right, and the task does not say whether the rest matters

    def inside(self, place: str) -> "Difference":
        return replace(self, where=(place, *self.where))

    def sentence(self, subject: str, with_answer: bool) -> str:
        place = f"In {subject}, {', '.join(self.where)}" if self.where else subject[:1].upper() + subject[1:]
        return f"{place} {self.problem}" + (f" where `{self.wanted}` is right." if with_answer and self.wanted else ".")


def difference(got: Value, wanted: Value, options: Options, classes: Classes) -> Difference | None:
    if options.any_layout:
        got, wanted = flattened(got), flattened(wanted)
    if kind_of(wanted) == "tuple" and isinstance(got, Compound) and got.kind == "list":
        got = replace(got, kind="tuple")  # several results may come back in either
    return _Comparison(options, classes).differ(got, wanted)


def same_form(got: Value, wanted: Value) -> bool:
    """Whether its type could be right, whatever it holds."""
    kinds = {kind_of(got), kind_of(wanted)}
    return len(kinds) == 1 or kinds <= {"list", "array", "series"} or kinds in ({"tuple", "list"}, {"array", "table"})


def flattened(value: Value) -> Value:
    """A row, a column or a flat sequence of numbers as a flat array, and just one as a number."""
    content = as_lists(value)
    while isinstance(content, list) and len(content) == 1:
        content = content[0]
    if not isinstance(content, list):
        return content if isinstance(content, int | float) else value
    flat = [item[0] if isinstance(item, list) and len(item) == 1 else item for item in content]
    return Compound("array", flat, shape=[len(flat)]) if all(map(is_number, flat)) else value


@dataclass(frozen=True)
class _Comparison:
    options: Options
    classes: Classes = field(default_factory=dict)

    def differ(self, got: Value, wanted: Value) -> Difference | None:
        found = self._as_they_are(got, wanted)
        if found and found.kind == "type" and not found.where:
            return replace(found, debatable=self._holds_the_same(got, wanted))
        return found

    def _holds_the_same(self, got: Value, wanted: Value) -> bool:
        """Whether only the container is another: a Series for a dict, say, or an array around one number."""
        if is_number(wanted):
            return is_number(single := flattened(got)) and self._close(single, wanted)
        pairs = labelled_values(got), labelled_values(wanted)
        return None not in pairs and self._as_they_are(*pairs) is None

    def _as_they_are(self, got: Value, wanted: Value) -> Difference | None:
        if not isinstance(wanted, Compound):
            return self._single(got, wanted)
        if not isinstance(got, Compound):
            return self._wrong_type(got, wanted)
        if wanted.kind in ("list", "array") or (wanted.kind == "series" and got.kind in ("list", "array")):
            return self._sequence(got, wanted)
        if got.kind != wanted.kind or wanted.kind == "other" or (got.kind == "object" and got.name != wanted.name):
            return self._wrong_type(got, wanted)
        if wanted.kind in ("series", "table"):
            return self._table(table_of(got), table_of(wanted), wanted.kind == "series")
        if wanted.kind == "dict":
            return self._dict(got, wanted)
        if wanted.kind == "set":
            return self._in_any_order(got.items, wanted.items)
        if wanted.kind == "model":
            loose = replace(self, options=replace(self.options, tolerance=max(self.options.tolerance, MODEL_TOLERANCE)))
            differs = len(got.items) != len(wanted.items) or loose._cells(got.items, wanted.items) is not None
            chances = zip(got.labels, wanted.labels, strict=False)  # many classifiers agree on the classes
            differs = differs or any(not _is_near(one, other, CHANCE_TOLERANCE) for one, other in chances)
            return Difference("value", "predicts other values than the right model") if differs else None
        if wanted.kind == "object":
            return self._attributes(got, wanted)
        if wanted.kind == "tuple":
            return self._items(got.items, wanted.items, in_any_order=False)
        if got.name != wanted.name or self._items(got.items, wanted.items, in_any_order=False):
            return self._wrong_value(got, wanted)
        return None

    def _single(self, got: Value, wanted: Value) -> Difference | None:
        if kind_of(got) != kind_of(wanted) and got != wanted:  # as in Python, True is 1
            return self._wrong_type(got, wanted)
        return None if self._close(got, wanted) else self._wrong_value(got, wanted)

    def _close(self, got: Value, wanted: Value) -> bool:
        if got == wanted:
            return True
        if not isinstance(got, int | float) or not isinstance(wanted, int | float):
            return False
        if got != got or wanted != wanted:
            return got != got and wanted != wanted
        if max(abs(got), abs(wanted)) > 1e300:
            return False
        tolerance = self.options.tolerance
        if isinstance(wanted, int) and tolerance == Options.tolerance:  # a count that is one out is wrong
            tolerance = 0 if isinstance(got, int) else 1e-12
        return math.isclose(got, wanted, rel_tol=tolerance) or max(abs(got), abs(wanted)) < NEARLY_ZERO

    def _wrong_type(self, got: Value, wanted: Value) -> Difference:
        kinds = [kind_in_words(value, self.classes) for value in (got, wanted)]
        return Difference("type", f"is {kinds[0]} where {kinds[1]} is expected")

    def _wrong_value(self, got: Value, wanted: Value) -> Difference:
        return Difference("value", f"is `{show(got, self.classes)}`", wanted=show(wanted, self.classes))

    def _sequence(self, got: Compound, wanted: Compound) -> Difference | None:
        """Lists, arrays and plain columns may stand for each other. A tuple may not: it behaves otherwise."""
        if got.kind == wanted.kind == "list":
            return self._items(got.items, wanted.items, in_any_order=self.options.ordered is False)
        is_labelled = wanted.kind == "series" and bool(table_of(wanted).rows)
        if is_labelled or got.kind not in ("list", "array", "series", "table"):
            return self._wrong_type(got, wanted)
        (got_shape, got_cells), (shape, cells) = _shape_and_cells(got), _shape_and_cells(wanted)
        if got_shape != shape:
            return Difference("shape", f"has the shape {got_shape} where {shape} is expected")
        if self.options.ordered is False and len(shape) == 1:
            return self._in_any_order(got_cells, cells)
        place = self._cells(got_cells, cells)
        if place is None:
            return None
        position = ", ".join(str(place // math.prod(shape[axis + 1 :]) % size) for axis, size in enumerate(shape))
        return self._wrong_value(got_cells[place], cells[place]).inside(f"entry [{position}]")

    def _items(self, got: Sequence[Value], wanted: Sequence[Value], in_any_order: bool) -> Difference | None:
        if in_any_order:
            return self._in_any_order(got, wanted)
        if len(got) != len(wanted):
            return Difference("shape", f"has the length {len(got)} where {len(wanted)} is expected")
        found = self._each(got, wanted)
        if found and len(got) > 1 and self._in_any_order(got, wanted) is None:
            return Difference("order", "has the right items in another order", debatable=_only_ties_moved(got, wanted))
        return found

    def _each(self, got: Sequence[Value], wanted: Sequence[Value], places: Sequence[str] = ()) -> Difference | None:
        for place, (one, other) in enumerate(zip(got, wanted, strict=True)):
            if type(one) is type(other) and not isinstance(one, Compound) and one == other:
                continue
            if found := self.differ(one, other):
                return found.inside(places[place] if places else f"item {place}")
        return None

    def _cells(self, got: Sequence[Value], wanted: Sequence[Value]) -> int | None:
        """The first place where two columns differ. In them None is nan, and True is 1."""
        if got == wanted and Compound not in map(type, wanted):
            return None
        for place, (one, other) in enumerate(zip(got, wanted, strict=True)):
            if isinstance(other, Compound):
                if self.differ(one, other):
                    return place
            elif not self._close(math.nan if one is None else one, math.nan if other is None else other):
                return place
        return None

    def _in_any_order(self, got: Sequence[Value], wanted: Sequence[Value]) -> Difference | None:
        if len(got) != len(wanted):
            return Difference("shape", f"has {len(got)} items where {len(wanted)} are expected")
        inner = replace(self, options=replace(self.options, ordered=None))
        for one, other in zip(sorted(got, key=label_of), sorted(wanted, key=label_of), strict=True):
            if inner.differ(one, other):
                return Difference("value", "does not hold the right items")
        return None

    def _attributes(self, got: Compound, wanted: Compound) -> Difference | None:
        for name in wanted.labels:
            if name not in got.labels:
                return Difference("labels", f"lacks the attribute `{name}`")
        own = [got.items[got.labels.index(name)] for name in wanted.labels]
        return self._each(own, wanted.items, [f"`{name}`" for name in wanted.labels])

    def _dict(self, got: Compound, wanted: Compound) -> Difference | None:
        if found := self._labels(got.labels, wanted.labels, "key"):
            return found
        by_key = dict(zip(map(label_of, got.labels), got.items, strict=True))
        places = [f"the key {show(key, self.classes)}" for key in wanted.labels]
        found = self._each([by_key[label_of(key)] for key in wanted.labels], wanted.items, places)
        if not found and self.options.ordered and not _same_labels(got.labels, wanted.labels):
            return Difference("order", "has its keys in another order", debatable=got.items == wanted.items)
        return found

    def _labels(self, got: Sequence[Value], wanted: Sequence[Value], word: str) -> Difference | None:
        for labels, others, problem in ((wanted, got, "lacks the {} {}"), (got, wanted, "has the extra {} {}")):
            known = set(map(label_of, others))
            for label in labels:
                if label_of(label) not in known:
                    return Difference("labels", problem.format(word, show(label, self.classes, 40)))
        if len(got) != len(wanted):
            return Difference("shape", f"has {len(got)} {word}s where {len(wanted)} are expected")
        return None

    def _table(self, got: Table, wanted: Table, is_series: bool) -> Difference | None:
        if not is_series:
            got = got.without_common_heading() if not any(map(_is_tuple, wanted.names)) else got
            if got.level_names != wanted.level_names and not (got.level_names and wanted.level_names):
                got, wanted = got.with_index_as_columns(), wanted.with_index_as_columns()
            if found := self._labels(got.names, wanted.names, "column"):
                return found
            if self.options.ordered and not _same_labels(got.names, wanted.names):
                return Difference("order", "has its columns in another order")
            got = got.with_columns(wanted.names)
        if wanted.rows and (found := self._labels(got.rows or got.numbers, wanted.rows, "row")):
            return found
        if got.length != wanted.length:
            return Difference("shape", f"has {got.length} rows where {wanted.length} are expected")
        if wanted.rows:
            got = replace(got, rows=got.rows or got.numbers)
        found = self._rows(got, wanted, is_series)
        if found is None and is_series and got.is_renumbered() and wanted.is_renumbered():
            relabelled = self._labels(got.numbers, wanted.numbers, "row")
            return relabelled and replace(relabelled, debatable=True)
        if found is None:
            return None
        if sorted_too := self._rows(got.sorted(), wanted.sorted(), is_series):
            return sorted_too if wanted.rows else found
        is_like_a_dict = all(isinstance(row, str) for row in wanted.rows or [0]) and not wanted.is_sorted_by_a_column()
        if self.options.ordered is False or (self.options.ordered is None and is_like_a_dict):
            return None
        for keys, own_keys in zip(wanted.columns, got.columns, strict=True):
            if is_sorted(keys) and self._cells(own_keys, keys) is None:  # so only ties are in another order
                tied = Difference("order", "has rows that tie in another order", debatable=True)
                return tied if wanted.breaks_ties_in(keys) else None
        return Difference("order", "has the right rows in another order", debatable=self.options.ordered is None)

    def _rows(self, got: Table, wanted: Table, is_series: bool) -> Difference | None:
        if wanted.rows and not _same_labels(got.rows, wanted.rows):
            return Difference("order", "has its rows in another order")
        for name, column, wanted_column in zip(wanted.names, got.columns, wanted.columns, strict=True):
            if (place := self._cells(column, wanted_column)) is not None:
                row = show(wanted.rows[place], self.classes) if wanted.rows else f"{place} (counting from 0)"
                found = self._wrong_value(column[place], wanted_column[place]).inside(f"row {row}")
                return found if is_series else found.inside(f"column {show(name, self.classes)}")
        return None


def _is_near(one: Value, other: Value, reach: float) -> bool:
    return isinstance(one, float) and isinstance(other, float) and abs(one - other) <= reach


def _is_tuple(value: Value) -> bool:
    return kind_of(value) == "tuple"


def _same_labels(got: Sequence[Value], wanted: Sequence[Value]) -> bool:
    return list(map(label_of, got)) == list(map(label_of, wanted))


def _only_ties_moved(got: Sequence[Value], wanted: Sequence[Value]) -> bool:
    """Of two lists of tuples, such as words with their counts."""

    def fields_of(rows: Sequence[Value]) -> list[Sequence[Value]]:
        return list(zip(*(row.items if isinstance(row, Compound) else () for row in rows), strict=False))

    pairs = zip(fields_of(got), fields_of(wanted), strict=False)
    return all(map(_is_tuple, wanted)) and any(own == keys and is_sorted(keys) for own, keys in pairs)


def _shape_and_cells(value: Compound) -> tuple[tuple[int, ...], list[Value]]:
    if value.kind == "array":
        return tuple(value.shape), value.items
    content = as_lists(value)
    assert isinstance(content, list)
    shape = [len(content)]
    while content and all(isinstance(row, list) and len(row) == len(content[0]) for row in content):
        shape.append(len(content[0]))
        content = [cell for row in content for cell in row]
    return tuple(shape), [Compound("other") if isinstance(cell, list) else cell for cell in content]
