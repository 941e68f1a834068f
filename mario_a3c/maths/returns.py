"""Advantages and value targets."""

import numpy as np

from mario_a3c.maths.statistics import Moments

_RETURNS_REMEMBERED = 100_000


def generalized_advantages(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    gae_lambda: float,
) -> np.ndarray:
    """Generalised advantage estimation (Schulman et al. 2016). Every array is [T, B].

    `next_values` belong to the state that each step led to, before any reset. A truncated step
    bootstraps from that value and a terminated one does not. Neither looks past the reset.
    """
    errors = rewards + gamma * np.where(terminated, 0, next_values) - values
    decay = gamma * gae_lambda * ~(terminated | truncated)
    advantages = np.zeros_like(values)
    later = np.zeros_like(values[0])
    for step in reversed(range(len(values))):
        later = advantages[step] = errors[step] + decay[step] * later
    return advantages


class ReturnScale:
    """The running deviation of a stream's discounted sums (Burda et al. 2018)."""

    def __init__(self, gamma: float) -> None:
        self._gamma, self._sums, self._moments = gamma, np.zeros(1), Moments()

    def divide(self, rewards: np.ndarray) -> np.ndarray:
        """Take the next rewards [T, B], and return them in that unit."""
        sums = []
        for step in rewards:
            self._sums = self._gamma * self._sums + step
            sums.append(self._sums)
        self._moments = self._moments.merged(Moments.of(np.ravel(sums)), _RETURNS_REMEMBERED)
        return (rewards / self._moments.scale).astype(np.float32)


def polynomial_decay(progress: float, power: float) -> float:
    """Return the share of a learning rate that is left, for progress from 0 to 1."""
    return max(0.0, 1.0 - progress) ** power
