import numpy as np
import pytest

from housefit.checking.observe.calls import CallWatcher

EVERY = list(range(1000))
THINNED = [*range(200), *range(200, 1000, 100)]


@pytest.mark.parametrize(
    ("watched", "firsts", "results"), [(True, EVERY, EVERY), ("arguments", EVERY, THINNED), ("results", THINNED, EVERY)]
)
def test_what_is_watched_is_kept_for_every_call(watched, firsts, results):
    watcher, place, data = CallWatcher({"f": watched}, {}), np.zeros(2), np.ones(3)
    negated = watcher.wrap("f", lambda place, data: -place[0])
    for step in EVERY:
        assert negated(place, data) == -step
        place += 1  # in place, as many descents do
    (calls,) = watcher.take()
    assert (calls.count, calls.firsts[:, 0].tolist(), (-calls.results[:, 0]).tolist()) == (1000, firsts, results)
