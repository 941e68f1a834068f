"""One console's episode, apart from running its frames, which `RomEnv` and the batch each do."""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np

from mario_a3c.errors import InputError, RunError
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.rom_file import Rom
from mario_a3c.wrappers.base import Options

# A game is frozen if, for so many frames, it neither reads the buttons nor changes its picture.
_FROZEN_FRAMES = 1200
_FRAMES_BETWEEN_LOOKS = 30
# That is checked once it has ignored the buttons for so many steps. The archive takes a state only
# after 12 more steps, so it never gets a frozen one.
_STEPS_BEFORE_A_CHECK = 6


class RomState(NamedTuple):
    """A game in progress, which any console with the same ROM can go on from."""

    snapshot: np.ndarray
    buttons: int  # of the last frame
    digest: str  # of the ROM


@functools.cache
def _digest(rom: Rom) -> str:
    return rom.digest


class RomSession:
    """Decides which buttons each frame gets, and when the game has stopped for good.

    Args:
        machine: where compiled code finds the console; see `Console`.
        lead_in: the buttons of each frame from power-on until the player takes over.
        noops: the most frames that a start then idles for (Mnih et al. 2015).
    """

    def __init__(
        self, rom: Rom, lead_in: bytes, noops: int, machine: np.ndarray | None = None
    ) -> None:
        self.nes = Console(load_cartridge(rom), machine)
        self.is_running = False
        self.has_stopped = False  # it crashed or froze
        self._digest = _digest(rom)
        self._power_on = self.nes.snapshot()
        self._lead_in = lead_in
        self._noops = noops
        self._buttons = 0
        self._presses = bytearray()
        self._unheard_steps = 0
        self._frames_known_alive = 0
        self._place = ""
        self._places: set[str] = set()  # of this episode

    def begin(self, generator: np.random.Generator, options: Options) -> bytes:
        """Start an episode, and return the buttons of the frames to run before its first step.

        `options` may have a "state" to go on from, or a "wait" in place of a random one.
        """
        options = options or {}
        for name in options.keys() - {"state", "wait"}:
            raise InputError(f"a ROM's reset takes the options state and wait, not {name!r}")
        if options.get("state") is not None:
            self._restore(options["state"])
            presses = b""
        else:
            self.nes.restore(self._power_on)
            wait = options["wait"] if "wait" in options else generator.integers(self._noops + 1)
            presses = self._lead_in + bytes(operator.index(wait))
            self._buttons = presses[-1] if presses else 0
        self._presses = bytearray(presses)
        self._unheard_steps = 0
        self._frames_known_alive = 0
        self._places.clear()
        self.has_stopped = False
        self.is_running = True
        return presses

    def _restore(self, state: RomState) -> None:
        if not isinstance(state, RomState) or state.digest != self._digest:
            raise InputError("a state must come from save_state(), in a game of the same ROM")
        self.nes.restore(state.snapshot)
        self._buttons = state.buttons

    def press(
        self, buttons: int, frames: int, sticky_frames: float, generator: np.random.Generator
    ) -> bytes:
        """Return the buttons of each frame of a step. A sticky frame keeps the last one's."""
        late_frames = 0
        if sticky_frames and buttons != self._buttons:
            while late_frames < frames and generator.random() < sticky_frames:
                late_frames += 1
        presses = bytes([self._buttons] * late_frames + [buttons] * (frames - late_frames))
        self._buttons = presses[-1]
        self._presses += presses
        return presses

    def end_step(self, frames: int, has_read_controller: bool) -> None:
        """Hear that a step's frames have run, and end the episode if the game crashed or froze."""
        self._unheard_steps = 0 if has_read_controller else self._unheard_steps + 1
        self._frames_known_alive -= frames
        is_in_doubt = self._unheard_steps >= _STEPS_BEFORE_A_CHECK and self._frames_known_alive <= 0
        if self.nes.is_jammed:
            self.has_stopped = True
        elif is_in_doubt:
            self._frames_known_alive = self._frames_to_a_sign_of_life()
            self.has_stopped = self._frames_known_alive == 0
        self.is_running = not self.has_stopped

    def _frames_to_a_sign_of_life(self) -> int:
        """Look ahead, and put the game back. Return 0 if there is no such sign.

        Until a game reads the buttons, its future does not depend on them, so this is exact.
        """
        nes = self.nes
        now = nes.snapshot()
        picture = nes.gray()
        try:
            for frame in range(1, _FROZEN_FRAMES + 1):
                looks = frame % _FRAMES_BETWEEN_LOOKS == 0
                nes.advance(0, gray_next=looks)
                if nes.has_read_controller or (looks and (nes.gray() != picture).any()):
                    return frame
        except RunError:  # it is about to crash
            pass
        finally:
            nes.restore(now)
        return 0

    def save_state(self) -> RomState:
        """Return what a reset's option "state" goes on from."""
        return RomState(self.nes.snapshot(), self._buttons, self._digest)

    def take_presses(self) -> bytes:
        """Return the buttons of each frame since the reset or the last call."""
        presses = bytes(self._presses)
        self._presses.clear()
        return presses

    def note_place(self, place: str) -> str:
        """Count the place after a step or a reset, and return it. A crash keeps the last one."""
        if not self.has_stopped:
            self._place = place
            self._places.add(self._place)
        return self._place

    def info(self) -> dict[str, Any]:
        return {"place": self._place, "place_count": len(self._places), "frozen": self.has_stopped}
