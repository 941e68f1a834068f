"""Checks a route by playing it."""

import contextlib

from mario_a3c.games.routes import Route
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import parse_levels
from mario_a3c.wrappers.actions import button_bytes


def wins(route: Route, emulator: str = "builtin") -> bool:
    """Whether the route ends at the flag or the axe."""
    buttons = button_bytes(route.action_set)
    with contextlib.closing(MarioEnv(parse_levels(route.env), emulator)) as mario:
        mario.reset(options={"wait": route.waits[0]})
        for action in route.actions:
            mario.play(buttons[action], route.frame_skip)
            if not mario.is_running:
                break
        return ram.at_goal(mario.nes.ram)
