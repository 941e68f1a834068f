"""Plays a game at random to see where its code is.

Reading a program with banks does not tell which bank a jump leads to. So before such a program is
translated, the interpreter runs it and logs each place that it jumps to.
"""

import contextlib
import itertools
from collections.abc import Iterator

import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.nes import buttons
from mario_a3c.nes.console import Console
from mario_a3c.nes.decoding import location_of

_FRAMES = 43_200  # twelve minutes of play
_HELD_FRAMES = (4, 25)
_DIRECTIONS = (0, buttons.UP, buttons.DOWN, buttons.LEFT, buttons.RIGHT, buttons.RIGHT)
_ACTIONS = (0, buttons.A, buttons.B, buttons.A | buttons.B)
_START_CHANCE = 0.03  # it passes titles and menus, but it also pauses


def random_presses(seed: int) -> Iterator[int]:
    """Yield the buttons for each frame, without end. They suit no game in particular."""
    generator = np.random.default_rng(seed)
    while True:
        held = int(generator.choice(_DIRECTIONS) | generator.choice(_ACTIONS))
        if generator.random() < _START_CHANCE:
            held = buttons.START
        yield from [held] * int(generator.integers(*_HELD_FRAMES))


def visited_locations(cartridge: np.ndarray) -> list[int]:
    """Return each location that a jump, a call or a return led to."""
    banks = int(cartridge["last_program_bank"][0]) + 1
    log = np.zeros(location_of(banks, 0), np.uint8)  # a byte for each location
    logged = np.array(cartridge)
    logged["native"] = 0
    logged["jump_log"] = log.ctypes.data
    console = Console(logged)
    with contextlib.suppress(RunError):  # if it crashes, what it ran until then is in the log
        for held in itertools.islice(random_presses(seed=0), _FRAMES):
            console.advance(held)
    return np.flatnonzero(log).tolist()
