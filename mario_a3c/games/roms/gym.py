"""NES-v0, for `gym.make`."""

import os
from typing import Any

import gymnasium as gym

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.games import rom_files
from mario_a3c.games.roms.game import RomGame
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.settings.table import merged
from mario_a3c.wrappers.actions import GENERAL

_KEYWORDS = (
    *("actions", "frame_skip", "frame_size", "frame_stack"),
    *("noops", "sticky_frames", "episode_steps", "lead_in"),
)


def make_nes(
    rom: str | os.PathLike[str] | None = None, render_mode: str | None = None, **keywords: Any
) -> gym.Env:
    """Return a ROM's game with the usual preprocessing. docs/roms.md lists the keywords."""
    if rom is None:
        raise InputError("NES-v0 needs a ROM, as in gym.make('NES-v0', rom='game.nes')")
    if render_mode not in (None, "rgb_array"):
        raise InputError(f"render_mode must be rgb_array or None, not {render_mode!r}")
    for name in keywords.keys() - _KEYWORDS:
        raise InputError(f"NES-v0 has no keyword {name!r}{nearest_hint(name, _KEYWORDS)}")
    rom = os.fspath(rom)
    game = RomGame(rom if RomGame.claims(rom) else rom_files.open_file(rom))
    settings = MarioSettings(**merged({"env": game.id, "actions": GENERAL}, keywords))
    game.check(settings)
    if not settings.can_pass_a_title:
        raise InputError(f"the actions {settings.actions} have no Start, so they need a lead_in")
    env = game.make_env(settings)
    env.unwrapped.render_mode = render_mode
    return env


make_nes.metadata = {"render_modes": ["rgb_array"]}  # type: ignore[attr-defined]
