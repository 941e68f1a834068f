"""What the buttons control, found by playing on in two spare consoles with opposite buttons.

Where the two pictures come to differ is the player (contingency awareness, Bellemare et al. 2012).
If they stay alike, the game is in a *scene*, such as a death or a pause. Its memory is not read.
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


class Control:
    """Looks ahead from snapshots of one cartridge. Not for several threads."""

    def __init__(self, cartridge: np.ndarray) -> None:
        self._consoles = Console(cartridge), Console(cartridge)

    def controlled(self, snapshot: np.ndarray) -> np.ndarray:
        """Return the pixels that the buttons change within a moment, as [240, 256] of bool."""
        self._stay_alike(snapshot, _OPPOSITES)
        return self._difference()

    def is_in_a_scene(self, snapshot: np.ndarray) -> bool:
        return self._stay_alike(snapshot, _SHORTEST_SCENE)

    def play_out_scene(self, snapshot: np.ndarray) -> tuple[np.ndarray, bytes]:
        """Return a snapshot from just before the buttons matter again, and the presses to it."""
        self._restore(snapshot)
        presses = bytearray()
        for hold in _LONGEST_SCENE:
            if not self._look_alike_after(hold):
                break
            presses += bytes([hold[0]]) * _FRAMES_OF_A_HOLD
            snapshot = self._consoles[0].snapshot()
        return snapshot, bytes(presses)

    def _stay_alike(self, snapshot: np.ndarray, holds: list[list[int]]) -> bool:
        """Play these holds from the snapshot, and stop as soon as the pictures differ."""
        self._restore(snapshot)
        return all(map(self._look_alike_after, holds))

    def _restore(self, snapshot: np.ndarray) -> None:
        for console in self._consoles:
            console.restore(snapshot)

    def _look_alike_after(self, hold: list[int]) -> bool:
        try:
            for console, buttons in zip(self._consoles, hold, strict=True):
                console.advance(buttons, gray_next=True, frames=_FRAMES_OF_A_HOLD)
        except RunError:  # a crash is no scene, and a scene stops short of one
            return False
        return not self._difference().any()

    def _difference(self) -> np.ndarray:
        one, other = self._consoles
        return one.gray() != other.gray()
