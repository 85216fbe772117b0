"""A Series or a DataFrame, in the form in which two are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..values import Compound, Value

Label = tuple[int, float, str, tuple["Label", ...]]


def label_of(value: Value) -> Label:
    """What a value is looked up and sorted by. 1 and 1.0 are one label, and so are two that differ by rounding."""
    if value is None or value != value:
        return 0, 0, "", ()
    if isinstance(value, float):
        return 1, value if value.is_integer() else float(f"{value:.9g}"), "", ()
    if isinstance(value, int):
        return 1, value, "", ()
    if isinstance(value, str):
        return 2, 0, value, ()
    name = value.name if value.kind in ("time", "object") else ""
    return 3, 0, name, tuple(map(label_of, value.items))


@dataclass(frozen=True)
class Table:
    names: list[Value]
    columns: list[list[Value]]
    rows: list[Value]  # the labels of the rows, or none if they are only numbered
    numbers: list[Value]
    level_names: list[Value]  # of its index, if that has names

    @property
    def length(self) -> int:
        return len(self.rows or self.numbers)

    def is_renumbered(self) -> bool:
        return self.numbers != list(range(len(self.numbers)))

    def with_index_as_columns(self) -> "Table":
        if not self.level_names:
            return self
        levels = [row.items if isinstance(row, Compound) and row.kind == "tuple" else [row] for row in self.rows]
        columns = [[row[place] for row in levels] for place in range(len(self.level_names))]
        numbers: list[Value] = list(range(len(levels)))
        return Table([*self.level_names, *self.names], [*columns, *self.columns], [], numbers, [])

    def with_columns(self, names: Sequence[Value]) -> "Table":
        wanted, own = list(map(label_of, names)), list(map(label_of, self.names))
        if wanted == own:  # also when a name comes twice
            return self
        return replace(self, names=list(names), columns=[self.columns[own.index(name)] for name in wanted])

    def sorted(self) -> "Table":
        keys = [self.rows, *self.columns] if self.rows else self.columns
        order = sorted(range(self.length), key=lambda row: [label_of(column[row]) for column in keys])
        columns = [[column[row] for row in order] for column in self.columns]
        return replace(self, columns=columns, rows=[self.rows[row] for row in order] if self.rows else [])

    def without_common_heading(self) -> "Table":
        """A pivot table may have the name of its values above all its columns."""
        pairs = [name.items for name in self.names if isinstance(name, Compound) and len(name.items) == 2]
        if len(pairs) != len(self.names) or len({label_of(heading) for heading, _ in pairs}) != 1:
            return self
        return replace(self, names=[name for _, name in pairs])

    def is_sorted_by_a_column(self) -> bool:
        return any(len(set(map(label_of, column))) > 2 and is_sorted(column) for column in self.columns)

    def breaks_ties_in(self, keys: list[Value]) -> bool:
        """Whether rows with the same key look as if they were put in order by something else."""
        ties = [row for row in range(1, len(keys)) if keys[row] == keys[row - 1]]
        for other in ([self.rows] if self.rows else []) + [each for each in self.columns if each is not keys]:
            if len({label_of(other[row - 1]) < label_of(other[row]) for row in ties}) == 1:
                return True
        return False


def is_sorted(column: Sequence[Value]) -> bool:
    labels = list(map(label_of, column))
    return len(set(labels)) > 1 and labels in (sorted(labels), sorted(labels, reverse=True))


def labelled_values(value: Value) -> Compound | None:
    """As a dict, if it is one, or a Series, or a table of one value for each label."""
    if not isinstance(value, Compound) or value.kind not in ("dict", "series", "table"):
        return None
    if value.kind == "dict":
        return value
    table = table_of(value)
    if len(table.columns) == 1:
        return Compound("dict", table.columns[0], table.rows or table.numbers)
    return Compound("dict", table.columns[1], table.columns[0]) if len(table.columns) == 2 and not table.rows else None


def table_of(value: Compound) -> Table:
    """Whole numbers in an index with no name are left over from a larger table, and say nothing."""
    assert value.index is not None
    columns = [column.items for column in value.items if isinstance(column, Compound)]
    labels, level_names = value.index.items, value.index.labels
    if len(level_names) == 1:  # a MultiIndex may have one level
        labels = [each.items[0] if isinstance(each, Compound) and len(each.items) == 1 else each for each in labels]
    if None in level_names:
        level_names = []
    if not level_names and all(type(label) is int for label in labels):
        return Table(value.labels, columns, [], labels, [])
    return Table(value.labels, columns, labels, [], level_names)
