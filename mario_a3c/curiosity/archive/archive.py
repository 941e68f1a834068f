"""The places that play has reached, each with a saved state and a count of its visits."""

import itertools
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mario_a3c.curiosity.archive.index import Index
from mario_a3c.curiosity.archive.keys import KEY_SIZE
from mario_a3c.curiosity.archive.oddities import UsualSights
from mario_a3c.curiosity.archive.places import POWER_ON, Drawn, Leg, Place, Sightings, Verdict
from mario_a3c.curiosity.archive.ways import Ways

MOST_PLACES = 20_000
MOST_BYTES = 80 * 10**6  # of saved states

# A place's radius, as a share of how much keys vary in this game. So one rule serves every game.
RADIUS_SHARE = 0.32
_FRONTIER_WIDTH = 20  # places
_POWER = 1.5  # how steeply a place's chance falls with its visits, or behind the frontier
_BY_PLACES_BEYOND = (np.arange(MOST_PLACES) + _FRONTIER_WIDTH) ** -_POWER
# The radius is checked whenever the places have multiplied by the first of these. It changes only
# by the second or more, since every place must then be indexed again.
_GROWTH = 1.02
_WIDENING = 1.05
_REMEMBERED_VISITS = 50_000
# A sight that is so much older than its place is no oddity. It has been round a maze, or dawdled.
_LATE = 200  # steps


