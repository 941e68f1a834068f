"""Finds a program's code, and cuts it into blocks that are entered only at the top.

This decides speed alone. Code that it misses is interpreted, and data that it takes for code
is never run.
"""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from mario_a3c.nes.decoding import Program, Step, bank_of, location_of, slot_of
from mario_a3c.nes.memory_map import (
    IRQ_VECTOR,
    NMI_VECTOR,
    PROGRAM_SLOTS,
    PROGRAM_START,
    RESET_VECTOR,
)
from mario_a3c.nes.opcodes import Mode, Op

Blocks = dict[int, list[Step]]  # by the location of the first step

_DEAD_ENDS = (Op.JMP, Op.RTS, Op.RTI, Op.BRK, Op.JAM)
_LONGEST_BLOCK = 64  # a block runs only if all of it fits before the next event
_MOST_STEPS = 40_000  # so that no ROM takes long to compile


class _Survey:
    """Follows every jump and branch, starting from the vectors and from the `visited` locations."""

    def __init__(self, program: Program, visited: Sequence[int]) -> None:
        self._program = program
        self.code: set[int] = set()  # the location of each instruction
        self.starts: set[int] = set()  # of blocks
        self._pending = deque(visited)
        self._tables: list[int] = []
        self._banks_by_slot = [set[int]() for _ in range(PROGRAM_SLOTS)]
        for location in visited:
            self._banks_by_slot[slot_of(location)].add(bank_of(location))

        vectors_bank = program.last_bank if program.is_banked else 0
        for vector in (RESET_VECTOR, NMI_VECTOR, IRQ_VECTOR):
            location = location_of(vectors_bank, vector)
            self._add_target(program.read(location, 2) or 0, location)
        self._follow_pending()
        while self._tables:
            self._follow_table(self._tables.pop())

    def steps_from(self, location: int | None) -> Iterator[Step]:
        """Yield instructions in a straight line, for as long as one can lead to the next."""
        while location is not None:
            step = self._program.step_at(location)
            yield step
            if step.operation in _DEAD_ENDS:
                return
            location = self._program.locate(step.following, location)

    def _guess(self, address: int, source: int) -> int | None:
        """Like `Program.locate`, but for another slot, choose among the banks seen there."""
        location = self._program.locate(address, source)
        if location is not None or address < PROGRAM_START:
            return location
        banks = self._banks_by_slot[slot_of(address)]
        if len(banks) == 1:
            return location_of(min(banks), address)
        neighbour = bank_of(source) + slot_of(address) - slot_of(source)
        return location_of(neighbour, address) if neighbour in banks else None

    def _add_target(self, address: int, source: int) -> None:
        location = self._guess(address, source)
        if location is not None:
            self._pending.append(location)

    def _follow_pending(self) -> None:
        while self._pending and len(self.code) < _MOST_STEPS:
            self._follow(self._pending.popleft())

    def _follow(self, start: int) -> None:
        self.starts.add(start)
        for step in self.steps_from(start):
            if step.location in self.code:
                self.starts.add(step.location)
                return
            self.code.add(step.location)
            if step.mode in (Mode.TARGET, Mode.RELATIVE):
                self._add_target(step.operand, step.location)
            following = self._program.locate(step.following, step.location)
            if following is None:
                if step.operation not in _DEAD_ENDS:
                    self._add_target(step.following, step.location)
            elif step.operation == Op.JSR and self._jumps_by_table(step):
                self._tables.append(following)
                return
            elif step.operation == Op.JSR or step.is_interpreted:
                self.starts.add(following)

    def _jumps_by_table(self, call: Step) -> bool:
        """The 6502's idiom for a switch: pull the return address, and index the words there."""
        routine = self.steps_from(self._guess(call.operand, call.location))
        steps = list(itertools.islice(routine, _LONGEST_BLOCK))
        operations = [step.operation for step in steps]
        pulls = operations.count(Op.PLA) - operations.count(Op.PHA)
        return pulls == 2 and steps[-1].mode == Mode.INDIRECT

    def _follow_table(self, start: int) -> None:
        """A table has no length. It ends where code begins, or at a word that leads out of ROM."""
        location: int | None = start
        while location is not None and location not in self.code:
            target = self._program.read(location, 2)
            if target is None or target < PROGRAM_START:
                return
            self._add_target(target, location)
            self._follow_pending()
            location = self._program.locate((location & 0xFFFF) + 2, location)


def find_blocks(cartridge: np.ndarray, visited: Sequence[int] = ()) -> Blocks:
    """Return the blocks of a cartridge's program. A branch may leave one early.

    `visited` are locations that the program is known to jump to, from `trial`.
    """
    survey = _Survey(Program(cartridge), visited)
    blocks = {}
    starts = sorted(survey.starts & survey.code)
    for start in starts:
        block: list[Step] = []
        for step in survey.steps_from(start):
            if step.is_interpreted or (block and step.location in survey.starts):
                break
            if len(block) == _LONGEST_BLOCK:
                starts.append(step.location)  # which this loop comes to later
                break
            block.append(step)
            if step.operation == Op.JSR:
                break
        if block:
            blocks[start] = block
    return dict(sorted(blocks.items()))
