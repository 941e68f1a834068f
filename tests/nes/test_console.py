"""The console as a whole: against nes-py on real games, and through `Emulator`."""

import copy
import sys
import threading
import time

import console_speed
import numpy as np
import parity
import pilot
import pytest

from mario_a3c import Config, make_env
from mario_a3c.errors import InputError, RunError
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.nes import power_on
from mario_a3c.nes.console import Console
from mario_a3c.nes.state import MACHINE
from tests.conftest import needs_nes_py
from tests.nes.roms import console_of, rom


@needs_nes_py
@pytest.mark.parametrize(
    ("level", "frames", "events"),
    [
        (Level(), 2600, ["flags"]),
        (Level(False, 1, 2), 2200, ["pipes", "flags"]),
        (Level(False, 2, 2), 700, []),
        (Level(False, 8, 4), 1000, ["deaths"]),
        (Level(True, 1, 2), 700, []),
    ],
    ids=["whole game", "pipe", "water", "castle", "lost levels"],
)
def test_ram_and_screen_equal_nes_py_from_power_on(level, frames, events):
    counts = parity.compare(
        level, frames, seed=0, search_frames=150_000 if "flags" in events else 2000
    )
    assert counts["frames"] == frames and all(counts[event] for event in events)
    assert counts["frames with different RAM"] == 0
    assert counts["screens different below the top line"] == 0


@needs_nes_py
@pytest.mark.parametrize("name", parity.SEQUELS)
def test_the_sequels_equal_nes_py_and_have_sound(name):
    game = console_speed.GAMES[name]
    twins = parity.Twins(game.rom, console_of(game.rom.read_bytes()))  # no wait to translate it
    console_speed.enter_first_stage(twins, game)
    sounds = []
    for buttons in pilot.random_presses(np.random.default_rng(0), 500):
        twins.advance(buttons)
        sounds.append(twins.console.sound())
    assert twins.counts["frames with different RAM"] == 0
    assert twins.counts["screens different below the top line"] == 0
    pitches = np.concatenate(sounds)["tones"]["steps_per_second"]
    assert len(np.unique(pitches)) > 10


@needs_nes_py
def test_the_parity_check_notices_a_difference():
    twins = parity.Twins(rom_path(lost_levels=False))
    for _ in range(40):
        twins.advance(0)
    twins.console.advance(0)
    twins.last_ram = np.array(twins.ram)
    twins.advance(0)
    assert twins.counts["frames with different RAM"] == 1


@needs_nes_py
def test_an_agent_sees_and_earns_the_same_on_both_emulators():
    envs = [make_env(Config(emulator=name, episode_steps=50)) for name in ("builtin", "nes-py")]
    generator = np.random.default_rng(0)
    for seed in range(4):
        assert np.array_equal(*(env.reset(seed=seed)[0] for env in envs))
        ended = False
        while not ended:
            action = generator.integers(1, 5)
            ours, theirs = (env.step(action) for env in envs)
            assert np.array_equal(ours[0], theirs[0]) and ours[1:4] == theirs[1:4]
            ended = ours[2] or ours[3]


@needs_nes_py
def test_the_start_of_every_stage_is_safe_to_restore_on_nes_py():
    """nes-py's snapshots leave out the controller, so none may fall in the middle of its read."""
    for level in [Level(), Level(True), *parity.STAGES, *parity.LOST_STAGES]:
        nes = MarioEnv(level, "builtin").nes
        start = nes.snapshot()
        outcomes = set()
        for leftover in (0x00, 0xFF):
            nes.restore(start)
            nes.machine["latched_buttons"] = leftover
            nes.advance(0)
            nes.advance(0)
            outcomes.add(bytes(nes.ram))
        assert len(outcomes) == 1, level


def test_other_threads_run_while_a_frame_does():
    nes = MarioEnv(Level(), "builtin").nes
    ticks = []
    done = threading.Event()

    def tick():
        while not done.is_set():
            ticks.append(time.sleep(0))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so that only a released GIL lets the other thread in
    thread = threading.Thread(target=tick)
    try:
        thread.start()
        before = len(ticks)
        for _ in range(20_000):
            nes.advance(0)
        assert len(ticks) > before
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


EMULATORS = ["builtin", pytest.param("nes-py", marks=needs_nes_py)]


@pytest.mark.parametrize("name", EMULATORS)
def test_a_patch_replaces_the_last_and_outlasts_a_restore(name, tmp_path):
    path = tmp_path / "test.nes"
    path.write_bytes(rom("top: inc 2; lda $9000; sta 0; lda $9001,x; sta 1; jmp top"))
    nes = power_on(name, path)
    other = power_on(name, path)
    start = nes.snapshot()
    other.advance(0)
    for patches, seen in [({0x9000: b"ab"}, b"ab"), ({0x9001: b"c"}, b"\0c"), ({}, b"\0\0")]:
        nes.patch(patches)
        nes.restore(start)
        nes.advance(0)
        assert nes.ram[:2] == seen and nes.ram[2] == other.ram[2]
    unpatched = nes.snapshot()
    nes.patch({0x9000: b"d"})
    if name == "nes-py":
        with pytest.raises(RunError, match="other patches"):
            nes.restore(unpatched)
    else:
        nes.restore(unpatched)
        nes.advance(0)
        assert nes.ram[:1] == b"d"
    for address in (0x7FFF, 0xFFFF):
        with pytest.raises(InputError, match="outside the ROM"):
            nes.patch({address: b"ab"})


@needs_nes_py
def test_nes_py_refuses_to_be_copied():
    with pytest.raises(TypeError, match="built-in"):
        copy.deepcopy(power_on("nes-py", rom_path(False)))


def test_a_console_can_be_a_view_of_one_machine_of_many():
    alone = MarioEnv(Level(), "builtin").nes
    machines = np.zeros(3, MACHINE)
    view = Console(alone.cartridge, machines[1:2])
    view.restore(alone.snapshot())
    alone.advance(0x80)
    view.advance(0x80)
    assert machines["ram"][1].tobytes() == alone.ram
    assert not any(machines[::2].tobytes())
