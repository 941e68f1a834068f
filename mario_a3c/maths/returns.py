"""Advantages, and the schedule of the learning rate."""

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
    """Generalised advantage estimation (Schulman et al. 2016, equation 16).

        delta_t     = r_t + gamma V(s_t+1) - V(s_t)
        advantage_t = delta_t + gamma lambda advantage_t+1

    The sum stops at the end of an episode, of either kind.

    Args:
        rewards: [T, B].
        values: [T, B]: V of the state that each step started from.
        next_values: [T, B]: V of the state that each step led to, before any reset.
        terminated: [T, B], true at a real end, such as a death. Nothing more can be earned, so
            V(s_t+1) counts as 0.
        truncated: [T, B], true at a time-out. The game could have gone on, so the step bootstraps
            from V(s_t+1).
        gamma: the discount.
        gae_lambda: 0 trusts the critic after one step, and 1 only at the end of the rollout.

    Returns:
        The advantages, [T, B]. Add `values` to get the critic's targets.
    """
    td_errors = rewards + gamma * np.where(terminated, 0, next_values) - values
    decay = gamma * gae_lambda * ~(terminated | truncated)
    advantages = np.zeros_like(values)
    advantage = np.zeros_like(values[0])
    for step in reversed(range(len(values))):
        advantage = td_errors[step] + decay[step] * advantage
        advantages[step] = advantage
    return advantages


def polynomial_decay(progress: float, power: float) -> float:
    """Return the share of a learning rate that is left, as a run's progress goes from 0 to 1."""
    return max(0.0, 1.0 - progress) ** power
