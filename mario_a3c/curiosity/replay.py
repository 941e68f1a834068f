"""A replay buffer of recent rollouts, for a bonus to learn from."""

from collections import deque

import numpy as np

_MOST_BYTES = 2**26


class Replay:
    """Keeps the rollouts that fit in so many steps, and in 64 MB."""

    def __init__(self, steps: int, generator: np.random.Generator) -> None:
        self._most_steps = steps
        self._generator = generator
        self._rollouts: deque[tuple[np.ndarray, ...]] = deque()

    def mixed(self, *rollout: np.ndarray) -> tuple[np.ndarray, ...]:
        """Keep a rollout, and draw one of the same shapes from all that are kept.

        Each game's steps come whole from one rollout, so they still follow each other.

        Args:
            rollout: arrays [T + 1, B, ...] or [T, B, ...]. The first must be the largest, and the
                last must have T steps.
        """
        steps, games = rollout[-1].shape[:2]
        capacity = min(self._most_steps // (steps * games), _MOST_BYTES // rollout[0].nbytes)
        if capacity < 2:
            return rollout
        self._rollouts = deque([*self._rollouts, rollout], capacity)
        draws = self._generator.integers(len(self._rollouts), size=(games,))
        sources = [self._rollouts[draw] for draw in draws]
        return tuple(
            np.stack([source[array][:, game] for game, source in enumerate(sources)], 1)
            for array in range(len(rollout))
        )
