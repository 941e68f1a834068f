"""Any NES game, as a Game."""

import dataclasses
import re

import gymnasium as gym

from mario_a3c import wrappers
from mario_a3c.errors import InputError
from mario_a3c.games import rom_files
from mario_a3c.games.batch import Batch
from mario_a3c.games.episodes import ROM_FACTS
from mario_a3c.games.filming import FrameListener
from mario_a3c.games.game import Game, with_action_set, with_inner_wrapper
from mario_a3c.games.noisy import NoisyBatch
from mario_a3c.games.saved_states import SavedStates
from mario_a3c.games.spaces import Spaces
from mario_a3c.settings.groups.mario import STICKY_FRAMES, MarioSettings
from mario_a3c.wrappers.actions import GENERAL, parse_presses

# The length of an episode, unless `episode_steps` gives another: 100 seconds at 60 Hz.
EPISODE_FRAMES = 6000

_STAGE_OF_A_SEQUEL = re.compile(r"(SuperMarioBros(?:2USA|3))-\d+-\d+-v0")


class RomGame(Game[MarioSettings]):
    """A ROM's file, the id that stands for one, or one of the installed sequels.

    Nothing is known of it, so it pays nothing and nobody dies in it. Like Mario, it can be played
    in two ways that give the same bytes: `make_env` is wrappers, and `batch` is compiled code.
    """

    facts = ROM_FACTS
    protocol = {**Game.protocol, "sticky_frames": STICKY_FRAMES}  # noqa: RUF012
    reads = ("emulator", "actions", "noops", "sticky_frames", "lead_in")
    has_buttons = True
    is_unknown = True
    is_self_registering = True

    def __init__(self, env_id: str) -> None:
        if stage := _STAGE_OF_A_SEQUEL.fullmatch(env_id):
            raise InputError(f"{env_id} is gone: the game starts at power-on, as {stage[1]}-v0")
        super().__init__(rom_files.open_file(env_id) if rom_files.is_file_name(env_id) else env_id)
        if rom_files.is_id(self.id):
            self.short_id = rom_files.name_of(self.id)
            self.rules_note = (
                f"{self.short_id} is not Super Mario Bros., so it has no reward and no deaths, "
                "and is scored by the places reached."
            )

    @classmethod
    def claims(cls, env_id: str) -> bool:
        is_installed = env_id in rom_files.INSTALLED or _STAGE_OF_A_SEQUEL.fullmatch(env_id)
        return bool(is_installed) or rom_files.is_file_name(env_id) or rom_files.is_id(env_id)

    def saved_states(self, settings: MarioSettings) -> SavedStates:
        from mario_a3c.games.roms.saved_states import RomStates  # which imports Numba

        return RomStates(self.id)

    def check(self, settings: MarioSettings) -> None:
        super().check(settings)
        try:
            parse_presses(settings.lead_in)
        except ValueError as error:
            raise InputError(f"lead_in: {error}") from None
        rom_files.check_playable(self.id, settings.emulator)

    def spaces(self, settings: MarioSettings) -> Spaces:
        """This also compiles what the workers will need, before they are timed."""
        spaces = super().spaces(settings)
        if not _has_wrappers(settings):
            self.batch(settings, 1)
        return spaces

    def make_env(self, settings: MarioSettings, on_frame: FrameListener | None = None) -> gym.Env:
        return super().make_env(_completed(settings), on_frame)

    def batch(self, settings: MarioSettings, size: int) -> Batch:
        if _has_wrappers(settings):
            return super().batch(settings, size)
        from mario_a3c.games.roms.batch import RomBatch  # which imports Numba

        games = RomBatch(rom_files.look_up(self.id), _completed(settings), size)
        return NoisyBatch(games, games.generator, settings) if settings.noise else games

    def training_batch(self, settings: MarioSettings, size: int) -> Batch:
        if _has_wrappers(settings):
            return super().training_batch(settings, size)
        return self.batch(settings, size)

    def _paced_env(self, settings: MarioSettings, on_frame: FrameListener | None) -> gym.Env:
        from mario_a3c.games.roms.env import RomEnv  # which imports Numba

        console = RomEnv(
            rom_files.look_up(self.id),
            lead_in=parse_presses(settings.lead_in),
            noops=settings.noops,
            sticky_frames=settings.sticky_frames,
            in_colour=bool(settings.inner_wrapper),
            on_frame=on_frame,
        )
        env = wrappers.FrameSkip(with_inner_wrapper(console, settings), settings.frame_skip)
        return with_action_set(env, settings.actions)


def _completed(settings: MarioSettings) -> MarioSettings:
    """Give episodes an end, and the player a Start button, where the settings have none."""
    return dataclasses.replace(
        settings,
        episode_steps=settings.episode_steps or EPISODE_FRAMES // settings.frame_skip,
        actions=settings.actions if settings.can_pass_a_title else GENERAL,
    )


def _has_wrappers(settings: MarioSettings) -> bool:
    return bool(settings.wrapper or settings.inner_wrapper)
