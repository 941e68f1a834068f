"""Wrappers that need the game itself: what a run is told, and where an episode starts."""

from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games.mario.env import MarioEnv
from mario_a3c.wrappers.base import Options, Reset, Step


class _MarioWrapper(gym.Wrapper, RecordConstructorArgs):
    def __init__(self, env: gym.Env, **arguments: Any) -> None:
        RecordConstructorArgs.__init__(self, **arguments)
        gym.Wrapper.__init__(self, env)
        assert isinstance(env.unwrapped, MarioEnv)
        self._mario = env.unwrapped


class FlagReward(_MarioWrapper):
    """Pay 1 for each stage cleared, and nothing else."""

    def step(self, action: Any) -> Step:
        before = self._mario.referee.clears
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, float(self._mario.referee.clears - before), terminated, truncated, info


class StallLimit(_MarioWrapper):
    """Cut an episode that has stopped making progress."""

    def __init__(self, env: gym.Env, frames: int) -> None:
        super().__init__(env, frames=frames)
        self._frames = frames

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        stalled = self._mario.referee.frames_without_progress >= self._frames
        return observation, reward, terminated, truncated or stalled, info


class ExactStart(_MarioWrapper):
    """In place of random no-ops, obey a reset's option: a "state", or a "wait" in frames."""

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        state, wait = (options or {}).get("state"), (options or {}).get("wait")
        if state is None and wait is None:
            return self.env.reset(seed=seed, options=options)
        mario = self._mario
        mario.reset(seed=seed, options=options)
        if state is None:
            mario.play(0, wait or 0)
        return mario.observe(), mario.info()
