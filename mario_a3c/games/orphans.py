"""Ends a game's own processes when ours ends, even by a kill.

This file also runs as a small watcher process. We send it their ids through a pipe, and the system
closes that pipe however we end.
"""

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
    """Have this process's children of that name killed once it is gone."""
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if Path(child.name()).stem == name:
                print(child.pid, file=_watcher(), flush=True)


def _end_them_once_the_pipe_closes() -> None:
    watched = set()
    for line in sys.stdin:
        with contextlib.suppress(psutil.Error):
            watched.add(psutil.Process(int(line)))  # psutil spares a later process of this id
    for process in watched:
        with contextlib.suppress(psutil.Error):
            process.kill()  # after SIGTERM, Doom would go on waiting for its parent


if __name__ == "__main__":
    _end_them_once_the_pipe_closes()
