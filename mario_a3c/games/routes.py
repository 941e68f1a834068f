"""A route: button presses that replay one episode exactly."""

from typing import NamedTuple


class Route(NamedTuple):
    env: str  # the game's id
    action_set: str  # a name in `ACTION_SETS`
    frame_skip: int  # the frames in a step
    actions: bytes  # an index into the action set for each step
    waits: tuple[int, ...] = (0,)  # idle frames before the first step. Only waits[0] is played
