"""The 6502 on its own, running programs written here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mario_a3c.errors import InputError, RunError
from mario_a3c.nes import power_on
from mario_a3c.nes.cartridge import parse_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.opcodes import Mode, Op, _opcode_table
from tests.conftest import needs_nes_py

CARRY, ZERO, OVERFLOW, NEGATIVE = 0x01, 0x02, 0x40, 0x80
BYTES = st.integers(0, 255) | st.sampled_from([0, 1, 0x7F, 0x80, 0xFF])
HANDLER = 0xFF00


def rom(program, flags=0, patterns=bytes(0x2000)):
    """An iNES image that runs the program and then waits. Interrupts count in $FF and return."""
    end = 0x8000 + len(program)
    code = bytearray(bytes([*program, 0x4C, end & 0xFF, end >> 8]).ljust(0x8000, b"\0"))
    code[HANDLER - 0x8000 : HANDLER - 0x8000 + 3] = [0xE6, 0xFF, 0x40]
    code[-6:] = [0x00, 0xFF, 0x00, 0x80, 0x00, 0xFF]
    return b"NES\x1a" + bytes([2, 1, flags]) + bytes(9) + code + patterns


def run(*program, ram=None):
    console = Console(parse_cartridge(rom(program), "test"))
    for address, value in (ram or {}).items():
        console.ram[address] = value
    console.advance(0)
    return console.ram


def results_and_flags(instructions, a, carry):
    """Run each from the same accumulator and carry, in one program."""
    program = []
    for index, instruction in enumerate(instructions):
        # CLV, LDA #a, CLC or SEC, the instruction, then STA result, PHP, PLA, STA flags
        program += [0xB8, 0xA9, a, 0x38 if carry else 0x18, *instruction]
        program += [0x85, index, 0x08, 0x68, 0x85, 0x80 + index]
    ram, shown = run(*program), CARRY | ZERO | OVERFLOW | NEGATIVE
    return [(ram[index], ram[0x80 + index] & shown) for index in range(len(instructions))]


def flags_for(value, carry, overflow=False):
    return carry * CARRY | (value == 0) * ZERO | overflow * OVERFLOW | value & NEGATIVE


def signed(byte):
    return byte - 256 * (byte > 127)


@given(BYTES, BYTES, st.booleans())
def test_arithmetic_logic_and_shifts(a, b, carry):
    total, difference = a + b + carry, a - b - (not carry)
    total_overflows = not -128 <= signed(a) + signed(b) + carry <= 127
    difference_overflows = not -128 <= signed(a) - signed(b) - (not carry) <= 127
    outcomes = {  # the accumulator, the carry and perhaps the overflow
        (0x69, b): (total % 256, total > 255, total_overflows),
        (0xE9, b): (difference % 256, difference >= 0, difference_overflows),
        (0x29, b): (a & b, carry),
        (0x09, b): (a | b, carry),
        (0x49, b): (a ^ b, carry),
        (0x0A,): (a * 2 % 256, a > 127),
        (0x4A,): (a // 2, a % 2),
        (0x2A,): (a * 2 % 256 + carry, a > 127),
        (0x6A,): (a // 2 + 128 * carry, a % 2),
    }
    *results, compared = results_and_flags([*outcomes, (0xC9, b)], a, carry)
    assert results == [(outcome[0], flags_for(*outcome)) for outcome in outcomes.values()]
    assert compared == (a, flags_for((a - b) % 256, a >= b))


def test_bit_can_set_zero_and_negative_together():
    ram = run(0xA9, 0x01, 0x24, 0x10, 0x08, 0x68, 0x85, 0, ram={0x10: 0xC0})
    assert ram[0] & 0xC2 == NEGATIVE | OVERFLOW | ZERO


@pytest.mark.parametrize(
    ("load", "address"),
    [
        ([0xB5, 0xFE], 0x01),  # zp,x wraps within the zero page
        ([0xBD, 0xFF, 0x02], 0x302),
        ([0xB9, 0xFF, 0x02], 0x304),
        ([0xAD, 0x34, 0x1A], 0x234),  # RAM repeats every 2 KB
        ([0xA1, 0x1D], 0x4FE),
        ([0xB1, 0x20], 0x503),
    ],
)
def test_addressing_modes(load, address):
    ram = run(0xA2, 3, 0xA0, 5, *load, 0x85, 0x80, ram={0x20: 0xFE, 0x21: 0x04, address: 99})
    assert ram[0x80] == 99


def test_indirect_jump_does_not_carry_into_the_next_page():
    pointer = {0x2FF: 0x05, 0x200: 0x80, 0x300: 0x90}
    ram = run(0x6C, 0xFF, 0x02, 0xE6, 0, 0xE6, 1, ram=pointer)
    assert (ram[0], ram[1]) == (0, 1)


@pytest.mark.parametrize(
    ("opcode", "flag"), [(0x10, NEGATIVE), (0x50, OVERFLOW), (0x90, CARRY), (0xD0, ZERO)]
)
@pytest.mark.parametrize("wants_set", [False, True])
def test_branches(opcode, flag, wants_set):
    for flags in (flag, 0xFF ^ flag):
        ram = run(0xA9, flags, 0x48, 0x28, opcode + 0x20 * wants_set, 2, 0xE6, 0)
        assert (ram[0] == 0) == ((flags == flag) == wants_set)


def random_program(generator):
    """Every instruction that does not jump, in each mode, saving the registers after each."""
    table, program = _opcode_table(), []
    jumps = (Op.UNKNOWN, Op.JMP, Op.JSR, Op.RTS, Op.RTI)
    opcodes = [code for code in range(256) if table["operation"][code] not in jumps]
    for index, opcode in enumerate(generator.permutation(opcodes).tolist()):
        mode, (value, low) = Mode(table["mode"][opcode]), generator.integers(256, size=2).tolist()
        # Pointers are set just before use, so that they lead into RAM.
        if mode in (Mode.INDIRECT_X, Mode.INDIRECT_Y):
            program += [0xA2, 0, 0xA9, 2, 0x85, 0x41, 0xA9, value, opcode, 0x40]
        elif mode in (Mode.ABSOLUTE, Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y):
            program += [opcode, low, 2]
        elif mode == Mode.RELATIVE:
            program += [opcode, 2, 0xE6, low]
        elif mode == Mode.NONE:
            program += [0xA2, value, opcode, 0xEA]  # BRK passes over the byte after it
        else:
            program += [opcode, low]
        program += [0x8D, index, 4, 0x8E, index, 5, 0x8C, index, 6, 0x08, 0x68, 0x8D, index, 7]
    return [*program, 0x4C, 0x00, 0x80]


@needs_nes_py
@pytest.mark.parametrize("seed", range(5))
def test_every_opcode_matches_nes_py_in_effect_and_in_cycles(seed, tmp_path):
    """The program loops, so one wrong cycle count moves where each frame ends."""
    generator, path = np.random.default_rng(seed), tmp_path / "test.nes"
    path.write_bytes(rom([0xA9, 0x80, 0x8D, 0x00, 0x20, *random_program(generator)]))
    ours, theirs = power_on("builtin", path), power_on("nes-py", path)
    ours.ram[:] = theirs.ram[:] = memoryview(generator.bytes(0x800))
    for _ in range(20):
        ours.advance(0), theirs.advance(0)
        assert bytes(ours.ram) == bytes(theirs.ram)


def wild_program(generator, count=300):
    """Any instructions on any addresses, devices included. Jumps land on an instruction."""
    table = _opcode_table()
    returns = (Op.UNKNOWN, Op.RTS, Op.RTI)
    opcodes = [code for code in range(256) if table["operation"][code] not in returns]
    program = []
    for index, opcode in enumerate(generator.choice(opcodes, count).tolist()):
        mode, low = table["mode"][opcode], int(generator.integers(256))
        later = 0x8000 + 4 * min(count, index + int(generator.integers(1, 4)))
        if mode == Mode.INDIRECT:
            operand = [0xFC, 0xFF] if index > count - 20 else None  # through the reset vector
        elif table["operation"][opcode] in (Op.JMP, Op.JSR):
            operand = [later & 0xFF, later >> 8]
        elif Mode.ABSOLUTE <= mode <= Mode.ABSOLUTE_Y:
            operand = [low, int(generator.choice([0, 7, 0x0A, 0x1F, 0x20, 0x40, 0x7F, 0x80, 0xFF]))]
        elif mode == Mode.RELATIVE:
            operand = [later - 0x8000 - 4 * index - 2]
        else:
            operand = [low] * int(mode != Mode.NONE)
        program += bytes([] if operand is None else [opcode, *operand]).ljust(4, b"\xea")
    return [*program, 0x4C, 0x00, 0x80]


@pytest.mark.parametrize("seed", range(5))
def test_translated_code_leaves_the_machine_as_the_interpreter_does(seed, tmp_path):
    generator, path = np.random.default_rng(seed), tmp_path / "test.nes"
    path.write_bytes(rom(wild_program(generator)))
    translated = power_on("builtin", path)
    interpreted = Console(parse_cartridge(path.read_bytes(), path.name))
    assert translated.cartridge["native"] and not interpreted.cartridge["native"]
    for _ in range(50):
        translated.ram[:0x100] = interpreted.ram[:0x100] = generator.bytes(0x100)  # the pointers
        translated.advance(0), interpreted.advance(0)
        assert np.array_equal(translated.snapshot(), interpreted.snapshot())


def test_there_are_151_opcodes():
    assert np.count_nonzero(_opcode_table()["operation"]) == 151


@pytest.mark.parametrize(("program", "place"), [([0xEA, 0x02], "8001"), ([0x4C, 0, 3], "0300")])
def test_an_unknown_opcode_or_code_in_ram_is_a_clear_error(program, place):
    with pytest.raises(RunError, match=place):
        run(*program)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (b"hello", "not an iNES"),
        (rom([], flags=0x40), "mapper 4"),
        (rom([], flags=0x02), "cartridge memory"),
        (rom([])[:-1], "shorter"),
    ],
    ids=range(4),
)
def test_an_unsupported_rom_is_refused(image, cause):
    with pytest.raises(InputError, match=cause):
        parse_cartridge(image, "game.nes")
