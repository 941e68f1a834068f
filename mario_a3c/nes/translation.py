"""Translates a program's blocks to LLVM's text.

Each block is a function of the busiest registers, and ends in a tail call of the next. What
a block cannot do, it leaves to the interpreter, with the machine as the interpreter would have it.
Only the interpreter writes to a mapper, so the banks stay as they are while blocks run.
"""

from typing import Any

from mario_a3c.nes import instructions
from mario_a3c.nes.blocks import Blocks
from mario_a3c.nes.decoding import Program, Step, location_of, slot_of
from mario_a3c.nes.memory_map import (
    CARTRIDGE_RAM_START,
    PPU_START,
    PROGRAM_BANK_BITS,
    PROGRAM_BANK_SIZE,
    PROGRAM_SLOTS,
    PROGRAM_START,
    RAM_SIZE,
)
from mario_a3c.nes.opcodes import STORES, Mode, Op
from mario_a3c.nes.tracing import Array, Code, TracedMachine, Value, uncompiled

ENTRY = "run_blocks"

# With the machine these are six arguments, which most processors pass in registers.
_REGISTERS = ("a", "x", "y", "result")
_HELD = (*_REGISTERS, "cycles_left")

_JUMPS = (Op.JMP, Op.JSR, Op.RTS, Op.RTI)
_MAY_ALLOW_INTERRUPTS = (Op.CLI, Op.PLP, Op.RTI)
# Bodies of a loop that leave the registers the same after every lap, if memory stays the same.
_WAITS = (
    *([operation] for operation in (Op.LDA, Op.LDX, Op.LDY, Op.BIT, Op.CMP, Op.CPX, Op.CPY)),
    *([Op.LDA, operation] for operation in (Op.CMP, Op.AND)),
)

_effects = uncompiled(instructions)

_Place = tuple[Array, Any]  # a memory, and an index into it


