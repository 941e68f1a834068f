"""A route: button presses that replay one episode exactly."""

from typing import NamedTuple

from mario_a3c.wrappers.actions import button_bytes

_EVERY_PRESS = "paper"  # the action set that holds every other
_ACTION_OF = {buttons: action for action, buttons in enumerate(button_bytes(_EVERY_PRESS))}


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
        return cls(env, _EVERY_PRESS, 1, bytes(_ACTION_OF[buttons] for buttons in presses))
