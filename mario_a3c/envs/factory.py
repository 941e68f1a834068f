"""The one preprocessing path, for training, evaluation and video on both emulators."""

import importlib
from typing import Any

import gymnasium as gym
import numpy as np

import wrappers
from mario_a3c import nes
from mario_a3c.config import MAX_ACTIONS, Config, layered
from mario_a3c.envs.finite import FiniteGuard
from mario_a3c.envs.ids import is_other_nes_game, parse_level
from mario_a3c.envs.incentives import FlagReward, StallLimit
from mario_a3c.envs.mario import STATUS_BAR_HEIGHT, FrameListener, MarioEnv
from mario_a3c.errors import InputError
from wrappers.base import Step


def make_env(config: Config | str = "1-1") -> gym.Env:
    """Return the environment as an agent with these settings sees it. A string is an env id."""
    return build_env(layered({"env": config}) if isinstance(config, str) else config)


def build_env(config: Config, on_frame: FrameListener | None = None) -> gym.Env:
    """`on_frame` is given every emulator frame in colour, skipped ones and cutscenes too."""
    level = parse_level(config.env)
    mario = MarioEnv(level, config.emulator, on_frame) if level else None
    env = mario or _registered_env(config, on_frame)
    if config.noops:
        env = wrappers.NoopStart(env, config.noops)
    env = wrappers.FrameSkip(env, config.frame_skip)
    if mario or is_other_nes_game(config.env):
        env = wrappers.ActionSet(env, config.actions)
    if config.sticky:
        env = wrappers.StickyActions(env, config.sticky)
    if mario:
        # The status bar shows the score, and its clock would make every frame look new.
        env = wrappers.Crop(env, top=STATUS_BAR_HEIGHT)
    env = wrappers.Resize(env, config.frame_size)
    if config.noise:
        env = wrappers.StaticNoise(env, config.noise)
    env = wrappers.FrameStack(env, config.frame_stack)
    if config.episode_steps:
        env = gym.wrappers.TimeLimit(env, config.episode_steps)
    # A cut for stalling reveals Mario's position, so only game reward may use it.
    if mario and config.reward == "game" and config.stall_steps:
        env = StallLimit(env, mario, config.stall_steps * config.frame_skip)
    env = gym.wrappers.RecordEpisodeStatistics(env)  # logs the game's return, whatever is paid
    if config.reward == "none":
        return gym.wrappers.TransformReward(env, lambda _: 0.0)
    return FlagReward(env, mario) if mario and config.reward == "flag" else env


def action_names(config: Config) -> tuple[str, ...]:
    """Name the actions, and so check that the environment can be built, without booting Mario."""
    if parse_level(config.env):
        nes.check_available(config.emulator)
        return wrappers.ACTION_SETS[config.actions]
    with _registered_env(config, None) as env:
        space = env.action_space
    if is_other_nes_game(config.env):
        return wrappers.ACTION_SETS[config.actions]
    assert isinstance(space, gym.spaces.Discrete)
    return tuple(str(action) for action in range(space.n))


def _registered_env(config: Config, on_frame: FrameListener | None) -> gym.Env:
    """Return any other game with pixels and discrete actions, in gray."""
    if is_other_nes_game(config.env):
        if config.emulator != "nes-py":
            raise InputError(f"the built-in console cannot run {config.env}; add --emulator nes-py")
        nes.check_available(config.emulator)
        importlib.import_module("gym_super_mario_bros")
    # Looked up first, because `gym.make` would import a module named in an agent file.
    if config.env not in gym.registry:
        raise InputError(f"unknown env {config.env!r}; `mario-a3c list` shows the stages")
    if config.reward == "flag":
        raise InputError(f"--reward flag needs a Super Mario Bros. stage, not {config.env}")
    try:
        env = gym.make(config.env, disable_env_checker=True)
    except (gym.error.Error, ImportError) as error:
        raise InputError(f"cannot make {config.env}: {error}") from error
    shape = env.observation_space.shape or ()
    is_image = (
        env.observation_space.dtype == np.uint8 and len(shape) > 1 and shape[2:] in ((), (3,))
    )
    if not is_image or not isinstance(env.action_space, gym.spaces.Discrete):
        env.close()
        raise InputError(f"{config.env} is not supported: it needs images and discrete actions")
    if env.action_space.n > MAX_ACTIONS:
        env.close()
        raise InputError(f"{config.env} is not supported: it has over {MAX_ACTIONS:,} actions")
    env = FiniteGuard(env)
    if on_frame:
        env = _FrameTap(env, on_frame)
    return wrappers.Grayscale(env) if len(shape) == 3 else env


class _FrameTap(gym.Wrapper):
    def __init__(self, env: gym.Env, on_frame: FrameListener) -> None:
        super().__init__(env)
        self._on_frame = on_frame

    def step(self, action: Any) -> Step:
        result = self.env.step(action)
        frame = np.atleast_3d(result[0])
        self._on_frame(np.broadcast_to(frame, (*frame.shape[:2], 3)).copy())
        return result
