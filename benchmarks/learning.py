"""Runs `mario-a3c compare` for each experiment named, and keeps its scores and learning curves.

It can be stopped at any time, and resumes. It ends with the tables of all the results that exist.
"""

import argparse
import csv
import json
import math
import subprocess
from pathlib import Path
from statistics import fmean
from typing import Any

import harness
from experiments import EXPERIMENTS, INVERSE_MODELS, MAZES, TRANSFERRED, WHOLE_GAME

from mario_a3c import Config, evaluate
from mario_a3c.playing.agent import Agent
from mario_a3c.reports.scorecard import FIGURES, STICKY_FRAMES
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.run_directory import RunDirectory

SCORES, RUNS = harness.RESULTS / "learning", Path("runs/learning")

_CURVE_POINTS = 40
_TRANSFER: dict[str, Any] = {"env": "all", "episodes": 10, "sticky_frames": STICKY_FRAMES}


def _training(run: RunDirectory) -> dict[str, Any]:
    rows = list(read_rows(run.metrics))
    curve = rows[:: -max(1, len(rows) // _CURVE_POINTS)][::-1]
    entered: dict[str, int] = {}
    if run.settings()["env"] == WHOLE_GAME:
        for episode in read_rows(run.episodes):
            entered.setdefault(episode["stage"], episode["step"])
    return {
        "curve": [{key: round(value, 4) for key, value in row.items()} for row in curve],
        "entered": entered,
    }


def measure(name: str, untimed: bool) -> dict[str, Any]:
    folder, flags = RUNS / name, EXPERIMENTS[name]
    subprocess.run([*harness.COMMAND, "compare", "-o", str(folder), *flags.split()], check=True)
    common = {"machine": harness.machine(), "untimed": untimed}
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        runs: list[dict[str, Any]] = [
            row | common | _training(RunDirectory(folder / row["run"]))
            for row in csv.DictReader(file)
        ]
    result: dict[str, Any] = {"flags": flags, "runs": runs}
    if name in TRANSFERRED:
        players = {"agent": folder / runs[0]["run"], "random": Agent(Config(preset="curious"))}
        result["transfer"] = {who: evaluate(player, **_TRANSFER) for who, player in players.items()}
    return result


def _cells(name: str, run: dict[str, Any]) -> dict[str, str]:
    cells = {"Experiment": f"{name} {run['run'].rpartition(',')[0]}".strip(), "Seed": run["seed"]}
    keys = ["flag_rate", "mean_distance"] if "flag_rate" in run else ["mean_return"]
    for key in keys:
        title, style = FIGURES[key]
        mean, low, high = (float(run[key + end]) for end in ("", "_low", "_high"))
        cells[title] = f"{mean:{style}} ({low:{style}} to {high:{style}})"
    cells["Random"] = "; ".join(f"{float(run[f'random_{key}']):{FIGURES[key][1]}}" for key in keys)
    last = run["curve"][-1]
    cells["Steps"] = f"{int(run['scored_step']):,} of {last['step']:,}"
    minutes = last["seconds"] / 60
    return cells | {
        "Minutes": f"under {math.ceil(minutes)}" if run["untimed"] else f"{minutes:.1f}"
    }


def _inverse_cells(name: str, run: dict[str, Any]) -> dict[str, str]:
    last_quarter = run["curve"][-len(run["curve"]) // 4 :]
    return {"Inverse model of": f"{name} {run['run']}"} | {
        key: f"{fmean(row[key] for row in last_quarter):.3f}"
        for key in ("inverse_loss", "inverse_baseline_loss", "inverse_uniform_accuracy")
    }


def _maze_cells(name: str, run: dict[str, Any]) -> dict[str, str]:
    solved = (row["step"] for row in run["curve"] if row.get("mean_return", 0) >= 0.9)
    first = next((f"{step / 1e6:.2f}M" for step in solved), "never")
    return {"Maze": f"{name} {run['run']}", "Steps to 90% in training": first}


def print_tables() -> None:
    paths = {name: SCORES / f"{name}.json" for name in EXPERIMENTS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    harness.print_tables(_cells(name, run) for name, own in results.items() for run in own["runs"])
    harness.print_tables(
        _inverse_cells(name, run) for name in INVERSE_MODELS for run in results[name]["runs"]
    )
    harness.print_tables(_maze_cells(name, run) for name in MAZES for run in results[name]["runs"])
    harness.print_tables(
        {"Entered in": name, "Stage": stage, "Step": f"{step:,}"}
        for name, own in results.items()
        for stage, step in own["runs"][0].get("entered", {}).items()
    )
    harness.print_tables(
        {
            "On the 32 stages": f"{name}, {who}",
            "Flag rate": harness.with_interval(score, "flag_rate", ".0%"),
            "Mean distance": harness.with_interval(score, "mean_distance", ",.0f"),
        }
        for name, own in results.items()
        for who, score in own.get("transfer", {}).items()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join(EXPERIMENTS))
    parser.add_argument(
        "--untimed", action="store_true", help="the machine is busy, so the minutes are a bound"
    )
    options = parser.parse_args()
    if unknown := set(options.experiments) - set(EXPERIMENTS):
        parser.error(f"unknown experiments: {', '.join(unknown)}")
    for name in options.experiments:
        harness.save(SCORES / f"{name}.json", measure(name, options.untimed))
    print_tables()
