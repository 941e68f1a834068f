"""The console counts in 8 KB of program and 1 KB of patterns. These show larger banks."""

from mario_a3c.nes.state import Machine, inlined

LAST_BANK = -1  # of any size, since bank numbers wrap


@inlined
def show_program_16k(nes: Machine, half: int, bank: int) -> None:
    """Half 0 is at $8000, and half 1 is at $C000."""
    nes.program_banks[2 * half] = 2 * bank
    nes.program_banks[2 * half + 1] = 2 * bank + 1


@inlined
def show_program_32k(nes: Machine, bank: int) -> None:
    show_program_16k(nes, 0, 2 * bank)
    show_program_16k(nes, 1, 2 * bank + 1)


@inlined
def show_patterns_4k(nes: Machine, half: int, bank: int) -> None:
    """Half 0 is at $0000, and half 1 is at $1000."""
    for part in range(4):
        nes.pattern_banks[4 * half + part] = 4 * bank + part


@inlined
def show_patterns_8k(nes: Machine, bank: int) -> None:
    show_patterns_4k(nes, 0, 2 * bank)
    show_patterns_4k(nes, 1, 2 * bank + 1)
