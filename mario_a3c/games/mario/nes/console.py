"""The built-in console, as Python sees it."""

import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.games.mario.nes import instructions, palette, ppu, tiles
from mario_a3c.games.mario.nes.frame import compiled_run_frame
from mario_a3c.games.mario.nes.state import CANVAS, HEIGHT, MACHINE, PROGRAM_START, WIDTH

_BEFORE, _NOW = 0, 1


class Console:
    """Runs frames, and draws only those that are asked for.

    It keeps the machine as it was before the last frame. When the screen is asked for without
    notice, as after a death, a copy of that runs the frame again with drawing on.
    """

    def __init__(self, cartridge: np.ndarray) -> None:
        self._run_frame = compiled_run_frame()
        self._cartridge = cartridge
        self._machines = np.zeros(2, MACHINE)
        self._replay = np.zeros(2, MACHINE)
        self._no_canvas = np.zeros(1, CANVAS)
        self._canvas = np.zeros(1, CANVAS)
        self._canvas["enabled"] = 1
        self._canvas["shades"] = palette.GRAY
        self._shades = self._canvas["shades"][0]
        self._pixels = self._canvas["pixels"][0].reshape(HEIGHT, WIDTH)
        self._gray_is_drawn = False
        # Records are slow to copy field by field, so copies go through plain bytes.
        self._bytes = self._machines.view(np.uint8).reshape(2, -1)
        self._replay_bytes = self._replay.view(np.uint8).reshape(2, -1)
        self._buttons = self._machines["buttons"]
        self.machine = self._machines[_NOW]
        self.ram = memoryview(self._machines["ram"][_NOW])
        self._switch_on()

    def _switch_on(self) -> None:
        vector = instructions.RESET_VECTOR - PROGRAM_START
        low, high = self._cartridge["program"][0, vector : vector + 2].tolist()
        power_on = {
            "pc": low | high << 8,
            "sp": 0xFD,
            "result": 1,
            "mode_flags": instructions.INTERRUPT_DISABLE,
            "clock": 1,
            "line": ppu.PRE_RENDER_LINE,
            "mask": tiles.SHOW_BOTH | tiles.BACKGROUND_AT_EDGE | tiles.SPRITES_AT_EDGE,
            "strobe": 1,
        }
        for field, value in power_on.items():
            self._machines[field] = value

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        self._gray_is_drawn = gray_next
        canvas = self._canvas if gray_next else self._no_canvas
        if self._run_frame(self._machines, self._cartridge, canvas, buttons):
            raise RunError(
                f"the built-in console met an unknown opcode at ${self.machine['pc']:04X}; "
                "use --emulator nes-py"
            )

    def rgb(self) -> np.ndarray:
        self._shades[:] = palette.INDICES
        self._redraw()
        self._shades[:] = palette.GRAY
        self._gray_is_drawn = False
        return palette.RGB.take(self._pixels, axis=0)

    def gray(self) -> np.ndarray:
        if not self._gray_is_drawn:
            self._redraw()
        return self._pixels.copy()

    def _redraw(self) -> None:
        self._replay_bytes[_NOW] = self._bytes[_BEFORE]
        self._run_frame(self._replay, self._cartridge, self._canvas, int(self._buttons[_NOW]))

    def snapshot(self) -> np.ndarray:
        """Return the whole state, the screen included, as a plain array of bytes."""
        return self._bytes.copy()

    def restore(self, snapshot: np.ndarray) -> None:
        self._bytes[:] = snapshot
        self._gray_is_drawn = False
