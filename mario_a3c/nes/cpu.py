"""The 6502's loop: run translated code while it lasts, then interpret one instruction.

An instruction takes effect whole on its first cycle, as in nes-py.
"""

from mario_a3c.nes import bus, opcodes
from mario_a3c.nes.instructions import (
    INTERRUPT_DISABLE,
    NO_STORE,
    branch_target,
    execute,
    interrupt,
)
from mario_a3c.nes.intrinsics import call_address, set_byte_at
from mario_a3c.nes.memory_map import (
    IRQ_VECTOR,
    NMI_VECTOR,
    PROGRAM_BANK_BITS,
    PROGRAM_START,
)
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import Canvas, Cartridge, Machine, inlined, int64
from mario_a3c.nes.windows import peek


@inlined
def _pointer(nes: Machine, address: int) -> int:
    """Read an address from the zero page, which wraps around."""
    return int64(nes.ram[address & 0xFF]) | int64(nes.ram[(address + 1) & 0xFF]) << 8


@inlined
def _indexed(base: int, index: int) -> tuple[int, int]:
    return (base + index) & 0xFFFF, ((base & 0xFF) + index) >> 8


@inlined
def _operand_address(nes: Machine, mode: int, byte: int, word: int) -> tuple[int, int]:
    """Return the address, and 1 if indexing crossed a page. The opcode is followed by `word`."""
    if mode == Mode.ABSOLUTE or mode == Mode.TARGET:
        return word, 0
    if mode == Mode.ABSOLUTE_X:
        return _indexed(word, nes.x)
    if mode == Mode.ABSOLUTE_Y:
        return _indexed(word, nes.y)
    if mode == Mode.ZERO_PAGE_X:
        return (byte + nes.x) & 0xFF, 0
    if mode == Mode.ZERO_PAGE_Y:
        return (byte + nes.y) & 0xFF, 0
    if mode == Mode.INDIRECT_X:
        return _pointer(nes, byte + nes.x), 0
    if mode == Mode.INDIRECT_Y:
        return _indexed(_pointer(nes, byte), nes.y)
    if mode == Mode.RELATIVE:
        return branch_target(nes.pc, byte), 0
    if mode == Mode.INDIRECT:  # it reads its high byte without carrying into the next page
        high = peek(nes, word & 0xFF00 | (word + 1) & 0xFF)
        return peek(nes, word) | high << 8, 0
    return byte, 0


@inlined
def _log_jump(nes: Machine, rom: Cartridge) -> None:
    """Mark the place that the CPU has come to, in the log that `trial` describes."""
    if nes.pc >= PROGRAM_START:
        slot = (nes.pc - PROGRAM_START) >> PROGRAM_BANK_BITS
        bank = int64(nes.program_banks[slot]) & rom.last_program_bank
        set_byte_at(rom.jump_log + (bank << 16 | nes.pc), 1)


@inlined
def _interpret(nes: Machine, rom: Cartridge, canvas: Canvas) -> None:
    pc = nes.pc
    # Only a program that has crashed takes a device's registers for code.
    opcode = opcodes.JAM_OPCODE if bus.is_device(pc) else peek(nes, pc)
    operation = int64(opcodes.OPERATIONS[opcode])
    mode = int64(opcodes.MODES[opcode])
    value = peek(nes, (pc + 1) & 0xFFFF)
    word = value | peek(nes, (pc + 2) & 0xFFFF) << 8
    nes.pc = (pc + int64(opcodes.LENGTHS[opcode])) & 0xFFFF
    nes.instruction_clock = nes.clock

    address, page_crossings = _operand_address(nes, mode, value, word)
    nes.clock += page_crossings * int64(opcodes.PAGE_CYCLES[opcode])
    reads_memory = opcodes.READS_MEMORY[opcode]
    if reads_memory:
        value = bus.read(nes, rom, canvas, address)
    stored = execute(nes, operation, mode, address, value)
    if stored != NO_STORE:
        # An instruction that changes a byte first writes it back as it was.
        bus.write(nes, rom, canvas, address, value if reads_memory else stored, stored)
    nes.clock += int64(opcodes.CYCLES[opcode])
    if rom.jump_log and Op.JMP <= operation <= Op.RTS:
        _log_jump(nes, rom)


@inlined
def _take_irq(nes: Machine) -> None:
    if nes.irq_lines and not nes.mode_flags & INTERRUPT_DISABLE and not nes.jammed:
        interrupt(nes, IRQ_VECTOR, 0)


@inlined
def take_interrupts(nes: Machine) -> None:
    """Start the handler of any interrupt that is due. The picture unit's (NMI) comes first."""
    if nes.nmi_pending and not nes.jammed:
        interrupt(nes, NMI_VECTOR, 0)
    nes.nmi_pending = 0
    _take_irq(nes)


@inlined
def run(nes: Machine, rom: Cartridge, canvas: Canvas) -> None:
    """Run every instruction that starts before `nes.deadline`, which a device may bring forward."""
    nes.poll_registers = 0
    if nes.jammed:
        nes.clock = max(nes.clock, nes.deadline)
    while nes.clock < nes.deadline:
        if rom.native:
            call_address(rom.native, nes)
        if nes.clock < nes.deadline:
            _interpret(nes, rom, canvas)
            _take_irq(nes)  # which may have waited for this instruction to allow it
