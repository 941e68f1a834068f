"""A user's wrappers. They may change all that the agent learns from, but not what a score means.

So each lies between two of ours: `Wrapped(the user's wrapper(GameRecorder(the game)))`.
"""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from mario_a3c import parts
from mario_a3c.games.seeds import short_seed
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step, layers


class GameRecorder(gym.Wrapper):
    """Lies just inside a user's wrapper, and keeps what the game itself paid and how it ended."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        self.own_return = 0.0
        self.own_ends = (False, False)  # terminated and truncated
        self.long_seed: int | None = None  # of the reset that is under way

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        # The wrapper got a short seed. The game gets the whole one, as it would with no wrapper.
        if seed == short_seed(self.long_seed):
            seed = self.long_seed
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        result = self.env.step(action)  # which is not unpacked, as `Contract` has yet to check it
        self.own_return += float(np.sum(np.asarray(result[1])))
        if not any(self.own_ends):  # an end stands, even if the wrapper then resets the game
            self.own_ends = bool(result[2]), bool(result[3])
        return result


class Wrapped(gym.Wrapper):
    """Lies just outside a user's wrapper, which `wrap` puts on."""

    def __init__(self, env: gym.Env, wrap: Callable[[gym.Env], gym.Env]) -> None:
        self.game = GameRecorder(env)
        self._is_scored = False
        users = wrap(self.game)
        if not isinstance(users, gym.Env):
            raise TypeError(f"it must return an environment, not {type(users).__name__}")
        super().__init__(users)

    def leave_ends_to_the_game(self) -> None:
        """For scoring: from now on, the user's wrapper cannot end or prolong an episode."""
        self._is_scored = True
        # Hiding the end is not enough for a time limit inside another wrapper of the user's. A
        # frame skip around it, say, would stop short on every step once the limit had run out.
        for layer in layers(self.env):
            if layer is self.game:
                break
            if isinstance(layer, gym.wrappers.TimeLimit):
                layer._max_episode_steps = sys.maxsize

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self.game.long_seed = seed
        started = self.env.reset(seed=short_seed(seed), options=options)
        self.game.own_ends = (False, False)
        return started

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        if not self._is_scored:
            return result
        observation, reward, _, _, info = result
        terminated, truncated = self.game.own_ends
        return observation, reward, terminated, truncated, info


def wrapped(env: gym.Env, settings: GameSettings, kind: str) -> gym.Env:
    """Apply the user's "wrapper" or "inner_wrapper", if there is one."""
    name = getattr(settings, kind)
    if not name:
        return env
    wrap = parts.find(kind, name)
    with parts.named_in_errors(kind, name):
        return Wrapped(env, wrap)


def own_wrappers(env: gym.Env, count: int) -> list[Wrapped]:
    """Return the outermost `count`. Any others belong to a user's environment built on ours."""
    return [layer for layer in layers(env) if isinstance(layer, Wrapped)][:count]
