"""nes-py, the emulator that the built-in console is tested against."""

from pathlib import Path
from typing import Any

import numpy as np
from nes_py import NESEnv


class NesPy:
    def __init__(self, rom: Path) -> None:
        self._nes = NESEnv(str(rom))
        self._nes.reset()
        self.ram = memoryview(self._nes.ram)

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        self._nes.step(buttons)

    def rgb(self) -> np.ndarray:
        return self._nes.observation("rgb_array_contiguous")

    def gray(self) -> np.ndarray:
        return self._nes.observation("grayscale")

    def snapshot(self) -> Any:
        return self._nes.dump_state()

    def restore(self, snapshot: Any) -> None:
        self._nes.load_state(snapshot)
