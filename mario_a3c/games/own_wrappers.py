"""A user's wrappers. They may change all that the agent learns from, but not what a score means."""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c import parts
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step, layers


class Unwrapped(gym.Wrapper):
    """Lies just inside a user's wrapper, and keeps what the game itself said."""

    own_return, own_ends = 0.0, (False, False)

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        self.own_return += float(np.sum(np.asarray(result[1])))
        if not any(self.own_ends):  # an end stands, even if the wrapper resets the game
            self.own_ends = bool(result[2]), bool(result[3])
        return result


class Wrapped(gym.Wrapper):
    """Lies just outside a user's wrapper."""

    def __init__(self, env: gym.Env, wrap: Callable[[gym.Env], gym.Env]) -> None:
        self.game, self._is_scored = Unwrapped(env), False
        if not isinstance(wrapped := wrap(self.game), gym.Env):
            raise TypeError(f"it must return an environment, not {type(wrapped).__name__}")
        super().__init__(wrapped)

    def leave_ends_to_the_game(self) -> None:
        self._is_scored = True
        # A wrapper around a time limit, such as a frame skip or a monitor, must not see it run out.
        for layer in layers(self.env):
            if layer is self.game:
                break
            if isinstance(layer, gym.wrappers.TimeLimit):
                layer._max_episode_steps = sys.maxsize

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        started = self.env.reset(seed=seed, options=options)
        self.game.own_ends = False, False
        return started

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        if self._is_scored:
            return result[0], result[1], *self.game.own_ends, result[4]
        return result


def wrapped(env: gym.Env, settings: GameSettings, kind: str) -> gym.Env:
    """Apply the user's "wrapper" or "inner_wrapper", if there is one."""
    if not (name := getattr(settings, kind)):
        return env
    wrap = parts.find(kind, name)
    with parts.named_in_errors(kind, name):
        return Wrapped(env, wrap)


def own_wrappers(env: gym.Env, count: int) -> list[Wrapped]:
    """Return the outermost. Any others belong to a user's environment that is built on ours."""
    return [layer for layer in layers(env) if isinstance(layer, Wrapped)][:count]
