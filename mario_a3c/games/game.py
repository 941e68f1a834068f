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
from mario_a3c.games import rom_files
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
    """One `--env`. A subclass is a family of them, and is listed in `families.py`.

    A family must write two methods, `claims` and `_paced_env`. With those alone its games can be
    trained on, scored and filmed. All else here has a default, and is grouped by what it adds.
    """

    # What the family's episodes and settings are like.
    facts: Mapping[str, type] = MARIO_FACTS  # the keys of an episode's last `info` that are logged
    protocol: Mapping[str, Any] = {"noops": 30}  # the settings under which an agent is scored
    reads: tuple[str, ...] = ()  # which it reads, of the settings that only some families do
    rewards: tuple[str, ...] = ("game", "none")  # the choices of `--reward` that it has
    default_agent = ""  # the shipped agent that plays it, unless one is named after it
    rules_note = ""  # for a user's ROM, a sentence that says whose rules it was given

    # What it can do.
    has_buttons = False  # it has an NES's pad, so a person can play, and the buttons can slip
    has_positions = False  # it has a `tracker`, and its episodes have a distance
    has_tiles = False  # it has `with_tiles`, so a teacher that sees tiles can watch it
    is_whole_game = False  # it goes from stage to stage, and has `with_lives` and `stage_of_place`
    is_unknown = False  # we know only its picture, so it pays nothing and is scored by places
    is_quick = False  # with no user's wrapper, a few dozen episodes take about a second
    is_self_registering = False  # another process finds the id without being sent its spec

    # Only in a game from another's `stages`: the reset options that make that other start here.
    entry: Options = None

    def __init__(self, env_id: str) -> None:
        self.id = env_id  # as it is stored, such as SuperMarioBros-1-1-v0
        self.short_id = env_id  # as it is shown, such as 1-1

    def has_id(self, stored: str) -> bool:
        """Return whether a stored id means this game. A ROM's file may have been renamed."""
        return rom_files.without_name(stored) == rom_files.without_name(self.id)

    # What every family writes.

    @classmethod
    @abc.abstractmethod
    def claims(cls, env_id: str) -> bool:
        """Return whether the id is of this family."""

    @abc.abstractmethod
    def _paced_env(self, settings: _Settings, on_frame: FrameListener | None) -> gym.Env:
        """Return the game with the agent's actions, in which one step is one of its decisions.

        It shows gray images [H, W], planes [H, W, C] or vectors. `make_env` does the rest.
        """

    # For a game that has several stages.

    @property
    def stages(self) -> Mapping[str, "Game"]:
        """If the id is a list of stages, a game for each, by name. They are scored apart."""
        return {}

    def stage_of(self, episode: Episode) -> str:
        """Return the name under which a run's log counts this episode."""
        return episode["stage"]

    def stage_grid(self, names: Collection[str]) -> list[list[str]]:
        """Lay these stages out in rows, for a table. A gap is empty text."""
        return [[name] for name in names]

    def for_validation(self) -> "Game":
        """Return the game to pick the best weights on, with no stage that is kept for scoring."""
        return self

    def stage_of_place(self, place: str) -> str | None:
        """Return the stage that a place in its `Coverage` is part of, if it `is_whole_game`."""
        return None

    def with_lives(self, games: Batch, lives: int) -> Batch:
        """Return games in which one episode lasts for so many lives, if it `is_whole_game`."""
        raise NotImplementedError

    # For a watcher: windows, films and reports.

    @property
    def map(self) -> StageMap | None:
        """The map of its stage, if every episode is in the same one and it can be drawn."""
        return None

    def tracker(self, env: gym.Env) -> Tracker | None:
        """Return what follows the player in `env`, from `make_env`, if it `has_positions`."""
        return None

    def view_of(self, env: gym.Env) -> Rectangle | None:
        """Return the part of the screen that the agent now sees, or None for all of it."""
        return None

    # For the archive, and for teachers.

    def saved_states(self, settings: _Settings) -> SavedStates | None:
        """Return how to store its states, if an episode can start from one. See `Batch.reset`."""
        return None

    def with_tiles(self, games: Batch) -> tuple[Batch, np.ndarray]:
        """Return the games, and a live array [B, ...] of their tiles, if it `has_tiles`."""
        raise NotImplementedError

    # Building and checking it. Most families leave these as they are.

    def check(self, settings: _Settings) -> None:
        """Raise an `InputError` if the settings ask for something that this game lacks."""
        if settings.reward not in self.rewards:
            raise InputError(f"--reward flag needs a Super Mario Bros. stage, not {self.id}")
        for field in dataclasses.fields(settings):
            is_for = field.metadata["needs"]
            is_changed = getattr(settings, field.name) != field.default
            if is_for and is_changed and field.name not in self.reads:
                raise InputError(f"{field.name} is for {is_for}, not {self.id}")
        if settings.noise_kind != GameSettings.noise_kind and not settings.noise:
            raise InputError("--noise-kind needs --noise, such as --noise 0.4")

    def spaces(self, settings: _Settings) -> Spaces:
        """Return what the agent sees and can do. A step is played, so a broken game fails here."""
        if settings.wrapper and settings.inner_wrapper:
            # The inner one is tried alone first, so that an error names the right wrapper.
            self.spaces(dataclasses.replace(settings, wrapper=""))
        kind = "wrapper" if settings.wrapper else "inner_wrapper"
        with seeded_globals(0), contextlib.closing(self.make_env(settings)) as env:
            with parts.named_in_errors(kind, getattr(settings, kind)):
                env.reset(seed=0)
                action_shape = env.action_space.shape
                env.step(np.zeros(action_shape, np.float32) if action_shape else 0)
            return Spaces.of(env)

    def make_env(self, settings: _Settings, on_frame: FrameListener | None = None) -> gym.Env:
        """Return one environment, with all the preprocessing that training, scores and films share.

        Images come out as uint8 [frame_size, frame_size, frame_stack]. `on_frame` is given every
        frame in colour, the skipped ones too.
        """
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
        """Like `make_env`, but a user's wrapper cannot end an episode, and so change a score."""
        env = self.make_env(settings, on_frame)
        for wrapper in own_wrappers(env, bool(settings.wrapper) + bool(settings.inner_wrapper)):
            wrapper.leave_ends_to_the_game()
        return env

    def games_at_once(self, settings: _Settings) -> int:
        """Return how many games to score side by side. Each costs memory, and time to start."""
        return 10

    def batch(self, settings: _Settings, size: int) -> Batch:
        """Return `size` games for scoring, each of which plays just as `scored_env` does."""
        envs = [self.scored_env(settings) for _ in range(size)]
        return EnvBatch(envs, self._scoring_threads(settings))

    def training_batch(self, settings: _Settings, size: int) -> Batch:
        """Return `size` games for training. They may give help that a score must not have."""
        return EnvBatch([self.make_env(settings) for _ in range(size)])

    def _scoring_threads(self, settings: _Settings) -> int:
        """Return how many threads step a scored batch. Only a slow game gains from any."""
        return 0

    def _with_reward(self, env: gym.Env, settings: _Settings) -> gym.Env:
        """Apply a choice of `rewards` other than "game" and "none"."""
        return env


def with_inner_wrapper(env: gym.Env, settings: GameSettings) -> gym.Env:
    """Put the user's inner wrapper, if any, on a built-in game, and adapt what comes out of it."""
    if not settings.inner_wrapper:
        return env
    env = wrapped(env, settings, "inner_wrapper")
    with parts.named_in_errors("inner_wrapper", settings.inner_wrapper):
        return adapted(env, "its environment", settings.float_images)


def with_action_set(env: gym.Env, actions: str) -> gym.Env:
    """Offer the named actions, unless a user's inner wrapper has already chosen some."""
    has_every_press = env.action_space == gym.spaces.Discrete(256)
    return wrappers.ActionSet(env, actions) if has_every_press else env


def console_paced(console: gym.Env, settings: GameSettings) -> gym.Env:
    """Add a random wait at the start, since a console always starts alike, and skip frames."""
    env = wrappers.NoopStart(console, settings.noops) if settings.noops else console
    return wrappers.FrameSkip(env, settings.frame_skip)


def _nothing(reward: Any) -> float:
    return 0.0
