"""The 6502 on its own, running programs written here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.errors import RunError
from mario_a3c.nes import opcodes, power_on
from mario_a3c.nes.opcodes import Mode, Op
from tests.conftest import needs_nes_py
from tests.nes.roms import CODE_START, NO_AUDIO_IRQ, assemble, console_of, rom, run, store

CARRY, ZERO, OVERFLOW, NEGATIVE = 0x01, 0x02, 0x40, 0x80
BYTES = st.integers(0, 255) | st.sampled_from([0, 1, 0x7F, 0x80, 0xFF])


def outcomes_of(instructions, a, carry, x=0, memory=0):
    """Run each from the same registers and byte at $F0. Return each one's A, flags, X and byte."""
    source = ""
    for index, instruction in enumerate(instructions):
        source += f"""
            {store(0xF0, memory)} clv; ldx #{x}; lda #{a}; {"sec" if carry else "clc"}
            {instruction}
            sta {0x200 + index}; php; pla; and #{CARRY | ZERO | OVERFLOW | NEGATIVE}
            sta {0x300 + index}; stx {0x400 + index}; lda $F0; sta {0x500 + index}
        """
    ram = run(source).ram
    return [tuple(ram[0x200 + index : 0x600 : 0x100]) for index in range(len(instructions))]


def flags_for(value, carry, overflow=False):
    return carry * CARRY | (value == 0) * ZERO | overflow * OVERFLOW | value & NEGATIVE


def signed(byte):
    return byte - 256 if byte > 127 else byte


