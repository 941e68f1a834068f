"""The one preprocessing path, for training, evaluation and video, on every environment."""

import contextlib

import gymnasium as gym
import numpy as np

from mario_a3c import wrappers
from mario_a3c.config import Config, layered
from mario_a3c.errors import InputError
from mario_a3c.games import atari, four_rooms, registry
from mario_a3c.games.filming import FrameListener, FrameTap
from mario_a3c.games.mario import nes
from mario_a3c.games.mario.curriculum import Coached, Curriculum, ExactStart
from mario_a3c.games.mario.env import STATUS_BAR_HEIGHT, MarioEnv
from mario_a3c.games.mario.incentives import FlagReward, StallLimit
from mario_a3c.games.mario.stages import default_emulator, is_other_nes_game, parse_levels
from mario_a3c.games.spaces import Spaces, adapted, shows_images


def make_env(config: Config | str = "1-1") -> gym.Env:
    """Return the environment as an agent with these settings sees it. A string is an env id."""
    if isinstance(config, str):
        registry.import_named_module(config)
        config = layered({"env": config, "emulator": default_emulator(config)})
    return build_env(config)


def build_env(config: Config, on_frame: FrameListener | None = None) -> gym.Env:
    """`on_frame` is given every frame in colour, skipped ones and cutscenes too."""
    env = _game(config, on_frame)
    mario = env.unwrapped if isinstance(env.unwrapped, MarioEnv) else None
    if config.sticky:
        env = wrappers.StickyActions(env, config.sticky)
    if mario:
        # The status bar shows the score, and its clock would make every frame look new.
        env = wrappers.Crop(env, top=STATUS_BAR_HEIGHT)
    if shows_images(env):
        env = wrappers.Resize(env, config.frame_size)
        if config.noise:
            env = wrappers.StaticNoise(env, config.noise)
        env = wrappers.FrameStack(env, config.frame_stack)
    elif config.noise:
        raise InputError(f"--noise needs images, and {config.env} has none")
    if config.episode_steps:
        env = gym.wrappers.TimeLimit(env, config.episode_steps)
    # A cut for stalling reveals Mario's position, so only game reward may use it.
    if mario and config.reward == "game" and config.stall_steps:
        env = StallLimit(env, mario, config.stall_steps * config.frame_skip)
    env = gym.wrappers.RecordEpisodeStatistics(env)  # logs the game's return, whatever is paid
    if config.reward == "none":
        return gym.wrappers.TransformReward(env, lambda _: 0.0)
    return FlagReward(env, mario) if mario and config.reward == "flag" else env


def training_env(config: Config, curriculum: Curriculum | None = None) -> gym.Env:
    """Add what helps learning but would falsify a score."""
    env = build_env(config)
    if curriculum and curriculum.has_choices:
        env = Coached(env, curriculum)
    if env.spec and atari.is_atari(env.spec):
        env = gym.wrappers.TransformReward(atari.LifeIsEpisode(env), lambda r: np.sign(float(r)))
    if (scale := config.reward_scale) != 1:
        env = gym.wrappers.TransformReward(env, lambda reward: scale * float(reward))
    return env


def env_spaces(config: Config) -> Spaces:
    """This also checks that the environment can be built, without booting Mario."""
    if parse_levels(config.env):
        nes.check_available(config.emulator)
        return Spaces(len(wrappers.ACTION_SETS[config.actions]))
    with contextlib.closing(build_env(config)) as env:
        return Spaces.of(env)


def action_names(env: gym.Env) -> tuple[str, ...]:
    if env.has_wrapper_attr("action_names"):
        return tuple(map(str, env.get_wrapper_attr("action_names")))
    return tuple(map(str, range(Spaces.of(env).action_size)))


def _game(config: Config, on_frame: FrameListener | None) -> gym.Env:
    """Return the environment with the agent's actions and pace, and gray images or vectors."""
    if levels := parse_levels(config.env):
        console = MarioEnv(levels, config.emulator, on_frame)
        return wrappers.ActionSet(ExactStart(_paced(console, config)), config.actions)
    if config.reward == "flag":
        raise InputError(f"--reward flag needs a Super Mario Bros. stage, not {config.env}")
    if is_other_nes_game(config.env) and config.emulator != "nes-py":
        raise InputError(f"the built-in console cannot run {config.env}; add --emulator nes-py")
    spec = registry.find_spec(config.env)
    if atari.is_atari(spec):
        return atari.FireOnReset(_paced(atari.AtariEnv(spec, on_frame), config))
    if is_other_nes_game(config.env):
        env = registry.make(spec)
        env = wrappers.Grayscale(FrameTap(env, on_frame) if on_frame else env)
        return wrappers.ActionSet(_paced(env, config), config.actions)
    if spec.id == four_rooms.ID:
        return _any_game(spec, on_frame, goal_episodes=config.goal_episodes)
    env = _any_game(spec, on_frame)
    return wrappers.FrameSkip(env, config.frame_skip) if shows_images(env) else env


def _paced(console: gym.Env, config: Config) -> gym.Env:
    """A console starts the same way each time, and its action 0 presses nothing."""
    env = wrappers.NoopStart(console, config.noops) if config.noops else console
    return wrappers.FrameSkip(env, config.frame_skip)


def _any_game(spec: registry.EnvSpec, on_frame: FrameListener | None, **options: int) -> gym.Env:
    options["max_episode_steps"] = spec.max_episode_steps or registry.LONGEST_EPISODE
    env = registry.make(spec, **options)
    if on_frame and "rgb_array" in env.metadata.get("render_modes", ()):
        env.close()
        env = registry.make(spec, **options, render_mode="rgb_array")
    try:
        env = adapted(env, spec.id)
    except InputError:
        env.close()
        raise
    return FrameTap(env, on_frame) if on_frame else env
