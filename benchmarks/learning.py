"""Runs `mario-a3c compare` for each experiment named, and keeps its scores and learning curves.

It can be stopped at any time, and resumes. It ends with the tables of all the results that exist.
An experiment that is measured in minutes needs an idle machine.
"""

import argparse
import csv
import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

import harness
from experiments import EXPERIMENTS

from mario_a3c.reports.scorecard import FIGURES
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

SCORES, RUNS = harness.RESULTS / "learning", Path("runs/learning")

_CURVE_POINTS = 20
_KEPT = (
    *("step", "seconds", "flag_rate", "mean_distance", "mean_return", "solved_rate", "coverage"),
    *("inverse_gain", "inverse_accuracy", "inverse_baseline_accuracy"),
)


def _stages(run: RunDirectory) -> dict[str, dict[str, int]]:
    """Where a run's training episodes ended, if not all in one stage."""
    ends = Counter(row.get("stage", "") for row in read_rows(run.episodes))
    return {"stages": dict(sorted(ends.items()))} if len(ends) > 1 else {}


def _curve(run: RunDirectory) -> dict[str, list[float | None]]:
    rows = list(read_rows(run.metrics))
    points = rows[:: -max(1, len(rows) // _CURVE_POINTS)][::-1]
    return {
        key: [round(row[key], 4) if key in row else None for row in points]
        for key in _KEPT
        if key in points[-1]
    }


def measure(name: str, seeds: str | None) -> dict[str, Any]:
    folder, flags = RUNS / name, EXPERIMENTS[name] + (f" --seeds {seeds}" if seeds else "")
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    command = [*harness.COMMAND, "compare", "-o", str(folder), *flags.split()]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)})
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        scored = [(row, RunDirectory(folder / row["run"])) for row in csv.DictReader(file)]
    runs = [row | _stages(run) | {"curve": _curve(run)} for row, run in scored]
    return {"flags": flags, "machine": harness.machine(), "runs": runs}


def _cells(name: str, run: dict[str, Any]) -> dict[str, str]:
    cells = {"Experiment": f"{name} {run['run'].rpartition(',')[0]}".strip(), "Seed": run["seed"]}
    keys: list[str] = [key for key in ("flag_rate", "mean_distance", "solved_rate") if key in run]
    for key in keys or ["mean_return"]:
        title, style = FIGURES[key]
        mean, low, high = (float(run[key + end]) for end in ("", "_low", "_high"))
        cells[title] = f"{mean:{style}} ({low:{style}} to {high:{style}})"
        cells[f"{title}, random"] = f"{float(run[f'random_{key}']):{style}}"
    curve = run["curve"]
    for key in ("inverse_gain", "inverse_accuracy", "inverse_baseline_accuracy"):
        late = curve.get(key, [])[-_CURVE_POINTS // 4 :]
        cells[key] = f"{fmean(late):.3f}" if late else ""
    if "stages" in run:
        cells["Stages reached"] = " ".join(run["stages"])
    return cells | {"Steps": f"{curve['step'][-1]:,}"}


def print_tables() -> None:
    paths = {name: SCORES / f"{name}.json" for name in EXPERIMENTS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    harness.print_tables(_cells(name, run) for name, own in results.items() for run in own["runs"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join(EXPERIMENTS))
    parser.add_argument("--seeds", help="(default: 0,1,2)")
    options = parser.parse_args()
    if unknown := set(options.experiments) - set(EXPERIMENTS):
        parser.error(f"unknown experiments: {', '.join(unknown)}")
    for name in options.experiments:
        harness.save(SCORES / f"{name}.json", measure(name, options.seeds))
    print_tables()
