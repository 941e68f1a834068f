"""The built-in console, as Python sees it."""

from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np

from mario_a3c.errors import RunError
from mario_a3c.nes import instructions, palette, ppu, tiles
from mario_a3c.nes.apu import AudioUnit
from mario_a3c.nes.compiling import CONSOLE_SOURCES, array_of, compiled
from mario_a3c.nes.frame import FRAME_CYCLES, UNDRAWN, gray_canvas, redraw, run_frame
from mario_a3c.nes.patches import patched_program
from mario_a3c.nes.regions import NTSC, PAL
from mario_a3c.nes.state import CANVAS, CARTRIDGE, HEIGHT, MACHINE, PROGRAM_START, WIDTH

_AGAIN = -1  # in place of the buttons: draw the last frame
_NOT_DRAWN = -1


def _run(
    machines: np.ndarray, roms: np.ndarray, canvases: np.ndarray, buttons: int, first_line: int
) -> int:
    if buttons == _AGAIN:
        redraw(machines[0], roms[0], canvases[0], first_line)
        return 0
    return run_frame(machines[0], roms[0], canvases[0], buttons, first_line)


_RUN_TYPES = (*map(array_of, (MACHINE, CARTRIDGE, CANVAS)), numba.int64, numba.int64)


def compiled_console() -> Callable[..., int]:
    return compiled(_run, *_RUN_TYPES, sources=CONSOLE_SOURCES)


class Console:
    """Runs frames, and draws only those that are asked for.

    It keeps the machine as it was before the last frame. When the screen is asked for without
    notice, as after a death, it runs that frame again with drawing on.

    Given `state`, a one-element slice of a MACHINE array, it switches that machine on and is a
    view of it: compiled code may run it too. A pickle or a copy is a console of its own.
    """

    def __init__(self, cartridge: np.ndarray, state: np.ndarray | None = None) -> None:
        state = np.zeros(1, MACHINE) if state is None else state
        if state.dtype != MACHINE or state.shape != (1,):
            raise ValueError("a console's state is a one-element slice of a MACHINE array")
        self._run = compiled_console()
        self.cartridge, self._state, self._canvas = cartridge, state, gray_canvas()
        self._shades = self._canvas["shades"][0]
        self._pixels = self._canvas["pixels"][0].reshape(HEIGHT, WIDTH)
        self._frame_end = state["frame_end"]
        self._gray_frame_end = _NOT_DRAWN  # which frame the canvas shows
        self._audio: AudioUnit | None = None
        self._heard_frame_end = 0
        self._bytes = state["snapshot"][0]
        self._program, self._unpatched = state["program"][0], cartridge["program"][0]
        self.machine = state[0]
        self.ram = memoryview(state["ram"][0])
        self._switch_on()

    def _switch_on(self) -> None:
        self._bytes[:] = 0
        self._program[:] = self._unpatched
        vector = instructions.RESET_VECTOR - PROGRAM_START
        low, high = self._program[vector : vector + 2].tolist()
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
            self._state[field] = value
        self._state["before"] = self._state["now"]

    def advance(self, buttons: int, gray_next: bool = False) -> None:
        first_line = 0 if gray_next else UNDRAWN
        if self._run(self._state, self.cartridge, self._canvas, buttons & 0xFF, first_line):
            raise RunError(
                f"the built-in console met an unknown opcode at ${self.machine['pc']:04X}; "
                "use --emulator nes-py"
            )
        self._gray_frame_end = self._frame_end[0] if gray_next else _NOT_DRAWN

    def rgb(self) -> np.ndarray:
        self._shades[:] = palette.INDICES
        self._redraw()
        self._shades[:] = palette.GRAY
        self._gray_frame_end = _NOT_DRAWN
        return palette.RGB.take(self._pixels, axis=0)

    def gray(self) -> np.ndarray:
        if self._gray_frame_end != self._frame_end[0]:
            self._redraw()
        return self._pixels.copy()

    def sound(self) -> np.ndarray:
        """Snapshots hold no audio unit, so after a gap a channel is silent until its next note."""
        start = int(self._frame_end[0]) - FRAME_CYCLES
        if self._audio is None or start != self._heard_frame_end:
            self._audio = AudioUnit(PAL if self.cartridge["is_pal"][0] else NTSC)
        self._heard_frame_end = start + FRAME_CYCLES
        log = self.machine["audio_log"][: self.machine["audio_writes"]].tolist()
        return self._audio.play(((cycle - start) / FRAME_CYCLES, *write) for cycle, *write in log)

    def _redraw(self) -> None:
        self._run(self._state, self.cartridge, self._canvas, _AGAIN, 0)

    def drift(self, share: float) -> None:
        self._frame_end += int(share * FRAME_CYCLES)

    def snapshot(self) -> np.ndarray:
        """Return the whole state, the screen included, as a plain array of bytes."""
        return self._bytes.copy()

    def restore(self, snapshot: np.ndarray) -> None:
        self._bytes[:] = snapshot
        self._gray_frame_end = _NOT_DRAWN

    def patch(self, patches: Mapping[int, bytes]) -> None:
        self._program[:] = np.frombuffer(patched_program(self._unpatched.data, patches), np.uint8)

    def __getstate__(self) -> tuple[Any, ...]:
        patched = np.flatnonzero(self._program != self._unpatched)
        return self.cartridge, self.snapshot(), patched, self._program[patched]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        cartridge, snapshot, patched, values = state
        Console.__init__(self, cartridge)
        self._program[patched] = values
        self.restore(snapshot)
