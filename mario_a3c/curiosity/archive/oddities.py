"""Oddities: sights of a known place, in which one square has a shade that it hardly ever has.

The player is too small to make a new place, and yet it can matter where he stands. So a place that
is often seen learns how each square of its picture usually looks. This is the novelty test of
width-based search (Lipovetzky and Geffner 2012), with counts.
"""

import bisect
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import SHADES, SQUARES
from mario_a3c.curiosity.archive.places import Start

_LEAST_ODDNESS = 100
_ODDITIES_KEPT = 128


class UsualSights:
    """For each place, how often each square of its picture has had each shade."""

    def __init__(self, capacity: int) -> None:
        self._counts = np.zeros((capacity, SQUARES, SHADES), np.uint32)

    def note(self, places: np.ndarray, shades: np.ndarray) -> np.ndarray:
        """Count N sights [N, SQUARES] of these places [N], and return each one's oddness [N].

        An oddness of 500 says that one of its squares has that shade in only one sight of 500.
        """
        counts = self._counts.reshape(-1)  # `add.at` is many times quicker with one index
        cells = (places[:, None] * SQUARES + np.arange(SQUARES)) * SHADES + shades
        np.add.at(counts, cells.ravel(), np.uint32(1))
        sights = self._counts[places, 0].sum(1)
        return sights / counts[cells].min(1)


class _Oddity(NamedTuple):
    oddness: float
    start: Start


class Oddities:
    """A worker's oddest moments, to try again from. The odder one is, the more tries it gets."""

    def __init__(self) -> None:
        self._oddities: list[_Oddity] = []  # the oddest last

    def __len__(self) -> int:
        return len(self._oddities)

    def are_odd(self, oddness: np.ndarray) -> list[int]:
        """Return the indices of those that are odd enough to be kept."""
        is_full = len(self) == _ODDITIES_KEPT
        least = self._oddities[0].oddness if is_full else _LEAST_ODDNESS
        return np.flatnonzero(oddness > least).tolist()

    def add(self, oddness: float, start: Start) -> None:
        bisect.insort(self._oddities, _Oddity(oddness, start), key=lambda each: each.oddness)
        del self._oddities[:-_ODDITIES_KEPT]

    def draw(self) -> Start:
        """Return the oddest, which then counts as half as odd."""
        oddness, start = self._oddities.pop()
        if oddness / 2 > _LEAST_ODDNESS:
            self.add(oddness / 2, start)
        return start
