"""What compiled code is made of: the console's data as NumPy records, and the two decorators.

Compiled code reads a record's fields by name, as in `nes.ram[0]`. It checks no index, so each one
is either masked where it is used or comes from a field whose range is given here.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from mario_a3c.nes.linking import compile_kernel
from mario_a3c.nes.memory_map import (
    CARTRIDGE_RAM_SIZE,
    PATTERN_SLOTS,
    PROGRAM_SIZE,
    PROGRAM_SLOTS,
    RAM_SIZE,
    VIDEO_BANK_SIZE,
)
from mario_a3c.nes.rom_file import (
    LARGEST_PATTERN_RAM,
    LARGEST_PATTERN_ROM,
    LARGEST_PROGRAM,
    TRAINER_SIZE,
)

WIDTH = 256
HEIGHT = 240

# The bits of `irq_lines`: the devices that can ask for an interrupt.
MAPPER_IRQ = 1
SEQUENCER_IRQ = 2
SAMPLE_IRQ = 4
NEVER = 1 << 60  # the cycle of an event that is not coming

_FLAG = (0, 1)
_BYTE = (0, 0xFF)
_WORD = (0, 0xFFFF)
_TIME = (0, 1 << 56)

# The machine's registers, each with its lowest and highest value. A snapshot is held to these.
REGISTERS = {
    # The CPU.
    "pc": _WORD,
    "a": _BYTE,
    "x": _BYTE,
    "y": _BYTE,
    "sp": _BYTE,
    "carry": _FLAG,
    "overflow": _FLAG,
    "result": (0, 0x1FF),  # the last result, which the zero and negative flags are read from
    "mode_flags": (0, 0x0F),  # interrupt-disable and decimal, at their places in the status byte
    "clock": _TIME,  # the cycle on which the next instruction runs
    "frame_end": _TIME,  # the last cycle of the current frame
    "irq_lines": (0, 7),
    "jammed": _FLAG,  # the program has crashed, and pc is where it stopped
    # The picture unit.
    "dots": _TIME,  # dots run since power-on
    "line": (-1, 260),
    "dot": (1, 341),  # the next dot to run on this line
    "odd_frame": _FLAG,
    "control": _BYTE,
    "mask": _BYTE,
    "status": _BYTE,
    "nmi_pending": _FLAG,
    "address": _WORD,  # the scroll position while drawing, and the data port's address
    "next_address": _WORD,  # the scroll position that the next line and frame start from
    "fine_x": (0, 7),
    "second_write": _FLAG,
    "read_buffer": _BYTE,
    "oam_address": _BYTE,
    # The controller.
    "buttons": _BYTE,
    "strobe": _FLAG,
    "latched_buttons": _BYTE,
    # What the CPU can learn from the audio unit.
    "sequencer_mode": _BYTE,
    "half_frame_clock": _TIME,  # the cycle on which the length counters next count down
    "in_second_half": _FLAG,
    "enabled_channels": _BYTE,
    "sample_control": _BYTE,
    "sample_length": _BYTE,
    "sample_end": _TIME,  # the cycle on which the sampled sound ends, or 0 if none is playing
    # The cartridge.
    "mirroring": (0, 3),
    "uses_cartridge_ram": _FLAG,  # until it is set, that RAM is all zeros and is never copied
}

# The live fields: all that a frame depends on, but for the cartridge's own memories.
_LIVE_FIELDS: list[Any] = [
    *((name, np.int64) for name in REGISTERS),
    ("ram", np.uint8, RAM_SIZE),
    ("name_tables", np.uint8, 2 * VIDEO_BANK_SIZE),
    ("oam", np.uint8, 256),  # the sprites, four bytes each
    ("palette", np.uint8, 32),
    ("mapper_registers", np.uint8, 16),  # each mapper names its own
    ("note_lengths", np.uint8, 4),  # by audio channel, in half frames
    ("channel_controls", np.uint8, 4),
]
LIVE_SIZE = np.dtype(_LIVE_FIELDS).itemsize
_LIVE_BYTES = (np.uint8, LIVE_SIZE)

AUDIO_LOG_SIZE = 512  # music takes a few dozen writes a frame, and speech takes hundreds
# A cartridge's video RAM: its pattern RAM, and then two name tables, if it has either.
_VIDEO_RAM = (np.uint8, LARGEST_PATTERN_RAM + 2 * VIDEO_BANK_SIZE)
_CARTRIDGE_RAM = (np.uint8, CARTRIDGE_RAM_SIZE)


def _with_views(record: list[Any], **views: tuple[str, Any]) -> np.dtype:
    """Add fields that overlay others, like a C union. A view is its first field and its type."""
    fields = {name: field[:2] for name, field in (np.dtype(record).fields or {}).items()}
    for view, (first, view_type) in views.items():
        fields[view] = (np.dtype(view_type), fields[first][1])
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    return np.dtype(layout, align=True)


# One console. Each `before` is a copy from the start of the last frame, for `frame.redraw`.
MACHINE = _with_views(
    [
        ("before", _LIVE_BYTES),
        *_LIVE_FIELDS,
        # These are worked out anew in each frame, so no snapshot holds them.
        ("instruction_clock", np.int64),  # the cycle on which the current instruction started
        ("deadline", np.int64),  # the cycle on which the CPU must stop for the next event
        ("poll_registers", np.int64),  # as at the last status read, or 0 after any write
        ("poll_clock", np.int64),
        ("has_read_controller", np.int64),  # during the last frame
        ("program_banks", np.uint8, 2 * PROGRAM_SLOTS),  # by slot; the rest is padding
        ("pattern_banks", np.uint8, PATTERN_SLOTS),
        ("cpu_windows", np.int64, 8),  # see windows.py
        ("video_windows", np.int64, 16),
        # The last frame's writes to the audio unit, each a cycle, an address and a value.
        ("audio_writes", np.int64),
        ("audio_log", np.int64, (AUDIO_LOG_SIZE, 3)),
        ("program", np.uint8, PROGRAM_SIZE),  # this console's copy of a program with no banks
        ("cartridge_ram", _CARTRIDGE_RAM),
        ("cartridge_ram_before", _CARTRIDGE_RAM),
        ("video_ram", _VIDEO_RAM),
        ("video_ram_before", _VIDEO_RAM),
    ],
    now=("pc", _LIVE_BYTES),
    before_and_now=("before", (np.uint8, 2 * LIVE_SIZE)),
)

# One ROM. Nothing changes it while it runs, so consoles share it.
CARTRIDGE = np.dtype(
    [
        ("mapper", np.int64),
        ("is_banked", np.int64),  # the mapper switches the program's banks
        ("last_program_bank", np.int64),  # a power of two less one, so it is also a mask
        ("last_pattern_bank", np.int64),  # likewise, of ROM or RAM
        ("pattern_ram_size", np.int64),  # 0 if the patterns are in ROM
        ("has_four_screens", np.int64),
        ("video_ram_size", np.int64),
        ("mirroring", np.int64),  # at power-on
        ("is_pal", np.int64),
        ("native", np.int64),  # the address of the translated program, or 0 to interpret it all
        ("jump_log", np.int64),  # the address of `trial`'s log while it runs, and otherwise 0
        ("trainer", np.uint8, TRAINER_SIZE),
        ("program", np.uint8, LARGEST_PROGRAM),
        ("patterns", np.uint8, LARGEST_PATTERN_ROM),
    ],
    align=True,
)

# Where a picture is drawn. The consoles of one thread can share one.
BAND_WIDTH = WIDTH + 32  # a scrolled line shows parts of 33 tiles, and sprites overhang it
CANVAS = np.dtype(
    [
        ("band", np.uint8, 8 * BAND_WIDTH),  # the lines that are being drawn
        ("opaque", np.uint8, 8 * BAND_WIDTH),  # 0xFF where their background is not transparent
        ("claimed", np.uint8, 8 * BAND_WIDTH),  # and where they have had a sprite
        ("pixels", np.uint8, HEIGHT * WIDTH),
        ("shades", np.uint8, 64),  # what to write for each NES colour
        ("colours", np.int64, 32),  # the shade of each palette entry, eight times over
        ("opacities", np.int64, 32),  # colours that draw `opaque`
        ("first_line", np.int64),  # the lines above it need not be drawn
        ("prepared", np.int64),  # 0 when the colours or the list of sprites are out of date
        ("sprite_count", np.int64),
        ("sprites", np.uint8, 64),  # those that are on the picture
        # The machine, while its last frame is drawn again.
        ("live_aside", _LIVE_BYTES),
        ("cartridge_ram_aside", _CARTRIDGE_RAM),
        ("video_ram_aside", _VIDEO_RAM),
    ],
    align=True,
)

# One element of an array of each type above. Only Numba gives them attributes.
Machine: TypeAlias = Any
Cartridge: TypeAlias = Any
Canvas: TypeAlias = Any

# Compiled code widens each byte that it reads: Numba would make a float of unsigned plus signed.
int64 = cast(Callable[[Any], int], np.int64)

# Nothing here allocates or divides by zero, so reference counts and those checks are switched off.
KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy"}

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function that only other compiled functions call."""
    # Without `forceinline=False`, it would be inlined whenever its caller is.
    return compile_kernel(function, forceinline=False, **KERNEL_OPTIONS)


def inlined(function: _Function) -> _Function:
    """Like `kernel`, for small functions on the hot path."""
    return compile_kernel(function, forceinline=True, **KERNEL_OPTIONS)
