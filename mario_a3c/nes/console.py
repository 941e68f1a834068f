"""The built-in console, as Python sees it."""

from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numba
import numpy as np

from mario_a3c.errors import InputError, RunError
from mario_a3c.nes import audio_status, instructions, mappers, palette, ppu, tiles
from mario_a3c.nes.apu import AudioUnit
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.nes.frame import FRAME_CYCLES, UNDRAWN, gray_canvas, redraw, run_frame
from mario_a3c.nes.memory_map import (
    PROGRAM_BANK_SIZE,
    PROGRAM_SIZE,
    PROGRAM_START,
    RESET_VECTOR,
)
from mario_a3c.nes.patches import patched_program
from mario_a3c.nes.regions import NTSC, PAL
from mario_a3c.nes.snapshots import Memories
from mario_a3c.nes.state import CANVAS, CARTRIDGE, HEIGHT, MACHINE, WIDTH, int64

_AGAIN = -1  # in place of the buttons: draw the last frame
_COLOUR_MAP = np.resize(palette.RGB, (256, 1, 3))  # OpenCV wants a colour for every byte
_NOT_DRAWN = -1

# The registers that do not start at 0. They are nes-py's, which starts with the picture on.
_POWER_ON = {
    "sp": 0xFD,
    "result": 1,  # neither zero nor negative
    "mode_flags": instructions.INTERRUPT_DISABLE,
    "clock": 1,
    "line": ppu.PRE_RENDER_LINE,
    "dot": 1,
    "dots": 1,  # nes-py idles for a dot before its first line
    "mask": tiles.SHOW_BOTH | tiles.BACKGROUND_AT_EDGE | tiles.SPRITES_AT_EDGE,
    "strobe": 1,
    "half_frame_clock": audio_status.FIRST_HALF,
}


def _run(
    machines: np.ndarray,
    roms: np.ndarray,
    canvases: np.ndarray,
    buttons: int,
    frames: int,
    first_line: int,
) -> int:
    if buttons == _AGAIN:
        redraw(machines[0], roms[0], canvases[0], first_line)
        return 0
    for _ in range(frames - 1):
        run_frame(machines[0], roms[0], canvases[0], buttons, int64(UNDRAWN))
    return run_frame(machines[0], roms[0], canvases[0], buttons, first_line)


def compiled_console() -> Callable[..., int]:
    """Compile the console, or load it from the cache."""
    records = map(array_of, (MACHINE, CARTRIDGE, CANVAS))
    return compiled(_run, *records, numba.int64, numba.int64, numba.int64)


