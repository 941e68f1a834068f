"""Notes where a worker's players are, for the training window. Nothing else reads these notes."""

import numpy as np

from mario_a3c.games.batch import Batch, BatchWrapper, Outcome
from mario_a3c.games.maps import Atlas, Spot
from mario_a3c.wrappers.base import Options

_STEPS_BETWEEN_LOOKS = 8  # games run so fast that the window could not show more


class SpottedGames(BatchWrapper):
    """Plays just as the games inside it do."""

    def __init__(self, games: Batch, atlas: Atlas) -> None:
        super().__init__(games)
        self._atlas = atlas
        self._first_stages: dict[int, str] = {}  # by slot
        self._steps = 0
        self._spots: list[list[Spot]] = []

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        self._games.reset(slot, seed, options)
        self._first_stages[slot] = str(self._games.info(slot).get("stage"))

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        outcome = self._games.step(actions, slots)
        if self._steps % _STEPS_BETWEEN_LOOKS == 0:
            stages = self._first_stages.items()
            self._spots.append([self._atlas.spot(self._games, *each) for each in stages])
        self._steps += 1
        return outcome

    def take_spots(self) -> list[list[Spot]]:
        """Return every game's spot, for each look since the last call, oldest first."""
        spots = self._spots
        self._spots = []
        return spots
