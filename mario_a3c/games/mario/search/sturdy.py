"""Checks whether a route wins."""

import contextlib

from mario_a3c.games.mario import ram as game
from mario_a3c.games.mario.env import MarioEnv
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.wrappers.actions import button_bytes


def play_route(route: Route, wait: int, emulator: str = "builtin") -> tuple[bool, int]:
    """Return whether the route wins after this wait, and the last step that gained ground."""
    buttons, last_gain = button_bytes(route.action_set), 0
    with contextlib.closing(MarioEnv(route.level, emulator)) as mario:
        mario.start_after(wait)
        for step, action in enumerate(route.actions):
            if any(mario.play(buttons[action], route.frame_skip)[1:]):
                break
            if mario.referee.frames_without_progress < route.frame_skip:
                last_gain = step
        return game.at_goal(mario.nes.ram), last_gain