class _Function:
    """The text of one function, and the ways in which it can end."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.code = Code()
        held = {name: Value(self.code, f"%{name}") for name in _HELD}
        self.nes: Any = TracedMachine(self.code, held)

    def text(self, name: str) -> str:
        parameters = "".join(f", i64 %{name}" for name in _HELD)
        head = f"define internal void @{name}(ptr %nes{parameters}) nounwind noinline {{"
        return "\n".join([head, *self.code.lines, "}"])

    def call(self, function: Any, cycles: Any = 0, kind: str = "musttail call") -> None:
        """End in a call of another function, after spending so many cycles."""
        values = [getattr(self.nes, name) for name in _REGISTERS] + [self.nes.cycles_left - cycles]
        arguments = "".join(f", i64 {value}" for value in values)
        self.code.lines += [f"{kind} void {function}(ptr %nes{arguments})", "ret void"]

    def leave(self, address: Any, cycles: Any = 0, kind: str = "musttail call") -> None:
        """Return to the interpreter, which goes on from this address."""
        self.nes.pc = address
        self.call("@leave", cycles, kind)

    def look_up(self, address: Any, cycles: Any = 0, kind: str = "musttail call") -> None:
        """Go to a block that is known only at run time, through the tables that `_tables` makes."""
        index = address - PROGRAM_START
        with self.code.when(index >> 15, rarely=True):  # it is in RAM
            self.leave(address, cycles, kind)
        if self._program.is_banked:
            slot = index >> PROGRAM_BANK_BITS & (PROGRAM_SLOTS - 1)
            bank = self.nes.program_banks[slot] & self._program.last_bank
            page = Array(self.code, "@pages", bits=32)[bank * PROGRAM_SLOTS + slot]
            index = page + (address & (PROGRAM_BANK_SIZE - 1))
        block = Array(self.code, "@blocks", bits=64)[index]
        with self.code.when(block == 0, rarely=True):
            self.leave(address, cycles, kind)
        self.call(self.code.value(f"inttoptr i64 {block} to ptr"), cycles, kind)


class _Block(_Function):
    def __init__(self, program: Program, blocks: Blocks, start: int) -> None:
        super().__init__(program)
        self._blocks = blocks
        self._start = start
        self._write(blocks[start])

    def _write(self, steps: list[Step]) -> None:
        # Every instruction must start before the deadline. Near it, the interpreter takes over.
        latest_start = sum(step.cycles + step.page_cycles for step in steps[:-1])
        with self.code.when(self.nes.cycles_left <= latest_start, rarely=True):
            self.leave(steps[0].address)
        for count, step in enumerate(steps):
            if step.operation in _MAY_ALLOW_INTERRUPTS:
                with self.code.when(self.nes.irq_lines, rarely=True):
                    self.leave(step.address)
            if step.operation in _JUMPS:
                self._jump(step)
                return
            if step.mode == Mode.RELATIVE:
                self._branch(step, steps[:count])
            else:
                self._execute(step)
            self.nes.cycles_left -= step.cycles
        self._go_to(steps[-1].following)

    def _go_to(self, address: int, cycles: Any = 0) -> None:
        location = self._program.locate(address, self._start)
        if location in self._blocks:
            self.call(f"@block_{location:x}", cycles)
        elif location is None and address >= PROGRAM_START:
            self.look_up(address, cycles)
        else:
            self.leave(address, cycles)

    def _branch(self, step: Step, before: list[Step]) -> None:
        with self.code.when(_effects.branches(self.nes, step.operation)):
            cycles = step.cycles + _effects.branch_cycles(step.following, step.operand)
            if before and step.operand == before[0].address and _only_waits(before):
                # Nothing but an interrupt can end this loop, so pass all its whole laps at once.
                lap = cycles + sum(earlier.cycles for earlier in before)
                cycles += (self.nes.cycles_left - cycles - 1) // lap * lap
            self._go_to(step.operand, cycles)

    def _jump(self, step: Step) -> None:
        nes = self.nes
        if step.operation == Op.JSR:
            _effects.push_word(nes, (step.following - 1) & 0xFFFF)
        if step.operation == Op.RTS:
            self.look_up((_effects.pull_word(nes) + 1) & 0xFFFF, step.cycles)
        elif step.operation == Op.RTI:
            _effects.set_flags(nes, _effects.pull(nes))
            self.look_up(_effects.pull_word(nes), step.cycles)
        elif step.mode == Mode.INDIRECT:
            low = self._peek(step.operand, step)
            high = self._peek(step.operand & 0xFF00 | (step.operand + 1) & 0xFF, step)
            self.look_up(low | high << 8, step.cycles)
        else:
            self._go_to(step.operand, step.cycles)

    def _peek(self, address: int, step: Step) -> Value:
        memory, index = self._locate_between(address, address, address, step)
        return memory[index]

    def _execute(self, step: Step) -> None:
        if step.mode in (Mode.NONE, Mode.IMMEDIATE):
            _effects.execute(self.nes, step.operation, step.mode, 0, step.operand)
            return
        memory, index = self._locate(step)
        value = 0 if step.operation in STORES else memory[index]
        stored = _effects.execute(self.nes, step.operation, step.mode, 0, value)
        if step.writes:
            self.nes.poll_registers = 0
            memory[index] = stored

    def _locate(self, step: Step) -> _Place:
        """Return where the operand is, and charge for indexing across a page."""
        nes = self.nes
        base: Any = step.operand
        if step.mode in (Mode.ZERO_PAGE, Mode.ABSOLUTE):
            return self._locate_between(base, base, base, step)
        by_x = step.mode in (Mode.ZERO_PAGE_X, Mode.ABSOLUTE_X, Mode.INDIRECT_X)
        index = nes.x if by_x else nes.y
        if step.mode in (Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y):
            return nes.ram, (base + index) & 0xFF
        if step.mode == Mode.INDIRECT_X:
            return self._locate_anywhere(self._pointer(base + index), step)
        if step.mode == Mode.INDIRECT_Y:
            base = self._pointer(base)
            place = self._locate_anywhere((base + index) & 0xFFFF, step)
        else:
            place = self._locate_between(base + index, base, base + 0xFF, step)
        if step.page_cycles:
            nes.cycles_left -= ((base & 0xFF) + index) >> 8
        return place

    def _pointer(self, address: Any) -> Any:
        return self.nes.ram[address & 0xFF] | self.nes.ram[(address + 1) & 0xFF] << 8

    def _window(self, address: Any) -> Array:
        window = self.nes.cpu_windows[address >> PROGRAM_BANK_BITS]
        return Array(self.code, self.code.value(f"inttoptr i64 {window} to ptr"))

    def _locate_between(self, address: Any, lowest: int, highest: int, step: Step) -> _Place:
        """If the whole range is in one memory, nothing need be tested at run time."""
        if highest < RAM_SIZE:
            return self.nes.ram, address
        if highest < PPU_START:
            return self.nes.ram, address & (RAM_SIZE - 1)
        if lowest >= CARTRIDGE_RAM_START and highest < PROGRAM_START:
            if step.writes:
                self.nes.uses_cartridge_ram = 1
            return self.nes.cartridge_ram, address - CARTRIDGE_RAM_START
        if lowest >= PROGRAM_START and highest <= 0xFFFF:
            if not self._program.is_banked:
                return self.nes.program, address - PROGRAM_START
            if slot_of(lowest) == slot_of(highest):
                return self._window(lowest), address & (PROGRAM_BANK_SIZE - 1)
        return self._locate_anywhere(address & 0xFFFF, step)

    def _locate_anywhere(self, address: Value, step: Step) -> _Place:
        above_ram = address >= PPU_START
        needs_interpreter = above_ram & (address <= CARTRIDGE_RAM_START - 1)
        if step.writes:
            needs_interpreter |= address >= PROGRAM_START
        with self.code.when(needs_interpreter, rarely=True):
            self.leave(step.address)
        if step.writes:
            self.nes.uses_cartridge_ram |= above_ram
        memory_size = RAM_SIZE + above_ram * (PROGRAM_BANK_SIZE - RAM_SIZE)
        return self._window(address), address & (memory_size - 1)


def _only_waits(body: list[Step]) -> bool:
    plain_modes = (Mode.IMMEDIATE, Mode.ZERO_PAGE, Mode.ABSOLUTE)
    operations = [step.operation for step in body]
    return operations in _WAITS and all(step.mode in plain_modes for step in body)


def _entry(program: Program) -> str:
    function = _Function(program)
    in_memory: Any = TracedMachine(function.code, {})
    for name in ("a", "x", "y"):
        setattr(function.nes, name, getattr(in_memory, name) & 0xFF)  # indexing trusts these
    function.nes.result = in_memory.result
    function.nes.cycles_left = in_memory.deadline - in_memory.clock
    function.look_up(in_memory.pc, kind="call")
    return "\n".join([f"define void @{ENTRY}(ptr %nes) nounwind {{", *function.code.lines, "}"])


def _exit(program: Program) -> str:
    function = _Function(program)
    in_memory: Any = TracedMachine(function.code, {})
    for name in _REGISTERS:
        setattr(in_memory, name, getattr(function.nes, name))
    in_memory.clock = in_memory.deadline - function.nes.cycles_left
    function.code.lines.append("ret void")
    return function.text("leave")


def _constant(name: str, item_type: str, items: list[Any]) -> str:
    values = ", ".join(f"{item_type} {item}" for item in items)
    return f"@{name} = internal constant [{len(items)} x {item_type}] [{values}]"


def _tables(program: Program, blocks: Blocks) -> list[str]:
    """Return the tables that lead from an address to its block.

    A page is one bank as one slot shows it. `@blocks` has an entry for each address of a page, and
    `@pages` says where in it each page begins. All pages with no block share the first, empty one.
    A program with no banks has just its four pages, in order.
    """

    def entries(first: int, count: int) -> list[str]:
        locations = range(first, first + count)
        return [f"@block_{at:x}" if at in blocks else "null" for at in locations]

    if not program.is_banked:
        return [_constant("blocks", "ptr", entries(PROGRAM_START, 0x10000 - PROGRAM_START))]
    used_pages = {location - location % PROGRAM_BANK_SIZE for location in blocks}
    table = entries(0, PROGRAM_BANK_SIZE)
    page_starts = []
    for bank in range(program.last_bank + 1):
        for address in range(PROGRAM_START, 0x10000, PROGRAM_BANK_SIZE):
            page = location_of(bank, address)
            if page in used_pages:
                page_starts.append(len(table))
                table += entries(page, PROGRAM_BANK_SIZE)
            else:
                page_starts.append(0)
    return [_constant("blocks", "ptr", table), _constant("pages", "i32", page_starts)]


def translate(program: Program, blocks: Blocks) -> str:
    """Return a module whose function ENTRY runs a machine for as long as it stays in the blocks."""
    functions = [_Block(program, blocks, start).text(f"block_{start:x}") for start in blocks]
    return "\n".join([*_tables(program, blocks), _entry(program), _exit(program), *functions])
