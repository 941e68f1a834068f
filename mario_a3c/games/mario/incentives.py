"""Wrappers that decide what a training run is told about the game."""

from typing import Any

import gymnasium as gym

from mario_a3c.games.mario.env import MarioEnv
from mario_a3c.wrappers.base import Step


class FlagReward(gym.Wrapper):
    """Pay 1 for each stage cleared, and nothing else."""

    def __init__(self, env: gym.Env, mario: MarioEnv) -> None:
        super().__init__(env)
        self._mario = mario

    def step(self, action: Any) -> Step:
        before = self._mario.referee.clears
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, float(self._mario.referee.clears - before), terminated, truncated, info


class StallLimit(gym.Wrapper):
    """Cut an episode that has stopped making progress."""

    def __init__(self, env: gym.Env, mario: MarioEnv, frames: int) -> None:
        super().__init__(env)
        self._mario, self._frames = mario, frames

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        stalled = self._mario.referee.frames_without_progress >= self._frames
        return observation, reward, terminated, truncated or stalled, info
