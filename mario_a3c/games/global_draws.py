"""Many environments ignore their seed, and draw from NumPy's or Python's global generator."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np


@contextlib.contextmanager
def seeded_globals(*seed: int) -> Iterator[None]:
    """Seed both, and afterwards give the calling program its own sequences back."""
    theirs = np.random.get_state(), random.getstate()
    words = np.random.SeedSequence(seed).generate_state(2)
    np.random.seed(words[0])
    random.seed(int(words[1]))
    try:
        yield
    finally:
        np.random.set_state(theirs[0])
        random.setstate(theirs[1])
