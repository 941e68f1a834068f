"""A route: button presses that replay one episode exactly."""

from typing import NamedTuple

from mario_a3c.games import rom_files
from mario_a3c.wrappers.actions import EVERY_PRESS, button_bytes


def fullest_action_set(env: str) -> str:
    """Return the set that has every press which anyone can make in the game with this id."""
    is_any_rom = rom_files.is_id(env) or env in rom_files.INSTALLED
    return EVERY_PRESS if is_any_rom else "paper"


class Route(NamedTuple):
    env: str  # the game's id
    action_set: str  # a name in `ACTION_SETS`
    frame_skip: int  # the frames in a step
    actions: bytes  # an index into the action set for each step
    waits: tuple[int, ...] = (0,)  # idle frames before the first step. Only waits[0] is played
    is_journey: bool = False  # pieced together from many tries, by going back to saved states

    @classmethod
    def of_presses(cls, env: str, presses: bytes) -> "Route":
        """Return the route that holds each of these bytes of buttons for one frame."""
        action_set = fullest_action_set(env)
        action_of = {buttons: action for action, buttons in enumerate(button_bytes(action_set))}
        return cls(env, action_set, 1, bytes(action_of[buttons] for buttons in presses))
