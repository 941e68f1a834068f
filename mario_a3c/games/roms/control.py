"""What the buttons control, found by playing on in two spare consoles with opposite buttons.

Where the two pictures come to differ is the player (contingency awareness, Bellemare et al. 2012).
If they stay alike, the game is in a *scene*, such as a death or a pause. Its memory is not read.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy import uint8, uint64

from mario_a3c.games.roms.blocks import sum_blocks
from mario_a3c.games.saved_states import NO_ZONE, ZONES, Players
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.nes.console import Console
from mario_a3c.nes.frame import UNDRAWN, gray_canvas, run_frame
from mario_a3c.nes.state import (
    CANVAS,
    CARTRIDGE,
    MACHINE,
    Canvas,
    Cartridge,
    Machine,
    int64,
    kernel,
)
from mario_a3c.wrappers.actions import button_bytes

# A hold is the buttons that each of the two consoles gets, for so many frames.
_FRAMES_OF_A_HOLD = 8
_A_AND_B = button_bytes(["A", "B"])
_OPPOSITES = [button_bytes(["right", "left"]), button_bytes(["up", "down"]), _A_AND_B]
# A shorter loss of control is a part of play, such as a blow or a step on a map.
_SHORTEST_SCENE = 4 * _OPPOSITES
# Now and then both consoles press Start, which ends a pause or a title.
_LONGEST_SCENE = 40 * [*_SHORTEST_SCENE, button_bytes(["start", "start"])]

_LEAST_SHARE_OF_A_ZONE = 0.3  # of all that the buttons change, for the player to be there


class Control:
    """Looks ahead from snapshots of one cartridge. Not for several threads."""

    def __init__(self, cartridge: np.ndarray) -> None:
        self._cartridge = cartridge
        self._canvases = gray_canvas().repeat(2)
        self._machines = np.zeros(0, MACHINE)
        self._twins = np.zeros(0, MACHINE)
        self._consoles: list[Console] = []  # one for each of the machines
        records = map(array_of, (CARTRIDGE, CANVAS, MACHINE, MACHINE))
        arrays = array_of(uint8, 2), array_of(np.int64), array_of(np.int64, 3)
        self._compare = compiled(_compare, *records, *arrays, sources=Path(__file__).parent)

    def find_players(self, snapshots: Sequence[np.ndarray]) -> Players:
        _, changes = self._play(snapshots, _OPPOSITES)
        has_control = changes.any((1, 2))
        zones = _zones_that_stand_out(changes)
        # Where walking scrolls the screen, it changes every zone. A jump or a shot may not.
        scrolling = np.flatnonzero(has_control & (zones == NO_ZONE)).tolist()
        _, changes = self._play([snapshots[row] for row in scrolling], [_A_AND_B])
        zones[scrolling] = _zones_that_stand_out(changes)
        return Players(has_control, zones)

    def are_in_scenes(self, snapshots: Sequence[np.ndarray]) -> np.ndarray:
        holds_alike, _ = self._play(snapshots, _SHORTEST_SCENE)
        return holds_alike == len(_SHORTEST_SCENE)

    def play_out_scene(self, snapshot: np.ndarray) -> tuple[np.ndarray, bytes]:
        """Return a snapshot from just before the buttons matter again, and the presses to it."""
        (holds_alike,), _ = self._play([snapshot], _LONGEST_SCENE)
        presses = bytearray()
        console = self._consoles[0]
        console.restore(snapshot)  # it has gone one hold too far
        for buttons, _ in _LONGEST_SCENE[:holds_alike]:
            console.advance(buttons, frames=_FRAMES_OF_A_HOLD)
            presses += bytes([buttons]) * _FRAMES_OF_A_HOLD
        return console.snapshot(), bytes(presses)

    def _play(
        self, snapshots: Sequence[np.ndarray], holds: list[list[int]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the `holds_alike` and the `changes` of `_compare`."""
        count = len(snapshots)
        if len(self._consoles) < count:
            self._machines = np.zeros(count, MACHINE)
            self._twins = np.zeros(count, MACHINE)
            self._consoles = [Console(self._cartridge, one) for one in self._machines[:, None]]
        for console, snapshot in zip(self._consoles, snapshots, strict=False):
            console.restore(snapshot)
        machines = self._machines[:count]
        twins = self._twins[:count]
        twins.view(uint8)[:] = machines.view(uint8)  # far quicker than a copy of each field
        holds_alike = np.zeros(count, np.int64)
        changes = np.zeros((count, ZONES, ZONES), np.int64)
        records = self._cartridge, self._canvases, machines, twins
        self._compare(*records, np.array(holds, uint8), holds_alike, changes)
        return holds_alike, changes


def _zones_that_stand_out(changes: np.ndarray) -> np.ndarray:
    """From the changed pixels of each zone, [N, ZONES, ZONES], to a zone or NO_ZONE, [N]."""
    by_zone = changes.reshape(-1, ZONES * ZONES)
    stands_out = by_zone.max(1) > _LEAST_SHARE_OF_A_ZONE * by_zone.sum(1)
    return np.where(stands_out, by_zone.argmax(1), NO_ZONE)


def _compare(
    roms: np.ndarray,
    canvases: np.ndarray,
    machines: np.ndarray,
    twins: np.ndarray,
    holds: np.ndarray,
    holds_alike: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Play each of N machines beside its twin, until their pictures differ or one of them crashes.

    Args:
        roms, canvases: one record, and two.
        machines, twins: [N] records each, updated in place.
        holds: [H, 2], the buttons of a machine and of its twin.
        holds_alike: [N] zeros, which count the holds that left both alike.
        changes: [N, ZONES, ZONES] zeros, which get the number of pixels that came to differ.
    """
    rom = roms[0]
    for row in range(len(machines)):
        for buttons, opposite in holds:
            is_jammed = _hold(machines[row], rom, canvases[0], int64(buttons))
            is_jammed |= _hold(twins[row], rom, canvases[1], int64(opposite))
            if _mark_differences(canvases[0], canvases[1]) or is_jammed:
                sum_blocks(canvases[0].pixels[:], changes[row])
                break
            holds_alike[row] += 1


@kernel
def _hold(nes: Machine, rom: Cartridge, canvas: Canvas, buttons: int) -> int:
    """Run a hold's frames, and draw the last. Return 1 if the game has crashed."""
    for _ in range(_FRAMES_OF_A_HOLD - 1):
        run_frame(nes, rom, canvas, buttons, int64(UNDRAWN))
    return run_frame(nes, rom, canvas, buttons, int64(0))


@kernel
def _mark_differences(canvas: Canvas, other: Canvas) -> bool:
    """Turn the canvas's pixels to 1 where the other's differ, or else 0. Return whether any do."""
    any_differ = False
    for index in range(uint64(len(canvas.pixels))):
        differs = canvas.pixels[index] != other.pixels[index]
        canvas.pixels[index] = differs
        any_differ |= differs
    return any_differ
