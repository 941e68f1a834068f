"""The kinds of observation. To add one, write its wrapper and give it a row in `KINDS`.

Then offer its name in the `observation` setting, in `settings/groups/mario.py`. It runs on the
plain wrappers, unless `batch/records.py` lists it among those that the compiled batch can make.

A wrapper that shows only a part of the screen should have a method `screen_area`, like
`Closeup`'s, so that a film draws its saliency in the right place.
"""

from collections.abc import Callable
from typing import NamedTuple

import gymnasium as gym

from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import SCREEN_SHAPE, STATUS_BAR_HEIGHT
from mario_a3c.mario.views import tiles
from mario_a3c.settings.groups.mario import MarioSettings
from mario_a3c.wrappers.closeup import Closeup
from mario_a3c.wrappers.images import Crop

# What `MarioEnv` itself can show. All are uint8.
VIEW_SHAPES = {"gray": SCREEN_SHAPE, "rgb": (*SCREEN_SHAPE, 3), "ram": (ram.SIZE,)}


class Kind(NamedTuple):
    """One choice of `--observation`."""

    view: str  # the one of `VIEW_SHAPES` that it is made from
    wrapper: Callable[[gym.Env], gym.Env] | None = None  # which makes it from that view
    # With no shape, it is a gray picture [H, W], which `Game.make_env` then resizes and stacks.
    shape: tuple[int, ...] | None = None


def _without_status_bar(env: gym.Env) -> gym.Env:
    """The bar shows the score, and its clock would make every frame look new."""
    is_whole_screen = env.observation_space.shape == SCREEN_SHAPE  # a user's wrapper may crop it
    return Crop(env, top=STATUS_BAR_HEIGHT) if is_whole_screen else env


def _as_tiles(env: gym.Env) -> gym.Env:
    from mario_a3c.mario.views.tiles.view import TileView  # which imports Numba

    return TileView(env)


KINDS = {
    "pixels": Kind("gray", _without_status_bar),
    "closeup": Kind("rgb", Closeup),
    "tiles": Kind("ram", _as_tiles, tiles.SHAPE),
    # Only Mario-v0 offers these two.
    "ram": Kind("ram", shape=VIEW_SHAPES["ram"]),
    "rgb": Kind("rgb", shape=VIEW_SHAPES["rgb"]),
}


def observation_shape(settings: MarioSettings) -> tuple[int, ...]:
    """Return the shape of what the agent is given, after all preprocessing."""
    return KINDS[settings.observation].shape or settings.frame_shape
