"""What each of the 6502's instructions does to the registers and the stack.

The translator runs these functions on stand-ins for numbers, so apart from jumps and branches
they may choose by the instruction, but not by the machine's state.
"""

from mario_a3c.nes.bus import peek
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import Instruction, Machine, inlined, int64, kernel

STACK = 0x100
NMI_VECTOR, RESET_VECTOR, BREAK_VECTOR = 0xFFFA, 0xFFFC, 0xFFFE
CARRY, ZERO, INTERRUPT_DISABLE, DECIMAL, BREAK, ALWAYS_SET, OVERFLOW, NEGATIVE = (
    1 << bit for bit in range(8)
)
INTERRUPT_CYCLES = 7
JUMP_CYCLES = 3
BRANCH_PAGE_CYCLES = 2  # one on hardware; lag frames follow nes-py's count

# BIT and PLP can set zero and negative together, which no byte does, so bit 8 of
# `result` also means negative.
_SIGN_BITS = 0x180
NO_STORE = -1


@inlined
def _peek_word(nes: Machine, address: int) -> int:
    return peek(nes, address) | peek(nes, address + 1) << 8


@inlined
def _push(nes: Machine, value: int) -> None:
    nes.ram[STACK | nes.sp & 0xFF] = value
    nes.sp = (nes.sp - 1) & 0xFF
    nes.poll_registers = 0


@inlined
def pull(nes: Machine) -> int:
    nes.sp = (nes.sp + 1) & 0xFF
    return int64(nes.ram[STACK | nes.sp])


@inlined
def push_word(nes: Machine, value: int) -> None:
    _push(nes, value >> 8)
    _push(nes, value & 0xFF)


@inlined
def pull_word(nes: Machine) -> int:
    low = pull(nes)
    return low | pull(nes) << 8


@inlined
def _flags(nes: Machine) -> int:
    return (
        nes.carry * CARRY
        | (nes.result & 0xFF == 0) * ZERO
        | nes.mode_flags
        | ALWAYS_SET
        | nes.overflow * OVERFLOW
        | (nes.result & _SIGN_BITS != 0) * NEGATIVE
    )


@inlined
def set_flags(nes: Machine, flags: int) -> None:
    nes.carry = flags & CARRY
    nes.overflow = flags & OVERFLOW != 0
    nes.mode_flags = flags & (INTERRUPT_DISABLE | DECIMAL)
    nes.result = (flags & NEGATIVE) << 1 | (flags & ZERO == 0)


@kernel
def interrupt(nes: Machine, vector: int) -> None:
    push_word(nes, nes.pc)
    _push(nes, _flags(nes) | (vector == BREAK_VECTOR) * BREAK)
    nes.mode_flags |= INTERRUPT_DISABLE
    nes.pc = _peek_word(nes, vector)
    nes.clock += INTERRUPT_CYCLES  # nes-py adds these to BRK's own seven too


@inlined
def _add(nes: Machine, value: int) -> None:
    total = nes.a + value + nes.carry
    # Signed overflow: the total's sign differs from those of both terms.
    nes.overflow = ((nes.a ^ total) & (value ^ total)) >> 7 & 1
    nes.carry = total >> 8
    nes.a = nes.result = total & 0xFF


@inlined
def _compare(nes: Machine, register: int, value: int) -> None:
    nes.carry = register >= value
    nes.result = (register - value) & 0xFF


@inlined
def _test_bits(nes: Machine, value: int) -> None:
    nes.overflow = value >> 6 & 1
    nes.result = (value & NEGATIVE) << 1 | (value & nes.a != 0)


@inlined
def _modified(nes: Machine, mode: int, value: int, carry: int) -> int:
    """Finish a shift, INC or DEC, whose result goes to the accumulator or back to memory."""
    nes.carry = carry
    nes.result = value & 0xFF
    if mode == Mode.NONE:
        nes.a = nes.result
        return NO_STORE
    return nes.result


@inlined
def _load_or_store(nes: Machine, operation: int, value: int) -> int:
    if operation == Op.LDA:
        nes.a = nes.result = value
    elif operation == Op.STA:
        return nes.a
    elif operation < Op.LDY:
        nes.x = nes.result = value
    else:
        nes.y = nes.result = value
    return NO_STORE


@inlined
def branches(nes: Machine, operation: int) -> bool:
    if operation <= Op.BEQ:
        flag = nes.result & 0xFF == 0
    elif operation <= Op.BCS:
        flag = nes.carry != 0
    elif operation <= Op.BMI:
        flag = nes.result & _SIGN_BITS != 0
    else:
        flag = nes.overflow != 0
    # In each pair of rows, the first branches when its flag is clear and the second when it is set.
    return flag == (operation - Op.BNE) & 1


@inlined
def branch_cycles(following: int, target: int) -> int:
    return 1 + (following ^ target > 0xFF) * BRANCH_PAGE_CYCLES


