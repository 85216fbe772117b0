"""Makes code that asks for unseeded random numbers get the same ones every time."""

import importlib
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


def seed_everything(seed: int = 0) -> Callable[[], None]:
    """Gives the function that undoes it."""
    # Where NumPy's new generators get their entropy. It is not public, so a test watches it.
    generators: Any = importlib.import_module("numpy.random.bit_generator")
    states = random.getstate(), np.random.get_state()
    entropy, seed_one = generators.randbits, random.Random.seed
    source = random.Random(seed)

    def seed_from_source(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_one(self, source.getrandbits(64) if a is None else a, version)

    def undo() -> None:
        generators.randbits, random.Random.seed = entropy, seed_one  # type: ignore[method-assign]
        random.setstate(states[0])
        np.random.set_state(states[1])

    generators.randbits, random.Random.seed = source.getrandbits, seed_from_source  # type: ignore[method-assign]
    random.seed(seed)
    np.random.seed(seed)
    return undo


@contextmanager
def same_random_numbers(seed: int = 0) -> Iterator[None]:
    """The same random numbers every time, without using up the student's."""
    undo = seed_everything(seed)
    try:
        yield
    finally:
        undo()
