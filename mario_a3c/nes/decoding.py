"""A cartridge's program as the translator reads it: one instruction at a time, from any bank.

A location names a byte of code. It is a CPU address, with the number of the bank that is shown
there above its sixteen bits. In a program with no banks, it is just the address.
"""

from typing import NamedTuple

import numpy as np

from mario_a3c.nes import bus, instructions, opcodes
from mario_a3c.nes.memory_map import PROGRAM_BANK_BITS, PROGRAM_BANK_SIZE, PROGRAM_START
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.tracing import uncompiled

_is_device = uncompiled(bus).is_device
_branch_target = uncompiled(instructions).branch_target

_MODIFIES = (Op.ASL, Op.LSR, Op.ROL, Op.ROR, Op.INC, Op.DEC)
_ABSOLUTE_MODES = (Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, Mode.INDIRECT)


def location_of(bank: int, address: int) -> int:
    return bank << 16 | address


def bank_of(location: int) -> int:
    return location >> 16


def slot_of(location: int) -> int:
    """Return which of the program's four slots a location, or an address, is in."""
    return ((location & 0xFFFF) - PROGRAM_START) >> PROGRAM_BANK_BITS


class Step(NamedTuple):
    """One instruction of a program."""

    location: int
    operation: int
    mode: int
    operand: int  # a value, a jump's target, or an address before indexing
    following: int  # the address of the next instruction
    cycles: int
    page_cycles: int

    @property
    def address(self) -> int:
        return self.location & 0xFFFF

    @property
    def writes(self) -> bool:
        modifies_memory = self.operation in _MODIFIES and self.mode != Mode.NONE
        return modifies_memory or self.operation in opcodes.STORES

    @property
    def is_interpreted(self) -> bool:
        """Devices, mappers, BRK and a jump to itself are left to the interpreter."""
        if self.mode in _ABSOLUTE_MODES:
            writes_mapper = self.writes and self.operand >= PROGRAM_START
            return writes_mapper or _is_device(self.operand)
        if self.operation == Op.JMP:
            return self.operand == self.address
        return self.operation in (Op.BRK, Op.JAM)


class Program:
    """The program of a one-element CARTRIDGE array."""

    def __init__(self, cartridge: np.ndarray) -> None:
        self.is_banked = bool(cartridge["is_banked"][0])
        self.last_bank = int(cartridge["last_program_bank"][0])
        self.bytes = cartridge["program"][0, : (self.last_bank + 1) * PROGRAM_BANK_SIZE].tobytes()

    def locate(self, address: int, source: int) -> int | None:
        """Return the location that code at `source` reaches at an address, if that is certain.

        In a program with banks it is certain only within the source's own slot.
        """
        if not PROGRAM_START <= address <= 0xFFFF:
            return None
        if self.is_banked and slot_of(address) != slot_of(source):
            return None
        return location_of(bank_of(source), address)

    def read(self, location: int, count: int) -> int | None:
        """Return the number in so many bytes, or None if the last is not certain."""
        if self.locate((location & 0xFFFF) + count - 1, location) is None:
            return None
        bank = bank_of(location) if self.is_banked else slot_of(location)
        start = bank * PROGRAM_BANK_SIZE + location % PROGRAM_BANK_SIZE
        return int.from_bytes(self.bytes[start : start + count], "little")

    def step_at(self, location: int) -> Step:
        """Decode an instruction. One that is undocumented, or ends in another bank, is a JAM here.

        The interpreter runs those. An undocumented opcode far more often means that this is data.
        """
        opcode = self.read(location, 1) or 0
        length = int(opcodes.LENGTHS[opcode])
        whole = self.read(location, length) if opcode in opcodes.DOCUMENTED_OPCODES else None
        if whole is None:
            return Step(location, Op.JAM, Mode.NONE, 0, location & 0xFFFF, 0, 0)
        mode = int(opcodes.MODES[opcode])
        following = (location + length) & 0xFFFF
        operand = whole >> 8
        if mode == Mode.RELATIVE:
            operand = _branch_target(following, operand)
        return Step(
            location=location,
            operation=int(opcodes.OPERATIONS[opcode]),
            mode=mode,
            operand=operand,
            following=following,
            cycles=int(opcodes.CYCLES[opcode]),
            page_cycles=int(opcodes.PAGE_CYCLES[opcode]),
        )
