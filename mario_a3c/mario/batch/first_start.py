"""Compiles all that the built-in console will need in one wait, on two cores, behind a bar."""

import functools
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from mario_a3c.machine import compiling
from mario_a3c.mario.batch.stepping import compiled_stepper
from mario_a3c.mario.stages.levels import Level, rom_path
from mario_a3c.mario.views.tiles.view import compiled_painter
from mario_a3c.nes.cartridge import load_cartridge
from mario_a3c.nes.compiling import CONSOLE_SOURCES, CacheFile
from mario_a3c.nes.console import compiled_console

_FIRST_START = threading.Lock()


def compile_once(level: Level) -> None:
    """On the very first start, compile for this level's ROM. Later calls return at once."""
    with _FIRST_START:
        _compile_unless_cached(rom_path(level.lost_levels))


@functools.cache
def _compile_unless_cached(rom: Path) -> None:
    marker = CacheFile(compile_once, "first-start", CONSOLE_SOURCES)
    # With nowhere to keep the result, each part is compiled only if it is used.
    if marker.is_writable and not marker.load("done"):
        _compile_all(rom)
        marker.save("done", True)


@compiling()
def _compile_all(rom: Path) -> None:
    from rich import progress
    from rich.console import Console

    # LLVM compiles on one core. A second process, at the foot of this file, meanwhile compiles the
    # last two steps into the cache.
    helper = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, rom],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        stderr=subprocess.DEVNULL,  # whatever it fails at is done again here
    )

    def load_what_the_helper_compiled() -> None:
        helper.wait()
        load_cartridge(rom)

    steps: dict[str, Callable[[], object]] = {
        "the console": compiled_console,
        "many games at once": compiled_stepper,
        "the game's code": load_what_the_helper_compiled,
        "tiles": compiled_painter,
    }
    terminal = Console(stderr=True)
    columns = progress.BarColumn(), progress.TimeElapsedColumn(), "{task.description}"
    bar = progress.Progress(
        *columns, console=terminal, transient=True, disable=not terminal.is_terminal
    )
    try:
        with bar:
            task = bar.add_task("", total=len(steps))
            for done, (name, step) in enumerate(steps.items()):
                bar.update(task, description=name, completed=done)
                step()
    finally:
        helper.kill()
        helper.wait()


if __name__ == "__main__":
    load_cartridge(Path(sys.argv[1]))
    compiled_painter()
