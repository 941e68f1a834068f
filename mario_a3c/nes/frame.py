"""Runs one frame of one console. This is what other compiled code calls."""

import numpy as np

from mario_a3c.nes import cpu, palette, ppu
from mario_a3c.nes.instructions import NMI_VECTOR, interrupt
from mario_a3c.nes.state import CANVAS, HEIGHT, Canvas, Cartridge, Machine, inlined, kernel

# nes-py's step, which is NTSC's for every ROM. It is 1.5 dots longer than a picture, so its end
# drifts down the screen.
FRAME_CYCLES = 29781
UNDRAWN = HEIGHT  # a `first_line` that draws nothing


def gray_canvas() -> np.ndarray:
    """Return a one-element CANVAS array that draws in gray."""
    canvas = np.zeros(1, CANVAS)
    canvas["shades"] = palette.GRAY
    return canvas


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def run_frame(nes: Machine, rom: Cartridge, canvas: Canvas, buttons: int, first_line: int) -> int:
    """Run a frame with these buttons held, drawing from `first_line` down. Return 1 if it jammed.

    Python makes the three arrays, and a kernel passes one element of each:

        machines = np.zeros(games, MACHINE)
        consoles = [Console(cartridge, machines[i : i + 1]) for i in range(games)]
        canvases = gray_canvas()

        nes, rom, canvas = machines[i], cartridge[0], canvases[0]
        run_frame(nes, rom, canvas, buttons, UNDRAWN)  # then read or write nes.ram
        run_frame(nes, rom, canvas, buttons, 32)       # and draw all but the top 32 lines
        redraw(nes, rom, canvas, 32)                   # or draw the last frame after the fact

    Pixel (y, x) is then `canvas.pixels[y * WIDTH + x]`, and the lines above `first_line` hold
    anything. No picture is carried from frame to frame, so the games of one thread can share a
    canvas.
    """
    _copy(nes.now, nes.before)
    canvas.first_line = first_line
    canvas.prepared = 0
    nes.buttons, nes.audio_writes = buttons, 0
    nes.frame_end += FRAME_CYCLES
    deadline = 0
    while deadline <= nes.frame_end and not nes.jammed:
        deadline = min(nes.frame_end + 1, ppu.cycle_after(nes, ppu.dots_to_vblank(nes)))
        cpu.run(nes, rom, canvas, deadline)
        ppu.catch_up(nes, rom, canvas, min(deadline, nes.frame_end))
        if nes.nmi_pending and not nes.jammed:
            nes.nmi_pending = 0
            interrupt(nes, NMI_VECTOR)
    return nes.jammed


@kernel
def redraw(nes: Machine, rom: Cartridge, canvas: Canvas, first_line: int) -> None:
    """Draw the last frame by running it again. The machine is left as it was."""
    buttons = nes.buttons
    _copy(nes.now, canvas.set_aside)
    _copy(nes.before, nes.now)
    run_frame(nes, rom, canvas, buttons, first_line)
    _copy(canvas.set_aside, nes.now)
