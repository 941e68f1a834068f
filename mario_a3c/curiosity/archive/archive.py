"""The places that play has reached, each with a saved state and a count of its visits."""

import threading
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.keys import KEY_SIZE
from mario_a3c.curiosity.archive.places import POWER_ON, Leg, Place, Sightings

MOST_PLACES = 20_000
MOST_BYTES = 80 * 10**6  # of saved states

# A place's radius, as a share of how much keys vary in this game. So one rule serves every game.
RADIUS_SHARE = 0.32
# Sights this many steps apart in age are two places, however alike. Games reuse their scenery.
_AGE_RADIUS = 1200
_FRONTIER_SHARE = 0.25  # of the draws
_FRONTIER_WIDTH = 20  # places
_POWER = 1.5  # how steeply a place's chance falls with its visits, or behind the frontier
# Places are merged whenever their radius has grown by this much. A full archive makes it grow.
_WIDENING = 1.1
_REMEMBERED_VISITS = 50_000
_REMEMBERED_DRAWS = 20_000
_ROWS_AT_ONCE = 64  # of a table of distances


class Contents(NamedTuple):
    """All of an archive, at one moment."""

    places: list[Place]  # each with one leg, its last
    visits: np.ndarray  # [N]
    legs: dict[int, Leg]  # by id, each after the one that leads to it
    radius_share: float = RADIUS_SHARE

    def presses_to(self, place: Place) -> bytes:
        """Return the buttons of each frame from power-on to one of `places`."""
        legs = [place.legs[-1]]
        while legs[-1].previous != POWER_ON:
            legs.append(self.legs[legs[-1].previous])
        return b"".join(leg.presses for leg in reversed(legs))


class Neighbour(NamedTuple):
    """The place that is nearest to a sight."""

    place: Place
    visits: int
    is_same_place: bool  # or else the sight would be a new one


