"""The steps of replayed routes, drawn in proportion to how badly the policy knows them."""

import numpy as np

from mario_a3c.games.mario.search.replay import Replay
from mario_a3c.games.spaces import Spaces

# A step that no policy could tell from another's must not crowd out the rest.
_LARGEST_LOSS = 1.0
# A step that was hard to learn is soon forgotten again, so one good answer must not excuse it.
_KEPT_AT_EACH_DRAW = 0.9


class Examples:
    """Each frame is kept once, and stacked when it is drawn."""

    def __init__(self, spaces: Spaces, capacity: int) -> None:
        self._is_stacked = not spaces.planes
        shape = spaces.shape[:2] if self._is_stacked else spaces.shape
        self._frames = np.empty((capacity, *shape), np.uint8)
        self._actions = np.zeros(capacity, np.int32)
        self._firsts = np.empty(capacity, np.int64)  # where each step's replay begins
        self._hardness = np.full(capacity, _LARGEST_LOSS)
        self._was_drawn = np.zeros(capacity, bool)
        self._ages = np.arange(spaces.shape[2])[::-1]
        self._count = 0

    def add(self, replay: Replay) -> None:
        rows = slice(self._count, self._count + len(replay.actions))
        self._frames[rows], self._actions[rows] = replay
        self._firsts[rows], self._count = rows.start, rows.stop

    def draw(self, shape: tuple[int, ...], generator: np.random.Generator) -> np.ndarray:
        """Half of the draws ignore hardness, to find the steps that have been forgotten."""
        hardness = self._hardness[: self._count]
        weights = hardness + hardness.mean() + 1e-12
        return generator.choice(self._count, shape, p=weights / weights.sum())

    def earlier(self, rows: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        """Go back so many steps, but no further than the start of each row's replay."""
        return np.maximum(rows - steps, self._firsts[rows])

    def observations(self, rows: np.ndarray) -> np.ndarray:
        if not self._is_stacked:
            return self._frames[rows]
        return np.stack([self._frames[self.earlier(rows, age)] for age in self._ages], -1)

    def actions(self, rows: np.ndarray) -> np.ndarray:
        return self._actions[rows]

    def are_first(self, rows: np.ndarray) -> np.ndarray:
        return self._firsts[rows] == rows

    def note_losses(self, rows: np.ndarray, losses: np.ndarray) -> None:
        earlier = _KEPT_AT_EACH_DRAW * self._hardness[rows] * self._was_drawn[rows]
        self._hardness[rows] = np.maximum(np.fmin(losses, _LARGEST_LOSS), earlier)
        self._was_drawn[rows] = True
