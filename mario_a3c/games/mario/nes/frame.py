"""The one compiled entry point, which runs a frame, and its cache on disk."""

import functools
import hashlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event

from mario_a3c.games.mario.nes import cpu, ppu
from mario_a3c.games.mario.nes.instructions import NMI_VECTOR, interrupt
from mario_a3c.games.mario.nes.state import CANVAS, CARTRIDGE, KERNEL_OPTIONS, MACHINE

# nes-py's step. It is 1.5 dots longer than a picture, so its end drifts down the screen.
FRAME_CYCLES = 29781

_COMPILING = threading.Lock()

RunFrame = Callable[[np.ndarray, np.ndarray, np.ndarray, int], int]


def _run_frame_for(source_digest: str) -> RunFrame:
    def run_frame(
        machines: np.ndarray, roms: np.ndarray, canvases: np.ndarray, buttons: int
    ) -> int:
        """Copy machines[1] to machines[0], then run it for a frame. Return 1 if it jammed."""
        # Numba keys its cache on this file and on closure variables, but not on other files.
        source_digest  # noqa: B018
        machines[0] = machines[1]
        nes, rom, canvas = machines[1], roms[0], canvases[0]
        canvas.sprites_sorted = 0
        nes.buttons = buttons
        nes.frame_end += FRAME_CYCLES
        deadline = 0
        while deadline <= nes.frame_end and not nes.jammed:
            deadline = min(nes.frame_end + 1, ppu.cycle_after(nes, ppu.dots_to_vblank(nes)))
            cpu.run(nes, rom, canvas, deadline)
            ppu.catch_up(nes, rom, canvas, min(deadline, nes.frame_end))
            if nes.nmi_pending and not nes.jammed:
                nes.nmi_pending = 0
                interrupt(nes, rom, NMI_VECTOR)
        return nes.jammed

    return run_frame


class _CompileNotice(event.Listener):
    """Numba tells listeners only of real compiles, never of cache hits."""

    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            print("Compiling the NES console (first start only)...", file=sys.stderr, flush=True)

    def on_end(self, _: event.Event) -> None:
        pass


def compiled_run_frame() -> RunFrame:
    with _COMPILING:
        (compiled,) = _dispatcher().overloads.values()
    return compiled.entry_point  # calling this skips type matching, which is slow for records


@functools.cache
def _dispatcher() -> Any:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    function = _run_frame_for(digest)
    try:
        dispatcher = numba.njit(cache=True, **KERNEL_OPTIONS)(function)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        dispatcher = numba.njit(**KERNEL_OPTIONS)(function)
    arrays = [numba.from_dtype(record)[::1] for record in (MACHINE, CARTRIDGE, CANVAS)]
    with event.install_listener("numba:compile", _CompileNotice()):
        dispatcher.compile((*arrays, numba.int64))
    return dispatcher
