"""nes-py, the emulator that the built-in console is tested against."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from nes_py import NESEnv

from mario_a3c.errors import RunError
from mario_a3c.nes.patches import patched_image


class _Snapshot(NamedTuple):
    state: Any  # nes-py's own, which brings its ROM back with it
    patches: dict[int, bytes]
    at_power_on: bool
    ram: bytes


class NesPy:
    """nes-py as an `Emulator`. It reads only files, so a patch loads a patched copy of the ROM."""

    def __init__(self, rom: Path) -> None:
        self._rom = rom
        self._patches: dict[int, bytes] = {}
        self._load(rom)

    def _load(self, rom: Path) -> None:
        self._nes = NESEnv(str(rom))
        self._nes.reset()
        self.ram = memoryview(self._nes.ram)
        self._power_on = self._nes.dump_state()
        self._at_power_on = True

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        self._nes.step(buttons)
        self._at_power_on = False

    def rgb(self) -> np.ndarray:
        return self._nes.observation("rgb_array_contiguous")

    def gray(self) -> np.ndarray:
        return self._nes.observation("grayscale")

    def sound(self) -> None:
        """nes-py has no audio unit, and does not show what is written to one."""

    def drift(self, share: float) -> None:
        """nes-py's frames have one length, so they end where they did."""

    def snapshot(self) -> Any:
        return _Snapshot(self._nes.dump_state(), self._patches, self._at_power_on, bytes(self.ram))

    def restore(self, snapshot: Any) -> None:
        if snapshot.at_power_on:
            self._nes.load_state(self._power_on)
            self.ram[:] = snapshot.ram
        elif snapshot.patches == self._patches:
            self._nes.load_state(snapshot.state)
        else:
            raise RunError("nes-py cannot restore a game that was saved with other patches")
        self._at_power_on = snapshot.at_power_on

    def patch(self, patches: Mapping[int, bytes]) -> None:
        if patches == self._patches:
            return
        image = patched_image(self._rom.read_bytes(), patches)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, self._rom.name)
            copy.write_bytes(image)
            self._load(copy)
        self._patches = {address: bytes(data) for address, data in patches.items()}

    def __reduce__(self) -> NoReturn:
        raise TypeError("a game on nes-py cannot be pickled or copied; use the built-in emulator")
