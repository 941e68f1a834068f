"""Compiling once, and keeping the result on disk."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import gymnasium as gym

from mario_a3c import Config, make_env
from mario_a3c.mario.batch import first_start
from mario_a3c.mario.views.tiles.view import compiled_painter
from mario_a3c.nes import compiling
from tests.conftest import ROOT
from tests.nes.roms import rom


def test_an_unwritable_install_compiles_once_and_says_so(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "mario_a3c", tmp_path / "mario_a3c", ignore=ignored)
    # A file in the cache folder's place blocks it even for root, which ignores permissions.
    (tmp_path / "mario_a3c/nes/__pycache__").touch()
    (tmp_path / "test.nes").write_bytes(rom("inc 0"))
    # One small kernel and a tiny program stand for the console, which takes far longer.
    code = """
import numba, os, pathlib, sys
from mario_a3c.nes import cartridge, compiling, tiles
for home in ("home", "home", "test.nes/home"):
    os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = os.path.abspath(home)
    for cached in (cartridge._load, compiling._dispatcher, compiling.announce_compiling):
        cached.cache_clear()
    assert cartridge.load_cartridge(pathlib.Path("test.nes"))["native"]
    assert compiling.compiled(tiles.fine_y.py_func, numba.int64)(0x3000) == 3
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
    make_env(Config()).reset()
    entry_points = compiling._dispatcher.cache_info().currsize
    assert marker and "━" in capsys.readouterr().err
    first_start._compile_unless_cached.cache_clear()
    gym.make("Mario-v0", observation="tiles").reset()
    make_env(Config(observation="tiles")).reset()
    assert compiling._dispatcher.cache_info().currsize == entry_points
    assert capsys.readouterr().err == ""


def test_a_cache_that_is_damaged_stale_or_full_only_costs_a_compile(tmp_path):
    (tmp_path / "constants.py").write_text("STEP = 1")
    (tmp_path / "entry.py").write_text("from constants import STEP\ndef add(n): return n + STEP")
    script = f"""
import numba, os, pathlib, sys
from entry import add
from mario_a3c.nes import compiling
compiling.announce_compiling = lambda: print("compiled", end=" ")
def start():
    compiling._dispatcher.cache_clear()
    compiling._source_digest.cache_clear()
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
save = numba.core.caching.IndexDataCacheFile._save_data
numba.core.caching.IndexDataCacheFile._save_data = full
start(), start()
numba.core.caching.IndexDataCacheFile._save_data = save
start(), start()
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
    options = {"cwd": tmp_path, "env": env, "stdout": subprocess.PIPE, "text": True}
    starts = subprocess.run([sys.executable, "-c", script], **options).stdout.splitlines()
    assert starts == ["compiled 2", "2"] * 7 + ["compiled 3"] * 3 + ["3"]
