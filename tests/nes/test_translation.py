"""Translated code must leave the machine just as the interpreter does."""

import contextlib

import console_speed
import numpy as np
import pilot
import pytest

from mario_a3c.errors import RunError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.nes import opcodes, power_on, trial
from mario_a3c.nes.blocks import find_blocks
from mario_a3c.nes.cartridge import parse_cartridge
from mario_a3c.nes.decoding import location_of
from mario_a3c.nes.opcodes import Mode, Op
from tests.nes.roms import CODE_START, KB, NO_AUDIO_IRQ, assemble, console_of, rom, store

# The high bytes of addresses in each memory, device and mapper port, and at their edges.
PAGES = [0, 7, 0x0A, 0x1F, 0x20, 0x40, 0x5F, 0x60, 0x7F, 0x80, 0x9F, 0xA0, 0xC0, 0xE0, 0xFF]
NOP = assemble("nop")[0]


@pytest.fixture
def twins(tmp_path, monkeypatch):
    """Make a translated console and an interpreted one from an image."""
    monkeypatch.setattr(trial, "_FRAMES", 20)

    def make(image):
        path = tmp_path / "test.nes"
        path.write_bytes(image)
        translated = power_on("builtin", path)
        interpreted = console_of(image)
        assert translated.cartridge["native"] and not interpreted.cartridge["native"]
        return translated, interpreted

    return make


def advance_together(translated, interpreted, buttons=0):
    for console in (translated, interpreted):
        with contextlib.suppress(RunError):
            console.advance(buttons)
    assert np.array_equal(translated.snapshot(), interpreted.snapshot())


def wild_program(generator, count=300):
    """Any instructions on any addresses, each padded to four bytes. Jumps land on one of them."""
    returns = (Op.RTS, Op.RTI)
    chosen = sorted(n for n in opcodes.DOCUMENTED_OPCODES if opcodes.OPERATIONS[n] not in returns)
    code = b""
    for index, opcode in enumerate(generator.choice(chosen, count).tolist()):
        mode = opcodes.MODES[opcode]
        later = 4 * min(count, index + int(generator.integers(1, 4)))
        operand = int(generator.integers(256)) | int(generator.choice(PAGES)) << 8
        if mode == Mode.TARGET:
            operand = CODE_START + later
        elif mode == Mode.RELATIVE:
            operand = later - len(code) - 2
        elif mode == Mode.INDIRECT:
            operand = 0xFFFC  # the reset vector
        instruction = bytes([opcode, *operand.to_bytes(2, "little")])[: opcodes.LENGTHS[opcode]]
        restarts_early = mode == Mode.INDIRECT and index < count - 20
        code += (NOP if restarts_early else instruction).ljust(4, NOP)
    return code + assemble(f"jmp {CODE_START}")[0]


@pytest.mark.parametrize(("seed", "mapper"), list(enumerate([0, 0, 0, 3, 2, 2, 4, 4, 4])))
def test_any_instruction_on_any_address(twins, seed, mapper):
    generator = np.random.default_rng(seed)
    program = generator.bytes(128 * KB if mapper in (2, 4) else 32 * KB)
    acknowledge = "sta $E000; sta $E001; bit $4015"
    image = rom(wild_program(generator), irq=acknowledge, mapper=mapper, program=program)
    translated, interpreted = twins(image)
    for _ in range(50):
        translated.ram[:0x100] = interpreted.ram[:0x100] = generator.bytes(0x100)  # the pointers
        advance_together(translated, interpreted)
    assert not interpreted.is_jammed


@pytest.mark.parametrize("mapper", [1, 2, 4])
def test_one_address_holds_other_code_in_each_bank(twins, mapper):
    program = b"".join(
        assemble(f"inc {bank}; lda $8001; sta {0x10 + bank}; rts")[0].ljust(16 * KB, b"\0")
        for bank in range(4)
    )
    switches = {
        1: lambda bank: store(0xE000, bank & 1, bank >> 1, 0, 0, 0),
        2: lambda bank: store(0x8000, bank),
        4: lambda bank: store(0x8000, 6) + store(0x8001, 2 * bank),
    }
    calls = "".join(f"{switches[mapper](bank)} jsr $8000;" for bank in (0, 1, 2, 1))
    image = rom(calls, mapper=mapper, program=program)
    translated, interpreted = twins(image)
    advance_together(translated, interpreted)
    assert list(translated.ram[:3]) == [1, 2, 1] and list(translated.ram[0x10:0x13]) == [0, 1, 2]
    cartridge = parse_cartridge(image, "test.nes")
    blocks = find_blocks(cartridge, trial.visited_locations(cartridge))
    assert {location_of(bank, 0x8000) for bank in (0, 2, 4)} <= blocks.keys()


@pytest.mark.parametrize(
    "wait", ["lda $FF; beq again", "cmp $FF; beq again", "lda $FF; and #1; beq again"]
)
def test_a_waiting_loop_ends_on_the_same_cycle(twins, wait):
    source = f"{NO_AUDIO_IRQ} {store(0x2000, 0x80)} top: {store(0xFF, 0)} again: {wait}"
    translated, interpreted = twins(rom(f"{source}; inc 0; jmp top"))
    for _ in range(20):
        advance_together(translated, interpreted)
    assert translated.ram[0] == 20


@pytest.mark.parametrize("mapper", range(5))
def test_a_rom_of_random_bytes_harms_nothing(twins, mapper):
    """It is started again at another place whenever it crashes."""
    generator = np.random.default_rng(mapper)
    runnable = np.flatnonzero(opcodes.OPERATIONS != Op.JAM).astype(np.uint8)
    program = generator.choice(runnable, 32 * KB).tobytes()
    patterns = b"" if mapper % 2 else generator.bytes(16 * KB)
    image = rom(program[:4096], mapper=mapper, program=program, patterns=patterns)
    translated, interpreted = twins(image)
    for _ in range(60):
        pc = generator.integers(0x8000, 0x10000)
        for console in (translated, interpreted):
            console.machine["pc"] = pc
            console.machine["jammed"] = 0
        advance_together(translated, interpreted)
        translated.restore(translated.snapshot())  # which checks every register's range
        assert np.array_equal(translated.gray(), interpreted.gray())


@pytest.mark.parametrize("level", [Level(False, 4, 1), Level(True, 1, 4)], ids=str)
def test_super_mario_bros(level):
    translated = MarioEnv(level, "builtin").nes
    interpreted = console_of(rom_path(level.lost_levels).read_bytes())
    interpreted.restore(translated.snapshot())
    for buttons in pilot.random_presses(np.random.default_rng(0), 1500):
        advance_together(translated, interpreted, buttons)
    # Nearly all of the game lies behind jump tables, and missing it would only be slow.
    assert sum(map(len, find_blocks(translated.cartridge).values())) > 10_000


def test_a_real_game_with_banks():
    game = console_speed.GAMES["Super Mario Bros. 2"]
    translated = power_on("builtin", game.rom)
    console_speed.enter_first_stage(translated, game)
    interpreted = console_of(game.rom.read_bytes())
    interpreted.restore(translated.snapshot())
    for buttons in pilot.random_presses(np.random.default_rng(0), 1500):
        advance_together(translated, interpreted, buttons)
    assert not translated.is_jammed
