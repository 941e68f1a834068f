"""A route: the buttons that take Mario through one stage."""

from typing import NamedTuple

from mario_a3c.games.mario.stages import Level


class Route(NamedTuple):
    level: Level
    action_set: str
    frame_skip: int
    actions: bytes  # an index into the action set for each step
    waits: tuple[int, ...] = (0,)  # idle frames before the first step; the first of these is used
