"""Compares the speed of two training commands, which take turns of one second on an idle machine.

A virtual machine's speed drifts by a tenth within a minute, which would hide a small difference.
Both commands start at once, and each is suspended during the other's turn.

    python benchmarks/turns.py window [--preset explorer]   # with --render, against without
    python benchmarks/turns.py checkout FOLDER              # this code, against that checkout's
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import linear_regression
from typing import NamedTuple

import harness
import psutil

from mario_a3c.storage.jsonl import read_rows

ROOT = Path(__file__).parent.parent
_WARM_UP_STEPS = 30_000


class Trainer(NamedTuple):
    checkout: Path
    flags: list[str]


def speed_ratio(first: Trainer, second: Trainer, turns: int, display: str = "") -> float:
    """Return the first one's steps a second over the second's."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        runs = [Path(folder, "first"), Path(folder, "second")]
        processes = []
        for trainer, run in zip((first, second), runs, strict=True):
            process = stack.enter_context(_start(trainer, run, display))
            stack.callback(process.kill)
            processes.append(psutil.Process(process.pid))
        while min(_last_row(run).get("step", 0) for run in runs) < _WARM_UP_STEPS:
            if any(process.status() == psutil.STATUS_ZOMBIE for process in processes):
                raise SystemExit("training failed")
            time.sleep(0.5)
        warm_at = [_last_row(run)["seconds"] + 3 for run in runs]  # past the line under way
        for turn in range(2 * turns):
            processes[turn % 2].suspend()
            processes[1 - turn % 2].resume()
            time.sleep(1)
        return _speed(runs[0], warm_at[0]) / _speed(runs[1], warm_at[1])


def _start(trainer: Trainer, run: Path, display: str) -> subprocess.Popen[bytes]:
    flags = ["--minutes", "10", "--validate-every", "0", "--checkpoint-seconds", "600"]
    command = [sys.executable, str(trainer.checkout / "train.py"), "--run-dir", str(run)]
    env = os.environ | {"PYTHONPATH": str(trainer.checkout), "DISPLAY": display}
    return subprocess.Popen([*command, *flags, *trainer.flags], env=env, stdout=subprocess.DEVNULL)


def _last_row(run: Path) -> dict[str, float]:
    rows = list(read_rows(run / "metrics.jsonl"))
    return rows[-1] if rows else {}


def _speed(run: Path, since: float) -> float:
    """A run's clock goes on while it is suspended, which halves both speeds alike."""
    rows = [row for row in read_rows(run / "metrics.jsonl") if row["seconds"] >= since]
    return linear_regression([row["seconds"] for row in rows], [row["step"] for row in rows]).slope


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=["window", "checkout"])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--preset")
    parser.add_argument("--env")
    parser.add_argument("--turns", type=int, default=25, help="for each command")
    options = parser.parse_args()
    if (options.comparison == "checkout") != bool(options.folder):
        parser.error("give a folder for checkout, and none for window")
    flags = ["--preset", options.preset] if options.preset else []
    flags += ["--env", options.env] if options.env else []
    plain = Trainer(ROOT, flags)
    if options.folder:
        ratio = speed_ratio(plain, Trainer(options.folder.resolve(), flags), options.turns)
    else:
        with harness.virtual_display() as display:
            ratio = speed_ratio(Trainer(ROOT, [*flags, "--render"]), plain, options.turns, display)
    print(f"{ratio:.3f} times as fast")
