"""The kinds of observation: what each is made from, and its shape."""

from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.screen import SCREEN_SHAPE
from mario_a3c.mario.views import tiles
from mario_a3c.settings.groups.mario import MarioSettings

# What `MarioEnv` itself can show. All are uint8.
VIEW_SHAPES = {"gray": SCREEN_SHAPE, "rgb": (*SCREEN_SHAPE, 3), "ram": (ram.SIZE,)}

# The view that each `--observation` is made from. Only Mario-v0 offers the last two.
VIEW_OF = {"pixels": "gray", "closeup": "rgb", "tiles": "ram", "ram": "ram", "rgb": "rgb"}


def observation_shape(settings: MarioSettings) -> tuple[int, ...]:
    """Return the shape of what the agent is given, after all preprocessing."""
    if settings.observation == "tiles":
        return tiles.SHAPE
    if settings.observation in VIEW_SHAPES:
        return VIEW_SHAPES[settings.observation]
    return settings.frame_shape
