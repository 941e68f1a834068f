"""Measures what one update from a Ray worker costs the trainer, with the default settings."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import harness
import psutil

from mario_a3c.config import Config
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

_FLAGS = "--backend ray --threads 1 --validate-every 0 --steps 1e9"


def _next_report(run: RunDirectory, trainer: psutil.Process) -> tuple[int, float, float]:
    """Wait for a new line of metrics. Return its step and seconds, and the trainer's CPU time."""
    seen = len(list(read_rows(run.metrics)))
    while len(rows := list(read_rows(run.metrics))) == seen:
        if trainer.status() == psutil.STATUS_ZOMBIE:
            raise SystemExit("training failed")
        time.sleep(0.1)
    return rows[-1]["step"], rows[-1]["seconds"], sum(trainer.cpu_times()[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, harness.loopback_only() as network:
        run = RunDirectory(Path(folder))
        command = [*network, *harness.COMMAND, "train", "--run-dir", folder, *_FLAGS.split()]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                trainer = psutil.Process(process.pid)
                _next_report(run, trainer)  # the warm-up
                first = _next_report(run, trainer)
                time.sleep(options.seconds)
                last = _next_report(run, trainer)
            finally:
                process.terminate()
        checkpoint = run.newest()
    assert checkpoint
    steps, seconds, cpu_seconds = (end - start for start, end in zip(first, last, strict=True))
    updates = steps / (Config().envs_per_thread * Config().rollout)
    weights = checkpoint.without_optimizer().tensors.values()
    results = {
        "megabytes_each_way": round(sum(tensor.nbytes for tensor in weights) / 1e6, 2),
        "worker_milliseconds": round(1000 * seconds / updates, 1),
        "trainer_cpu_milliseconds": round(1000 * cpu_seconds / updates, 1),
    }
    print("for each update:", results)
    harness.save(harness.RESULTS / "ray_costs.json", {"machine": harness.machine(), **results})


if __name__ == "__main__":
    main()
