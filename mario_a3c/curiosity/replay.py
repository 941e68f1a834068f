"""Recent rollouts, for a bonus to learn from."""

from collections import deque

import numpy as np

_MOST_BYTES = 2**26


class Replay:
    def __init__(self, steps: int, generator: np.random.Generator) -> None:
        self._steps, self._generator = steps, generator
        self._rollouts: deque[tuple[np.ndarray, ...]] = deque()

    def mixed(self, *rollout: np.ndarray) -> tuple[np.ndarray, ...]:
        """Keep a rollout's arrays [T or T + 1, B, ...], the shortest last. Return arrays like them,
        in which each game's steps are from any kept rollout."""
        steps, games = rollout[-1].shape[:2]
        room = min(self._steps // (steps * games), _MOST_BYTES // rollout[0].nbytes)
        if room < 2:
            return rollout
        self._rollouts = deque([*self._rollouts, rollout], room)
        ages = self._generator.integers(len(self._rollouts), size=(games,))
        return tuple(
            np.stack([self._rollouts[age][part][:, game] for game, age in enumerate(ages)], 1)
            for part in range(len(rollout))
        )
