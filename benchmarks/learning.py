"""Runs `mario-a3c compare` for each experiment named, and keeps its scores.

It can be stopped at any time, and resumes.
An experiment that is measured in minutes needs an idle machine.
"""

import argparse
import csv
import os
import subprocess
from pathlib import Path
from typing import Any

import harness
from experiments import EXPERIMENTS

from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

SCORES = harness.RESULTS / "learning"
RUNS = Path("runs/learning")

_RATES = ("flag_rate", "solved_rate")


def measure(name: str, flags: str) -> dict[str, Any]:
    """Run or resume `compare` with these flags, and return what is kept of it."""
    folder = RUNS / name
    # `--curiosity ablations:NAME` imports from this folder.
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    command = [*harness.COMMAND, "compare", "-o", str(folder), *flags.split()]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)})
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        runs = [
            kept_scores(row) | {"steps": _steps_of(RunDirectory(folder / row["run"]))}
            for row in csv.DictReader(file)
        ]
    return {"flags": flags, "machine": harness.machine(), "runs": runs}


def kept_scores(row: dict[str, str]) -> dict[str, Any]:
    """Return the figures of a row of scores.csv that the docs show."""
    keys = [key for key in (*_RATES, "mean_distance") if key in row] or ["mean_return"]
    kept: dict[str, Any] = {"run": row["run"], "episodes": int(row["episodes"])}
    for key in keys:
        kept[key] = round(float(row[key]), 2)
        kept[f"random_{key}"] = round(float(row[f"random_{key}"]), 2)
    return kept


def _steps_of(run: RunDirectory) -> int:
    return list(read_rows(run.metrics))[-1]["step"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    for name in parser.parse_args().experiments:
        harness.save(SCORES / f"{name}.json", measure(name, EXPERIMENTS[name]))
