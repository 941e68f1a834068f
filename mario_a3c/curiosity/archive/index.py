"""Decides which place a sight belongs to."""

import numpy as np

from mario_a3c.curiosity.archive.keys import KEY_SIZE, ZONE_KEYS
from mario_a3c.curiosity.archive.places import Place
from mario_a3c.curiosity.archive.staleness import depth

# Sights that are further apart in age are two places, however alike. Games reuse their scenery.
_TWINS_APART = 1500  # steps
_SMALLEST_RADIUS = 1e-3
_ROWS_AT_ONCE = 64  # of a table of distances


class Index:
    """The keys, ages and visits of N places, in arrays that can be searched quickly.

    Args:
        capacity: the most places that it will hold.
        radius: a place is a ball of this radius around its key.
    """

    def __init__(self, capacity: int, radius: float) -> None:
        self.radius = radius
        self._count = 0
        self._origin = np.zeros(KEY_SIZE, np.float32)
        self._ages = np.zeros(capacity, np.int64)
        self._depths = np.zeros(capacity, np.int64)
        self._visits = np.zeros(capacity)
        self._sceneries = np.zeros((capacity, KEY_SIZE), np.float32)  # scaled, as the points are
        # Each place's point, and then minus half of its squared length. See `nearest`.
        self._rows = np.zeros((capacity, KEY_SIZE + 2), np.float32)

    @property
    def ages(self) -> np.ndarray:
        return self._ages[: self._count]

    @property
    def depths(self) -> np.ndarray:
        return self._depths[: self._count]

    @property
    def visits(self) -> np.ndarray:
        """[N], which the caller adds to."""
        return self._visits[: self._count]

    def append(self, place: Place, visits: float) -> None:
        if not self._count:
            self._origin = place.key  # small numbers keep float32's distances exact enough
        self._visits[self._count] = visits
        self._count += 1
        self.move(self._count - 1, place)

    def move(self, row: int, place: Place) -> None:
        (point,) = self._points(place.key[None], np.array([place.age]))
        self._ages[row] = place.age
        self._depths[row] = depth(place.age, place.staleness)
        self._sceneries[row] = self._scaled(place.key - ZONE_KEYS[place.zone])
        self._rows[row, :-1] = point
        self._rows[row, -1] = -0.5 * point @ point

    def nearest(self, keys: np.ndarray, ages: np.ndarray, first: int = 0) -> np.ndarray:
        """Return the nearest place to each of M sights, [M], among those from `first` on."""
        # |p - k|^2 = |p|^2 - 2 (p.k - |k|^2 / 2), and |p|^2 is the same for every k.
        # With one more coordinate, a single product gives that bracket.
        sights = np.column_stack([self._points(keys, ages), np.ones(len(keys), np.float32)])
        columns = self._rows[first : self._count].T
        nearest = np.empty(len(keys), int)
        for start in range(0, len(keys), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            nearest[some] = first + (sights[some] @ columns).argmax(1)
        return nearest

    def find(self, keys: np.ndarray, ages: np.ndarray, first: int = 0) -> np.ndarray:
        """Like `nearest`, but with -1 for each sight that is a new place."""
        if first == self._count:
            return np.full(len(keys), -1)
        nearest = self.nearest(keys, ages, first)
        gaps = (self._points(keys, ages) - self._rows[nearest, :-1])[:, :KEY_SIZE]
        is_inside = np.square(gaps).sum(1) <= 1
        is_inside &= np.abs(ages - self._ages[nearest]) <= _TWINS_APART
        return np.where(is_inside, nearest, -1)

    def first_ages(self, sceneries: np.ndarray) -> np.ndarray:
        """Return the least age among the places with each of M sceneries, or infinity."""
        sights = self._scaled(sceneries)
        places = self._sceneries[: self._count]
        # |s - p|^2 <= 1, with the terms of each place and of each sight moved to one side.
        half_squares = 0.5 * np.einsum("nd,nd->n", places, places)
        least = 0.5 * (np.square(sights).sum(1, keepdims=True) - 1)
        rows, alike = np.nonzero(sights @ places.T - half_squares >= least)
        first_ages = np.full(len(sights), np.inf)
        np.minimum.at(first_ages, rows, self.ages[alike])
        return first_ages

    def uncovered(self) -> np.ndarray:
        """Return the places that lie in no younger one. They must have been appended by age."""
        ages = self.ages
        keys = self._rows[: self._count, :KEY_SIZE]
        squares = np.einsum("nd,nd->n", keys, keys)
        is_kept = np.ones(self._count, bool)
        for place in range(self._count):
            if is_kept[place]:
                later = slice(place + 1, np.searchsorted(ages, ages[place] + _TWINS_APART))
                gaps = squares[later] - 2 * (keys[later] @ keys[place]) + squares[place]
                is_kept[later] &= gaps > 1
        return np.flatnonzero(is_kept)

    def _points(self, keys: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """Return each key and age as [M, KEY_SIZE + 1], in units of a place's reach."""
        return np.column_stack([self._scaled(keys), (ages / _TWINS_APART).astype(np.float32)])

    def _scaled(self, keys: np.ndarray) -> np.ndarray:
        return (keys - self._origin) / np.float32(self.radius or _SMALLEST_RADIUS)
