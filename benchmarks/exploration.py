"""Counts the stages that `--preset explorer` finds with no reward, and those that its controls do.

A run has the preset's own schedules, and stops early, at `--steps` or when it has found every
stage. It can be stopped at any time, and resumes. With no experiment named, it prints the table.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import harness
import tables

import mario_a3c
from mario_a3c.games.families import find_game
from mario_a3c.settings.fields import parse_number
from mario_a3c.storage.jsonl import Row, read_rows
from mario_a3c.storage.run_directory import RunDirectory

RESULTS = harness.RESULTS / "exploration.json"
RUNS = Path("runs/exploration")

EXPERIMENTS: dict[str, dict[str, Any]] = {
    "explorer": {},
    # A policy that never learns stays uniform, and the bonus with no network costs least.
    "random-play": {"learning_rate": 0, "curiosity": "episodic"},
    "no-archive": {"go_back": 0},
    "lost-levels": {"env": "SuperMarioBros2-v0"},
}
_STAGES = {"SuperMarioBros-v0": 32, "SuperMarioBros2-v0": 16}


def measure(experiment: str, seed: int, steps: int) -> dict[str, Any]:
    """Run or resume an experiment. Return its length, and the step at which it found each stage."""
    config = mario_a3c.Config(preset="explorer", threads=2, seed=seed, **EXPERIMENTS[experiment])
    run = RunDirectory(RUNS / f"{experiment}-{seed}")

    def goes_on(row: Row) -> bool:
        return row["step"] < steps and row["stages_found"] < _STAGES[config.env]

    rows = list(read_rows(run.metrics))
    if not rows or goes_on(rows[-1]):
        mario_a3c.train(config, run_dir=run.path, callback=goes_on)
    last = list(read_rows(run.metrics))[-1]
    return {
        "machine": harness.machine(),
        "steps": last["step"],
        "places": last.get("archive_size", 0),
        "of": _STAGES[config.env],
        "found_at": run.stages_found(find_game(config.env)),
    }


def _stored() -> dict[str, Any]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", nargs="?", choices=EXPERIMENTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--steps", default="5M")
    options = parser.parse_args()
    steps = parse_number("steps", options.steps, int, 1, 10**12)
    for seed in options.seeds if options.experiment else ():
        result = measure(options.experiment, seed, steps)
        harness.save(RESULTS, _stored() | {f"{options.experiment}, seed {seed}": result})
    if RESULTS.exists():
        harness.print_tables(tables.exploration())
