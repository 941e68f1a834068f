"""Moments of an agent's own play in one stage, to start from again where it fails most."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState

Place = tuple[int, int, int]  # an area, a stretch of it, and a height

PLACE_WIDTH, _PLACE_HEIGHT = 128, 32  # pixels

_STATES_IN_A_PLACE = 4
_TROUBLE_MEMORY = 10  # visits
_LEAST_WEIGHT = 0.02
# A place that play has stopped reaching, such as a maze's wrong path, may have no way out.
_DRAWS_FOR_A_VISIT = 40


def place_in(memory: memoryview) -> Place:
    return (
        ram.area(memory),
        ram.player_x(memory) // PLACE_WIDTH,
        ram.player_y(memory) // _PLACE_HEIGHT,
    )


class Places:
    def __init__(self) -> None:
        self._states: dict[Place, deque[SavedState]] = {}
        self._trouble: dict[Place, float] = {}  # how often an episode fails soon after it
        self._weights: dict[Place, float] = {}  # of those that have states
        self._draws: dict[Place, int] = {}  # since its newest state

    @property
    def weight(self) -> float:
        return _LEAST_WEIGHT + sum(self._weights.values())

    def add(self, place: Place, state: SavedState) -> None:
        self._states.setdefault(place, deque(maxlen=_STATES_IN_A_PLACE)).append(state)
        self._draws[place] = 0
        self._weigh(place)

    def judge(self, places: Iterable[Place], failed: bool) -> None:
        for place in places:
            trouble = self._trouble.get(place, 1.0)
            self._trouble[place] = trouble + (failed - trouble) / _TROUBLE_MEMORY
            self._weigh(place)

    def _weigh(self, place: Place) -> None:
        if place in self._states:
            trouble = self._trouble.get(place, 1.0) * (self._draws[place] < _DRAWS_FOR_A_VISIT)
            # Squared, since one wall costs more lives than many small risks.
            self._weights[place] = _LEAST_WEIGHT + trouble**2

    def draw(self, generator: np.random.Generator) -> Sequence[SavedState]:
        """Return the states of one place, or none if it has been nowhere yet."""
        if not (places := list(self._weights)):
            return ()
        weights = np.array(list(self._weights.values()))
        place = places[generator.choice(len(places), p=weights / weights.sum())]
        self._draws[place] += 1
        return self._states[place]
