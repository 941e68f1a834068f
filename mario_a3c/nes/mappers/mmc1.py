"""Mapper 1, MMC1: four registers of five bits, which are written one bit at a time."""

from mario_a3c.nes.mappers.banks import (
    show_patterns_4k,
    show_patterns_8k,
    show_program_16k,
    show_program_32k,
)
from mario_a3c.nes.state import Machine, inlined, int64

# The registers. The first four are at $8000, $A000, $C000 and $E000.
_CONTROL, _LOW_PATTERNS, _HIGH_PATTERNS, _PROGRAM, _BITS_SO_FAR, _BIT_COUNT = range(6)

_RESET = 0x80  # in a value that is written

# The bits of _CONTROL.
_MIRRORING = 0x03  # in the order of memory_map's numbers
_SWITCHES_LOW_HALF = 0x04  # with the last bank at $C000; otherwise the first is at $8000
_PROGRAM_IN_HALVES = 0x08
_PATTERNS_IN_HALVES = 0x10

_LAST_BANK = 0x0F  # of the sixteen that _PROGRAM can name
# A 512 KB cartridge has only 8 KB of patterns, so this spare bit chooses its upper 256 KB.
_UPPER_PROGRAM = 0x10

# The chip promises only that the last bank is at $C000.
POWER_ON = bytes([_PROGRAM_IN_HALVES | _SWITCHES_LOW_HALF, _UPPER_PROGRAM])


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    registers = nes.mapper_registers
    if value & _RESET:
        registers[_CONTROL] |= _PROGRAM_IN_HALVES | _SWITCHES_LOW_HALF
        registers[_BIT_COUNT] = 0
        return
    bits = (value & 1) << 4 | int64(registers[_BITS_SO_FAR]) >> 1  # the lowest bit comes first
    registers[_BITS_SO_FAR] = bits
    registers[_BIT_COUNT] += 1
    if registers[_BIT_COUNT] >= 5:
        registers[_BIT_COUNT] = 0
        register = address >> 13 & 3  # only the fifth write's address counts
        registers[register] = bits
        if register == _CONTROL:
            nes.mirroring = bits & _MIRRORING


@inlined
def choose_banks(nes: Machine) -> None:
    control = int64(nes.mapper_registers[_CONTROL])
    low_patterns = int64(nes.mapper_registers[_LOW_PATTERNS])
    if control & _PATTERNS_IN_HALVES:
        show_patterns_4k(nes, 0, low_patterns)
        show_patterns_4k(nes, 1, int64(nes.mapper_registers[_HIGH_PATTERNS]))
    else:
        show_patterns_8k(nes, low_patterns >> 1)

    first_bank = low_patterns & _UPPER_PROGRAM
    bank = first_bank + (int64(nes.mapper_registers[_PROGRAM]) & _LAST_BANK)
    if not control & _PROGRAM_IN_HALVES:
        show_program_32k(nes, bank >> 1)
    elif control & _SWITCHES_LOW_HALF:
        show_program_16k(nes, 0, bank)
        show_program_16k(nes, 1, first_bank + _LAST_BANK)
    else:
        show_program_16k(nes, 0, first_bank)
        show_program_16k(nes, 1, bank)