@inlined
def _count(nes: Machine, operation: int) -> None:
    change = 1 if operation <= Op.INY else -1
    if (operation - Op.INX) & 1:
        nes.y = nes.result = (nes.y + change) & 0xFF
    else:
        nes.x = nes.result = (nes.x + change) & 0xFF


@inlined
def _jump(nes: Machine, operation: int, mode: int, target: int) -> None:
    if operation == Op.JSR:
        push_word(nes, nes.pc - 1)  # the address of its own last byte, so RTS adds one
    elif operation == Op.RTS:
        target = pull_word(nes) + 1
    elif target == nes.pc - 3 and mode != Mode.INDIRECT:
        # A jump to itself waits for an interrupt: pass every lap but the last at once.
        nes.clock += (nes.deadline - 1 - nes.clock) // JUMP_CYCLES * JUMP_CYCLES
    nes.pc = target


@inlined
def _apply_other(nes: Machine, operation: int, mode: int, value: int) -> int:
    if operation == Op.STX:
        return nes.x
    elif operation == Op.STY:
        return nes.y
    elif operation == Op.ADC:
        _add(nes, value)
    elif operation == Op.SBC:
        _add(nes, value ^ 0xFF)
    elif operation == Op.AND:
        nes.a = nes.result = value & nes.a
    elif operation == Op.ORA:
        nes.a = nes.result = value | nes.a
    elif operation == Op.EOR:
        nes.a = nes.result = value ^ nes.a
    elif operation == Op.BIT:
        _test_bits(nes, value)
    elif operation == Op.INC:
        return _modified(nes, mode, value + 1, nes.carry)
    elif operation == Op.DEC:
        return _modified(nes, mode, value - 1, nes.carry)
    elif operation == Op.ASL:
        value = nes.a if mode == Mode.NONE else value
        return _modified(nes, mode, value << 1, value >> 7)
    elif operation == Op.LSR:
        value = nes.a if mode == Mode.NONE else value
        return _modified(nes, mode, value >> 1, value & 1)
    elif operation == Op.ROL:
        value = nes.a if mode == Mode.NONE else value
        return _modified(nes, mode, value << 1 | nes.carry, value >> 7)
    elif operation == Op.ROR:
        value = nes.a if mode == Mode.NONE else value
        return _modified(nes, mode, value >> 1 | nes.carry << 7, value & 1)
    elif operation == Op.TAX:
        nes.x = nes.result = nes.a
    elif operation == Op.TAY:
        nes.y = nes.result = nes.a
    elif operation == Op.TXA:
        nes.a = nes.result = nes.x
    elif operation == Op.TYA:
        nes.a = nes.result = nes.y
    elif operation == Op.TSX:
        nes.x = nes.result = nes.sp
    elif operation == Op.TXS:
        nes.sp = nes.x
    elif operation == Op.PHA:
        _push(nes, nes.a)
    elif operation == Op.PLA:
        nes.a = nes.result = pull(nes)
    elif operation == Op.PHP:
        _push(nes, _flags(nes) | BREAK)
    elif operation == Op.PLP:
        set_flags(nes, pull(nes))
    elif operation == Op.CLC:
        nes.carry = 0
    elif operation == Op.SEC:
        nes.carry = 1
    elif operation == Op.CLI:
        nes.mode_flags &= ~INTERRUPT_DISABLE
    elif operation == Op.SEI:
        nes.mode_flags |= INTERRUPT_DISABLE
    elif operation == Op.CLD:
        nes.mode_flags &= ~DECIMAL
    elif operation == Op.SED:
        nes.mode_flags |= DECIMAL
    elif operation == Op.CLV:
        nes.overflow = 0
    elif operation == Op.RTI:
        set_flags(nes, pull(nes))
        nes.pc = pull_word(nes)
    elif operation == Op.BRK:
        nes.pc += 1  # the byte after it is passed over
        interrupt(nes, BREAK_VECTOR)
    elif operation == Op.UNKNOWN:
        nes.jammed = 1
        nes.deadline = 0
    return NO_STORE


@inlined
def execute(nes: Machine, instruction: Instruction, address: int, value: int) -> int:
    """Apply an instruction to the value at its address, and return what to store there."""
    operation, mode = int64(instruction.operation), int64(instruction.mode)
    if Op.LDA <= operation <= Op.LDY:
        return _load_or_store(nes, operation, value)
    if Op.BNE <= operation <= Op.BVS:
        if branches(nes, operation):
            nes.clock += branch_cycles(nes.pc, address)
            nes.pc = address
    elif Op.INX <= operation <= Op.DEY:
        _count(nes, operation)
    elif Op.JSR <= operation <= Op.JMP:
        _jump(nes, operation, mode, address)
    elif Op.CMP <= operation <= Op.CPY:
        register = nes.a if operation == Op.CMP else nes.x if operation == Op.CPX else nes.y
        _compare(nes, register, value)
    else:
        return _apply_other(nes, operation, mode, value)
    return NO_STORE
