"""Runs one frame of one console. This is what other compiled code calls."""

import numpy as np

from mario_a3c.nes import audio_status, cpu, mappers, palette, ppu
from mario_a3c.nes.memory_map import CARTRIDGE_RAM_SIZE
from mario_a3c.nes.state import (
    CANVAS,
    HEIGHT,
    LIVE_SIZE,
    Canvas,
    Cartridge,
    Machine,
    inlined,
    kernel,
)
from mario_a3c.nes.windows import set_cpu_windows, set_video_windows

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
def _copy(source: np.ndarray, target: np.ndarray, count: int) -> None:
    for index in range(np.uint64(count)):
        target[index] = source[index]


@inlined
def _next_event(nes: Machine, rom: Cartridge) -> int:
    """Return a cycle before which no device will interrupt. It may be too soon, but never late."""
    vblank = ppu.cycle_after(nes, ppu.dots_to_vblank(nes))
    return min(vblank, ppu.next_mapper_interrupt(nes, rom), audio_status.next_interrupt(nes))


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
    canvas. A jammed machine goes on showing its picture, until a snapshot is restored.
    """
    _copy(nes.now, nes.before, LIVE_SIZE)
    if nes.uses_cartridge_ram:
        _copy(nes.cartridge_ram, nes.cartridge_ram_before, CARTRIDGE_RAM_SIZE)
    _copy(nes.video_ram, nes.video_ram_before, rom.video_ram_size)

    mappers.choose_banks(nes, rom)
    set_cpu_windows(nes, rom)
    set_video_windows(nes, rom)
    canvas.first_line = first_line
    canvas.prepared = 0
    nes.buttons = buttons & 0xFF
    nes.audio_writes = 0
    nes.has_read_controller = 0
    nes.frame_end += FRAME_CYCLES

    # The CPU runs ahead to the next event, and then the devices catch up with it.
    nes.deadline = 0
    while nes.deadline <= nes.frame_end:
        nes.deadline = min(nes.frame_end + 1, _next_event(nes, rom))
        cpu.run(nes, rom, canvas)
        cycle = min(nes.deadline, nes.frame_end)
        ppu.catch_up(nes, rom, canvas, cycle)
        audio_status.catch_up(nes, cycle)
        cpu.take_interrupts(nes)
    return nes.jammed


@kernel
def redraw(nes: Machine, rom: Cartridge, canvas: Canvas, first_line: int) -> None:
    """Draw the last frame by running it again. The machine is left as it was."""
    buttons = nes.buttons
    _copy(nes.now, canvas.live_aside, LIVE_SIZE)
    _copy(nes.cartridge_ram, canvas.cartridge_ram_aside, CARTRIDGE_RAM_SIZE)
    _copy(nes.video_ram, canvas.video_ram_aside, rom.video_ram_size)

    _copy(nes.before, nes.now, LIVE_SIZE)
    _copy(nes.cartridge_ram_before, nes.cartridge_ram, CARTRIDGE_RAM_SIZE)
    _copy(nes.video_ram_before, nes.video_ram, rom.video_ram_size)
    run_frame(nes, rom, canvas, buttons, first_line)

    _copy(canvas.live_aside, nes.now, LIVE_SIZE)
    _copy(canvas.cartridge_ram_aside, nes.cartridge_ram, CARTRIDGE_RAM_SIZE)
    _copy(canvas.video_ram_aside, nes.video_ram, rom.video_ram_size)
