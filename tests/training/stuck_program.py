"""The real program, with a game that gets stuck for good once a file named `stick` exists."""

import threading
from pathlib import Path

from mario_a3c.cli import run_and_exit
from tests.toys import Cue, register


def stick():
    if Path("stick").exists():
        Path("stuck").touch()
        threading.Event().wait()


if __name__ == "__main__":
    register("Stuck", Cue, on_step=stick)
    run_and_exit()
