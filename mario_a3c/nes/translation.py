"""Translates a program's blocks to LLVM's text.

Each block is a function of the busiest registers, and ends in a tail call of the next. What
a block cannot do, it leaves to the interpreter, with the machine as the interpreter would have it.
"""

from typing import Any

from mario_a3c.nes import instructions
from mario_a3c.nes.blocks import Step
from mario_a3c.nes.bus import PPU_START
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import PROGRAM_START, RAM_SIZE
from mario_a3c.nes.tracing import Code, TracedMachine, Value, offset_of, uncompiled

ENTRY = "run_blocks"

# With the machine these are six arguments, which most processors pass in registers.
_REGISTERS = ("a", "x", "y", "result")
_HELD = (*_REGISTERS, "cycles_left")
_STORES = (Op.STA, Op.STX, Op.STY)
_WRITES = (*_STORES, Op.INC, Op.DEC, Op.ASL, Op.LSR, Op.ROL, Op.ROR)
_TABLE_TYPE = f"[{PROGRAM_START} x ptr]"

_effects = uncompiled(instructions)


class _Function:
    def __init__(self, blocks: dict[int, list[Step]]) -> None:
        self.code, self._blocks = Code(), blocks
        held = {name: Value(self.code, f"%{name}") for name in _HELD}
        self.nes: Any = TracedMachine(self.code, held)

    def text(self, name: str) -> str:
        parameters = "".join(f", i64 %{name}" for name in _HELD)
        head = f"define internal void @{name}(ptr %nes{parameters}) nounwind noinline {{"
        return "\n".join([head, *self.code.lines, "}"])

    def call(self, function: Any, cycles: Any = 0, kind: str = "musttail call") -> None:
        values = [getattr(self.nes, name) for name in _REGISTERS] + [self.nes.cycles_left - cycles]
        arguments = "".join(f", i64 {value}" for value in values)
        self.code.lines += [f"{kind} void {function}(ptr %nes{arguments})", "ret void"]

    def leave(self, address: Any, cycles: int = 0) -> None:
        self.nes.pc = address
        self.call("@leave", cycles)

    def go_to(self, address: int, cycles: int = 0) -> None:
        if address in self._blocks:
            self.call(f"@block_{address:x}", cycles)
        else:
            self.leave(address, cycles)

    def look_up(self, address: Value, cycles: int = 0, kind: str = "musttail call") -> None:
        """Go to an address that is known only at run time."""
        index = address - PROGRAM_START
        with self.code.when(index >> 15, rarely=True):
            self.nes.pc = address
            self.call("@leave", cycles, kind)
        entry = self.code.value(f"getelementptr {_TABLE_TYPE}, ptr @blocks, i64 0, i64 {index}")
        block = self.code.value(f"load i64, ptr {entry}")
        with self.code.when(block == 0, rarely=True):
            self.nes.pc = address
            self.call("@leave", cycles, kind)
        self.call(self.code.value(f"inttoptr i64 {block} to ptr"), cycles, kind)


