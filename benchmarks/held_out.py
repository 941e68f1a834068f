"""Trains the players' recipe without six real stages, and scores it on them by the sticky protocol.

It can be stopped at any time: finished results are skipped, and an unfinished run resumes.
With no run named, it prints the table of the results that exist.
"""

import argparse
import json
import shutil
from pathlib import Path

import harness
from players import PROTOCOL

from mario_a3c import evaluate
from mario_a3c.games.mario.stages import STAGES
from mario_a3c.storage.run_directory import RunDirectory

HELD_OUT = ("2-1", "3-3", "3-4", "4-1", "5-1", "6-1")
EPISODES = 50  # a stage
RUNS, SCORES = Path("runs/held-out"), harness.RESULTS / "held-out"

_KEPT = ",".join(level.name for level in STAGES if level.name not in HELD_OUT)
_ALIKE = "--threads 1 --validate-every 0"
_TILES = f"--preset player-tiles {_ALIKE} --envs-per-thread 256 --minibatches 4"
FLAGS = {
    "with-generated": f"{_TILES} --steps 10M --env {_KEPT},generated",
    "real-only": f"{_TILES} --steps 10M --env {_KEPT}",
    "longer": f"{_TILES} --steps 22M --bfloat16 --env {_KEPT},generated",
    "pixels": f"--preset player {_ALIKE} --steps 1M --env {_KEPT},generated "
    f"--teacher {RUNS / 'with-generated'}",
}


def measure(name: str) -> None:
    if not (path := SCORES / f"{name}.json").exists():
        run = RunDirectory(RUNS / name)
        if name == "longer" and not run.is_run:
            shutil.copytree(RUNS / "with-generated", run.path)
        effort = harness.trained(run, FLAGS[name])
        score = evaluate(run.path, env=",".join(HELD_OUT), episodes=EPISODES, **PROTOCOL)
        harness.save(path, effort | score | {"machine": harness.machine()})


def print_table() -> None:
    results = {path.stem: json.loads(path.read_text()) for path in sorted(SCORES.glob("*.json"))}
    harness.print_tables(
        {
            "Run": f"`{name}`",
            "Steps": f"{own['steps']:,}",
            "Flag rate": harness.with_interval(own, "flag_rate", ".0%"),
            "Mean distance": harness.with_interval(own, "mean_distance", ",.0f"),
            **{stage: f"{own['stages'][stage]['flag_rate']:.0%}" for stage in HELD_OUT},
        }
        for name, own in results.items()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help=f"{', '.join(FLAGS)}; the last two need the first")
    for name in parser.parse_args().runs:
        measure(name)
    print_table()
