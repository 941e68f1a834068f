"""Kills one training run again and again with SIGKILL, and checks what each kill leaves.

Every other kill comes while a checkpoint is being written. The rest come at a random moment,
start-up included.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import harness

from mario_a3c.storage.agent_file import read_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

INTERVAL = 1.0  # seconds between checkpoints
SLACK = 0.5  # for writing the checkpoint itself

_FLAGS = f"--preset debug --steps 1e9 --threads 2 --hidden-size 256 --checkpoint-seconds {INTERVAL}"
_START_SECONDS = 120


def _strict_rows(path: Path) -> list[dict[str, Any]]:
    """Read a log, and fail if any line is not whole."""
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def _steps_on_disk(run: RunDirectory) -> list[int]:
    """Return the checkpoints' steps. Reading them fails if any is not whole."""
    return [read_checkpoint(path).step for path in sorted(run.checkpoints.glob("step-*"))]


def _partials(run: RunDirectory, process: subprocess.Popen[str]) -> list[Path]:
    return list(run.checkpoints.glob(f".*.{process.pid}.partial"))


def _wait(process: subprocess.Popen[str], condition: Any) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not condition():
        assert process.poll() is None, f"training ended by itself: {process.communicate()}"
        assert time.monotonic() < deadline, "training made no progress"
        time.sleep(0.001)


def kill_once(run: RunDirectory, moment: str, delay: float) -> dict[str, Any]:
    """Start or resume the run, and kill it in "start-up", "training" or "saving"."""
    saved_before = max(_steps_on_disk(run), default=0)
    process = subprocess.Popen(
        [*harness.COMMAND, "train", "--run-dir", str(run.path), *_FLAGS.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        if moment != "start-up":
            known = {*run.checkpoints.glob("step-*"), run.checkpoints / f"step-{0:012}.safetensors"}
            _wait(process, lambda: set(run.checkpoints.glob("step-*")) - known)
        time.sleep(delay)
        if moment == "saving":
            _wait(process, lambda: _partials(run, process))
    finally:
        process.kill()
        output, errors = process.communicate()

    has_announced = moment != "start-up" or "Building" in output
    if has_announced:
        resumed = re.search(r"Resuming from step ([\d,]+)", output)
        resumed_from = int(resumed[1].replace(",", "")) if resumed else 0
        assert resumed_from == saved_before, output
    assert "Traceback" not in errors and "damaged" not in errors, errors
    saved = max(_steps_on_disk(run), default=0)
    assert saved >= saved_before
    metrics = _strict_rows(run.metrics)
    _strict_rows(run.episodes)
    steps = [row["step"] for row in metrics]
    assert steps == sorted(set(steps)), "steps repeat"
    newest = run.newest()
    lost = max(0.0, metrics[-1]["seconds"] - newest.seconds) if metrics and newest else 0.0
    assert lost <= INTERVAL + SLACK, f"the log is {lost:.1f} s ahead of the newest checkpoint"
    mid_save = bool(_partials(run, process))
    return {"moment": moment, "mid_save": mid_save, "step": saved, "lost_seconds": round(lost, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    options = parser.parse_args()
    generator = random.Random(0)
    kills = []
    with tempfile.TemporaryDirectory() as folder:
        run = RunDirectory(Path(folder))
        for number in range(options.kills):
            moment = "saving" if number % 2 else generator.choice(["start-up", "training"])
            delay = generator.uniform(0, 8 if moment == "start-up" else 3)
            kills.append(kill_once(run, moment, delay))
            print(number + 1, kills[-1], flush=True)
    print(f"{len(kills)} kills, {sum(kill['mid_save'] for kill in kills)} in mid-save: all resumed")


if __name__ == "__main__":
    main()
