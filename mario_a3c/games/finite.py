"""Keeps an environment's NaNs and infinities away from the agent."""

import math
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.wrappers.base import Options, Reset, Step


class FiniteGuard(gym.Wrapper, RecordConstructorArgs):
    """Cut the episode at a broken number, and put zeros in its place."""

    not_finite: str | None = None  # "reward" or "observation", from then until the next reset

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        self.not_finite = None if _is_finite(observation) else "observation"
        return self._blank() if self.not_finite else observation, info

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
