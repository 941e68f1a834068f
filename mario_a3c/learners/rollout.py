"""A rollout: T steps of play in each of B games, which is what one update learns from."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Rollout:
    """Arrays are [T, B], except where noted. A is the number of actions."""

    # [T + 1, B, ...], as the games gave them. After an episode's end comes the next one's start.
    observations: np.ndarray
    memory: np.ndarray  # [B, M]: the LSTM's state before the first step
    previous: np.ndarray  # [T, B, A + 1]: the action before, and a 1; all 0 at an episode's start
    outputs: np.ndarray  # [T, B, O]: the policy's logits, or its means and log deviations
    actions: np.ndarray  # [T, B, A] if they are continuous
    values: np.ndarray  # the critic's, before each step; [T, B, V] if the policy has several
    # The same, after each step: at a time-out of its last state, and at a death of the next start.
    next_values: np.ndarray
    rewards: np.ndarray  # the game's
    terminated: np.ndarray  # by a death or a win, so nothing more could have been earned
    truncated: np.ndarray  # by a time limit, so more could have been earned
    bonuses: np.ndarray | float = 0.0  # what curiosity pays
    not_finite: str | None = None  # "reward" or "observation", if a game gave a broken one

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated

    def run_on_past_deaths(self) -> None:
        """Credit a death or a win with the value of the next episode's start, in place of 0."""
        self.truncated = self.ended
        self.terminated = np.zeros_like(self.terminated)

    def earned(self, reward_scale: float) -> np.ndarray:
        """Return [T, B]: the reward that is learned from, the game's and curiosity's together."""
        return (reward_scale * self.rewards + self.bonuses).astype(np.float32)
