"""The two kinds of NES: NTSC (America and Japan) and PAL (Europe)."""

import functools
import zlib
from pathlib import Path
from typing import NamedTuple

from mario_a3c.nes.patches import HEADER_SIZE


class Region(NamedTuple):
    """Times are in CPU cycles."""

    frames_per_second: int
    cycles_per_second: int
    sequencer_step: int  # the audio unit's beat, about a quarter of a frame
    noise_periods: tuple[int, ...]


NTSC = Region(
    frames_per_second=60,
    cycles_per_second=1_789_773,
    sequencer_step=7457,
    noise_periods=(4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068),
)
PAL = Region(
    frames_per_second=50,
    cycles_per_second=1_662_607,
    sequencer_step=8313,
    noise_periods=(4, 8, 14, 30, 60, 88, 118, 148, 188, 236, 354, 472, 708, 944, 1890, 3778),
)

_TV_SYSTEM, _PAL_BIT = 9, 0x01  # in the header
# Few headers say that they are PAL, so these are known by the CRC-32 of what follows the header.
_PAL_ROMS = {0x9A2DB086: "Super Mario Bros. (Europe)"}


def is_pal(image: bytes) -> bool:
    return bool(image[_TV_SYSTEM] & _PAL_BIT) or zlib.crc32(image[HEADER_SIZE:]) in _PAL_ROMS


@functools.cache
def region_of(rom: Path) -> Region:
    return PAL if is_pal(rom.read_bytes()) else NTSC
