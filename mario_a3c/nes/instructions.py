"""What each of the 6502's instructions does to the registers and the stack.

The translator runs these functions on stand-ins for numbers. So apart from jumps, branches and
the undocumented instructions, they may choose by the instruction but not by the machine's state.
"""

from mario_a3c.nes.memory_map import IRQ_VECTOR, STACK
from mario_a3c.nes.opcodes import Mode, Op
from mario_a3c.nes.state import Machine, inlined, int64, kernel
from mario_a3c.nes.windows import peek

# The bits of the status byte.
CARRY = 0x01
ZERO = 0x02
INTERRUPT_DISABLE = 0x04
DECIMAL = 0x08
BREAK = 0x10
ALWAYS_SET = 0x20
OVERFLOW = 0x40
NEGATIVE = 0x80

# BIT and PLP can set zero and negative together, which no byte does. So bit 8 of `nes.result`
# also means negative.
_SIGN_BITS = 0x180

_INTERRUPT_CYCLES = 7
_JUMP_CYCLES = 3
_JUMP_LENGTH = 3
# The hardware takes one cycle more to branch across a page. nes-py takes two, and a game that
# runs out of time in a frame must do so in the same frames on both emulators.
_BRANCH_PAGE_CYCLES = 2

NO_STORE = -1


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
def _is_zero(nes: Machine) -> bool:
    return nes.result & 0xFF == 0


@inlined
def _is_negative(nes: Machine) -> bool:
    return nes.result & _SIGN_BITS != 0


@inlined
def _flags(nes: Machine) -> int:
    return (
        nes.carry * CARRY
        | _is_zero(nes) * ZERO
        | nes.mode_flags
        | ALWAYS_SET
        | nes.overflow * OVERFLOW
        | _is_negative(nes) * NEGATIVE
    )


@inlined
def _set_zero_and_negative(nes: Machine, zero_from: int, sign_from: int) -> None:
    nes.result = (sign_from & NEGATIVE) << 1 | (zero_from != 0)


@inlined
def set_flags(nes: Machine, flags: int) -> None:
    nes.carry = flags & CARRY
    nes.overflow = flags & OVERFLOW != 0
    nes.mode_flags = flags & (INTERRUPT_DISABLE | DECIMAL)
    _set_zero_and_negative(nes, (flags & ZERO) ^ ZERO, flags)


@kernel
def interrupt(nes: Machine, vector: int, break_flag: int) -> None:
    """Go to the handler whose address is at `vector`. `break_flag` is BREAK for BRK, or else 0."""
    push_word(nes, nes.pc)
    _push(nes, _flags(nes) | break_flag)
    nes.mode_flags |= INTERRUPT_DISABLE
    nes.pc = peek(nes, vector) | peek(nes, vector + 1) << 8
    nes.clock += _INTERRUPT_CYCLES  # nes-py adds these to BRK's own seven too


@inlined
def _add(nes: Machine, value: int) -> None:
    total = nes.a + value + nes.carry
    # Signed overflow: the total's sign differs from those of both terms.
    nes.overflow = ((nes.a ^ total) & (value ^ total)) >> 7 & 1
    nes.carry = total >> 8
    nes.a = nes.result = total & 0xFF


@inlined
def _subtract(nes: Machine, value: int) -> None:
    _add(nes, value ^ 0xFF)


@inlined
def _compare(nes: Machine, register: int, value: int) -> None:
    nes.carry = register >= value
    nes.result = (register - value) & 0xFF


@inlined
def _shift_left(nes: Machine, value: int, new_bit: int) -> int:
    nes.carry = value >> 7
    return (value << 1 | new_bit) & 0xFF


@inlined
def _shift_right(nes: Machine, value: int, new_bit: int) -> int:
    nes.carry = value & 1
    return value >> 1 | new_bit << 7


@inlined
def _modify(nes: Machine, operation: int, mode: int, value: int) -> int:
    """Apply a shift, INC or DEC, whose result goes to the accumulator or back to memory."""
    if mode == Mode.NONE:
        value = nes.a
    if operation == Op.ASL:
        nes.result = _shift_left(nes, value, 0)
    elif operation == Op.LSR:
        nes.result = _shift_right(nes, value, 0)
    elif operation == Op.ROL:
        nes.result = _shift_left(nes, value, nes.carry)
    elif operation == Op.ROR:
        nes.result = _shift_right(nes, value, nes.carry)
    elif operation == Op.INC:
        nes.result = (value + 1) & 0xFF
    else:
        nes.result = (value - 1) & 0xFF
    if mode == Mode.NONE:
        nes.a = nes.result
        return NO_STORE
    return nes.result


@inlined
def branches(nes: Machine, operation: int) -> bool:
    """Say whether a branch is taken."""
    if operation <= Op.BEQ:
        flag = _is_zero(nes)
    elif operation <= Op.BCS:
        flag = nes.carry != 0
    elif operation <= Op.BMI:
        flag = _is_negative(nes)
    else:
        flag = nes.overflow != 0
    # Branches come in pairs. The first is taken if its flag is clear, and the second if it is set.
    return flag == (operation - Op.BNE) & 1


@inlined
def branch_target(following: int, offset: int) -> int:
    """`following` is the address of the next instruction, and `offset` is a signed byte."""
    return (following + (offset ^ 0x80) - 0x80) & 0xFFFF


