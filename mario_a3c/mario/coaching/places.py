"""States saved from an agent's own play in one stage, to start from again where it fails most."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import SavedState

Place = tuple[int, int, int]  # an area, and the column and row of a coarse grid over it

PLACE_WIDTH = 128  # pixels
_PLACE_HEIGHT = 32

_STATES_IN_A_PLACE = 4
_FAILURE_RATE_WINDOW = 10  # visits, in a running average
_LEAST_WEIGHT = 0.02
# A place that play has stopped reaching, such as a maze's wrong path, may have no way out. So
# after this many draws it gets the least weight, until play reaches it again.
_MOST_DRAWS_BETWEEN_VISITS = 40


def place_in(memory: memoryview) -> Place:
    """Return the place where Mario is."""
    return (
        ram.area(memory),
        ram.player_x(memory) // PLACE_WIDTH,
        ram.player_y(memory) // _PLACE_HEIGHT,
    )


class Places:
    """The places of one stage, each weighted by how often an episode fails soon after it."""

    def __init__(self) -> None:
        self._states: dict[Place, deque[SavedState]] = {}
        self._failure_rates: dict[Place, float] = {}  # 1 for a place that is not yet judged
        self._weights: dict[Place, float] = {}  # of those that have states
        self._draws: dict[Place, int] = {}  # since its newest state

    @property
    def weight(self) -> float:
        """How much the whole stage needs practice."""
        return _LEAST_WEIGHT + sum(self._weights.values())

    def add(self, place: Place, state: SavedState) -> None:
        """Keep a state that play has reached, in place of the oldest if there are too many."""
        self._states.setdefault(place, deque(maxlen=_STATES_IN_A_PLACE)).append(state)
        self._draws[place] = 0
        self._weigh(place)

    def judge(self, places: Iterable[Place], failed: bool) -> None:
        """Note whether an episode failed soon after it was in these places."""
        for place in places:
            rate = self._failure_rates.get(place, 1.0)
            self._failure_rates[place] = rate + (failed - rate) / _FAILURE_RATE_WINDOW
            self._weigh(place)

    def draw(self, generator: np.random.Generator) -> Sequence[SavedState]:
        """Pick a place by weight, and return its states. There are none before the first `add`."""
        places = list(self._weights)
        if not places:
            return ()
        weights = np.array(list(self._weights.values()))
        place = places[generator.choice(len(places), p=weights / weights.sum())]
        self._draws[place] += 1
        return self._states[place]

    def _weigh(self, place: Place) -> None:
        if place not in self._states:
            return
        self._weights[place] = _LEAST_WEIGHT
        if self._draws[place] < _MOST_DRAWS_BETWEEN_VISITS:
            # Squared, since one hard obstacle costs more lives than many small risks.
            self._weights[place] += self._failure_rates.get(place, 1.0) ** 2
