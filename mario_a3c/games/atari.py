"""The customary handling of Atari games (Mnih et al. 2015)."""

import math
import zlib
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import RecordConstructorArgs

from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.batch import Batch, EnvBatch, Outcome
from mario_a3c.games.episodes import Episode
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, console_paced, with_inner_wrapper
from mario_a3c.games.saved_states import DAMAGED, SavedStates
from mario_a3c.games.spaces import adapted
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options, Reset, Step

_FIRE = 1  # its place among the actions, in every game that has it
_DEFAULT_SKIP = 4
# The skips of ALE's own ids. They mark a version of a game, and `frame_skip` takes their place.
_STANDARD_SKIPS = (1, _DEFAULT_SKIP, (2, 5))
_MOST_STATE_BYTES = 2**20
_UNSUPPORTED_OPTIONS = ("continuous", "sound_obs")


class AtariGame(Game):
    """Any id of the Arcade Learning Environment (ALE), or a user's id for it."""

    is_self_registering = True
    reads = ("noops",)

    @classmethod
    def claims(cls, env_id: str) -> bool:
        spec = registry.known_spec(env_id)
        return spec is not None and str(spec.entry_point).startswith("ale_py.")

    def training_batch(self, settings: GameSettings, size: int) -> Batch:
        return _AtariTrainingBatch([self.make_env(settings) for _ in range(size)])

    def saved_states(self, settings: GameSettings) -> SavedStates:
        return _AtariStates()

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        spec = registry.find_spec(self.id)
        _check_options(spec, settings)
        obs_type = spec.kwargs.get("obs_type", "rgb")
        if obs_type == "rgb":  # every picture becomes gray, and the emulator does that quickest
            obs_type = "grayscale"
        console = registry.make(spec, frameskip=1, obs_type=obs_type, max_episode_steps=-1)
        env = with_inner_wrapper(AtariEnv(console, on_frame), settings)
        env = FireOnReset(console_paced(env, settings))
        if obs_type == "ram" and not settings.inner_wrapper:  # which has adapted it already
            env = adapted(env, spec.id, settings.float_images)
        if spec.max_episode_steps:
            frames = spec.max_episode_steps * _mean_skip(spec)
            env = gym.wrappers.TimeLimit(env, math.ceil(frames / settings.frame_skip))
        return env


def _check_options(spec: EnvSpec, settings: GameSettings) -> None:
    """Refuse what an id asks for and `AtariEnv` would not do."""
    for option in _UNSUPPORTED_OPTIONS:
        if spec.kwargs.get(option):
            raise InputError(f"{spec.id} sets {option}, which Atari games here do not support")
    if spec.additional_wrappers:
        raise InputError(
            f"{spec.id} has additional_wrappers, which an Atari game's steps would bypass; "
            "register it without them, and give them with --inner-wrapper"
        )
    skip = spec.kwargs.get("frameskip", _DEFAULT_SKIP)
    if skip not in (*_STANDARD_SKIPS, settings.frame_skip):
        raise InputError(
            f"{spec.id} sets frameskip={skip}, and the agent holds each action for "
            f"{settings.frame_skip} frames; train with a --frame-skip that equals the id's"
        )


def _mean_skip(spec: EnvSpec) -> float:
    """Return the frames in one of the id's own steps, in which its time limit is given."""
    skip = spec.kwargs.get("frameskip", _DEFAULT_SKIP)
    if isinstance(skip, tuple):  # drawn anew for each step, and the upper end is left out
        return (skip[0] + skip[1] - 1) / 2
    return skip


