import copy
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import parity
import pilot
import pytest

from mario_a3c import Config, evaluate, make_env
from mario_a3c.errors import InputError, RunError
from mario_a3c.mario.batch import first_start
from mario_a3c.mario.env import MarioEnv
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.mario.views.tiles.view import compiled_painter
from mario_a3c.nes import compiling, power_on
from mario_a3c.nes.blocks import find_blocks
from mario_a3c.nes.cartridge import parse_cartridge
from mario_a3c.nes.console import Console
from mario_a3c.nes.state import MACHINE
from tests.conftest import ROOT, needs_nes_py
from tests.nes.test_cpu import rom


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
def test_the_parity_check_notices_a_difference():
    twins = parity.Twins(lost_levels=False)
    for _ in range(40):
        twins.advance(0)
    twins.console.advance(0)
    twins._last_ram = np.array(twins.ram)
    twins.advance(0)
    assert twins.counts["frames with different RAM"] == 1


@needs_nes_py
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("pauses", [0, 3])
def test_picture_features_that_mario_does_not_use_match_nes_py(seed, pauses, tmp_path):
    """Random tiles, tall and flipped sprites, hidden edges, and scrolling changed in mid-line."""
    generator = np.random.default_rng(seed)
    control, mask = [(0x20, 0x1E), (0x18, 0x18), (0x31, 0x1C), (0x02, 0x1A)][seed]

    def store(port, value):
        return [0xA9, value, 0x8D, port, 0x20]

    program = store(1, 0)
    for page in (0x20, 0x21, 0x22, 0x23, 0x2C, 0x2F, 0x3F):  # copy RAM page 3 to each
        program += [*store(6, page), *store(6, 0), 0xBD, 0, 3, 0x8D, 7, 0x20, 0xE8, 0xD0, 0xF7]
    program += [0xA9, 2, 0x8D, 0x14, 0x40, *store(0, control), *store(1, mask)]
    loop = 0x8000 + len(program)
    # Log the status, and scroll by a changing amount, for ever.
    program += [0xAD, 2, 0x20, 0x95, 0, 0x8E, 5, 0x20, 0x8E, 5, 0x20, 0xE8]
    program += [0x88, 0xD0, 0xFD] * pauses  # each is eleven lines long
    program += [0x4C, loop & 0xFF, loop >> 8]
    path = tmp_path / "test.nes"
    path.write_bytes(rom(program, flags=seed % 2, patterns=generator.bytes(0x2000)))
    ours, theirs = power_on("builtin", path), power_on("nes-py", path)
    sprites, tiles = generator.integers(220, size=256), generator.integers(64, size=256)
    for nes in (ours, theirs):
        nes.ram[0x200:0x400] = bytes([*sprites.tolist(), *tiles.tolist()])
    for frame in range(6):
        ours.advance(0), theirs.advance(0)
        assert bytes(ours.ram) == bytes(theirs.ram)
        # The set-up replaces the sprites in mid-picture, which shows a line later on nes-py.
        assert frame == 0 or np.array_equal(ours.rgb(), theirs.rgb())
    assert len(np.unique(ours.gray())) > 8 and 0x40 in bytes(ours.ram[:256])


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
        start, outcomes = nes.snapshot(), set()
        for leftover in (0x00, 0xFF):
            nes.restore(start)
            nes.machine["latched_buttons"] = leftover
            nes.advance(0), nes.advance(0)
            outcomes.add(bytes(nes.ram))
        assert len(outcomes) == 1, level


@needs_nes_py
def test_other_nes_games_run_on_nes_py_only():
    with pytest.raises(ValueError, match="--emulator nes-py"):
        evaluate("random", env="SuperMarioBros3-v0", emulator="builtin")
    env = make_env("SuperMarioBros3-v0")
    env.reset(seed=0)
    assert env.step(1)[0].shape == (42, 42, 4)


def test_a_saved_snapshot_resumes_in_another_console(tmp_path):
    first, second = (MarioEnv(Level(False, world, 1), "builtin").nes for world in (1, 3))
    presses = pilot.random_presses(np.random.default_rng(0), 200)
    for buttons in presses[:100]:
        first.advance(buttons)
    np.save(tmp_path / "state.npy", first.snapshot(), allow_pickle=False)
    second.restore(np.load(tmp_path / "state.npy"))
    assert np.array_equal(first.rgb(), second.rgb())
    for buttons in presses[100:]:
        first.advance(buttons)  # drawing or not makes no difference
        second.advance(buttons, gray_next=True)
    assert np.array_equal(first.snapshot(), second.snapshot())
    assert np.array_equal(first.gray(), second.gray())


@pytest.mark.parametrize("level", [Level(False, 4, 1), Level(True, 1, 4)], ids=str)
def test_translated_code_runs_the_game_as_the_interpreter_does(level):
    translated, path = MarioEnv(level, "builtin").nes, rom_path(level.lost_levels)
    interpreted = Console(parse_cartridge(path.read_bytes(), path.name))
    interpreted.restore(translated.snapshot())
    blocks = find_blocks(translated.cartridge)
    for buttons in pilot.random_presses(np.random.default_rng(0), 1500):
        translated.advance(buttons), interpreted.advance(buttons)
        assert np.array_equal(translated.snapshot(), interpreted.snapshot())
    # Nearly all of the game lies behind jump tables, and missing it would only be slow.
    assert sum(map(len, blocks.values())) > 10_000


def test_other_threads_run_while_a_frame_does():
    nes, ticks, done = MarioEnv(Level(), "builtin").nes, [], threading.Event()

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


