"""The 6502's loop: run translated code while it lasts, then interpret one instruction.

An instruction takes effect whole on its first cycle, as in nes-py.
"""

from mario_a3c.nes.bus import PPU_START, peek, read_device, write_device
from mario_a3c.nes.instructions import NO_STORE, execute
from mario_a3c.nes.intrinsics import call_address
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import (
    PROGRAM_START,
    RAM_SIZE,
    Canvas,
    Cartridge,
    Instruction,
    Machine,
    inlined,
    int64,
)


@inlined
def _pointer(nes: Machine, address: int) -> int:
    return int64(nes.ram[address & 0xFF]) | int64(nes.ram[(address + 1) & 0xFF]) << 8


@inlined
def _operand_address(nes: Machine, instruction: Instruction) -> tuple[int, int]:
    """Return the address, and the extra cycles that it took to reach."""
    base, mode = int64(instruction.operand), int64(instruction.mode)
    if mode == Mode.ZERO_PAGE:
        return base, 0
    if mode <= Mode.ZERO_PAGE_Y:
        return (base + (nes.x if mode == Mode.ZERO_PAGE_X else nes.y)) & 0xFF, 0
    if mode <= Mode.ABSOLUTE_X:
        index = nes.x if mode == Mode.ABSOLUTE_X else 0
    elif mode <= Mode.ABSOLUTE_Y:
        index = nes.y
    elif mode == Mode.INDIRECT_Y:
        base, index = _pointer(nes, base), nes.y
    elif mode == Mode.INDIRECT_X:
        return _pointer(nes, base + nes.x), 0
    else:  # JMP (abs) reads its high byte without carrying into the next page
        high = peek(nes, base & 0xFF00 | (base + 1) & 0xFF)
        return peek(nes, base) | high << 8, 0
    return (base + index) & 0xFFFF, ((base & 0xFF) + index) >> 8 & instruction.page_cycles


@inlined
def _interpret(nes: Machine, rom: Cartridge, canvas: Canvas) -> None:
    instruction = rom.instructions[nes.pc & 0xFFFF]
    address = value = int64(instruction.operand)
    started, on_device = nes.clock, False
    if instruction.mode >= Mode.ZERO_PAGE:
        address, page_cycles = _operand_address(nes, instruction)
        nes.clock += page_cycles
        value = peek(nes, address)
        on_device = PPU_START <= address < PROGRAM_START and instruction.mode != Mode.INDIRECT
    nes.pc = instruction.following
    if on_device:
        nes.instruction_clock = started
        if not (instruction.operation == Op.STA or Op.STX <= instruction.operation <= Op.STY):
            value = read_device(nes, rom, canvas, address)
    stored = execute(nes, instruction, address, value)
    if stored != NO_STORE and address < PROGRAM_START:
        nes.poll_registers = 0
        if on_device:
            write_device(nes, rom, canvas, address, stored)
        else:
            nes.ram[address & (RAM_SIZE - 1)] = stored
    nes.clock += instruction.cycles


@inlined
def run(nes: Machine, rom: Cartridge, canvas: Canvas, deadline: int) -> None:
    """Run every instruction that starts before the cycle `deadline`."""
    nes.deadline = deadline
    nes.poll_registers = 0
    while nes.clock < nes.deadline:
        if rom.native:
            call_address(rom.native, nes)
        if nes.clock < nes.deadline:
            _interpret(nes, rom, canvas)
