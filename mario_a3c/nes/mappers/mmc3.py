"""Mapper 4, MMC3: small banks, and a counter of the picture's lines that can interrupt.

Its port at $A001, which locks cartridge RAM, is left out. The MMC6 has the same mapper number and
gives that port another meaning, and games on both chips run with the RAM always open.
"""

from mario_a3c.nes.mappers.banks import LAST_BANK
from mario_a3c.nes.memory_map import HORIZONTAL_MIRRORING, VERTICAL_MIRRORING
from mario_a3c.nes.state import MAPPER_IRQ, Machine, inlined, int64, kernel

# The ports. Only an address's top three bits and its lowest one count.
_PORT_BITS = 0xE001
_SELECT_PORT = 0x8000
_BANK_PORT = 0x8001
_MIRRORING_PORT = 0xA000
_LATCH_PORT = 0xC000
_RELOAD_PORT = 0xC001
_DISABLE_PORT = 0xE000
_ENABLE_PORT = 0xE001
COUNTER_PORTS = _LATCH_PORT  # and all above it

# The registers. The first eight are banks: two of 2 KB of patterns, four of 1 KB, two of program.
_FIRST_SMALL_PATTERNS = 2
_LOW_PROGRAM = 6
_MIDDLE_PROGRAM = 7
_SELECT, _LATCH, _COUNTER, _IS_ENABLED = range(8, 12)

# The bits of _SELECT.
_BANK_REGISTER = 0x07
_SWAPS_PROGRAM = 0x40  # $8000 and $C000 change places
_SWAPS_PATTERNS = 0x80  # $0000 and $1000 change places

POWER_ON = bytes([0, 2, 4, 5, 6, 7, 0, 1])  # every bank in order


@inlined
def write(nes: Machine, address: int, value: int) -> None:
    registers = nes.mapper_registers
    port = address & _PORT_BITS
    if port == _SELECT_PORT:
        registers[_SELECT] = value
    elif port == _BANK_PORT:
        registers[int64(registers[_SELECT]) & _BANK_REGISTER] = value
    elif port == _MIRRORING_PORT:
        nes.mirroring = HORIZONTAL_MIRRORING if value & 1 else VERTICAL_MIRRORING
    elif port == _LATCH_PORT:
        registers[_LATCH] = value
    elif port == _RELOAD_PORT:
        registers[_COUNTER] = 0  # so the next line loads it from the latch
    elif port == _DISABLE_PORT:
        registers[_IS_ENABLED] = 0
        nes.irq_lines &= ~MAPPER_IRQ
    elif port == _ENABLE_PORT:
        registers[_IS_ENABLED] = 1


@inlined
def choose_banks(nes: Machine) -> None:
    registers = nes.mapper_registers
    select = int64(registers[_SELECT])

    swap = 2 if select & _SWAPS_PROGRAM else 0
    nes.program_banks[0 ^ swap] = registers[_LOW_PROGRAM]
    nes.program_banks[1] = registers[_MIDDLE_PROGRAM]
    nes.program_banks[2 ^ swap] = LAST_BANK - 1
    nes.program_banks[3] = LAST_BANK

    swap = 4 if select & _SWAPS_PATTERNS else 0
    for slot in range(4):
        nes.pattern_banks[slot ^ swap] = int64(registers[slot >> 1]) & ~1 | slot & 1
        nes.pattern_banks[(4 + slot) ^ swap] = registers[_FIRST_SMALL_PATTERNS + slot]


@kernel
def count_lines(nes: Machine, lines: int) -> None:
    """Each line takes 1 from the counter, or reloads it if it was 0. Reaching 0 interrupts."""
    registers = nes.mapper_registers
    counter = int64(registers[_COUNTER])
    while lines > 0:
        if counter == 0:
            counter = int64(registers[_LATCH])
            lines -= 1
        else:
            counted = min(counter, lines)
            counter -= counted
            lines -= counted
        if counter == 0 and registers[_IS_ENABLED]:
            nes.irq_lines |= MAPPER_IRQ
    registers[_COUNTER] = counter


@inlined
def lines_to_interrupt(nes: Machine) -> int:
    registers = nes.mapper_registers
    if not registers[_IS_ENABLED] or nes.irq_lines & MAPPER_IRQ:
        return 0
    if registers[_COUNTER]:
        return int64(registers[_COUNTER])
    return 1 + int64(registers[_LATCH])
