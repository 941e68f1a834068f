"""Each mapper against the hardware's documentation. Every byte of a ROM is its bank's number."""

import numpy as np
import pytest

from mario_a3c.errors import InputError
from mario_a3c.nes import power_on
from tests.conftest import needs_nes_py
from tests.nes.roms import (
    FOUR_SCREENS,
    KB,
    NO_AUDIO_IRQ,
    PICTURE_OFF,
    VERTICAL,
    assemble,
    at_video,
    console_of,
    numbered_banks,
    read_video,
    rom,
    run,
    store,
)

CONTROL, LOW_PATTERNS, HIGH_PATTERNS, PROGRAM = 0x8000, 0xA000, 0xC000, 0xE000  # the MMC1's


def mmc1(register, value):
    return store(register, *(value >> bit & 1 for bit in range(5)))


def mmc3(register, bank):
    return store(0x8000, register) + store(0x8001, bank)


def program_banks(mapper, switch, size=128 * KB):
    """Return the 8 KB banks at $8000, $A000 and $C000 after some writes, which run from RAM."""
    report = "lda $8000; sta 0; lda $A000; sta 1; lda $C000; sta 2; end: jmp end"
    console = run("jmp $0300", 0, mapper=mapper, program=numbered_banks(size, 8 * KB))
    code, _ = assemble(switch + report, 0x300)
    console.ram[0x300 : 0x300 + len(code)] = code
    console.advance(0)
    return list(console.ram[:3])


def pattern_banks(mapper, switch, size=128 * KB):
    """Return the 1 KB bank in each slot after some writes."""
    report = "".join(read_video(slot * KB, slot) for slot in range(8))
    patterns = numbered_banks(size, KB)
    return list(run(PICTURE_OFF + switch + report, mapper=mapper, patterns=patterns).ram[:8])


@pytest.mark.parametrize(
    ("mapper", "switch", "banks"),
    [
        (1, "", [0, 1, 14]),
        (1, mmc1(PROGRAM, 3), [6, 7, 14]),
        (1, mmc1(CONTROL, 0x08) + mmc1(PROGRAM, 3), [0, 1, 6]),
        (1, mmc1(CONTROL, 0x00) + mmc1(PROGRAM, 3), [4, 5, 6]),
        (1, mmc1(CONTROL, 0x00) + store(PROGRAM, 1, 1, 0x80) + mmc1(PROGRAM, 2), [4, 5, 14]),
        (2, "", [0, 1, 14]),
        (2, store(0xC123, 5), [10, 11, 14]),
        (2, store(0x8000, 0xF9), [2, 3, 14]),
        (4, mmc3(6, 9) + mmc3(7, 4), [9, 4, 14]),
        (4, mmc3(6, 9) + mmc3(0x47, 4), [14, 4, 9]),
        (4, store(0x9FFE, 6) + store(0x9FFF, 0xF3), [3, 1, 14]),
    ],
    ids=range(11),
)
def test_program_banks(mapper, switch, banks):
    assert program_banks(mapper, switch) == banks


def test_a_512_kb_mmc1_chooses_its_half_with_a_bit_of_the_patterns_register():
    for half, banks in [(0x00, [6, 7, 30]), (0x10, [38, 39, 62])]:
        switch = mmc1(LOW_PATTERNS, half) + mmc1(PROGRAM, 3)
        assert program_banks(1, switch, 512 * KB) == banks


def test_the_mmc1_takes_only_the_first_of_an_instructions_two_writes():
    """The byte at $A000 is 1, so INC writes 1 and then 2."""
    assert program_banks(1, "inc $A000;" + store(PROGRAM, 1, 0, 0, 0)) == [6, 7, 14]


@pytest.mark.parametrize(("mapper", "size", "banks"), [(0, 16, [0, 0]), (2, 48, [0, 4])])
def test_a_program_of_an_odd_size_still_ends_at_the_top(mapper, size, banks):
    assert program_banks(mapper, "", size * KB)[::2] == banks


SIX_MMC3_BANKS = "".join(map(mmc3, range(6), [11, 20, 31, 42, 53, 64]))


@pytest.mark.parametrize(
    ("mapper", "switch", "banks"),
    [
        (1, mmc1(LOW_PATTERNS, 5), [16, 17, 18, 19, 20, 21, 22, 23]),
        (
            1,
            mmc1(CONTROL, 0x1C) + mmc1(LOW_PATTERNS, 5) + mmc1(HIGH_PATTERNS, 2),
            [20, 21, 22, 23, 8, 9, 10, 11],
        ),
        (3, store(0x8000, 3), [24, 25, 26, 27, 28, 29, 30, 31]),
        (3, store(0x8000, 3) + at_video(0) + store(0x2007, 99), [24, 25, 26, 27, 28, 29, 30, 31]),
        (4, SIX_MMC3_BANKS, [10, 11, 20, 21, 31, 42, 53, 64]),
        (4, SIX_MMC3_BANKS + store(0x8000, 0x80), [31, 42, 53, 64, 10, 11, 20, 21]),
    ],
    ids=range(6),
)
def test_pattern_banks(mapper, switch, banks):
    assert pattern_banks(mapper, switch) == banks


