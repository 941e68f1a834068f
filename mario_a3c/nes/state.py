"""The console's data, as NumPy records that compiled code reads by field name."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np

from mario_a3c.nes.linking import KernelCompiler

WIDTH, HEIGHT = 256, 240
RAM_SIZE = 0x800
PROGRAM_START = 0x8000

_CPU_FIELDS = [
    "pc",
    "a",
    "x",
    "y",
    "sp",
    "carry",
    "overflow",
    "result",  # the last result, from which the zero and negative flags are read when needed
    "mode_flags",  # interrupt-disable and decimal, at their places in the status byte
    "clock",  # the cycle on which the next instruction runs
    "instruction_clock",  # the cycle on which the current one started
    "deadline",  # the cycle on which the CPU must stop for the next event
    "frame_end",  # the last cycle of the current frame
    "poll_registers",  # the registers at the last status read; 0 once anything has been written
    "poll_clock",
    "jammed",  # 1 after an unknown opcode, with pc left on it
]
_PPU_FIELDS = [
    "dots",  # dots run since power-on
    "line",
    "dot",  # the next dot to run on this line
    "odd_frame",
    "control",
    "mask",
    "status",
    "nmi_pending",
    "address",  # the scroll position while drawing, and the data port's address
    "next_address",  # the scroll position that the next line and frame start from
    "fine_x",
    "second_write",
    "read_buffer",
    "oam_address",
]
_CONTROLLER_FIELDS = ["buttons", "strobe", "latched_buttons"]

_LIVE_FIELDS: list[Any] = [
    *((name, np.int64) for name in _CPU_FIELDS + _PPU_FIELDS + _CONTROLLER_FIELDS),
    ("ram", np.uint8, RAM_SIZE),
    ("name_tables", np.uint8, 0x800),
    ("oam", np.uint8, 256),
    ("palette", np.uint8, 32),
]
_LIVE_SIZE = np.dtype(_LIVE_FIELDS).itemsize
_LIVE_WORDS = (np.int64, _LIVE_SIZE // 8)


def _with_views(record: list[Any], **views: tuple[str, Any]) -> np.dtype:
    """Add fields that overlay others, like a C union. A view is its first field and its type."""
    fields = {name: field[:2] for name, field in (np.dtype(record).fields or {}).items()}
    for view, (first, view_type) in views.items():
        fields[view] = (np.dtype(view_type), fields[first][1])
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    return np.dtype(layout, align=True)


AUDIO_LOG_SIZE = 128  # several times what Mario writes in its busiest frame

MACHINE = _with_views(
    [
        ("before", _LIVE_WORDS),  # the live fields as they were before the last frame
        *_LIVE_FIELDS,
        ("program", np.uint8, 0x8000),  # the ROM as this console reads it, patches included
        # The last frame's writes to the audio unit, each a cycle, an address and a value.
        ("audio_writes", np.int64),
        ("audio_log", np.int64, (AUDIO_LOG_SIZE, 3)),
    ],
    now=(_CPU_FIELDS[0], _LIVE_WORDS),
    snapshot=("before", (np.uint8, (2, _LIVE_SIZE))),
)

INSTRUCTION = np.dtype(
    [
        ("operand", np.uint16),  # a value, a jump's target, or an address before indexing
        ("following", np.uint16),  # the address of the next instruction
        ("operation", np.uint8),
        ("mode", np.uint8),
        ("cycles", np.uint8),
        ("page_cycles", np.uint8),
    ],
    align=True,
)

CARTRIDGE = np.dtype(
    [
        ("instructions", INSTRUCTION, 0x10000),
        ("program", np.uint8, 0x8000),
        ("patterns", np.uint8, 0x2000),
        ("wide_patterns", np.int64, 0x2000),  # each bit widened to a byte, leftmost pixel first
        ("name_table_bit", np.int64),  # the address bit that chooses between the two name tables
        ("is_pal", np.int64),
        ("native", np.int64),  # the address of the translated program, or 0 to interpret it all
    ],
    align=True,
)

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
        ("set_aside", _LIVE_WORDS),  # the machine, while its last frame is drawn again
    ],
    align=True,
)

# One element of an array of each type above. Only Numba gives them attributes.
Machine: TypeAlias = Any
Cartridge: TypeAlias = Any
Instruction: TypeAlias = Any
Canvas: TypeAlias = Any

# Compiled code widens each byte that it reads: Numba would make a float of unsigned plus signed.
int64 = cast(Callable[[Any], int], np.int64)

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Nothing here allocates or divides by zero, so reference counts and those checks are switched off.
KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy"}
# These functions are never called from Python, and their wrappers would double the compile time.
_INNER_OPTIONS: dict[str, Any] = KERNEL_OPTIONS | {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}


def _compile_once(function: _Function, **options: Any) -> _Function:
    """Numba would compile a function again for each integer constant that is passed to it."""
    dispatcher = numba.njit(**options, **_INNER_OPTIONS)(function)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: resolve(
        tuple(map(numba.types.unliteral, arguments)), keywords
    )
    return cast(_Function, dispatcher)


def kernel(function: _Function) -> _Function:
    """Compile a function that only other compiled functions call."""
    return _compile_once(function, forceinline=False)  # or else it takes after its caller


def inlined(function: _Function) -> _Function:
    """Like `kernel`, for small functions on the hot path."""
    return _compile_once(function, forceinline=True)
