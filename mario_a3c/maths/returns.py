"""Advantages and value targets."""

import numpy as np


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


def polynomial_decay(progress: float, power: float) -> float:
    """Return the share of a learning rate that is left, for progress from 0 to 1."""
    return max(0.0, 1.0 - progress) ** power