def test_pattern_ram_has_banks_too():
    write = at_video(0x1000) + store(0x2007, 77)
    source = PICTURE_OFF + write + mmc3(5, 4) + read_video(0x1C00, 0) + read_video(0x1400, 1)
    assert list(run(source, mapper=4, patterns=b"").ram[:2]) == [77, 0]


@pytest.mark.parametrize(
    ("mapper", "flags", "switch", "tables"),
    [
        (0, 0, "", [1, 1, 3, 3]),
        (2, VERTICAL, "", [2, 3, 2, 3]),
        (1, 0, mmc1(CONTROL, 0x0C), [3, 3, 3, 3]),
        (1, 0, mmc1(CONTROL, 0x0E), [2, 3, 2, 3]),
        (1, VERTICAL, mmc1(CONTROL, 0x0F), [1, 1, 3, 3]),
        (4, 0, store(0xA000, 0), [2, 3, 2, 3]),
        (4, VERTICAL, store(0xA000, 1), [1, 1, 3, 3]),
        (4, FOUR_SCREENS, store(0xA000, 1), [0, 1, 2, 3]),
    ],
    ids=range(8),
)
def test_mirroring(mapper, flags, switch, tables):
    """Each name table is given its number in turn, and then they are read at their repeats."""
    writes = "".join(at_video(0x2000 + table * KB) + store(0x2007, table) for table in range(4))
    reads = "".join(read_video(0x3000 + table * KB, table) for table in range(4))
    console = run(PICTURE_OFF + switch + writes + reads, mapper=mapper, flags=flags)
    assert list(console.ram[:4]) == tables


def test_the_mmc1s_two_single_screens_are_apart():
    lower = mmc1(CONTROL, 0x0C)
    upper = mmc1(CONTROL, 0x0D)
    source = PICTURE_OFF + upper + at_video(0x2000) + store(0x2007, 9)
    source += read_video(0x2C00, 0) + lower + read_video(0x2C00, 1)
    assert list(run(source, mapper=1).ram[:2]) == [9, 0]


@pytest.mark.parametrize("mapper", range(5))
def test_every_cartridge_has_ram(mapper):
    console = run(store(0x7FFF, 7) + "inc $7FFF; lda $7FFF; sta 0", mapper=mapper)
    assert console.ram[0] == console.cartridge_ram[-1] == 8


def counting_lines(latch, mask=0x18):
    """Return code that sets the MMC3's counter in a blank, with the sprites' patterns at $1000."""
    setup = NO_AUDIO_IRQ + PICTURE_OFF + "blank: bit $2002; bpl blank;"
    picture = store(0x2000, 0x08) + store(0x2001, mask)
    return setup + picture + store(0xC000, latch) + "sta $C001; sta $E001;"


ACKNOWLEDGE = "sta $E000; sta $E001;"


@pytest.mark.parametrize(
    ("latch", "mask", "interrupts"), [(59, 0x18, 4), (0, 0x18, 240), (59, 0x08, 4), (59, 0, 0)]
)
def test_the_mmc3_interrupts_after_so_many_drawn_lines(latch, mask, interrupts):
    console = run(counting_lines(latch, mask) + "cli", 2, irq=ACKNOWLEDGE + "inc 0", mapper=4)
    assert console.ram[0] == interrupts


def test_an_interrupt_waits_until_it_is_allowed_and_lasts_until_it_is_acknowledged():
    source = counting_lines(10) + "again: bit $2002; bpl again; lda 0; sta 1; cli"
    handler = "inc 0; lda 0; cmp #3; bne unanswered; sta $E000; unanswered: nop"
    assert list(run(source, 3, irq=handler, mapper=4).ram[:2]) == [3, 0]


def test_an_interrupt_can_switch_the_patterns_in_mid_picture():
    blank_then_solid = bytes(8 * KB) + b"\xff" * 8 * KB
    colour = at_video(0x3F03) + store(0x2007, 0x30) + at_video(0)
    source = PICTURE_OFF + colour + counting_lines(100, mask=0x0A) + "cli"
    options = {"irq": "sta $E000;" + mmc3(0, 8), "mapper": 4, "patterns": blank_then_solid}
    screen = run(source, 2, **options).gray()
    is_white = screen[:, 128] > 200
    assert np.flatnonzero(is_white).tolist() == list(range(101, 240))


@needs_nes_py
def test_the_mmc3_interrupts_on_the_same_cycle_as_nes_pys(tmp_path):
    path = tmp_path / "test.nes"
    source = counting_lines(37) + "cli; count: inx; jmp count"
    path.write_bytes(rom(source, irq=ACKNOWLEDGE + "txa; sta $0200,y; iny", mapper=4))
    ours = console_of(path.read_bytes())
    theirs = power_on("nes-py", path)
    for _ in range(10):
        ours.advance(0)
        theirs.advance(0)
    assert bytes(ours.ram) == bytes(theirs.ram) and len(set(ours.ram[0x200:0x300])) > 30


def test_a_program_with_banks_cannot_be_patched():
    with pytest.raises(InputError, match="banks"):
        run("", mapper=2).patch({0x8000: b"a"})