@given(BYTES, BYTES, st.booleans())
def test_arithmetic_logic_and_shifts(a, b, carry):
    total = a + b + carry
    difference = a - b - (not carry)
    total_overflows = not -128 <= signed(a) + signed(b) + carry <= 127
    difference_overflows = not -128 <= signed(a) - signed(b) - (not carry) <= 127
    expected = {  # the accumulator, the carry and perhaps the overflow
        f"adc #{b}": (total % 256, total > 255, total_overflows),
        f"sbc #{b}": (difference % 256, difference >= 0, difference_overflows),
        f"and #{b}": (a & b, carry),
        f"ora #{b}": (a | b, carry),
        f"eor #{b}": (a ^ b, carry),
        "asl": (a * 2 % 256, a > 127),
        "lsr": (a // 2, a % 2),
        "rol": (a * 2 % 256 + carry, a > 127),
        "ror": (a // 2 + 128 * carry, a % 2),
    }
    *results, compared = (each[:2] for each in outcomes_of([*expected, f"cmp #{b}"], a, carry))
    assert results == [(outcome[0], flags_for(*outcome)) for outcome in expected.values()]
    assert compared == (a, flags_for((a - b) % 256, a >= b))


@given(BYTES, BYTES, BYTES, st.booleans())
def test_an_undocumented_instruction_does_what_its_documented_parts_do(a, x, b, carry):
    parts = {
        "slo $F0": "asl $F0; ora $F0",
        "rla $F0": "rol $F0; and $F0",
        "sre $F0": "lsr $F0; eor $F0",
        "rra $F0": "ror $F0; adc $F0",
        "dcp $F0": "dec $F0; cmp $F0",
        "isc $F0": "inc $F0; sbc $F0",
        "lax $F0": "lda $F0; tax",
        "sax $F0": "php; pha; stx $F0; and $F0; sta $F0; pla; plp",
        "ldy #0; las $F0,y": "tsx; txa; and $F0; tax; txs",
        f"anc #{b}": f"and #{b}; cmp #$80; ora #0",
        f"alr #{b}": f"and #{b}; lsr",
        f"axs #{b}": f"sta $F1; txa; and $F1; sec; sbc #{b}; tax; clv; php; lda $F1; plp",
        "nop $F0": "",
    }
    assert outcomes_of(parts, a, carry, x, b) == outcomes_of(parts.values(), a, carry, x, b)
    rotated = (a & b) >> 1 | carry << 7
    bit_6 = rotated >> 6 & 1
    bit_5 = rotated >> 5 & 1
    (arr,) = outcomes_of([f"arr #{b}"], a, carry)
    assert arr[:2] == (rotated, flags_for(rotated, bit_6, bit_6 ^ bit_5))


def test_bit_can_set_zero_and_negative_together():
    ram = run("lda #1; bit $10; php; pla; sta 0", ram={0x10: 0xC0}).ram
    assert ram[0] & 0xC2 == NEGATIVE | OVERFLOW | ZERO


@pytest.mark.parametrize(
    ("operand", "address"),
    [
        ("$FE,x", 0x01),  # it wraps within the zero page
        ("$02FF,x", 0x302),
        ("$02FF,y", 0x304),
        ("$1A34", 0x234),  # RAM repeats every 2 KB
        ("($1D,x)", 0x4FE),
        ("($20),y", 0x503),
    ],
)
def test_addressing_modes(operand, address):
    source = f"ldx #3; ldy #5; lda {operand}; sta $80"
    assert run(source, ram={0x20: 0xFE, 0x21: 0x04, address: 99}).ram[0x80] == 99


def test_indirect_jump_does_not_carry_into_the_next_page():
    pointer = {0x2FF: 0x05, 0x200: CODE_START >> 8, 0x300: 0x90}
    assert run("jmp ($02FF); inc 0; inc 1", ram=pointer).ram[:2] == bytes([0, 1])


@pytest.mark.parametrize(
    ("if_clear", "if_set", "flag"),
    [
        ("bpl", "bmi", NEGATIVE),
        ("bvc", "bvs", OVERFLOW),
        ("bcc", "bcs", CARRY),
        ("bne", "beq", ZERO),
    ],
)
def test_branches(if_clear, if_set, flag):
    for flags, taken in [(flag, if_set), (0xFF ^ flag, if_clear)]:
        for branch in (if_clear, if_set):
            ram = run(f"lda #{flags}; pha; plp; {branch} end; inc 0; end: nop").ram
            assert (ram[0] == 0) == (branch == taken)


def every_instruction(generator):
    """Every documented one that does not jump, in each mode, saving the registers after each."""
    jumps = (Op.JMP, Op.JSR, Op.RTS, Op.RTI)
    chosen = sorted(n for n in opcodes.DOCUMENTED_OPCODES if opcodes.OPERATIONS[n] not in jumps)
    code, _ = assemble(NO_AUDIO_IRQ + store(0x2000, 0x80))
    for index, opcode in enumerate(generator.permutation(chosen).tolist()):
        mode = Mode(opcodes.MODES[opcode])
        value, low = generator.integers(256, size=2).tolist()
        if mode in (Mode.INDIRECT_X, Mode.INDIRECT_Y):  # its pointer must lead into RAM
            code += assemble(f"ldx #0; lda #2; sta $41; lda #{value}")[0] + bytes([opcode, 0x40])
        elif mode in opcodes.WORD_MODES:
            code += bytes([opcode, low, 2])
        elif mode == Mode.RELATIVE:
            code += bytes([opcode, 2]) + assemble(f"inc {low}")[0]
        elif mode == Mode.NONE:  # BRK passes over the byte after it
            code += assemble(f"ldx #{value}")[0] + bytes([opcode]) + assemble("nop")[0]
        else:
            code += bytes([opcode, low])
        saves = f"sta {0x400 + index}; stx {0x500 + index}; sty {0x600 + index}"
        code += assemble(f"{saves}; php; pla; sta {0x700 + index}")[0]
    return code + assemble(f"jmp {CODE_START}")[0]


@needs_nes_py
@pytest.mark.parametrize("seed", range(5))
def test_every_opcode_matches_nes_py_in_effect_and_in_cycles(seed, tmp_path):
    """The program loops, so one wrong cycle count moves where each frame ends."""
    generator = np.random.default_rng(seed)
    path = tmp_path / "test.nes"
    path.write_bytes(rom(every_instruction(generator)))
    ours = power_on("builtin", path)
    theirs = power_on("nes-py", path)
    ours.ram[:] = theirs.ram[:] = memoryview(generator.bytes(0x800))
    for _ in range(20):
        ours.advance(0)
        theirs.advance(0)
        assert bytes(ours.ram) == bytes(theirs.ram)


def test_151_opcodes_are_documented_and_all_but_18_run():
    assert len(opcodes.DOCUMENTED_OPCODES) == 151
    assert np.count_nonzero(opcodes.OPERATIONS == Op.JAM) == 18


@pytest.mark.parametrize("address", [0x0300, 0x6100])
def test_code_runs_from_ram_and_may_change_itself(address):
    routine, _ = assemble(f"lda #5; sta 0,x; inx; inc {address + 1}; rts", address)
    copy = "".join(store(address + offset, byte) for offset, byte in enumerate(routine))
    assert run(f"{copy} jsr {address}; jsr {address}").ram[:3] == bytes([5, 6, 0])


@pytest.mark.parametrize(("crash", "place"), [("nop; jam", "E006"), ("jmp $2002", "2002")])
def test_a_crash_is_reported_and_a_restore_undoes_it(crash, place):
    console = console_of(rom(store(0x2000, 0x80) + crash))
    start = console.snapshot()
    for _ in range(2):
        with pytest.raises(RunError, match=f"crashed.*{place}"):
            console.advance(0)
        assert console.is_jammed
    assert console.ram[0xFF] == 0  # not even an interrupt wakes it
    assert console.gray().shape == (240, 256)
    console.restore(start)
    assert not console.is_jammed


def test_the_controller_gives_its_eight_buttons_and_then_ones():
    source = store(0x4016, 1, 0) + "next: lda $4016; and #1; sta 0,x; inx; cpx #10; bne next"
    console = console_of(rom(source))
    console.advance(0b0100_1001)
    assert list(console.ram[:10]) == [1, 0, 0, 1, 0, 0, 1, 0, 1, 1]
