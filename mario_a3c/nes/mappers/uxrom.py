"""Mapper 2, UxROM: any write chooses the 16 KB of program at $8000. The last is at $C000."""

from mario_a3c.nes.mappers.banks import LAST_BANK, show_patterns_8k, show_program_16k
from mario_a3c.nes.state import Machine, inlined, int64

_PROGRAM_BANK = 0
POWER_ON = b""


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    nes.mapper_registers[_PROGRAM_BANK] = value


@inlined
def choose_banks(nes: Machine) -> None:
    show_program_16k(nes, 0, int64(nes.mapper_registers[_PROGRAM_BANK]))
    show_program_16k(nes, 1, LAST_BANK)
    show_patterns_8k(nes, 0)
