"""Oddities: sights of a known place, with something where there hardly ever is anything.

The player is too small to make a new place, and yet it can matter where he stands. So a place that
is often seen learns which squares of its picture are usually empty. This is the novelty test of
width-based search (Lipovetzky and Geffner 2012), with counts.
"""

import bisect
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import SQUARES
from mario_a3c.curiosity.archive.places import Start

_LEAST_ODDNESS = 100
_ODDITIES_KEPT = 128


class UsualSights:
    """For each place, how often it has been seen, and how often with each square occupied."""

    def __init__(self, capacity: int) -> None:
        self._seen = np.zeros(capacity)
        self._occupied = np.zeros((capacity, SQUARES), np.float32)

    def note(self, places: np.ndarray, occupied: np.ndarray) -> np.ndarray:
        """Count N sights [N, SQUARES] of these places [N], and return each one's oddness [N].

        An oddness of 500 says that one of its squares is occupied in only one sight of 500.
        """
        distinct, rows = np.unique(places, return_inverse=True)
        is_of_place = np.arange(len(distinct))[:, None] == rows
        self._seen[distinct] += is_of_place.sum(1)
        self._occupied[distinct] += is_of_place.astype(np.float32) @ occupied.astype(np.float32)
        rarest = np.where(occupied, self._occupied[places], np.inf).min(1)
        return self._seen[places] / rarest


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
