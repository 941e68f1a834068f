"""Staleness: for how long the way to a moment has only gone over old ground.

A game over leads to the first stages again, at a greater age than any other place has. Nothing in
one picture tells that from progress, because games also reuse their scenery. But after reused
scenery comes something new, and a second game stays stale.
"""

import numpy as np

LATE = 200  # steps after a sight was first seen, from which on it is old ground
STALEST = 1000  # steps; nothing staler is kept

_RECOVERY = 4  # steps of old ground that one step on new ground makes up for
_HALVES_ODDNESS = 100  # steps


def staleness_after(staleness: int, steps: int, is_old_ground: bool) -> int:
    return staleness + steps if is_old_ground else max(0, staleness - _RECOVERY * steps)


def depth(age: int, staleness: int) -> int:
    """Return how far into the game a place counts as being. A stale step is a step back."""
    return age - 2 * staleness


def discounted(oddness: np.ndarray, staleness: np.ndarray) -> np.ndarray:
    """A way back to a map or a door must keep its oddities, but a lap of a maze must rank lower."""
    return np.where(staleness > STALEST, 0, oddness / (1 + staleness / _HALVES_ODDNESS))
