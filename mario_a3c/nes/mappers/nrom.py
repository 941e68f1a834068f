"""Mapper 0, NROM: up to 32 KB of program and 8 KB of patterns, and nothing to switch."""

from mario_a3c.nes.mappers.banks import show_patterns_8k, show_program_32k
from mario_a3c.nes.state import Machine, inlined

POWER_ON = b""


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    """It has no register."""


@inlined
def choose_banks(nes: Machine) -> None:
    show_program_32k(nes, 0)
    show_patterns_8k(nes, 0)
