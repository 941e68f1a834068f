"""The Game seam: all that the rest of the product knows of what is being played."""

import abc
import contextlib
import dataclasses
from collections.abc import Collection, Mapping
from typing import Any, Generic, TypeVar

import gymnasium as gym
import numpy as np

from mario_a3c import parts, wrappers
from mario_a3c.errors import InputError
from mario_a3c.games.batch import Batch, EnvBatch
from mario_a3c.games.coverage import CoverageTally
from mario_a3c.games.episodes import MARIO_FACTS, Episode, EpisodeTotals, ShapedReturn
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.global_draws import seeded_globals
from mario_a3c.games.maps import StageMap, Tracker
from mario_a3c.games.own_wrappers import own_wrappers, wrapped
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces, adapted, shows_images
from mario_a3c.settings.groups.game import GameSettings
from mario_a3c.wrappers.base import Options
from mario_a3c.wrappers.noise import NOISES

Rectangle = tuple[int, int, int, int]  # left, top, width and height

_Settings = TypeVar("_Settings", bound=GameSettings)


class Game(abc.ABC, Generic[_Settings]):
    """One `--env`. A subclass is a family of them, and is listed in `families.py`."""

    facts: Mapping[str, type] = MARIO_FACTS  # kept from an episode's last `info`, if it has them
    protocol: Mapping[str, Any] = {"noops": 30}  # how an episode that is scored starts
    reads: tuple[str, ...] = ()  # of the settings that only some families read
    rewards: tuple[str, ...] = ("game", "none")
    emulator = "builtin"  # the quickest that runs it, if it is an NES game
    has_buttons = False  # of an NES: a person can play it, and the buttons can slip
    has_tiles = False  # so a teacher that sees tiles can watch it
    is_whole_game = False  # stage after stage, with lives
    has_positions = False  # so `tracker` gives one, and its episodes have a distance
    is_quick = False  # with no user's wrapper, a few dozen episodes take about a second
    is_self_registering = False  # so another process finds the id without being sent its spec
    default_agent = ""  # the shipped agent that plays it, unless one is named after it
    entry: Options = None  # of one of `stages`: the reset that starts it in the list

    def __init__(self, env_id: str) -> None:
        self.id = self.short_id = env_id

    @classmethod
    @abc.abstractmethod
    def claims(cls, env_id: str) -> bool:
        """Return whether the id is of this family."""

    @abc.abstractmethod
    def _paced_env(self, settings: _Settings, on_frame: FrameListener | None) -> gym.Env:
        """Return the game with the agent's actions and pace, showing gray images or vectors."""

    @property
    def stages(self) -> Mapping[str, "Game"]:
        """The games that a list of them stands for, which are scored apart."""
        return {}

    @property
    def map(self) -> StageMap | None:
        """The map of its stage, if every episode is in the same one and it can be drawn."""
        return None

    def tracker(self, env: gym.Env) -> Tracker | None:
        """Return what follows the player of one of `make_env`'s, if it `has_positions`."""
        return None

    def saved_states(self, settings: _Settings) -> SavedStates | None:
        """Return how its states are kept in the archive, if it can go on from one."""
        return None

    def stage_of_place(self, place: str) -> str | None:
        """Return the stage that a place in its `Coverage` is part of, if it `is_whole_game`."""
        return None

    def stage_grid(self, names: Collection[str]) -> list[list[str]]:
        """Lay these stages out in rows, for a table. A gap is empty text."""
        return [[name] for name in names]

    def with_lives(self, games: Batch, lives: int) -> Batch:
        """Return games in which one episode lasts for so many lives, if it `is_whole_game`."""
        raise NotImplementedError

    def with_tiles(self, games: Batch) -> tuple[Batch, np.ndarray]:
        """Return the games, and an array that keeps up with each one's tiles, if it `has_tiles`."""
        raise NotImplementedError

    def stage_of(self, episode: Episode) -> str:
        """Return the name under which a run's log counts this episode."""
        return episode["stage"]

    def for_validation(self) -> "Game":
        """Return the game to pick weights on, which shows nothing that is kept for scoring."""
        return self

    def check(self, settings: _Settings) -> None:
        if settings.reward not in self.rewards:
            raise InputError(f"--reward flag needs a Super Mario Bros. stage, not {self.id}")
        for field in dataclasses.fields(settings):
            name, needed = field.name, field.metadata["needs"]
            if needed and getattr(settings, name) != field.default and name not in self.reads:
                raise InputError(f"{name} is for {needed}, not {self.id}")
        if settings.noise_kind != GameSettings.noise_kind and not settings.noise:
            raise InputError("--noise-kind needs --noise, such as --noise 0.4")

    def spaces(self, settings: _Settings) -> Spaces:
        """This also shows that the environment can be built and played."""
        if settings.wrapper and settings.inner_wrapper:  # so that the right one is blamed
            self.spaces(dataclasses.replace(settings, wrapper=""))
        kind = "wrapper" if settings.wrapper else "inner_wrapper"
        with seeded_globals(0), contextlib.closing(self.make_env(settings)) as env:
            with parts.named_in_errors(kind, getattr(settings, kind)):
                env.reset(seed=0)
                env.step(np.zeros(shape, np.float32) if (shape := env.action_space.shape) else 0)
            return Spaces.of(env)

    def make_env(self, settings: _Settings, on_frame: FrameListener | None = None) -> gym.Env:
        """The one preprocessing. `on_frame` gets every frame in colour, skipped ones too."""
        env = self._paced_env(settings, on_frame)
        if settings.sticky:
            env = wrappers.StickyActions(env, settings.sticky)
        if shows_images(env) and len(env.observation_space.shape or ()) == 2:
            env = wrappers.Resize(env, settings.frame_size)
            if settings.noise:
                env = NOISES[settings.noise_kind](env, settings.noise)
            env = wrappers.FrameStack(env, settings.frame_stack)
        elif settings.noise:
            raise InputError(f"--noise needs images, and {self.id} has none")
        if settings.episode_steps:
            env = gym.wrappers.TimeLimit(env, settings.episode_steps)
        inner = own_wrappers(env, bool(settings.inner_wrapper))
        env = EpisodeTotals(env, self.facts, inner[0].game if inner else None)
        env = wrapped(self._with_reward(env, settings), settings, "wrapper")
        if settings.wrapper:
            with parts.named_in_errors("wrapper", settings.wrapper):
                env = adapted(env, "its environment", settings.float_images)
        if settings.wrapper or settings.inner_wrapper:
            env = ShapedReturn(env)
        env = CoverageTally(env)
        return gym.wrappers.TransformReward(env, _nothing) if settings.reward == "none" else env

    def scored_env(self, settings: _Settings, on_frame: FrameListener | None = None) -> gym.Env:
        """Return `make_env`'s, in which only the game ends an episode, and no user's wrapper."""
        env = self.make_env(settings, on_frame)
        for wrapper in own_wrappers(env, bool(settings.wrapper) + bool(settings.inner_wrapper)):
            wrapper.leave_ends_to_the_game()
        return env

    def games_at_once(self, settings: _Settings) -> int:
        """Return how many are worth their memory and their start, for scoring."""
        return 10

    def batch(self, settings: _Settings, size: int) -> Batch:
        """Return games that play just as `scored_env`'s do."""
        envs = [self.scored_env(settings) for _ in range(size)]
        return EnvBatch(envs, self._scoring_threads(settings))

    def training_batch(self, settings: _Settings, size: int) -> Batch:
        """Return games with whatever helps learning, but would falsify a score."""
        return EnvBatch([self.make_env(settings) for _ in range(size)])

    def view_of(self, env: gym.Env) -> Rectangle | None:
        """Return where on the screen the agent's picture lies, unless it is all of it."""
        return None

    def _scoring_threads(self, settings: _Settings) -> int:
        """Only a slow game repays the hand-over to other threads."""
        return 0

    def _with_reward(self, env: gym.Env, settings: _Settings) -> gym.Env:
        return env


def with_inner_wrapper(env: gym.Env, settings: GameSettings) -> gym.Env:
    """For a game of ours, which needs no adapting unless the user has wrapped it."""
    if not settings.inner_wrapper:
        return env
    env = wrapped(env, settings, "inner_wrapper")
    with parts.named_in_errors("inner_wrapper", settings.inner_wrapper):
        return adapted(env, "its environment", settings.float_images)


def console_paced(console: gym.Env, settings: GameSettings) -> gym.Env:
    """A console starts the same way each time, and its action 0 presses nothing."""
    env = wrappers.NoopStart(console, settings.noops) if settings.noops else console
    return wrappers.FrameSkip(env, settings.frame_skip)


def _nothing(reward: Any) -> float:
    return 0.0
