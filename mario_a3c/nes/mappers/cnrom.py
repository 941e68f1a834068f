"""Mapper 3, CNROM: any write chooses the 8 KB of patterns. The program is fixed."""

from mario_a3c.nes.mappers.banks import show_patterns_8k, show_program_32k
from mario_a3c.nes.state import Machine, inlined, int64

_PATTERN_BANK = 0
POWER_ON = b""


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    nes.mapper_registers[_PATTERN_BANK] = value


@inlined
def choose_banks(nes: Machine) -> None:
    show_program_32k(nes, 0)
    show_patterns_8k(nes, int64(nes.mapper_registers[_PATTERN_BANK]))