class Archive:
    """A `SharedArchive` that any thread may call."""

    def __init__(self, contents: Contents | None = None) -> None:
        contents = contents or Contents([], np.zeros(0), {})
        self._lock = threading.Lock()
        self._keys = np.zeros((MOST_PLACES + 1, KEY_SIZE), np.float32)
        self._ages = np.zeros(MOST_PLACES + 1, np.int64)
        self._visits = np.zeros(MOST_PLACES + 1)
        self._radius_share = contents.radius_share
        self._legs = dict(contents.legs)
        self._legs_when_tidied = len(self._legs)
        # An episode may be under way from a place that has since been given a quicker way.
        self._drawn_legs = deque[Leg](maxlen=_REMEMBERED_DRAWS)
        self._fill(contents.places, contents.visits)

    def __len__(self) -> int:
        return len(self._places)

    def visit(self, sightings: Sightings) -> list[int]:
        """An episode counts once at each place that it meets, however long it stays."""
        with self._lock:
            nearest = self._nearest(sightings.keys, sightings.ages)
            is_new = nearest < 0
            episodes = sightings.episodes[~is_new].tolist()
            for visit in zip(episodes, nearest[~is_new].tolist(), strict=True):
                self._count_once(visit)
            is_quicker = sightings.ages < self._ages[nearest]
            return np.flatnonzero(is_new | is_quicker).tolist()

    def add(self, places: list[Place]) -> None:
        """A place keeps its youngest state, which has the most time left on the game's clock."""
        with self._lock:
            places = sorted(places, key=lambda place: place.age)
            first_new = len(self)
            keys = np.array([place.key for place in places]).reshape(-1, KEY_SIZE)
            ages = np.array([place.age for place in places])
            for place, index in zip(places, self._nearest(keys, ages).tolist(), strict=True):
                if index < 0 and self._is_full():
                    break
                if index < 0 and not self._is_near_any(place, slice(first_new, len(self))):
                    self._append(place, visits=1)
                elif index >= 0 and place.age < self._ages[index]:
                    self._replace(index, place)
            self._radius = self._radius_share * self._spread()
            if self._radius > _WIDENING * self._radius_when_merged:
                self._merge()
            while self._is_full() and self._radius:
                self._radius_share *= _WIDENING
                self._radius *= _WIDENING
                self._merge()
            if len(self._legs) > 2 * self._legs_when_tidied + MOST_PLACES:
                self._forget_unused_legs()

    def draw(self, count: int, seed: int) -> list[Place]:
        with self._lock:
            if not self._places:
                return []
            weights = self._weights()
            indices = np.random.default_rng(seed).choice(len(self), count, p=weights)
            places = [self._places[index] for index in indices]
            self._drawn_legs.extend(place.legs[-1] for place in places)
            return places

    def contents(self) -> Contents:
        with self._lock:
            legs = self._legs_behind(place.legs[-1] for place in self._places)
            visits = self._visits[: len(self)].copy()
            return Contents(list(self._places), visits, legs, self._radius_share)

    def census(self) -> tuple[list[Place], np.ndarray]:
        """Return the places and their visits [N], for a watcher. Nothing is changed."""
        with self._lock:
            return list(self._places), self._visits[: len(self)].copy()

    def neighbour(self, key: np.ndarray, age: int) -> Neighbour | None:
        """Return the place nearest to a sight, for a watcher. It does not count as a visit."""
        with self._lock:
            if not self._places:
                return None
            gaps = self._points(self._keys[: len(self)], self._ages[: len(self)])
            gaps -= self._points(key[None], np.array([age]))
            squares = np.einsum("nd,nd->n", gaps, gaps)
            index = squares.argmin()
            is_same_place = bool(squares[index] <= 1)
            return Neighbour(self._places[index], int(self._visits[index]), is_same_place)

    def _weights(self) -> np.ndarray:
        """Return each place's chance of being drawn, which favours the rare and the far.

        The frontier is the places with the greatest age. By visits alone they would lose their
        turn at an obstacle that takes many tries.
        """
        rare = self._visits[: len(self)] ** -_POWER
        places_beyond = np.empty(len(self))
        places_beyond[np.argsort(-self._ages[: len(self)])] = np.arange(len(self))
        far = (places_beyond + _FRONTIER_WIDTH) ** -_POWER
        return (1 - _FRONTIER_SHARE) * rare / rare.sum() + _FRONTIER_SHARE * far / far.sum()

    def _fill(self, places: list[Place], visits: np.ndarray) -> None:
        self._places: list[Place] = []
        self._bytes = 0
        self._counted: dict[tuple[int, int], None] = {}  # recent (episode, place), oldest first
        for place, count in zip(places, visits, strict=True):
            self._append(place, count)
        self._radius = self._radius_share * self._spread()
        self._radius_when_merged = self._radius

    def _spread(self) -> float:
        """Return the root mean square distance of the keys from their mean."""
        if len(self) < 2:
            return 0.0
        return float(np.sqrt(self._keys[: len(self)].var(0).sum()))

    def _points(self, keys: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """Return [N, KEY_SIZE + 1], in units that give every place a radius of 1."""
        from_first = keys - self._keys[0]  # small numbers keep float32's distances exact enough
        scaled = from_first / np.float32(self._radius or 1e-3)
        return np.column_stack([scaled, (ages / _AGE_RADIUS).astype(np.float32)])

    def _nearest(self, keys: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """Return the index of the place that each sight belongs to, or -1 if it is a new one."""
        nearest = np.full(len(keys), -1)
        if not self._places:
            return nearest
        known = self._points(self._keys[: len(self)], self._ages[: len(self)])
        points = self._points(keys, ages)
        # |p - k|^2 = |p|^2 - 2 (p.k - |k|^2 / 2), and |p|^2 is the same for every k.
        # With one more coordinate, a single product gives that bracket.
        half_squares = 0.5 * np.einsum("nd,nd->n", known, known)
        columns = np.column_stack([known, -half_squares]).T
        rows = np.column_stack([points, np.ones(len(points), np.float32)])
        for first in range(0, len(points), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            nearest[some] = (rows[some] @ columns).argmax(1)
        is_inside = np.square(points - known[nearest]).sum(1) <= 1
        return np.where(is_inside, nearest, -1)

    def _is_near_any(self, place: Place, others: slice) -> bool:
        point = self._points(place.key[None], np.array([place.age]))
        gaps = self._points(self._keys[others], self._ages[others]) - point
        return bool((np.square(gaps).sum(1) <= 1).any())

    def _count_once(self, visit: tuple[int, int]) -> None:
        if visit in self._counted:
            return
        self._counted[visit] = None
        self._visits[visit[1]] += 1
        if len(self._counted) > 2 * _REMEMBERED_VISITS:
            self._counted = dict.fromkeys(list(self._counted)[_REMEMBERED_VISITS:])

    def _append(self, place: Place, visits: float) -> None:
        if not self._learn_way(place):
            return
        index = len(self)
        self._places.append(place._replace(legs=place.legs[-1:]))
        self._keys[index] = place.key
        self._ages[index] = place.age
        self._visits[index] = visits
        self._bytes += len(place.state)

    def _replace(self, index: int, place: Place) -> None:
        """The key stays, or the place would wander."""
        if not self._learn_way(place):
            return
        old = self._places[index]
        self._places[index] = Place(old.key, place.age, place.state, place.legs[-1:])
        self._ages[index] = place.age
        self._bytes += len(place.state) - len(old.state)

    def _learn_way(self, place: Place) -> bool:
        """Keep its legs, and return True, unless what led to them has been forgotten."""
        origin = place.legs[0].previous
        if origin != POWER_ON and origin not in self._legs:
            return False
        self._legs.update((leg.id, leg) for leg in place.legs)
        return True

    def _legs_behind(self, last_legs: Iterable[Leg]) -> dict[int, Leg]:
        """Return these and all that lead to them, in the order in which they were learned."""
        needed = {POWER_ON}
        for leg in last_legs:
            leg_id = leg.id
            while leg_id not in needed:
                needed.add(leg_id)
                leg_id = self._legs[leg_id].previous
        return {leg_id: leg for leg_id, leg in self._legs.items() if leg_id in needed}

    def _forget_unused_legs(self) -> None:
        in_use = [*self._drawn_legs, *(place.legs[-1] for place in self._places)]
        self._legs = self._legs_behind(in_use)
        self._legs_when_tidied = len(self._legs)

    def _is_full(self) -> bool:
        return len(self) >= MOST_PLACES or self._bytes >= MOST_BYTES

    def _merge(self) -> None:
        """The radius has grown, so drop each place that a younger one now covers."""
        order = np.argsort(self._ages[: len(self)], kind="stable")
        ages = self._ages[order]
        points = self._points(self._keys[order], ages)
        visits = self._visits[order]
        squares = np.einsum("nd,nd->n", points, points)
        is_kept = np.ones(len(order), bool)
        for index in range(len(order)):
            if is_kept[index]:
                later = slice(index + 1, np.searchsorted(ages, ages[index] + _AGE_RADIUS))
                gaps = squares[later] - 2 * (points[later] @ points[index]) + squares[index]
                is_kept[later] &= gaps > 1
        self._fill([self._places[index] for index in order[is_kept]], visits[is_kept])
