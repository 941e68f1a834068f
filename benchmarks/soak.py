"""Trains on the whole game for an hour with no reward, and watches its memory and its speed.

Run it on an idle machine. Shared machines drift, so a fixed loop is timed throughout as well.
"""

import argparse
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

import harness
import psutil

from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory

_FLAGS = "--preset curious --env SuperMarioBros-v0 --episode-steps 0 --minutes 60"
_SAMPLE_SECONDS = 5
_PERIODS = 6  # the first is the warm-up


def reference_speed() -> float:
    """Return how often a second of processor time runs a fixed loop."""
    start = time.thread_time()
    sum(number * number for number in range(100_000))
    return 1 / (time.thread_time() - start)


def _period(series: list[Any], number: int) -> list[Any]:
    return series[len(series) * number // _PERIODS : len(series) * (number + 1) // _PERIODS]


def summarize(rows: list[Row], samples: list[tuple[float, float]]) -> list[dict[str, float]]:
    periods = []
    for number in range(_PERIODS):
        first, *_, last = _period(rows, number)
        megabytes, references = zip(*_period(samples, number), strict=True)
        steps, seconds = (last[name] - first[name] for name in ("step", "seconds"))
        period = {
            "until_minute": last["seconds"] / 60,
            "megabytes": median(megabytes),
            "steps_per_second": steps / seconds,
            "reference_loops_per_second": median(references),
        }
        periods.append({name: round(value, 1) for name, value in period.items()})
    return periods


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    run, flags = RunDirectory(Path("runs/soak")), _FLAGS.split()
    if run.path.exists():
        raise SystemExit(f"a soak is one unbroken run; move {run.path} away first")
    command = [*harness.COMMAND, "train", "--run-dir", str(run.path), *flags]
    samples = []
    with subprocess.Popen(command) as process:
        trainer = psutil.Process(process.pid)
        while process.poll() is None:
            samples.append((trainer.memory_info().rss / 2**20, reference_speed()))
            time.sleep(_SAMPLE_SECONDS)
    if process.returncode:
        raise SystemExit("training failed")

    periods = summarize(list(read_rows(run.metrics)), samples)
    print(*periods, sep="\n")
    growth = periods[-1]["megabytes"] / periods[1]["megabytes"] - 1
    print(f"memory grew {growth:.1%} after the warm-up")
    results = {"command": " ".join(["mario-a3c train", *flags]), "periods": periods}
    harness.save(harness.RESULTS / "soak.json", {"machine": harness.machine(), **results})


if __name__ == "__main__":
    main()
