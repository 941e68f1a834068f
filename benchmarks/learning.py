"""Runs `mario-a3c compare` for each experiment named, and keeps its scores.

It can be stopped at any time, and resumes. It ends with the tables of all the results that exist.
An experiment that is measured in minutes needs an idle machine.
"""

import argparse
import csv
import json
import os
import re
import subprocess
from pathlib import Path
from statistics import fmean
from typing import Any

import harness
from experiments import EXPERIMENTS

from mario_a3c.maths.intervals import rate_interval
from mario_a3c.reports.scorecard import FIGURES
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

SCORES = harness.RESULTS / "learning"
RUNS = Path("runs/learning")

_RATES = ("flag_rate", "solved_rate")
_INVERSE_MODEL = ("inverse_accuracy", "inverse_baseline_accuracy")


def measure(name: str, seeds: str | None) -> dict[str, Any]:
    """Run or resume an experiment, and return what is kept of it."""
    folder = RUNS / name
    flags = EXPERIMENTS[name]
    if seeds:
        flags = re.sub(r" --seeds \S+", "", flags) + f" --seeds {seeds}"
    # `--curiosity ablations:NAME` imports from this folder.
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    command = [*harness.COMMAND, "compare", "-o", str(folder), *flags.split()]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)})
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        runs = [
            kept_scores(row) | _from_the_logs(RunDirectory(folder / row["run"]))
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


def _from_the_logs(run: RunDirectory) -> dict[str, Any]:
    """Return the run's length, its inverse model's late accuracy, and the stages it reached."""
    rows = list(read_rows(run.metrics))
    kept: dict[str, Any] = {"steps": rows[-1]["step"]}
    last_quarter = rows[3 * len(rows) // 4 :]
    for key in _INVERSE_MODEL:
        values = [row[key] for row in last_quarter if key in row]
        if values:
            kept[key] = round(fmean(values), 3)
    stages = sorted({episode.get("stage", "") for episode in read_rows(run.episodes)})
    if len(stages) > 1:
        kept["stages"] = " ".join(stages)
    return kept


def _cells(name: str, run: dict[str, Any]) -> dict[str, str]:
    cells = {"Experiment": name, "Run": run["run"]}
    for key, (title, style) in FIGURES.items():
        if key not in run:
            continue
        cells[title] = f"{run[key]:{style}}"
        if key in _RATES:
            wins = round(run[key] * run["episodes"])
            low, high = rate_interval([1] * wins + [0] * (run["episodes"] - wins))
            cells[title] += f" ({low:{style}} to {high:{style}})"
        cells[f"{title}, random"] = f"{run[f'random_{key}']:{style}}"
    for key in _INVERSE_MODEL:
        cells[key] = f"{run[key]:.0%}" if key in run else ""
    if "stages" in run:
        cells["Stages reached"] = run["stages"]
    return cells | {"Steps": f"{run['steps']:,}"}


def print_tables() -> None:
    paths = {name: SCORES / f"{name}.json" for name in EXPERIMENTS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    harness.print_tables(_cells(name, run) for name, own in results.items() for run in own["runs"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join(EXPERIMENTS))
    parser.add_argument("--seeds", help="(default: 0,1,2)")
    options = parser.parse_args()
    unknown = set(options.experiments) - set(EXPERIMENTS)
    if unknown:
        parser.error(f"unknown experiments: {', '.join(unknown)}")
    for name in options.experiments:
        harness.save(SCORES / f"{name}.json", measure(name, options.seeds))
    print_tables()
