"""The customary handling of Atari games (Mnih et al. 2015)."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.games import registry
from mario_a3c.games.batch import Batch, EnvBatch, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, console_paced, with_inner_wrapper
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step

_FIRE = 1  # its place among the actions, in every game that has it


class AtariGame(Game):
    is_self_registering = True
    reads = ("noops",)

    @classmethod
    def claims(cls, env_id: str) -> bool:
        spec = registry.known_spec(env_id)
        return spec is not None and str(spec.entry_point).startswith("ale_py.")

    def training_batch(self, settings: GameSettings, size: int) -> Batch:
        return _LivesAndSigns([self.make_env(settings) for _ in range(size)])

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        spec = registry.find_spec(self.id)
        env = registry.make(spec, frameskip=1, obs_type="grayscale", continuous=False)
        env = with_inner_wrapper(AtariEnv(env, on_frame), settings)
        return FireOnReset(console_paced(env, settings))


class AtariEnv(gym.Wrapper, RecordConstructorArgs):
    """A step is one frame, whatever skip the id has. The id's sticky actions stay.

    An observation is the brighter of the last two frames, because sprites flicker.
    """

    def __init__(self, env: gym.Env, on_frame: FrameListener | None = None) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        game: Any = self.env.unwrapped
        self._ale, self._codes, self._on_frame = game.ale, game._action_set, on_frame
        self.action_names = tuple(name.lower() for name in game.get_action_meanings())
        game.metadata = {**game.metadata, "render_fps": 60}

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


class FireOnReset(gym.Wrapper, RecordConstructorArgs):
    """Some games wait for FIRE. After a lost life, the agent must press it itself."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        if self.env.get_wrapper_attr("action_names")[_FIRE] == "fire":
            observation, _, _, _, info = self.env.step(_FIRE)
        return observation, info


class _LivesAndSigns(EnvBatch):
    """A lost life ends an episode, and a reward counts by its sign. Only whole games are logged."""

    def __init__(self, envs: list[gym.Env]) -> None:
        super().__init__(envs)
        self._is_in_mid_game = np.zeros(len(envs), bool)

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None or not self._is_in_mid_game[slot]:
            super().reset(slot, seed, options)

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        lives = [self.info(slot)["lives"] for slot in slots]
        rewards, terminated, truncated = super().step(actions, slots)
        lost_one = np.less([self.info(slot)["lives"] for slot in slots], lives)
        self._is_in_mid_game[slots] = ~(terminated | truncated)
        return Outcome(np.sign(rewards), terminated | lost_one, truncated)

    def episode(self, slot: int) -> Episode | None:
        return None if self._is_in_mid_game[slot] else super().episode(slot)
