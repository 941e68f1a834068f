"""Counts the stages that `--preset explorer` finds with no reward, and those that its controls do.

A run has the preset's own schedules, and stops early: at `--steps`, after an hour, or when it has
found every stage and the game's end. It can be stopped at any time, and resumes.
With no experiment named, it prints the table.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import tables

import mario_a3c
from mario_a3c import Config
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
_MOST_SECONDS = 3600


def train_until(config: Config, run: RunDirectory, is_enough: Callable[[Row], bool]) -> Row:
    """Start or resume a run, unless it has gone far enough. Return its last row of metrics."""
    rows = list(read_rows(run.metrics))
    if not rows or not is_enough(rows[-1]):
        mario_a3c.train(config, run_dir=run.path, callback=lambda row: not is_enough(row))
    return list(read_rows(run.metrics))[-1]


def measure(experiment: str, seed: int, steps: int) -> dict[str, Any]:
    """Run or resume an experiment. Return its length, and the step at which it found each stage."""
    config = Config(preset="explorer", threads=2, seed=seed, **EXPERIMENTS[experiment])
    run = RunDirectory(RUNS / f"{experiment}-{seed}")

    def is_enough(row: Row) -> bool:
        has_found_all = row["stages_found"] == _STAGES[config.env] and "victory_length" in row
        return has_found_all or row["step"] >= steps or row["seconds"] >= _MOST_SECONDS

    last = train_until(config, run, is_enough)
    victory = next((row for row in read_rows(run.metrics) if "victory_length" in row), None)
    return {
        "machine": harness.machine(),
        "steps": last["step"],
        "places": last.get("archive_size", 0),
        "of": _STAGES[config.env],
        "found_at": run.stages_found(find_game(config.env)),
        "victory": victory and {"step": victory["step"], "seconds": round(victory["seconds"])},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", nargs="?", choices=EXPERIMENTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--steps", default="30M")
    options = parser.parse_args()
    steps = parse_number("steps", options.steps, int, 1, 10**12)
    for seed in options.seeds if options.experiment else ():
        result = measure(options.experiment, seed, steps)
        name = f"{options.experiment}, seed {seed}"
        harness.save(RESULTS, harness.saved_so_far(RESULTS) | {name: result})
    if RESULTS.exists():
        harness.print_tables(tables.exploration())
