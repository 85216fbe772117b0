"""The one comparison of values: a value equals its copy, and any one change to it is noticed."""

import copy
import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from housefit.checking.compare.values import difference
from housefit.checking.evidence import Outcome
from housefit.checking.key import Options
from housefit.checking.observe.building import build
from housefit.checking.observe.snapshots import snapshot
from housefit.checking.records import dumps, loads


def differs(got, wanted, **options):
    return difference(snapshot(got, {}), snapshot(wanted, {}), Options(**options), {})


numbers = st.integers(-(10**12), 10**12) | st.floats(-1e9, 1e9) | st.just(float("nan"))
words = st.text("abé ", max_size=3)
singles = st.none() | st.booleans() | numbers | words | st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1))
numeric_arrays = arrays(float, array_shapes(max_dims=3, max_side=3), elements=st.floats(-1e6, 1e6))


@st.composite
def tables(draw):
    rows = draw(st.lists(words, min_size=1, max_size=4, unique=True))
    kinds = draw(st.dictionaries(words, st.sampled_from([numbers, words, st.booleans()]), min_size=1, max_size=3))
    columns = {name: [draw(kind) for _ in rows] for name, kind in kinds.items()}
    return pd.DataFrame(columns, index=rows if draw(st.booleans()) else None)


values = st.recursive(
    singles | numeric_arrays | tables() | tables().map(lambda table: table.iloc[:, 0]) | st.sets(words | st.integers()),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


def changed(value, rng):
    """A copy with one thing changed, somewhere inside it."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return changed_table(value, rng)
    if isinstance(value, np.ndarray):
        flat = value.flatten()
        place = rng.randrange(len(flat))
        flat[place] = changed(float(flat[place]), rng)
        return rng.choice([flat.reshape(value.shape), value[..., np.newaxis], value[1:]])
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        without = {each: item for each, item in value.items() if each != key}
        return rng.choice([without, without | {key + "!": value[key]}, value | {key: changed(value[key], rng)}])
    if isinstance(value, list | tuple) and value:
        place = rng.randrange(len(value))
        middle = rng.choice([[], [changed(value[place], rng)], [value[place]] * 2])
        return type(value)([*value[:place], *middle, *value[place + 1 :]])
    if isinstance(value, set):
        return value ^ {rng.choice([*value, "!"])}
    if isinstance(value, bool | np.bool_):
        return not value
    if isinstance(value, datetime.date):
        return value + datetime.timedelta(1)
    if isinstance(value, float) and value == value:
        return value + 1e-4 * max(abs(value), 1)
    return value + 1 if isinstance(value, int | np.integer) else f"{value}!"


def changed_table(table, rng):
    cells = table.astype(object)
    place = tuple(map(rng.randrange, table.shape))
    place = place if table.ndim == 2 else place[0]
    cells.iloc[place] = changed(cells.iloc[place], rng)
    options = [cells, table.iloc[1:]]
    if table.ndim == 2:
        options += [table.iloc[:, 1:], table.rename(columns={table.columns[0]: "!"}), table.assign(more=0)]
    if isinstance(table.index[0], str):
        options.append(table.rename(index={table.index[0]: "!"}))
    return rng.choice(options)


@given(values)
def test_a_value_equals_its_copy_also_after_a_journey(value):
    assert differs(copy.deepcopy(value), value) is None
    arrived = loads(dumps(Outcome(snapshot(value, {}))), Outcome).value
    assert differs(build(arrived, {}, {}), value) is None


@given(values, st.randoms(use_true_random=False))
def test_any_one_change_is_noticed(value, rng):
    other = changed(value, rng)
    assert differs(other, value).sentence("the result", with_answer=True)
    assert differs(value, other)


TABLE = pd.DataFrame({"town": ["Oak", "Ash", "Elm"], "price": [3, 1, 2]})


@pytest.mark.parametrize(
    ("got", "wanted", "options"),
    [
        (True, np.True_, {}),
        (np.float32(0.1), 0.1, {}),
        (2.0, 2, {}),
        (False, 0, {}),
        ([1, 2], np.array([1.0, 2.0]), {}),
        ([1, 2], (1, 2), {}),
        (TABLE[["price", "town"]], TABLE, {}),
        (TABLE[1:].reset_index(drop=True), TABLE[1:], {}),
        (TABLE.set_index("town"), TABLE, {}),
        (TABLE.astype({"town": "category", "price": float}), TABLE, {}),
        (pd.Timestamp("2020-01-02"), datetime.date(2020, 1, 2), {}),
        (TABLE[::-1], TABLE, {"ordered": False}),
        ([2, 1], [1, 2], {"ordered": False}),
        (3.14, np.pi, {"tolerance": 1e-3}),
        (np.ones((3, 1)), np.ones(3), {"any_layout": True}),
    ],
)
def test_what_is_alike(got, wanted, options):
    assert differs(got, wanted, **options) is None


@pytest.mark.parametrize(
    ("got", "wanted", "sentence"),
    [
        ("1", 1, "It is a string where"),
        (10**9 + 1, 10**9, "It is `1000000001` where `1000000000` is right."),
        ((1, 2), [1, 2], "It is a tuple where a list is expected."),
        ({"a": [1, 5]}, {"a": [1, 2]}, "In it, the key 'a', item 1 is `5` where `2` is right."),
        (np.ones((2, 1)), np.ones(2), "It has the shape (2, 1) where (2,) is expected."),
        (np.eye(2), np.ones((2, 2)), "In it, entry [0, 1] is `0`"),
        (TABLE.drop(columns="town"), TABLE, "It lacks the column 'town'."),
        (TABLE.replace(2, 7), TABLE, "In it, column 'price', row 2 (counting from 0) is `7`"),
        (TABLE[::-1], TABLE, "It has the right rows in another order."),
    ],
)
def test_it_says_where_two_differ(got, wanted, sentence):
    assert differs(got, wanted).sentence("it", with_answer=True).startswith(sentence)
