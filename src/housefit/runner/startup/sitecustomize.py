"""Run by each Python that confined code starts, such as a worker of joblib's. This folder is its PYTHONPATH."""

from importlib.util import find_spec

if find_spec("housefit"):  # the system's own Python has none
    from housefit.runner.pools import adapt_python

    adapt_python()