class Contents(NamedTuple):
    """All of an archive, at one moment."""

    places: list[Place]  # each with one leg, its last
    visits: np.ndarray  # [N]
    legs: dict[int, Leg]  # by id, each after the one that leads to it
    radius_share: float = RADIUS_SHARE
    victory: Place | None = None  # see `SharedArchive.keep_victory`

    def presses_to(self, place: Place) -> bytes:
        """Return the buttons of each frame from power-on to a place, or to the victory."""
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
        self._radius_share = contents.radius_share
        self._ways = Ways(contents.legs)
        self.victory = contents.victory
        self._fill(contents.places, contents.visits, self._radius_for(contents.places))

    def __len__(self) -> int:
        return len(self._places)

    def visit(self, sightings: Sightings) -> Verdict:
        """An episode counts once at each place that it meets, however long it stays."""
        with self._lock:
            found = self._index.find(sightings.keys, sightings.ages)
            is_known = found >= 0
            episodes = sightings.episodes[is_known].tolist()
            for visit in zip(episodes, found[is_known].tolist(), strict=True):
                self._count_once(visit)
            delays = np.zeros(len(found), int)
            delays[is_known] = sightings.ages[is_known] - self._index.ages[found[is_known]]
            in_time = is_known & (delays <= _LATE)
            oddness = np.zeros(len(found))
            oddness[in_time] = self._usual.note(found[in_time], sightings.occupied[in_time])
            return Verdict(np.flatnonzero(~is_known | (delays < 0)).tolist(), oddness)

    def first_ages(self, sceneries: np.ndarray) -> np.ndarray:
        with self._lock:
            return self._index.first_ages(sceneries)

    def add(self, places: list[Place]) -> None:
        """A place keeps its youngest state, which has the most time left on the game's clock."""
        with self._lock:
            places = sorted(places, key=lambda place: place.age)
            first_new = len(self)
            keys = _keys_of(places)
            ages = np.array([place.age for place in places])
            for row, found in enumerate(self._index.find(keys, ages).tolist()):
                if found >= 0:
                    self._keep_if_younger(found, places[row])
                elif not self._is_full():
                    (among_the_new,) = self._index.find(keys[[row]], ages[[row]], first_new)
                    if among_the_new < 0 and self._ways.learn(places[row]):
                        self._append(places[row], visits=1)
            self._fit_radius()
            self._ways.tidy(self._ends_of_ways())

    def keep_victory(self, place: Place) -> None:
        with self._lock:
            is_quicker = self.victory is None or place.age < self.victory.age
            if is_quicker and self._ways.learn(place):
                self.victory = place._replace(legs=place.legs[-1:])

    def draw(self, count: int, frontier_share: float, seed: int) -> list[Drawn]:
        """If a draw were no visit, a sight that lasts only an instant would stay rare for ever."""
        with self._lock:
            if not self._places:
                return []
            totals = self._weights(frontier_share).cumsum()
            indices = totals.searchsorted(totals[-1] * np.random.default_rng(seed).random(count))
            places = [self._places[index] for index in indices]
            self._ways.note_drawn(places)
            visits = self._index.visits[indices].tolist()
            np.add.at(self._index.visits, indices, 1)
            return list(map(Drawn, places, visits))

    def contents(self) -> Contents:
        with self._lock:
            legs = self._ways.behind(self._ends_of_ways())
            visits = self._index.visits.copy()
            return Contents(list(self._places), visits, legs, self._radius_share, self.victory)

    def census(self) -> tuple[list[Place], np.ndarray]:
        """Return the places and their visits [N], for a watcher. Nothing is changed."""
        with self._lock:
            return list(self._places), self._index.visits.copy()

    def neighbour(self, key: np.ndarray, age: int) -> Neighbour | None:
        """Return the place nearest to a sight, for a watcher. It does not count as a visit."""
        with self._lock:
            if not self._places:
                return None
            sight = key[None], np.array([age])
            (nearest,) = self._index.nearest(*sight)
            (found,) = self._index.find(*sight)
            visits = int(self._index.visits[nearest])
            return Neighbour(self._places[nearest], visits, is_same_place=bool(found >= 0))

    def _fill(self, places: list[Place], visits: np.ndarray, radius: float) -> None:
        self._places: list[Place] = []
        self._index = Index(MOST_PLACES, radius)
        self._usual = UsualSights(MOST_PLACES)  # which is soon learned again
        self._bytes = 0
        self._counted: dict[tuple[int, int], None] = {}  # recent (episode, place), oldest first
        self._size_when_fitted = len(places)
        for place, count in zip(places, visits, strict=True):
            self._append(place, count)

    def _weights(self, frontier_share: float) -> np.ndarray:
        """Return each place's chance of being drawn, which favours the rare and the far.

        The frontier is the deepest places. By visits alone they would lose their turn
        at an obstacle that takes many tries.
        """
        rare = self._index.visits**-_POWER
        weights = rare * ((1 - frontier_share) / rare.sum())
        far = _BY_PLACES_BEYOND[: len(self)]
        weights[np.argsort(-self._index.depths)] += far * (frontier_share / far.sum())
        return weights

    def _count_once(self, visit: tuple[int, int]) -> None:
        if visit in self._counted:
            return
        self._counted[visit] = None
        self._index.visits[visit[1]] += 1
        if len(self._counted) > 2 * _REMEMBERED_VISITS:
            self._counted = dict.fromkeys(list(self._counted)[_REMEMBERED_VISITS:])

    def _append(self, place: Place, visits: float) -> None:
        self._places.append(place._replace(legs=place.legs[-1:]))
        self._index.append(place, visits)
        self._bytes += len(place.state)

    def _keep_if_younger(self, index: int, place: Place) -> None:
        """The key stays, or the place would wander."""
        old = self._places[index]
        if place.age < old.age and self._ways.learn(place):
            self._places[index] = place._replace(key=old.key, zone=old.zone, legs=place.legs[-1:])
            self._index.move(index, self._places[index])
            self._bytes += len(place.state) - len(old.state)

    def _ends_of_ways(self) -> Iterable[Place]:
        return itertools.chain(self._places, [self.victory] if self.victory else [])

    def _is_full(self) -> bool:
        return len(self) >= MOST_PLACES or self._bytes >= MOST_BYTES

    def _fit_radius(self) -> None:
        """Let the radius follow the spread of the keys, and grow until the archive has room."""
        if len(self) > _GROWTH * self._size_when_fitted:
            self._size_when_fitted = len(self)
            radius = self._radius_for(self._places)
            if radius > _WIDENING * self._index.radius:
                self._merge(radius)
            elif _WIDENING * radius < self._index.radius:
                self._fill(self._places, self._index.visits, radius)
        while self._is_full() and self._index.radius:
            self._radius_share *= _WIDENING**2
            self._merge(self._index.radius * _WIDENING**2)

    def _radius_for(self, places: list[Place]) -> float:
        """The spread is the root mean square distance of the keys from their mean."""
        spread = float(np.sqrt(_keys_of(places).var(0).sum())) if places else 0.0
        return self._radius_share * spread

    def _merge(self, radius: float) -> None:
        """Take a larger radius, and drop each place that a younger one then covers."""
        self._keep_only(np.argsort(self._index.ages, kind="stable"), radius)
        self._keep_only(self._index.uncovered(), radius)

    def _keep_only(self, indices: np.ndarray, radius: float) -> None:
        places = [self._places[index] for index in indices]
        self._fill(places, self._index.visits[indices], radius)


def _keys_of(places: list[Place]) -> np.ndarray:
    return np.array([place.key for place in places], np.float32).reshape(-1, KEY_SIZE)
