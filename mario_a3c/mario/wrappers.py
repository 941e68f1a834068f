"""Wrappers that only Mario has."""

from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.errors import InputError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.actions import Actions, has_button
from mario_a3c.wrappers.base import Step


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
        reward = float(self._mario.referee.clears - before)
        return observation, reward, terminated, truncated, info


class StallLimit(_MarioWrapper):
    """Truncate an episode after so many frames without progress."""

    def __init__(self, env: gym.Env, frames: int) -> None:
        super().__init__(env, frames=frames)
        self._frames = frames

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        stalled = self._mario.referee.frames_without_progress >= self._frames
        return observation, reward, terminated, truncated or stalled, info


def stall_frames(settings: MarioSettings) -> int:
    """Return the frames for `StallLimit`, or 0 for no limit.

    A cut for stalling tells the agent to go right, so only the game's own reward may have one.
    """
    return settings.stall_steps * settings.frame_skip if settings.reward == "game" else 0


def refuse_start(actions: Actions) -> None:
    """Start pauses the game and its clock, so an episode might never end."""
    if has_button(actions, "start"):
        raise InputError("Start would pause Mario, so choose actions without it, such as complex")
