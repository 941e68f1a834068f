"""Turns the banks that a mapper has chosen into windows, so that a switch copies nothing.

A window is the place in this process's memory that a range of the NES's addresses shows. The CPU
has eight of 8 KB, and the picture unit has sixteen of 1 KB. Each frame sets them all before it
runs, from bank numbers that are masked to the cartridge's size, so none can point elsewhere.
"""

import numpy as np

from mario_a3c.nes.intrinsics import address_of, byte_at
from mario_a3c.nes.memory_map import (
    CARTRIDGE_RAM_START,
    PATTERN_SLOTS,
    PROGRAM_BANK_BITS,
    PROGRAM_BANK_SIZE,
    PROGRAM_SLOTS,
    PROGRAM_START,
    RAM_SIZE,
    VIDEO_BANK_BITS,
    VIDEO_BANK_SIZE,
)
from mario_a3c.nes.state import Cartridge, Machine, inlined, int64, kernel

_CARTRIDGE_RAM_WINDOW = CARTRIDGE_RAM_START >> PROGRAM_BANK_BITS
_FIRST_PROGRAM_WINDOW = PROGRAM_START >> PROGRAM_BANK_BITS

# Which half of the console's memory each name table is, by the kind of mirroring.
_NAME_TABLE_HALVES = np.array(
    [
        # top left, top right, bottom left, bottom right
        [0, 0, 0, 0],  # ONE_SCREEN_LOWER
        [1, 1, 1, 1],  # ONE_SCREEN_UPPER
        [0, 1, 0, 1],  # VERTICAL_MIRRORING
        [0, 0, 1, 1],  # HORIZONTAL_MIRRORING
    ]
)


@inlined
def set_cpu_windows(nes: Machine, rom: Cartridge) -> None:
    nes.cpu_windows[0] = address_of(nes.ram)
    nes.cpu_windows[_CARTRIDGE_RAM_WINDOW] = address_of(nes.cartridge_ram)
    program = address_of(rom.program) if rom.is_banked else address_of(nes.program)
    for slot in range(PROGRAM_SLOTS):
        bank = int64(nes.program_banks[slot]) & rom.last_program_bank
        nes.cpu_windows[_FIRST_PROGRAM_WINDOW + slot] = program + bank * PROGRAM_BANK_SIZE


@kernel
def set_video_windows(nes: Machine, rom: Cartridge) -> None:
    video_ram = address_of(nes.video_ram)
    patterns = video_ram if rom.pattern_ram_size else address_of(rom.patterns)
    for slot in range(PATTERN_SLOTS):
        bank = int64(nes.pattern_banks[slot]) & rom.last_pattern_bank
        nes.video_windows[slot] = patterns + bank * VIDEO_BANK_SIZE
    for table in range(4):
        memory = address_of(nes.name_tables)
        half = _NAME_TABLE_HALVES[nes.mirroring & 3, table]
        if rom.has_four_screens:
            half = table & 1
            if table >= 2:
                memory = video_ram + rom.pattern_ram_size
        window = memory + half * VIDEO_BANK_SIZE
        nes.video_windows[PATTERN_SLOTS + table] = window
        nes.video_windows[PATTERN_SLOTS + 4 + table] = window  # $3000 repeats $2000


@inlined
def peek(nes: Machine, address: int) -> int:
    """Read RAM or ROM at a CPU address, with no side effect."""
    if address < CARTRIDGE_RAM_START:
        return int64(nes.ram[address & (RAM_SIZE - 1)])
    window = nes.cpu_windows[address >> PROGRAM_BANK_BITS & 7]
    return byte_at(window + (address & (PROGRAM_BANK_SIZE - 1)))


@inlined
def video_place(nes: Machine, address: int) -> int:
    """Return where in this process's memory an address of the picture unit's is."""
    return nes.video_windows[address >> VIDEO_BANK_BITS & 15] + (address & (VIDEO_BANK_SIZE - 1))