def test_an_unwritable_install_compiles_once_and_says_so(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "mario_a3c", tmp_path / "mario_a3c", ignore=ignored)
    # A file in the cache folder's place blocks it even for root, which ignores permissions.
    (tmp_path / "mario_a3c/nes/__pycache__").touch()
    (tmp_path / "test.nes").write_bytes(rom([0xE6, 0]))
    # One small kernel and a tiny program stand for the console, which takes far longer.
    code = """
import numba, os, pathlib, sys
from mario_a3c.nes import cartridge, compiling, tiles
for home in ("home", "home", "test.nes/home"):
    os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = os.path.abspath(home)
    for cached in (cartridge._load, compiling._dispatcher, compiling.announce_compiling):
        cached.cache_clear()
    assert cartridge.load_cartridge(pathlib.Path("test.nes"))["native"]
    assert compiling.compiled(tiles.line_down.py_func, numba.int64)(0) == 0x1000
    print("started", file=sys.stderr)
"""
    env = os.environ | {"NUMBA_CACHE_DIR": ""}
    options = {"cwd": tmp_path, "env": env, "capture_output": True, "text": True, "check": True}
    errors = subprocess.run([sys.executable, "-c", code], **options).stderr
    first, second, with_nowhere_to_write, _ = errors.split("started\n")
    assert first.count("Compiling") == 1 and second == ""
    if os.name != "nt":  # where the cache folder does not follow HOME
        assert with_nowhere_to_write.count("Compiling") == 1


def test_the_first_start_compiles_all_that_later_ones_use(monkeypatch, capsys):
    """Only its marker is missing here, so each part comes from the cache, but is asked for."""
    marker = {}
    cache = SimpleNamespace(is_writable=True, load=marker.get, save=marker.__setitem__)
    monkeypatch.setattr(first_start, "CacheFile", lambda *_: cache)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    for cached in (first_start._compile_unless_cached, compiling._dispatcher, compiled_painter):
        cached.cache_clear()
    MarioEnv(Level(), "builtin")
    entry_points = compiling._dispatcher.cache_info().currsize
    assert marker and "━" in capsys.readouterr().err
    first_start._compile_unless_cached.cache_clear()
    gym.make("Mario-v0", observation="tiles").reset()
    make_env(Config(observation="tiles")).reset()
    assert compiling._dispatcher.cache_info().currsize == entry_points
    assert capsys.readouterr().err == ""


EMULATORS = ["builtin", pytest.param("nes-py", marks=needs_nes_py)]


@pytest.mark.parametrize("name", EMULATORS)
def test_a_patch_replaces_the_last_and_outlasts_a_restore(name, tmp_path):
    path = tmp_path / "test.nes"
    # For ever: count in $02, and copy $9000 to $00 and $9001,X to $01.
    program = [0xE6, 2, 0xAD, 0, 0x90, 0x85, 0, 0xBD, 1, 0x90, 0x85, 1, 0x4C, 0, 0x80]
    path.write_bytes(rom(program))
    nes, other = power_on(name, path), power_on(name, path)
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
        nes.restore(unpatched), nes.advance(0)
        assert nes.ram[:1] == b"d"
    for address in (0x7FFF, 0xFFFF):
        with pytest.raises(InputError, match="outside the ROM"):
            nes.patch({address: b"ab"})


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
        nes.advance(buttons), twin.advance(buttons)
    assert np.array_equal(nes.snapshot(), twin.snapshot())
    assert np.array_equal(nes.machine["program"], twin.machine["program"])


@needs_nes_py
def test_nes_py_refuses_to_be_copied():
    with pytest.raises(TypeError, match="built-in"):
        copy.deepcopy(power_on("nes-py", rom_path(False)))


def test_a_console_can_be_a_view_of_one_machine_of_many():
    alone, machines = MarioEnv(Level(), "builtin").nes, np.zeros(3, MACHINE)
    view = Console(alone.cartridge, machines[1:2])
    view.restore(alone.snapshot())
    alone.advance(0x80), view.advance(0x80)
    assert machines["ram"][1].tobytes() == alone.ram
    assert not any(machines[::2].tobytes())


def test_a_cache_that_is_damaged_stale_or_full_only_costs_a_compile(tmp_path):
    (tmp_path / "constants.py").write_text("STEP = 1")
    (tmp_path / "entry.py").write_text("from constants import STEP\ndef add(n): return n + STEP")
    script = f"""
import numba, os, pathlib, sys
from entry import add
from mario_a3c.nes import compiling
compiling.announce_compiling = lambda: print("compiled", end=" ")
def start():
    compiling._dispatcher.cache_clear(), compiling._source_digest.cache_clear()
    print(compiling.compiled(add, numba.int64, sources=pathlib.Path({str(tmp_path)!r}))(1))
def full(*_):
    raise OSError(28, "No space left on device")
start(), start()
for pattern in ("*.nbi", "*.nbc"):
    for damage in (lambda b: b"", lambda b: b[:99], lambda b: b[:-999] + bytes(9) + b[-990:]):
        for path in pathlib.Path("cache").rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        start(), start()
pathlib.Path("constants.py").write_text("STEP = 2")
add.__globals__["STEP"] = 2
save, numba.core.caching.IndexDataCacheFile._save_data = (
    numba.core.caching.IndexDataCacheFile._save_data, full)
start(), start()
numba.core.caching.IndexDataCacheFile._save_data = save
start(), start()
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
    options = {"cwd": tmp_path, "env": env, "stdout": subprocess.PIPE, "text": True}
    starts = subprocess.run([sys.executable, "-c", script], **options).stdout.splitlines()
    assert starts == ["compiled 2", "2"] * 7 + ["compiled 3"] * 3 + ["3"]
