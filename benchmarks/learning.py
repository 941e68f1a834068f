"""Trains each experiment, scores its best checkpoint by the protocol, and keeps the scores.

It can be stopped at any time: finished results are skipped, and an unfinished run resumes.
With no experiment named, it prints the table of the results that exist.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import harness

from mario_a3c.config import layered
from mario_a3c.playback.agent import Agent, prepare
from mario_a3c.playback.evaluation import play_protocol, summarize
from mario_a3c.presets import preset_settings
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

EPISODES, EVALUATION_SEED = 100, 0
SCORES = harness.RESULTS / "learning"
RUNS = Path("runs/learning")

TRAINED = {
    "defaults": "",
    "fast": "--preset fast",
    "curious": "--preset curious",
}
# The uniform policy, with the actions and frame skip of a preset.
RANDOM = {"random": None, "random-14": "curious"}

_CURVE_POINTS = 40


def _train(name: str, seed: int) -> tuple[Checkpoint, dict[str, Any]]:
    run = RunDirectory(RUNS / f"{name}-{seed}")
    flags = [*TRAINED[name].split(), "--seed", str(seed)]
    command = [sys.executable, "-m", "mario_a3c", "train", "--run-dir", str(run.path), *flags]
    subprocess.run(command, check=True)
    rows, best = list(read_rows(run.metrics)), find_checkpoint(run.path)
    stride = max(1, len(rows) // _CURVE_POINTS)
    return best, {
        "command": " ".join(["mario-a3c train", *flags]),
        "steps": rows[-1]["step"],
        "minutes": rows[-1]["seconds"] / 60,
        "picked_step": best.step,
        "picked_minutes": best.seconds / 60,
        "curve": [
            {key: round(value, 4) for key, value in row.items()} for row in rows[::-stride][::-1]
        ],
    }


def measure(name: str, seed: int, emulator: str) -> dict[str, Any]:
    training: dict[str, Any] = {}
    if name in RANDOM:
        checkpoint = Checkpoint(layered(preset_settings(RANDOM[name])), {})
    else:
        checkpoint, training = _train(name, seed)
    brain, config = prepare(Agent(checkpoint), None, emulator, sticky=0)
    episodes = list(play_protocol(brain, config, EPISODES, EVALUATION_SEED, greedy=False))
    return {
        "experiment": name,
        "seed": seed,
        "machine": harness.machine(),
        "scored_on": emulator,
        **summarize(config.env, episodes),
        **training,
        "raw": episodes,
    }


def print_table() -> None:
    print("| Experiment | Seed | Flag rate | Mean distance | Steps | Minutes | Scored on |")
    print("|---|---|---|---|---|---|---|")
    for path in sorted(SCORES.glob("*.json")):
        result = json.loads(path.read_text())
        flags = "{:.0%} ({:.0%} to {:.0%})".format(result["flag_rate"], *result["flag_rate_ci95"])
        distance = "{:,.0f} ({:,.0f} to {:,.0f})".format(
            result["mean_distance"], *result["mean_distance_ci95"]
        )
        cost = " | "
        if "steps" in result:
            cost = "{picked_step:,} of {steps:,} | {picked_minutes:.1f} of {minutes:.1f}"
        cells = (result["experiment"], result["seed"], flags, distance, cost.format(**result))
        print("|", " | ".join(map(str, cells)), "|", result["scored_on"], "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join([*TRAINED, *RANDOM]))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--emulator", default="nes-py", help="for scoring")
    options = parser.parse_args()
    if unknown := set(options.experiments) - {*TRAINED, *RANDOM}:
        parser.error(f"unknown experiments: {', '.join(unknown)}")
    for name in options.experiments:
        for seed in options.seeds:
            path = SCORES / f"{name}-{seed}.json"
            if not path.exists() or json.loads(path.read_text())["scored_on"] != options.emulator:
                harness.save(path, measure(name, seed, options.emulator))
    print_table()


if __name__ == "__main__":
    main()
