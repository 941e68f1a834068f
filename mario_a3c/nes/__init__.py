"""The two emulators behind one interface: the built-in console, and nes-py."""

import importlib.util
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from mario_a3c.errors import InputError
from mario_a3c.nes.rom_file import RomSource
from mario_a3c.terminal import quoted


class Emulator(Protocol):
    """An NES that has just been switched on."""

    ram: memoryview  # the console's own 2 KB, to read or write

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        """Run one frame with these buttons held. `gray_next` hints that `gray` will be called."""

    def rgb(self) -> np.ndarray:
        """Return the screen as a new (240, 256, 3) array."""

    def gray(self) -> np.ndarray:
        """Return the screen as a new (240, 256) array."""

    def sound(self) -> np.ndarray | None:
        """Return the last frame's `apu.NOTES`, or None if there is no audio unit.

        To listen, call it once after every `advance`.
        """

    def drift(self, share: float) -> None:
        """Lengthen the next frame by a share of one, so that frames end lower down the picture.

        A frame is slightly longer than a picture, so in a long game its end passes every line. On
        some, RAM is half updated; on others, an observation is a frame fresher.
        """

    def snapshot(self) -> Any:
        """Return the whole state, the screen included."""

    def restore(self, snapshot: Any) -> None:
        """Go back to a snapshot that this kind of emulator took with the same ROM."""

    def patch(self, patches: Mapping[int, bytes]) -> None:
        """Read these bytes at these CPU addresses in place of the ROM's, and drop earlier patches.

        A patch may replace the ROM's data, with data or with new code. It may not replace the
        ROM's code, which the built-in console has already translated. Follow it with `restore`, and
        then take `ram` anew.

        The built-in console restores any snapshot, and keeps the patches. nes-py's snapshots hold
        its ROM, so it restores only those taken at power-on or with equal patches.
        """


def check_available(name: str) -> None:
    """Raise InputError if this emulator cannot be used here."""
    if name != "nes-py":
        return
    if sys.version_info < (3, 13):
        raise InputError("--emulator nes-py needs Python 3.13 or later; use --emulator builtin")
    if importlib.util.find_spec("nes_py") is None:
        raise InputError(f"nes-py is not installed; run: pip install {quoted('nes-py==9.0.*')}")


def power_on(name: str, rom: RomSource) -> Emulator:
    """Return the emulator of this name, "builtin" or "nes-py", with a ROM in it."""
    check_available(name)
    # Imported here so that each emulator's start-up cost is paid only when it is used.
    if name == "nes-py":
        from mario_a3c.nes.reference import NesPy

        if not isinstance(rom, Path):
            raise InputError("a ROM of your own runs on the built-in console; leave out --emulator")
        return NesPy(rom)
    from mario_a3c.nes.cartridge import load_cartridge
    from mario_a3c.nes.console import Console

    return Console(load_cartridge(rom))
