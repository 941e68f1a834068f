"""Many environments ignore their seed, and draw from NumPy's or Python's global generator."""

import contextlib
import random
from collections.abc import Iterator

import numpy as np


@contextlib.contextmanager
def seeded_globals(*seed: int) -> Iterator[None]:
    """Seed both, and afterwards give the calling program its own sequences back."""
    numpy_state = np.random.get_state()
    python_state = random.getstate()
    numpy_seed, python_seed = np.random.SeedSequence(seed).generate_state(2)
    np.random.seed(numpy_seed)
    random.seed(int(python_seed))
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
