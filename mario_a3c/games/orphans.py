"""Ends a game's own processes when ours ends, even by a kill. This file is also the watcher."""

import contextlib
import functools
import subprocess
import sys
from pathlib import Path
from typing import IO

import psutil


@functools.cache
def _watcher() -> IO[str]:
    command = [sys.executable, "-P", __file__]
    # In a session of its own, so that Ctrl+C does not end it first.
    process = subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True)
    assert process.stdin
    return process.stdin


def watch(name: str) -> None:
    """Hand over this process's children of that name."""
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if Path(child.name()).stem == name:
                print(child.pid, file=_watcher(), flush=True)


def _end_them_once_the_pipe_closes() -> None:
    watched = set()
    for line in sys.stdin:
        with contextlib.suppress(psutil.Error):
            watched.add(psutil.Process(int(line)))  # which will know if its number is reused
    for process in watched:
        with contextlib.suppress(psutil.Error):
            process.kill()  # Doom waits for its parent's next word, even after SIGTERM


if __name__ == "__main__":
    _end_them_once_the_pipe_closes()