class _Block(_Function):
    def write(self, steps: list[Step]) -> None:
        # Every instruction must start before the deadline. Near it, the interpreter takes over.
        latest_start = sum(step.cycles + step.page_cycles for step in steps[:-1])
        with self.code.when(self.nes.cycles_left <= latest_start, rarely=True):
            self.leave(steps[0].address)
        for step in steps:
            if step.operation in (Op.JMP, Op.JSR, Op.RTS, Op.RTI):
                self._jump(step)
                return
            if step.mode == Mode.RELATIVE:
                with self.code.when(_effects.branches(self.nes, step.operation)):
                    extra = _effects.branch_cycles(step.following, step.operand)
                    self.go_to(step.operand, step.cycles + extra)
            else:
                self._execute(step)
            self.nes.cycles_left -= step.cycles
        self.go_to(steps[-1].following)

    def _jump(self, step: Step) -> None:
        nes, target = self.nes, step.operand
        if step.operation == Op.JSR:
            _effects.push_word(nes, (step.following - 1) & 0xFFFF)
        if step.operation == Op.RTS:
            self.look_up(_effects.pull_word(nes) + 1, step.cycles)
        elif step.operation == Op.RTI:
            _effects.set_flags(nes, _effects.pull(nes))
            self.look_up(_effects.pull_word(nes), step.cycles)
        elif step.mode == Mode.INDIRECT:
            high = self._peek(target & 0xFF00 | (target + 1) & 0xFF)
            self.look_up(self._peek(target) | high << 8, step.cycles)
        else:
            self.go_to(target, step.cycles)

    def _peek(self, address: int) -> Value:
        memory, index = self._locate_between(address, address, address)
        return memory[index]

    def _execute(self, step: Step) -> None:
        if step.mode in (Mode.NONE, Mode.IMMEDIATE):
            _effects.execute(self.nes, step, 0, step.operand)
            return
        memory, index = self._locate(step)
        value = 0 if step.operation in _STORES else memory[index]
        stored = _effects.execute(self.nes, step, 0, value)
        if step.operation in _WRITES and memory is self.nes.ram:
            self.nes.poll_registers = 0
            memory[index] = stored

    def _locate(self, step: Step) -> tuple[Any, Any]:
        """Return the memory that holds the operand and its index there, and charge for indexing."""
        nes, base, mode = self.nes, step.operand, step.mode
        if mode in (Mode.ZERO_PAGE, Mode.ABSOLUTE):
            return self._locate_between(base, base, base)
        if mode in (Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y):
            return nes.ram, (base + (nes.x if mode == Mode.ZERO_PAGE_X else nes.y)) & 0xFF
        if mode in (Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y):
            pointer, index = base, nes.x if mode == Mode.ABSOLUTE_X else nes.y
            located = self._locate_between(base + index, base, base + 0xFF)
        elif mode == Mode.INDIRECT_Y:
            pointer, index, located = self._pointer(base), nes.y, None
        else:
            pointer, index, located = self._pointer(base + nes.x), 0, None
        located = located or self._locate_anywhere((pointer + index) & 0xFFFF, step)
        if step.page_cycles:
            nes.cycles_left -= ((pointer & 0xFF) + index) >> 8
        return located

    def _pointer(self, address: Any) -> Any:
        return self.nes.ram[address & 0xFF] | self.nes.ram[(address + 1) & 0xFF] << 8

    def _locate_between(self, address: Any, lowest: int, highest: int) -> Any:
        """Return None unless the whole range is in one kind of memory."""
        if highest < RAM_SIZE:
            return self.nes.ram, address
        if highest < PPU_START:
            return self.nes.ram, address & (RAM_SIZE - 1)
        if lowest >= PROGRAM_START and highest <= 0xFFFF:
            return self.nes.program, address - PROGRAM_START
        return None

    def _locate_anywhere(self, address: Value, step: Step) -> tuple[Any, Any]:
        in_rom = 0 if step.operation in _WRITES else address >> 15
        with self.code.when((address >= PPU_START) & (in_rom ^ 1), rarely=True):
            self.leave(step.address)
        # Both memories are in the machine, so an index from the start of RAM reaches the ROM too.
        in_ram = address & (RAM_SIZE - 1)
        from_ram = address - PROGRAM_START + offset_of("program") - offset_of("ram")
        return self.nes.ram, in_ram + in_rom * (from_ram - in_ram)


def _entry() -> str:
    function = _Function({})
    in_memory: Any = TracedMachine(function.code, {})
    # Indexing trusts the registers to be bytes, whatever a snapshot held.
    for name in ("a", "x", "y"):
        setattr(function.nes, name, getattr(in_memory, name) & 0xFF)
    function.nes.result = in_memory.result
    function.nes.cycles_left = in_memory.deadline - in_memory.clock
    function.look_up(in_memory.pc, kind="call")
    return "\n".join([f"define void @{ENTRY}(ptr %nes) nounwind {{", *function.code.lines, "}"])


def _exit() -> str:
    function = _Function({})
    in_memory: Any = TracedMachine(function.code, {})
    for name in _REGISTERS:
        setattr(in_memory, name, getattr(function.nes, name))
    in_memory.clock = in_memory.deadline - function.nes.cycles_left
    function.code.lines.append("ret void")
    return function.text("leave")


def translate(blocks: dict[int, list[Step]]) -> str:
    """Return a module whose function ENTRY runs a machine for as long as it stays in the blocks."""
    functions = [_entry(), _exit()]
    for start, steps in blocks.items():
        block = _Block(blocks)
        block.write(steps)
        functions.append(block.text(f"block_{start:x}"))
    addresses = range(PROGRAM_START, 2 * PROGRAM_START)
    table = ", ".join(f"ptr @block_{at:x}" if at in blocks else "ptr null" for at in addresses)
    return "\n".join([f"@blocks = internal constant {_TABLE_TYPE} [{table}]", *functions])
