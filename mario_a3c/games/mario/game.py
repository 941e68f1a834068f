"""Super Mario Bros. and Lost Levels, as a Game."""

from collections.abc import Mapping, Sequence

import gymnasium as gym

from mario_a3c import wrappers
from mario_a3c.games.batch import Batch
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, console_paced
from mario_a3c.games.mario import nes
from mario_a3c.games.mario.curriculum import Curriculum
from mario_a3c.games.mario.env import STATUS_BAR_HEIGHT, MarioEnv, SavedState
from mario_a3c.games.mario.incentives import ExactStart, FlagReward, StallLimit
from mario_a3c.games.mario.stages import Level, parse_levels, short_id
from mario_a3c.games.settings import GameSettings
from mario_a3c.games.spaces import Spaces

CLOSING_FRAMES = 90  # shown after the fall or the flag


class MarioGame(Game):
    rewards = ("game", "flag", "none")

    def __init__(self, env_id: str) -> None:
        self.levels = parse_levels(env_id)
        self.short_id = short_id(self.levels)
        self.id = self.levels[0].id if len(self.levels) == 1 else self.short_id
        self.is_whole_game = self.levels[0].whole_game
        self.reads = () if self.is_whole_game else ("rewind_starts",)
        self.head_starts: Mapping[Level, Sequence[SavedState]] = {}  # for `route_starts`

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return bool(parse_levels(env_id))

    @property
    def stages(self) -> Mapping[str, Game]:
        several = self.levels if len(self.levels) > 1 else ()
        return {level.name: MarioGame(level.id) for level in several}

    def spaces(self, settings: GameSettings) -> Spaces:
        if settings.wrapper:
            return super().spaces(settings)
        nes.check_available(settings.emulator)  # booting a console would only delay a refusal
        names = wrappers.ACTION_SETS[settings.actions]
        return Spaces(settings.frame_shape, len(names), action_names=names)

    def training_batch(self, settings: GameSettings, size: int) -> Batch:
        games = super().training_batch(settings, size)
        if self.stages or settings.route_starts or settings.rewind_starts:
            return Curriculum(games, settings, self.levels, self.head_starts)
        return games

    def play_out(self, env: gym.Env) -> bool:
        env.get_wrapper_attr("play_on")(CLOSING_FRAMES)
        return env.get_wrapper_attr("has_next_life")

    def _paced_env(self, settings: GameSettings, on_frame: FrameListener | None) -> gym.Env:
        mario = MarioEnv(self.levels, settings.emulator, on_frame)
        env: gym.Env = ExactStart(console_paced(mario, settings))
        # A cut for stalling reveals Mario's position, so only game reward may use it.
        if settings.reward == "game" and settings.stall_steps:
            env = StallLimit(env, settings.stall_steps * settings.frame_skip)
        # The status bar shows the score, and its clock would make every frame look new.
        return wrappers.Crop(wrappers.ActionSet(env, settings.actions), top=STATUS_BAR_HEIGHT)

    def _paid(self, env: gym.Env, settings: GameSettings) -> gym.Env:
        return FlagReward(env) if settings.reward == "flag" else env
