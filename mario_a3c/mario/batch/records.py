"""The NumPy records through which Python and the compiled batch share their state."""

import ctypes
import dataclasses
from array import array
from typing import Any

import numpy as np

from mario_a3c.games.batch import MOST_PRESSES
from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import Referee

# Compiled code knows these settings by their index here. Any other observation runs on wrappers.
OBSERVATIONS = ("pixels", "closeup", "tiles", "ram", "rgb")
REWARDS = ("game", "flag", "none")

NO_ACTION = -1

# The settings, which all games of a batch share.
PLAN = np.dtype(
    [
        ("observation", np.int64),
        ("reward", np.int64),
        ("frame_skip", np.int64),
        ("actions", np.int64),  # how many there are
        ("stall_frames", np.int64),  # this limit and the next are off at 0
        ("episode_steps", np.int64),
        ("sticky", np.float64),
        ("sticky_frames", np.float64),
        ("whole_game", np.bool_),
        ("buttons", np.uint8, 256),  # by action
    ],
    align=True,
)

# One game: what `MarioEnv` and its wrappers would keep in their attributes.
SLOT = np.dtype(
    [
        ("is_running", np.bool_),
        ("has_next_life", np.bool_),
        ("lost_levels", np.bool_),
        ("buttons", np.int64),  # of the last frame
        ("last_world", np.int64),
        ("last_action", np.int64),  # which a sticky step repeats
        ("length", np.int64),  # steps in this episode
        ("square", np.int64),  # that Mario is in
        ("total", np.float64),  # of the game's own reward
        ("generator", np.int64, 2),  # see `addresses_of`
        ("window", np.int64, 2),  # the left and top of the tiles or the closeup
        ("presses", np.uint8, MOST_PRESSES),  # the buttons of each frame, in a ring
        ("press_count", np.int64),
    ],
    align=True,
)

_FIELD_TYPES: dict[Any, Any] = {
    int: (np.int64,),
    bool: (np.bool_,),
    array: (np.int32, ram.AREAS),
}
REFEREE = np.dtype(
    [(field.name, *_FIELD_TYPES[field.type]) for field in dataclasses.fields(Referee)], align=True
)


def addresses_of(generator: np.random.Generator) -> tuple[int, int]:
    """Return the address of the C function behind `generator.random()`, and of its argument.

    Compiled code calls it, and so makes the very draws that `MarioEnv` would.
    """
    interface = generator.bit_generator.ctypes
    function = ctypes.cast(interface.next_double, ctypes.c_void_p).value or 0
    return function, interface.state_address
