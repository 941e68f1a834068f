"""Mappers: the chips on a cartridge that choose which banks of its ROM the console sees.

Each has a module with the same three names:

    POWER_ON                       the first of `nes.mapper_registers`; the rest start at 0
    write(nes, address, value)     takes a write to $8000-$FFFF, and may set `nes.mirroring`
    choose_banks(nes)              fills `nes.program_banks` and `nes.pattern_banks`

Registers may hold any byte, and a bank's number wraps at the size of the ROM. Compiled code cannot
look a module up in a table, so the functions here choose with `if`.
"""

from mario_a3c.nes.mappers import cnrom, mmc1, mmc3, nrom, uxrom
from mario_a3c.nes.rom_file import CNROM, MMC1, MMC3, NROM, UXROM
from mario_a3c.nes.state import Cartridge, Machine, inlined, kernel

POWER_ON = {
    NROM: nrom.POWER_ON,
    MMC1: mmc1.POWER_ON,
    UXROM: uxrom.POWER_ON,
    CNROM: cnrom.POWER_ON,
    MMC3: mmc3.POWER_ON,
}
WITH_PROGRAM_BANKS = (MMC1, UXROM, MMC3)


@inlined
def write(nes: Machine, rom: Cartridge, address: int, first_value: int, value: int) -> None:
    """An instruction such as INC writes twice, on cycles in a row: `first_value`, then `value`."""
    if rom.mapper == MMC3:
        mmc3.write(nes, address, value)
    elif rom.mapper == MMC1:
        mmc1.write(nes, address, first_value)  # it is too slow to notice the second
    elif rom.mapper == UXROM:
        uxrom.write(nes, address, value)
    elif rom.mapper == CNROM:
        cnrom.write(nes, address, value)
    else:
        nrom.write(nes, address, value)


@kernel
def choose_banks(nes: Machine, rom: Cartridge) -> None:
    if rom.mapper == MMC3:
        mmc3.choose_banks(nes)
    elif rom.mapper == MMC1:
        mmc1.choose_banks(nes)
    elif rom.mapper == UXROM:
        uxrom.choose_banks(nes)
    elif rom.mapper == CNROM:
        cnrom.choose_banks(nes)
    else:
        nrom.choose_banks(nes)


@inlined
def is_line_counter(rom: Cartridge, address: int) -> bool:
    """Say whether this register belongs to a counter of the picture's lines."""
    return rom.mapper == MMC3 and address >= mmc3.COUNTER_PORTS


@inlined
def count_lines(nes: Machine, rom: Cartridge, lines: int) -> None:
    """Tell the mapper that so many more lines have been drawn."""
    if rom.mapper == MMC3:
        mmc3.count_lines(nes, lines)


@inlined
def lines_to_interrupt(nes: Machine, rom: Cartridge) -> int:
    """Return how many more drawn lines make the mapper interrupt, or 0 if it will not."""
    return mmc3.lines_to_interrupt(nes) if rom.mapper == MMC3 else 0