class Console:
    """An NES that runs frames, and draws only those that are asked for. It is an `Emulator`.

    It keeps the machine as it was before the last frame. When the screen is asked for without
    notice, it runs that frame again with drawing on.

    `cartridge` comes from `load_cartridge`. Given `state`, a one-element slice of a MACHINE array,
    it switches that machine on and is a view of it, so compiled code may run it too. A pickle or a
    copy is a console of its own.
    """

    def __init__(self, cartridge: np.ndarray, state: np.ndarray | None = None) -> None:
        state = np.zeros(1, MACHINE) if state is None else state
        if state.dtype != MACHINE or state.shape != (1,):
            raise ValueError("a console's state is a one-element slice of a MACHINE array")
        self.cartridge = cartridge
        self.machine = state[0]
        self.ram = memoryview(state["ram"][0])
        # Read-only, because snapshots leave this RAM out until the game itself has written to it.
        self.cartridge_ram = memoryview(state["cartridge_ram"][0]).toreadonly()

        self._run = compiled_console()
        self._state = state
        self._memories = Memories(state, cartridge)
        self._frame_end = state["frame_end"]
        self._program = state["program"][0]
        self._unpatched = cartridge["program"][0, :PROGRAM_SIZE]

        self._canvas = gray_canvas()
        self._shades = self._canvas["shades"][0]
        self._pixels = self._canvas["pixels"][0].reshape(HEIGHT, WIDTH)
        self._gray_frame_end = _NOT_DRAWN  # which frame the canvas shows

        self._audio: AudioUnit | None = None
        self._heard_frame_end = 0
        self._switch_on()

    def _switch_on(self) -> None:
        rom = self.cartridge[0]
        self._memories.switch_on()
        self._program[:] = self._unpatched
        for register, value in _POWER_ON.items():
            self.machine[register] = value
        self.machine["mirroring"] = rom["mirroring"]
        mapper_registers = list(mappers.POWER_ON[rom["mapper"]])
        self.machine["mapper_registers"][: len(mapper_registers)] = mapper_registers
        # Every mapper starts with the last bank in the last slot.
        program_size = (rom["last_program_bank"] + 1) * PROGRAM_BANK_SIZE
        vector = program_size - 0x10000 + RESET_VECTOR
        self.machine["pc"] = int.from_bytes(rom["program"][vector : vector + 2], "little")
        self.machine["before"] = self.machine["now"]

    def advance(self, buttons: int, gray_next: bool = False, frames: int = 1) -> None:
        """Run a frame, or several. Raises RunError if the program has crashed: see `is_jammed`."""
        first_line = 0 if gray_next else UNDRAWN
        is_jammed = self._run(
            self._state, self.cartridge, self._canvas, buttons & 0xFF, frames, first_line
        )
        self._gray_frame_end = self._frame_end[0] if gray_next else _NOT_DRAWN
        if is_jammed:
            raise RunError(f"the game has crashed: its CPU stopped at ${self.machine['pc']:04X}")

    @property
    def is_jammed(self) -> bool:
        """The CPU has stopped for good. The screen still shows, and `restore` starts it again."""
        return bool(self.machine["jammed"])

    @property
    def has_read_controller(self) -> bool:
        """Whether the frame that has just been run looked at the buttons."""
        return bool(self.machine["has_read_controller"])

    def rgb(self) -> np.ndarray:
        self._shades[:] = palette.INDICES
        self._redraw()
        self._shades[:] = palette.GRAY
        self._gray_frame_end = _NOT_DRAWN
        return cv2.applyColorMap(self._pixels, _COLOUR_MAP)

    def gray(self) -> np.ndarray:
        if self._gray_frame_end != self._frame_end[0]:
            self._redraw()
        return self._pixels.copy()

    def _redraw(self) -> None:
        self._run(self._state, self.cartridge, self._canvas, _AGAIN, 1, 0)

    def sound(self) -> np.ndarray:
        """Snapshots hold no sound, so after a gap a channel is silent until its next note."""
        start = int(self._frame_end[0]) - FRAME_CYCLES
        if self._audio is None or start != self._heard_frame_end:
            region = PAL if self.cartridge["is_pal"][0] else NTSC
            self._audio = AudioUnit(region, self._read_program)
        self._heard_frame_end = start + FRAME_CYCLES
        log = self.machine["audio_log"][: self.machine["audio_writes"]].tolist()
        writes = [((cycle - start) / FRAME_CYCLES, address, value) for cycle, address, value in log]
        return self._audio.play(writes)

    def _read_program(self, address: int) -> int:
        """Read a byte of ROM through the banks that the last frame ended with."""
        rom = self.cartridge[0]
        slot, offset = divmod(address - PROGRAM_START, PROGRAM_BANK_SIZE)
        bank = int(self.machine["program_banks"][slot]) & rom["last_program_bank"]
        return int(rom["program"][bank * PROGRAM_BANK_SIZE + offset])

    def drift(self, share: float) -> None:
        self._frame_end += int(share * FRAME_CYCLES)

    def snapshot(self) -> np.ndarray:
        """Return the whole state, the screen included, as a flat array of bytes."""
        return self._memories.save()

    def restore(self, snapshot: np.ndarray) -> None:
        """Raises InputError for a snapshot that is damaged, or is of another kind of cartridge."""
        self._memories.load(snapshot)
        self._gray_frame_end = _NOT_DRAWN

    def patch(self, patches: Mapping[int, bytes]) -> None:
        if patches and self.cartridge["is_banked"][0]:
            raise InputError("a ROM whose program has banks cannot be patched")
        self._program[:] = np.frombuffer(patched_program(self._unpatched.data, patches), np.uint8)

    def __getstate__(self) -> tuple[Any, ...]:
        patched = np.flatnonzero(self._program != self._unpatched)
        return self.cartridge, self.snapshot(), patched, self._program[patched]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        cartridge, snapshot, patched, values = state
        Console.__init__(self, cartridge)
        self._program[patched] = values
        self.restore(snapshot)
