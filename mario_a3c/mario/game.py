"""Super Mario Bros. and Lost Levels, as a Game."""

import copy
import functools
from collections.abc import Collection, Mapping

import gymnasium as gym
import numpy as np

from mario_a3c import nes, wrappers
from mario_a3c.errors import InputError
from mario_a3c.games import rom_files
from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import Episode
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, Rectangle, with_action_set, with_inner_wrapper
from mario_a3c.games.maps import StageMap, Tracker
from mario_a3c.games.noisy import NoisyBatch
from mario_a3c.games.own_wrappers import wrapped
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.machine import usable_cores
from mario_a3c.mario.batch import records
from mario_a3c.mario.coaching.curriculum import Curriculum
from mario_a3c.mario.coaching.shaping import RewardShaping
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.lives import WholeGames
from mario_a3c.mario.pictures.panorama import MarioMap
from mario_a3c.mario.pictures.scenes import MarioTracker
from mario_a3c.mario.rules.screen import SCREEN_SHAPE, STATUS_BAR_HEIGHT
from mario_a3c.mario.saved_states import MarioStates
from mario_a3c.mario.stages.levels import (
    ANY_GENERATED,
    GENERATED,
    LOST_STAGES,
    STAGES,
    TRAINING_SEEDS,
    Level,
    parse_levels,
    short_id,
    stage_grid,
)
from mario_a3c.mario.stages.pool import DRAWN_GROUP, StagePool, grouped_drawings
from mario_a3c.mario.views.kinds import KINDS, observation_shape
from mario_a3c.mario.wrappers import FlagReward, StallLimit, refuse_start, stall_frames
from mario_a3c.settings.groups.mario import (
    COACHING_SETTINGS,
    SHAPING_SETTINGS,
    STICKY_FRAMES,
    MarioSettings,
)