@inlined
def branch_cycles(following: int, target: int) -> int:
    """Return the cycles that taking a branch adds."""
    crosses_page = following >> 8 != target >> 8
    return 1 + crosses_page * _BRANCH_PAGE_CYCLES


@inlined
def _jump(nes: Machine, mode: int, target: int) -> None:
    if mode == Mode.TARGET and target == nes.pc - _JUMP_LENGTH:
        # A jump to itself waits for an interrupt: pass every lap but the last at once.
        nes.clock += (nes.deadline - 1 - nes.clock) // _JUMP_CYCLES * _JUMP_CYCLES
    nes.pc = target


@kernel
def _execute_undocumented(nes: Machine, operation: int, value: int) -> int:
    """Most of these are two documented instructions at once."""
    stored = NO_STORE
    if operation == Op.SLO:  # ASL, ORA
        stored = _shift_left(nes, value, 0)
        nes.a = nes.result = nes.a | stored
    elif operation == Op.RLA:  # ROL, AND
        stored = _shift_left(nes, value, nes.carry)
        nes.a = nes.result = nes.a & stored
    elif operation == Op.SRE:  # LSR, EOR
        stored = _shift_right(nes, value, 0)
        nes.a = nes.result = nes.a ^ stored
    elif operation == Op.RRA:  # ROR, ADC
        stored = _shift_right(nes, value, nes.carry)
        _add(nes, stored)
    elif operation == Op.DCP:  # DEC, CMP
        stored = (value - 1) & 0xFF
        _compare(nes, nes.a, stored)
    elif operation == Op.ISC:  # INC, SBC
        stored = (value + 1) & 0xFF
        _subtract(nes, stored)
    elif operation == Op.SAX:
        stored = nes.a & nes.x
    elif operation == Op.LAX:
        nes.a = nes.x = nes.result = value
    elif operation == Op.LAS:
        nes.a = nes.x = nes.sp = nes.result = value & nes.sp
    elif operation == Op.ANC:  # AND, with the sign in the carry
        nes.a = nes.result = nes.a & value
        nes.carry = nes.a >> 7
    elif operation == Op.ALR:  # AND, LSR
        nes.a = nes.result = _shift_right(nes, nes.a & value, 0)
    elif operation == Op.ARR:  # AND, ROR, with flags of its own
        nes.a = nes.result = _shift_right(nes, nes.a & value, nes.carry)
        nes.carry = nes.a >> 6 & 1
        nes.overflow = nes.carry ^ (nes.a >> 5 & 1)
    elif operation == Op.AXS:
        _compare(nes, nes.a & nes.x, value)
        nes.x = nes.result
    else:
        nes.jammed = 1
        nes.clock = nes.deadline
    return stored


@inlined
def execute(nes: Machine, operation: int, mode: int, address: int, value: int) -> int:
    """Apply an instruction to the value at its address. Return what to store there, or NO_STORE.

    `nes.pc` is already past the instruction. For a jump or a branch, `address` is its target.
    """
    if operation == Op.LDA:
        nes.a = nes.result = value
    elif operation == Op.LDX:
        nes.x = nes.result = value
    elif operation == Op.LDY:
        nes.y = nes.result = value
    elif operation == Op.STA:
        return nes.a
    elif operation == Op.STX:
        return nes.x
    elif operation == Op.STY:
        return nes.y
    elif operation == Op.ADC:
        _add(nes, value)
    elif operation == Op.SBC:
        _subtract(nes, value)
    elif operation == Op.AND:
        nes.a = nes.result = value & nes.a
    elif operation == Op.ORA:
        nes.a = nes.result = value | nes.a
    elif operation == Op.EOR:
        nes.a = nes.result = value ^ nes.a
    elif operation == Op.CMP:
        _compare(nes, nes.a, value)
    elif operation == Op.CPX:
        _compare(nes, nes.x, value)
    elif operation == Op.CPY:
        _compare(nes, nes.y, value)
    elif operation == Op.BIT:
        nes.overflow = value >> 6 & 1
        _set_zero_and_negative(nes, value & nes.a, value)
    elif operation == Op.JMP:
        _jump(nes, mode, address)
    elif operation == Op.JSR:
        push_word(nes, (nes.pc - 1) & 0xFFFF)  # the address of its own last byte, so RTS adds one
        nes.pc = address
    elif operation == Op.RTS:
        nes.pc = (pull_word(nes) + 1) & 0xFFFF
    elif operation == Op.RTI:
        set_flags(nes, pull(nes))
        nes.pc = pull_word(nes)
    elif operation == Op.BRK:
        nes.pc = (nes.pc + 1) & 0xFFFF  # the byte after it is passed over
        interrupt(nes, IRQ_VECTOR, BREAK)
    elif operation == Op.INX:
        nes.x = nes.result = (nes.x + 1) & 0xFF
    elif operation == Op.INY:
        nes.y = nes.result = (nes.y + 1) & 0xFF
    elif operation == Op.DEX:
        nes.x = nes.result = (nes.x - 1) & 0xFF
    elif operation == Op.DEY:
        nes.y = nes.result = (nes.y - 1) & 0xFF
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
    elif mode == Mode.RELATIVE:
        if branches(nes, operation):
            nes.clock += branch_cycles(nes.pc, address)
            nes.pc = address
    elif Op.ASL <= operation <= Op.DEC:
        return _modify(nes, operation, mode, value)
    elif operation != Op.NOP:
        return _execute_undocumented(nes, operation, value)
    return NO_STORE
