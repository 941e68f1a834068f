"""Saving and restoring a console, in memory and as bytes."""

import contextlib
import copy
import pickle

import numpy as np
import pilot
import pytest

from mario_a3c.errors import InputError, RunError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level
from mario_a3c.nes import snapshots
from mario_a3c.nes.state import LIVE_SIZE, REGISTERS
from tests.nes.roms import FOUR_SCREENS, KB, PICTURE_OFF, at_video, console_of, rom, run, store

# In each blank it counts in cartridge RAM, draws the count into a pattern, and switches a bank.
BUSY = {
    "code": PICTURE_OFF + at_video(0x3F01) + store(0x2007, 0x30) + store(0x2000, 0x80),
    "nmi": f"""
        inc $6000; {at_video(0)} ldx $6000; stx $2007; {at_video(0x2C00)} stx $2007
        {store(0x8000, 6)} stx $8001; {at_video(0)} {store(0x2001, 0x0A)}
    """,
    "mapper": 4,
    "patterns": b"",
    "flags": FOUR_SCREENS,
}


def through_bytes(snapshot):
    return snapshots.from_bytes(snapshots.to_bytes(snapshot))


def test_a_snapshot_resumes_in_another_console():
    first, second = (MarioEnv(Level(False, world, 1), "builtin").nes for world in (1, 3))
    presses = pilot.random_presses(np.random.default_rng(0), 200)
    for buttons in presses[:100]:
        first.advance(buttons)
    second.restore(through_bytes(first.snapshot()))
    assert np.array_equal(first.rgb(), second.rgb())
    for buttons in presses[100:]:
        first.advance(buttons)  # drawing or not makes no difference
        second.advance(buttons, gray_next=True)
    assert np.array_equal(first.snapshot(), second.snapshot())
    assert np.array_equal(first.gray(), second.gray())
    assert len(snapshots.to_bytes(first.snapshot())) < 2000


def test_it_holds_the_cartridges_memories_and_the_screen():
    first = run(frames=5, **BUSY)
    first.advance(0, gray_next=True)
    second = run(frames=20, **BUSY)
    second.restore(through_bytes(first.snapshot()))
    assert np.array_equal(first.gray(), second.gray()) and first.gray().std() > 0
    assert np.array_equal(first.snapshot(), second.snapshot())  # drawing again changed nothing
    for console in (first, second):
        console.advance(0)
    assert second.cartridge_ram[0] == 7
    assert np.array_equal(first.snapshot(), second.snapshot())


def test_cartridge_ram_is_left_out_until_it_is_written():
    console = console_of(rom("inc $6000"))
    start = console.snapshot()
    for _ in range(2):
        console.gray()
        console.advance(0)
        assert console.cartridge_ram[0] == 1
        assert len(console.snapshot()) == len(start) + 2 * 8 * KB
        console.restore(start)


def test_it_holds_nothing_of_the_rom_or_of_where_it_is_in_memory():
    generator = np.random.default_rng(0)
    first, second = (
        run("inc 0", mapper=4, program=generator.bytes(64 * KB), patterns=generator.bytes(16 * KB))
        for _ in range(2)
    )
    assert np.array_equal(first.snapshot(), second.snapshot())


def test_the_format_changes_its_number_when_the_fields_do():
    assert (snapshots.to_bytes(np.zeros(0, np.uint8))[:12], LIVE_SIZE) == (b"NES state 1\n", 4720)


def test_damaged_bytes_are_refused():
    data = snapshots.to_bytes(run(frames=3, **BUSY).snapshot())
    flipped = data[:50] + bytes([data[50] ^ 1]) + data[51:]
    too_long = snapshots.to_bytes(np.zeros(1_000_000, np.uint8))
    for damaged in (b"", data[1:], data[:-1], flipped, too_long):
        with pytest.raises(InputError, match="saved state"):
            snapshots.from_bytes(damaged)


@pytest.mark.parametrize("start", [0, LIVE_SIZE], ids=["before", "now"])
def test_a_register_out_of_range_or_a_stray_clock_is_refused_and_changes_nothing(start):
    console = run(frames=3, **BUSY)
    good = console.snapshot()
    faults = [(name, value) for name in REGISTERS for value in (-2, 1 << 57)]
    faults += [(name, 1 << 40) for name in ("clock", "frame_end", "dots", "half_frame_clock")]
    for name, value in faults:
        damaged = good.copy()
        damaged[start:].view(np.int64)[list(REGISTERS).index(name)] = value
        with pytest.raises(InputError, match="damaged"):
            console.restore(damaged)
    for other in (good[:-1], good.astype(int), run("").snapshot(), None):
        with pytest.raises(InputError, match="not one of this ROM's"):
            console.restore(other)
    assert np.array_equal(console.snapshot(), good)


@pytest.mark.parametrize("mapper", range(5))
def test_any_snapshot_that_is_accepted_is_safe_to_run(mapper):
    generator = np.random.default_rng(mapper)
    console = run(frames=3, **BUSY | {"mapper": mapper})
    cartridge = console.cartridge.tobytes()
    good = console.snapshot()
    for _ in range(100):
        wild = generator.integers(256, size=len(good), dtype=np.uint8)
        for start in (0, LIVE_SIZE):
            registers = wild[start:].view(np.int64)
            for index, (name, (lowest, highest)) in enumerate(REGISTERS.items()):
                registers[index] = generator.integers(lowest, min(highest, 100_000) + 1)
                if name == "uses_cartridge_ram":
                    registers[index] = 1
        console.restore(wild)
        console.gray()
        with contextlib.suppress(RunError):
            console.advance(0, gray_next=True)
        console.restore(console.snapshot())
    assert console.cartridge.tobytes() == cartridge


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda nes: pickle.loads(pickle.dumps(nes))])
def test_a_copy_in_mid_game_goes_on_identically(duplicate):
    nes = MarioEnv(Level(), "builtin").nes
    nes.patch({0xFFF0: b"patch"})
    presses = pilot.random_presses(np.random.default_rng(0), 200)
    for buttons in presses[:100]:
        nes.advance(buttons)
    twin = duplicate(nes)
    assert np.array_equal(nes.rgb(), twin.rgb()) and len(pickle.dumps(nes)) < 12_000
    for buttons in presses[100:]:
        nes.advance(buttons)
        twin.advance(buttons)
    assert np.array_equal(nes.snapshot(), twin.snapshot())
    assert np.array_equal(nes.machine["program"], twin.machine["program"])
