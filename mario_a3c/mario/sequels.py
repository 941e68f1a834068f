"""Super Mario Bros. 2 (USA) and 3, which run on nes-py under their package's own rules."""

import importlib
import re

import gymnasium as gym

from mario_a3c import nes, wrappers
from mario_a3c.errors import InputError
from mario_a3c.games import registry
from mario_a3c.games.filming import FrameListener, FrameTap
from mario_a3c.games.game import Game, console_paced, with_inner_wrapper
from mario_a3c.machine import usable_cores
from mario_a3c.mario.wrappers import with_action_set
from mario_a3c.settings.groups.mario import STICKY_FRAMES, MarioSettings

# Frames: five minutes. Super Mario Bros. 2 (USA) has no clock, and standing still is safe.
LONGEST_EPISODE = 18_000


class SequelGame(Game[MarioSettings]):
    protocol = {**Game.protocol, "sticky_frames": STICKY_FRAMES}  # noqa: RUF012
    emulator, has_buttons = "nes-py", True
    reads = ("emulator", "actions", "noops", "sticky_frames")

    @classmethod
    def claims(cls, env_id: str) -> bool:
        return re.fullmatch(r"SuperMarioBros(2USA|3)(-\d+-\d+)?-v0", env_id) is not None

    def _scoring_threads(self, settings: MarioSettings) -> int:
        return usable_cores()

    def _paced_env(self, settings: MarioSettings, on_frame: FrameListener | None) -> gym.Env:
        if settings.emulator != "nes-py":
            raise InputError(f"the built-in console cannot run {self.id}; add --emulator nes-py")
        nes.check_available("nes-py")
        importlib.import_module("gym_super_mario_bros")
        env = registry.make(registry.find_spec(self.id), max_episode_steps=LONGEST_EPISODE)
        env = FrameTap(env, on_frame) if on_frame else env
        env = (
            with_inner_wrapper(env, settings) if settings.inner_wrapper else wrappers.Grayscale(env)
        )
        if settings.sticky_frames:
            env = wrappers.StickyActions(env, settings.sticky_frames)
        return with_action_set(console_paced(env, settings), settings.actions)