class MarioGame(Game[MarioSettings]):
    """One stage, a list of stages or the whole game.

    It can be played in two ways, which give the same bytes: `make_env` is a chain of wrappers over
    `MarioEnv`, and `batch` is compiled code, which is used whenever the settings allow.
    """

    protocol = {**Game.protocol, "sticky_frames": STICKY_FRAMES}  # noqa: RUF012
    has_buttons = True
    has_tiles = True
    has_positions = True
    is_quick = True
    default_agent = "player"
    rewards = ("game", "flag", "none")

    def __init__(self, env_id: str) -> None:
        self.levels = parse_levels(env_id)
        self.pool = StagePool.of(self.levels)
        self.short_id = short_id(self.levels)
        self.id = self.levels[0].id if len(self.levels) == 1 else self.short_id
        self.is_whole_game = self.levels[0].whole_game
        if self.levels[0].own_rom:
            self.rules_note = (
                f"{self.levels[0].title} keeps the memory of Super Mario Bros., "
                "so it has Mario's rules and scores."
            )
        self.reads = ("emulator", "actions", "noops", "sticky_frames", "observation", "stall_steps")
        if not self.is_whole_game:
            self.reads += COACHING_SETTINGS

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return bool(parse_levels(env_id))

    @property
    def stages(self) -> Mapping[str, Game]:
        if len(self.levels) == 1:
            return {}
        return {self.pool.key(level): self._only(level) for level in self.levels}

    def _only(self, level: Level) -> "MarioGame":
        game = MarioGame(level.id)
        game.pool = self.pool._replace(levels=game.levels)
        game.entry = {"level": level}
        return game

    @property
    def map(self) -> StageMap | None:
        has_one_start = len(self.levels) == 1 and ANY_GENERATED not in self.levels
        return MarioMap(self.levels[0]) if has_one_start else None

    def tracker(self, env: gym.Env) -> Tracker | None:
        mario = env.unwrapped
        return MarioTracker(mario) if isinstance(mario, MarioEnv) else None

    def saved_states(self, settings: MarioSettings) -> SavedStates | None:
        """A state of nes-py holds addresses, so it means nothing to another process."""
        return MarioStates(self.pool) if settings.emulator == "builtin" else None

    def stage_of_place(self, place: str) -> str | None:
        """A glitch can lead to a world that the game does not have, and that is no stage."""
        name = place.partition("/")[0]
        return name if self.is_whole_game and name in self._stage_names else None

    @functools.cached_property
    def _stage_names(self) -> set[str]:
        return {level.name for level in (LOST_STAGES if self.levels[0].lost_levels else STAGES)}

    def stage_grid(self, names: Collection[str]) -> list[list[str]]:
        return stage_grid(names)

    def with_lives(self, games: Batch, lives: int) -> Batch:
        return WholeGames(games, lives)

    def with_tiles(self, games: Batch) -> tuple[Batch, np.ndarray]:
        from mario_a3c.mario.views.tiles.view import TilesBeside  # which imports Numba

        beside = TilesBeside(games)
        return beside, beside.tiles

    def stage_of(self, episode: Episode) -> str:
        return self._logged_as.get(episode["stage"], GENERATED)

    @functools.cached_property
    def _logged_as(self) -> dict[str, str]:
        """Many drawn stages share a name, or each would add columns to every row of the log."""
        names = {key: key for key in map(self.pool.key, self.levels)}
        return names | {level.name: DRAWN_GROUP for level in grouped_drawings(self.levels)}

    def for_validation(self) -> "MarioGame":
        game = copy.copy(self)
        game.pool = self.pool._replace(seeds=TRAINING_SEEDS)
        return game

    def check(self, settings: MarioSettings) -> None:
        super().check(settings)
        refuse_start(settings.actions)
        if self.levels[0].own_rom:
            rom_files.check_playable(self.levels[0].own_rom, settings.emulator)
        if settings.noise and KINDS[settings.observation].shape:
            pictures = " or ".join(name for name, kind in KINDS.items() if not kind.shape)
            raise InputError(f"--noise needs --observation {pictures}, not {settings.observation}")

    def spaces(self, settings: MarioSettings) -> Spaces:
        is_known = settings.observation in records.OBSERVATIONS
        if settings.wrapper or settings.inner_wrapper or not is_known:
            return super().spaces(settings)
        nes.check_available(settings.emulator)  # booting a console would only delay a refusal
        names = wrappers.ACTION_SETS[settings.actions]
        planes = settings.observation == "tiles"
        return Spaces(observation_shape(settings), len(names), action_names=names, planes=planes)

    def games_at_once(self, settings: MarioSettings) -> int:
        return super().games_at_once(settings) if _needs_wrappers(settings) else 64

    def batch(self, settings: MarioSettings, size: int) -> Batch:
        if _needs_wrappers(settings):
            return super().batch(settings, size)
        from mario_a3c.mario.batch.games import MarioBatch  # which imports Numba

        games = MarioBatch(self.pool, settings, size)
        return NoisyBatch(games, games.generator, settings) if settings.noise else games

    def training_batch(self, settings: MarioSettings, size: int) -> Batch:
        unscored = self.for_validation()
        make = Game.training_batch if _needs_wrappers(settings) else MarioGame.batch
        games = make(unscored, settings, size)
        if any(getattr(settings, name) for name in SHAPING_SETTINGS):
            games = RewardShaping(games, settings)
        if len(self.levels) > 1 or any(getattr(settings, name) for name in COACHING_SETTINGS):
            return Curriculum(games, settings, self.levels)
        return games

    def view_of(self, env: gym.Env) -> Rectangle:
        if env.has_wrapper_attr("screen_area"):
            return env.get_wrapper_attr("screen_area")()
        height, width = SCREEN_SHAPE
        return 0, STATUS_BAR_HEIGHT, width, height - STATUS_BAR_HEIGHT

    def _paced_env(self, settings: MarioSettings, on_frame: FrameListener | None) -> gym.Env:
        if settings.emulator == "builtin":
            from mario_a3c.mario.batch.first_start import compile_once  # which imports Numba

            compile_once(self.levels[0])
        kind = KINDS[settings.observation]
        view = kind.view
        if settings.inner_wrapper and view == "gray":
            view = "rgb"  # a user's wrapper gets the screen in colour
        mario = MarioEnv(
            self.pool, settings.emulator, on_frame, settings.sticky_frames, view, settings.noops
        )
        env: gym.Env = wrappers.FrameSkip(_with_inner_wrapper(mario, settings), settings.frame_skip)
        if stall_frames(settings):
            env = StallLimit(env, stall_frames(settings))
        env = with_action_set(env, settings.actions)
        return kind.wrapper(env) if kind.wrapper else env

    def _scoring_threads(self, settings: MarioSettings) -> int:
        return usable_cores() if settings.emulator == "nes-py" else 0

    def _with_reward(self, env: gym.Env, settings: MarioSettings) -> gym.Env:
        return FlagReward(env) if settings.reward == "flag" else env


def _with_inner_wrapper(mario: MarioEnv, settings: MarioSettings) -> gym.Env:
    if KINDS[settings.observation].view == "gray":
        return with_inner_wrapper(mario, settings)
    env = wrapped(mario, settings, "inner_wrapper")
    if env.observation_space != mario.observation_space:
        raise InputError(
            f"--observation {settings.observation} is made from {mario.observation_space}, so "
            "the inner wrapper must leave that space as it is"
        )
    return env


def _needs_wrappers(settings: MarioSettings) -> bool:
    """Whether the settings ask for something that the compiled batch cannot do."""
    return (
        settings.emulator != "builtin"
        or settings.observation not in records.OBSERVATIONS
        or bool(settings.wrapper or settings.inner_wrapper)
    )
