"""Scenes: stretches of a game in which no button changes the picture, as after a death.

They are found by playing on in two spare consoles with opposite buttons, and comparing the
pictures. So nothing need be known of the game, and its memory is not read.
"""

import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.nes.console import Console
from mario_a3c.wrappers.actions import button_bytes

# A hold is the buttons that each of the two consoles gets, for so many frames.
_FRAMES_OF_A_HOLD = 8
_OPPOSITES = [button_bytes(pair) for pair in (["right", "left"], ["up", "down"], ["A", "B"])]
# A shorter loss of control is a part of play, such as a blow or a step on a map.
_SHORTEST_SCENE = 4 * _OPPOSITES
# Now and then both consoles press Start, which ends a pause or a title.
_LONGEST_SCENE = 40 * [*_SHORTEST_SCENE, button_bytes(["start", "start"])]


class Scenes:
    """Looks ahead from snapshots of one cartridge. Not for several threads."""

    def __init__(self, cartridge: np.ndarray) -> None:
        self._consoles = Console(cartridge), Console(cartridge)

    def is_in_one(self, snapshot: np.ndarray) -> bool:
        self._restore(snapshot)
        return all(map(self._look_alike_after, _SHORTEST_SCENE))

    def play_out(self, snapshot: np.ndarray) -> tuple[np.ndarray, bytes]:
        """Return a snapshot from just before the buttons matter again, and the presses to it."""
        self._restore(snapshot)
        presses = bytearray()
        for hold in _LONGEST_SCENE:
            if not self._look_alike_after(hold):
                break
            presses += bytes([hold[0]]) * _FRAMES_OF_A_HOLD
            snapshot = self._consoles[0].snapshot()
        return snapshot, bytes(presses)

    def _restore(self, snapshot: np.ndarray) -> None:
        for console in self._consoles:
            console.restore(snapshot)

    def _look_alike_after(self, hold: list[int]) -> bool:
        try:
            for console, buttons in zip(self._consoles, hold, strict=True):
                for frame in range(1, _FRAMES_OF_A_HOLD + 1):
                    console.advance(buttons, gray_next=frame == _FRAMES_OF_A_HOLD)
        except RunError:  # a crash is no scene, and a scene stops short of one
            return False
        return np.array_equal(*(console.gray() for console in self._consoles))
