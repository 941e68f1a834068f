"""The customary handling of Atari games (Mnih et al. 2015)."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener
from mario_a3c.wrappers.base import Options, Reset, Step

_FIRE = 1  # its place among the actions, in every game that has it


def is_atari(spec: EnvSpec) -> bool:
    return str(spec.entry_point).startswith("ale_py.")


class AtariEnv(gym.Wrapper):
    """A step is one frame, whatever skip the id has. The id's sticky actions stay.

    An observation is the brighter of the last two frames, because sprites flicker.
    """

    def __init__(self, spec: EnvSpec, on_frame: FrameListener | None) -> None:
        super().__init__(registry.make(spec, frameskip=1, obs_type="grayscale", continuous=False))
        game: Any = self.env.unwrapped
        self._ale, self._codes, self._on_frame = game.ale, game._action_set, on_frame
        self.action_names = tuple(name.lower() for name in game.get_action_meanings())
        self.metadata = {**game.metadata, "render_fps": 60}

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        self._screen, info = self.env.reset(seed=seed, options=options)
        return self._screen, info

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        ale, reward = self._ale, 0.0
        for frames_left in reversed(range(frames)):
            reward += ale.act(self._codes[action])
            if self._on_frame:
                self._on_frame(ale.getScreenRGB())
            is_over = ale.game_over()
            if frames_left < 2 or is_over:
                before, self._screen = self._screen, ale.getScreenGrayscale()
            if is_over:
                break
        terminated, info = ale.game_over(with_truncation=False), {"lives": ale.lives()}
        return np.maximum(before, self._screen), reward, terminated, ale.game_truncated(), info


class FireOnReset(gym.Wrapper):
    """Some games wait for FIRE. After a lost life, the agent must press it itself."""

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        if self.env.get_wrapper_attr("action_names")[_FIRE] == "fire":
            observation, _, _, _, info = self.env.step(_FIRE)
        return observation, info


class LifeIsEpisode(gym.Wrapper):
    """End an episode at each lost life. A reset with no seed then goes on with the same game."""

    _lives = 0
    _next_start: Reset | None = None

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        start, self._next_start = self._next_start, None
        if start is None or seed is not None:
            start = self.env.reset(seed=seed, options=options)
        self._lives = start[1]["lives"]
        return start

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        lost_one, self._lives = info["lives"] < self._lives, info["lives"]
        if lost_one and not (terminated or truncated):
            self._next_start = observation, info
        return observation, reward, terminated or lost_one, truncated, info
