"""Measures how the default run's speed and memory grow with its workers, on a CPU and on a GPU.

Run it on an idle machine that has many cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import linear_regression
from typing import NamedTuple

import harness

from mario_a3c.storage.jsonl import read_rows

RESULTS = harness.RESULTS / "scaling.json"

_WARM_UP_SECONDS = 4
_WARM_UP_SECONDS_PER_WORKER = 1.5  # they take turns to trace their graphs


class Usage(NamedTuple):
    steps_a_second: float
    megabytes: float  # at the peak


def train(seconds: float, workers: int, *flags: str) -> Usage:
    """Run the real command, and time it for so many seconds after its warm-up."""
    warm_up = _WARM_UP_SECONDS + _WARM_UP_SECONDS_PER_WORKER * workers
    with tempfile.TemporaryDirectory() as folder:
        command = [*harness.COMMAND, "train", "--run-dir", folder, "--threads", str(workers)]
        command += ["--minutes", str((warm_up + seconds) / 60), *flags]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"training failed: {flags}")
        rows = list(read_rows(Path(folder) / "metrics.jsonl"))
    # A fitted slope, because steps are counted a rollout at a time. The last row is a wind-down.
    steady = [(row["seconds"], row["step"]) for row in rows[:-1] if row["seconds"] >= warm_up]
    speed = linear_regression(*zip(*steady, strict=True)).slope
    return Usage(speed, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workers", type=int, nargs="+")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    results = harness.saved_so_far(RESULTS) or {"runs": {}}
    for workers in options.workers:
        usage = train(options.seconds, workers, "--device", options.device, "--validate-every", "0")
        print(workers, options.device, usage, flush=True)
        figures = {name: round(value) for name, value in usage._asdict().items()}
        results["runs"].setdefault(options.device, {})[str(workers)] = figures
        harness.save(RESULTS, results | {"machine": harness.machine()})


if __name__ == "__main__":
    main()