class AtariEnv(gym.Wrapper, RecordConstructorArgs):
    """Drives the emulator directly, one frame a step. The id's sticky actions stay.

    An observation is the brighter of the last two gray frames [210, 160], because sprites
    flicker. If `env` shows RAM, it is those bytes [128].
    """

    def __init__(self, env: gym.Env, on_frame: FrameListener | None = None) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        game: Any = self.env.unwrapped
        game.metadata = {**game.metadata, "render_fps": 60}
        self.action_names = tuple(name.lower() for name in game.get_action_meanings())
        self._ale = game.ale
        self._ale_actions = game._action_set
        self._on_frame = on_frame
        self._shows_ram = len(game.observation_space.shape) == 1

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        if not (options and "state" in options):
            self._screen, info = self.env.reset(seed=seed, options=options)
            return self._screen, info
        self._ale.restoreState(options["state"])
        self._ale.act(self._ale_actions[0])  # a state holds no screen, so draw one
        self._screen = self._ale.getRAM() if self._shows_ram else self._ale.getScreenGrayscale()
        return self._screen, {"lives": self._ale.lives()}

    def save_state(self) -> Any:
        """It leaves out the generator behind the sticky actions, so each try from it differs."""
        return self._ale.cloneState()

    def step(self, action: int) -> Step:
        return self.hold(action, 1)

    def hold(self, action: int, frames: int) -> Step:
        """Repeat the action, and fetch only the screens that the observation needs."""
        ale = self._ale
        reward = 0.0
        for frames_left in reversed(range(frames)):
            reward += ale.act(self._ale_actions[action])
            if self._on_frame:
                self._on_frame(ale.getScreenRGB())
            is_over = ale.game_over()
            if not self._shows_ram and (frames_left < 2 or is_over):
                previous_screen = self._screen
                self._screen = ale.getScreenGrayscale()
            if is_over:
                break
        observation = ale.getRAM() if self._shows_ram else np.maximum(previous_screen, self._screen)
        terminated = ale.game_over(with_truncation=False)
        return observation, reward, terminated, ale.game_truncated(), {"lives": ale.lives()}


class FireOnReset(gym.Wrapper, RecordConstructorArgs):
    """Press FIRE at the start, for the games that wait for it. After a lost life the agent must."""

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)

    def reset(self, *, seed: int | None = None, options: Options = None) -> Reset:
        observation, info = self.env.reset(seed=seed, options=options)
        is_restored = options and "state" in options
        if not is_restored and self.env.get_wrapper_attr("action_names")[_FIRE] == "fire":
            observation, _, _, _, info = self.env.step(_FIRE)
        return observation, info


class _AtariStates(SavedStates):
    def pack(self, state: Any) -> bytes:
        return zlib.compress(state.serialize(), 1)

    def unpack(self, packed: bytes) -> Any:
        from ale_py import ALEState

        try:
            return ALEState(zlib.decompressobj().decompress(packed, _MOST_STATE_BYTES))
        except (zlib.error, RuntimeError) as error:
            raise InputError(DAMAGED) from error


class _AtariTrainingBatch(EnvBatch):
    """A lost life ends an episode, and a reward counts by its sign. Only whole games are logged."""

    def __init__(self, envs: list[gym.Env]) -> None:
        super().__init__(envs)
        self._is_in_mid_game = np.zeros(len(envs), bool)
        self._is_restored = np.zeros(len(envs), bool)  # from a saved state, for one life

    def reset(self, slot: int, seed: int | None = None, options: Options = None) -> None:
        if seed is not None or options or not self._is_in_mid_game[slot]:
            super().reset(slot, seed, options)
            self._is_restored[slot] = bool(options and "state" in options)

    def is_in_mid_game(self, slot: int) -> bool:
        return self._is_in_mid_game[slot]

    def step(self, actions: np.ndarray, slots: np.ndarray) -> Outcome:
        lives_before = self._lives(slots)
        rewards, terminated, truncated = super().step(actions, slots)
        has_lost_a_life = self._lives(slots) < lives_before
        self._is_in_mid_game[slots] = ~(terminated | truncated | self._is_restored[slots])
        return Outcome(np.sign(rewards), terminated | has_lost_a_life, truncated)

    def episode(self, slot: int) -> Episode | None:
        return None if self._is_in_mid_game[slot] else super().episode(slot)

    def _lives(self, slots: np.ndarray) -> np.ndarray:
        return np.array([self.info(slot)["lives"] for slot in slots])
