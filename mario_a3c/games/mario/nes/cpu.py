"""The 6502's loop: find each instruction's operand, run it, and count its cycles.

An instruction takes effect whole on its first cycle, as in nes-py.
"""

from mario_a3c.games.mario.nes.bus import PPU_START, peek, read_device, write_device
from mario_a3c.games.mario.nes.instructions import NO_STORE, execute
from mario_a3c.games.mario.nes.opcodes import Mode, Op
from mario_a3c.games.mario.nes.state import (
    PROGRAM_START,
    RAM_SIZE,
    Canvas,
    Cartridge,
    Instruction,
    Machine,
    inlined,
    int64,
    kernel,
)


@inlined
def _pointer(nes: Machine, address: int) -> int:
    return int64(nes.ram[address & 0xFF]) | int64(nes.ram[(address + 1) & 0xFF]) << 8


@inlined
def _operand_address(nes: Machine, rom: Cartridge, instruction: Instruction) -> tuple[int, int]:
    """Return the address, and the extra cycles that it took to reach."""
    base, mode = int64(instruction.operand), int64(instruction.mode)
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


@kernel
def _run_until_device(nes: Machine, rom: Cartridge) -> None:
    """The hot loop. Device code is kept out of it, or the compiler would run short of registers."""
    while nes.clock < nes.deadline:
        instruction = rom.instructions[nes.pc & 0xFFFF]
        address = value = int64(instruction.operand)
        if instruction.mode == Mode.ZERO_PAGE:
            value = int64(nes.ram[address & (RAM_SIZE - 1)])
        elif instruction.mode > Mode.ZERO_PAGE:
            address, page_cycles = _operand_address(nes, rom, instruction)
            if PPU_START <= address < PROGRAM_START:
                return
            nes.clock += page_cycles
            value = peek(nes, address)
        nes.pc = instruction.following
        stored = execute(nes, rom, instruction, address, value)
        if stored != NO_STORE and address < PPU_START:
            nes.poll_registers = 0
            nes.ram[address & (RAM_SIZE - 1)] = stored
        nes.clock += instruction.cycles


@kernel
def _run_device_instruction(nes: Machine, rom: Cartridge, canvas: Canvas) -> None:
    instruction = rom.instructions[nes.pc & 0xFFFF]
    address, page_cycles = _operand_address(nes, rom, instruction)
    nes.instruction_clock = nes.clock
    nes.clock += page_cycles
    nes.pc = instruction.following
    only_writes = instruction.operation == Op.STA or Op.STX <= instruction.operation <= Op.STY
    value = 0 if only_writes else read_device(nes, rom, canvas, address)
    stored = execute(nes, rom, instruction, address, value)
    if stored != NO_STORE:
        nes.poll_registers = 0
        write_device(nes, rom, canvas, address, stored)
    nes.clock += instruction.cycles


@kernel
def run(nes: Machine, rom: Cartridge, canvas: Canvas, deadline: int) -> None:
    """Run every instruction that starts before the cycle `deadline`."""
    nes.deadline = deadline
    nes.poll_registers = 0
    while nes.clock < nes.deadline:
        _run_until_device(nes, rom)
        if nes.clock < nes.deadline:
            _run_device_instruction(nes, rom, canvas)
