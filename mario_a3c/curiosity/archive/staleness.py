"""Staleness: for how long the way to a moment has only gone over old ground.

A game over leads to the first stages again, at a greater age than any other place has. Nothing in
one picture tells that from progress, because games also reuse their scenery. But after reused
scenery comes something new, and a second game stays stale.
"""

import numpy as np

LATE = 200  # steps after a sight was first seen, from which on it is old ground
STALEST = 1000  # steps; nothing staler is kept

_RECOVERY = 4  # steps of old ground that one step on new ground makes up for
_VISITS_OF_A_CHANCE = 200
_HALVES_ODDNESS = 100  # steps


def staleness_after(staleness: int, steps: int, is_old_ground: bool) -> int:
    return staleness + steps if is_old_ground else max(0, staleness - _RECOVERY * steps)


def depths(ages: np.ndarray, staleness: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Return how far into the game places count as being.

    A stale place gets its chance to lead on. Once it has had it, each stale step is a step back.
    """
    return ages - 2 * staleness * np.minimum(1, visits / _VISITS_OF_A_CHANCE)


def discounted(oddness: np.ndarray, staleness: np.ndarray) -> np.ndarray:
    """A way back to a map or a door must keep its oddities, but a lap of a maze must rank lower."""
    return np.where(staleness > STALEST, 0, oddness / (1 + staleness / _HALVES_ODDNESS))
