"""Finds a program's code, and cuts it into blocks that are entered only at the top.

This decides speed alone. Code that it misses is interpreted, and data that it takes for code
is never run.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mario_a3c.nes.bus import PPU_START
from mario_a3c.nes.instructions import BREAK_VECTOR, NMI_VECTOR, RESET_VECTOR
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import PROGRAM_START

_JUMPS = (Op.JMP, Op.JSR, Op.RTS)
_DEAD_ENDS = (Op.JMP, Op.RTS, Op.RTI, Op.BRK, Op.UNKNOWN)
_ABSOLUTE = (Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, Mode.INDIRECT)
_LONGEST_BLOCK = 64  # a block runs only if all of it fits before the next event


class Step(NamedTuple):
    """An INSTRUCTION, with its address."""

    address: int
    operand: int
    following: int
    operation: int
    mode: int
    cycles: int
    page_cycles: int

    @property
    def is_interpreted(self) -> bool:
        """Devices, interrupts and waiting are left to the interpreter."""
        if self.mode in _ABSOLUTE and PPU_START <= self.operand < PROGRAM_START:
            return True
        waits = (self.operation, self.mode, self.operand) == (Op.JMP, Mode.IMMEDIATE, self.address)
        return waits or self.operation in (Op.BRK, Op.UNKNOWN)


class _Survey:
    def __init__(self, cartridge: np.ndarray) -> None:
        self._instructions, self._program = cartridge["instructions"][0], cartridge["program"][0]
        self.code: set[int] = set()
        self.starts: set[int] = set()
        self._tables: list[int] = []
        for vector in (RESET_VECTOR, NMI_VECTOR, BREAK_VECTOR):
            self._follow(self._word(vector))
        while self._tables:
            self._follow_table(self._tables.pop())

    def _word(self, address: int) -> int:
        return int.from_bytes(self._program[address - PROGRAM_START :][:2].tobytes(), "little")

    def steps_from(self, address: int) -> Iterator[Step]:
        """Yield instructions in a straight line, for as long as one can lead to the next."""
        while True:
            step = Step(address, *self._instructions[address].item())
            yield step
            if step.operation in _DEAD_ENDS:
                return
            address = step.following

    def _follow(self, start: int) -> None:
        pending = [start]
        while pending:
            self.starts.add(pending[-1])
            for step in self.steps_from(pending.pop()):
                if step.address in self.code:
                    self.starts.add(step.address)
                    break
                self.code.add(step.address)
                jumps = step.operation in _JUMPS and step.mode == Mode.IMMEDIATE
                if jumps or step.mode == Mode.RELATIVE:
                    pending.append(step.operand)
                if step.operation == Op.JSR and self._jumps_by_table(step.operand):
                    self._tables.append(step.following)
                    break
                if step.operation == Op.JSR or step.is_interpreted:
                    self.starts.add(step.following)

    def _jumps_by_table(self, routine: int) -> bool:
        """The 6502's idiom for a switch: pull the return address, and index the words there."""
        steps = list(self.steps_from(routine))
        pulls = sum((step.operation == Op.PLA) - (step.operation == Op.PHA) for step in steps)
        return pulls == 2 and steps[-1].mode == Mode.INDIRECT

    def _follow_table(self, address: int) -> None:
        while address not in self.code and self._word(address) >= PROGRAM_START:
            self._follow(self._word(address))
            address += 2


def find_blocks(cartridge: np.ndarray) -> dict[int, list[Step]]:
    """Return the blocks by their first address. A branch may leave one early."""
    survey, blocks = _Survey(cartridge), {}
    pending = sorted(survey.starts & survey.code)
    for start in pending:
        block: list[Step] = []
        for step in survey.steps_from(start):
            if step.is_interpreted or (block and step.address in survey.starts):
                break
            if len(block) == _LONGEST_BLOCK:
                pending.append(step.address)
                break
            block.append(step)
            if step.operation in _JUMPS:
                break
        if block:
            blocks[start] = block
    return dict(sorted(blocks.items()))
