"""Moments of an agent's own play in one stage, to start from again where it fails most."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.playthrough import SavedState

Place = tuple[int, int, int]  # an area, a stretch of it, and a height

PLACE_WIDTH, _PLACE_HEIGHT = 128, 32  # pixels

_STATES_IN_A_PLACE = 4
_TROUBLE_MEMORY = 10  # visits
_LEAST_WEIGHT = 0.05


def place_in(ram: memoryview) -> Place:
    return game.area(ram), game.player_x(ram) // PLACE_WIDTH, game.player_y(ram) // _PLACE_HEIGHT


class Places:
    def __init__(self) -> None:
        self._states: dict[Place, deque[SavedState]] = {}
        self._trouble: dict[Place, float] = {}  # how often an episode fails soon after it

    def add(self, place: Place, state: SavedState) -> None:
        self._states.setdefault(place, deque(maxlen=_STATES_IN_A_PLACE)).append(state)

    def judge(self, places: Iterable[Place], failed: bool) -> None:
        for place in places:
            trouble = self._trouble.get(place, 1.0)
            self._trouble[place] = trouble + (failed - trouble) / _TROUBLE_MEMORY

    def draw(self, generator: np.random.Generator) -> Sequence[SavedState]:
        """Return the states of one place, or none if it has been nowhere yet."""
        if not (places := list(self._states)):
            return ()
        weights = np.array([_LEAST_WEIGHT + self._trouble.get(place, 1.0) for place in places])
        return self._states[places[generator.choice(len(places), p=weights / weights.sum())]]
