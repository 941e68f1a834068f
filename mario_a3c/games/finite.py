"""Keeps an environment's NaNs and infinities away from the agent."""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c.wrappers.base import Options, Reset, Step

NOT_FINITE = "not_finite"  # a key of `info`, whose value is "reward" or "observation"


class FiniteGuard(gym.Wrapper):
    """Cut the episode at a broken number, put zeros in its place, and say so in `info`."""

    _start_was_broken = False

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        self._start_was_broken = not _is_finite(observation)
        return self._blank() if self._start_was_broken else observation, info

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._start_was_broken or not _is_finite(observation):
            return self._blank(), 0.0, False, True, info | {NOT_FINITE: "observation"}
        if not math.isfinite(reward):
            return observation, 0.0, False, True, info | {NOT_FINITE: "reward"}
        return observation, reward, terminated, truncated, info

    def _blank(self) -> np.ndarray:
        return np.zeros(self.observation_space.shape or (), self.observation_space.dtype)


def _is_finite(observation: np.ndarray) -> bool:
    return observation.dtype.kind != "f" or bool(np.isfinite(observation).all())
