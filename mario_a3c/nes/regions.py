"""The two kinds of NES: NTSC (America and Japan) and PAL (Europe)."""

import functools
from typing import NamedTuple

from mario_a3c.nes.rom_file import RomSource, rom_in


class Region(NamedTuple):
    """How fast a kind of NES shows frames and plays sound. Periods are in CPU cycles."""

    frames_per_second: int
    cycles_per_second: int
    sequencer_step: int  # the audio unit's beat, about a quarter of a frame
    noise_periods: tuple[int, ...]
    sample_periods: tuple[int, ...]  # of one bit of a sampled sound


NTSC = Region(
    frames_per_second=60,
    cycles_per_second=1_789_773,
    sequencer_step=7457,
    noise_periods=(4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068),
    sample_periods=(428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54),
)
PAL = Region(
    frames_per_second=50,
    cycles_per_second=1_662_607,
    sequencer_step=8313,
    noise_periods=(4, 8, 14, 30, 60, 88, 118, 148, 188, 236, 354, 472, 708, 944, 1890, 3778),
    sample_periods=(398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66, 50),
)


@functools.cache
def region_of(rom: RomSource) -> Region:
    """Return the kind of NES that this ROM was made for."""
    return PAL if rom_in(rom).is_pal else NTSC
