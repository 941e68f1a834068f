"""Keeps an environment's NaNs and infinities away from the agent."""

import math
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.wrappers.base import Options, Reset, Step


class FiniteGuard(gym.Wrapper, RecordConstructorArgs):
    """Truncate the episode at a reward or observation that is not finite, and show zeros."""

    not_finite: str | None = None  # "reward" or "observation", from the cut until the next reset

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        if not _is_finite(observation):
            self.not_finite = "observation"  # so the first step cuts the episode
            return self._blank(), info
        self.not_finite = None
        return observation, info

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self.not_finite or not _is_finite(observation):
            self.not_finite = "observation"
            return self._blank(), 0.0, False, True, info
        if not math.isfinite(reward):
            self.not_finite = "reward"
            return observation, 0.0, False, True, info
        return observation, reward, terminated, truncated, info

    def _blank(self) -> np.ndarray:
        return np.zeros(self.observation_space.shape or (), self.observation_space.dtype)


def _is_finite(observation: np.ndarray) -> bool:
    return observation.dtype.kind != "f" or bool(np.isfinite(observation).all())
