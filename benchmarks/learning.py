"""Trains each experiment, scores its best checkpoint by the protocol, and keeps the scores.

It can be stopped at any time: finished results are skipped, and an unfinished run resumes.
With no experiment named, it prints the tables of the results that exist.
"""

import argparse
import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

import harness
from experiments import AS_SHIPPED, RANDOM, TRAINED, Replay

from mario_a3c import load_agent
from mario_a3c.config import Config
from mario_a3c.games.mario.stages import parse_level
from mario_a3c.playing.agent import Agent
from mario_a3c.playing.evaluation import play_episodes, summarize
from mario_a3c.playing.match import prepare
from mario_a3c.reports.scorecard import STICKY_FRAMES
from mario_a3c.storage.agent_file import Checkpoint
from mario_a3c.storage.jsonl import read_rows
from mario_a3c.storage.library import find_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

EPISODES, EVALUATION_SEED = 100, 0
SCORES = harness.RESULTS / "learning"
RUNS = Path("runs/learning")
NAMES = [*RANDOM, *TRAINED, *AS_SHIPPED]

_CURVE_POINTS = 40


def run_of(name: str, seed: int) -> tuple[RunDirectory, list[str]]:
    return RunDirectory(RUNS / f"{name}-{seed}"), [*TRAINED[name].split(), "--seed", str(seed)]


def _train(name: str, seed: int, untimed: bool) -> tuple[Checkpoint, dict[str, Any]]:
    run, flags = run_of(name, seed)
    harness.train(run.path, flags)
    marker = run.path / "untimed"
    if untimed:
        marker.touch()
    rows, best = list(read_rows(run.metrics)), find_checkpoint(run.path)
    stride = max(1, len(rows) // _CURVE_POINTS)
    return best, {
        "command": " ".join(["mario-a3c train", *flags]),
        "steps": rows[-1]["step"],
        "picked_step": best.step,
        **({} if marker.exists() else {"minutes": rows[-1]["seconds"] / 60}),
        "training_episodes_by_last_stage": Counter(
            row["stage"] for row in read_rows(run.episodes) if "stage" in row
        ),
        "curve": [
            {key: round(value, 4) for key, value in row.items()} for row in rows[::-stride][::-1]
        ],
    }


def measure(name: str, seed: int, emulator: str, untimed: bool) -> dict[str, Any]:
    training: dict[str, Any] = {}
    replay = AS_SHIPPED.get(name, Replay(name))
    env = replay.env
    if name in RANDOM:
        preset, env = RANDOM[name]
        agent = Agent(Config(preset=preset))
    elif name in AS_SHIPPED:
        agent = load_agent(replay.agent)
    else:
        checkpoint, training = _train(name, seed, untimed)
        agent = Agent(checkpoint.config, checkpoint)
    is_mario = parse_level(agent.config.env) is not None

    def scored(sticky_frames: float) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        match = prepare(
            agent,
            env=env,
            seed=EVALUATION_SEED,
            greedy=replay.greedy,
            sticky=replay.sticky,
            sticky_frames=sticky_frames,
            emulator=emulator if is_mario else None,
        )
        episodes = list(play_episodes(match, EPISODES))
        return summarize(match.game.id, episodes), episodes

    summary, episodes = scored(replay.sticky_frames)
    if is_mario and name not in AS_SHIPPED:
        summary["sticky_protocol"] = scored(STICKY_FRAMES)[0]
    return {
        "experiment": name,
        "seed": seed,
        "machine": harness.machine(),
        "scored_on": emulator if is_mario else "gymnasium",
        **summary,
        **training,
        "raw": episodes,
    }


def _minutes(result: dict[str, Any]) -> str:
    if "minutes" in result:
        return f"{result['minutes']:.1f}"
    return f"under {math.ceil(result['curve'][-1]['seconds'] / 60)}" if "curve" in result else ""


def _cells(result: dict[str, Any]) -> dict[str, str]:
    cells = {"Experiment": result["experiment"], "Seed": str(result["seed"])}
    if "flag_rate" in result:
        cells["Flag rate"] = harness.with_interval(result, "flag_rate", ".0%")
        if sticky := result.get("sticky_protocol"):
            cells["Sticky protocol"] = harness.with_interval(sticky, "flag_rate", ".0%")
        cells["Mean distance"] = harness.with_interval(result, "mean_distance", ",.0f")
    else:
        cells["Mean return"] = harness.with_interval(result, "mean_return", ",.1f")
        if result["env"] == "MountainCar-v0":  # only the goal ends it before its 200th step
            goals = sum(episode["length"] < 200 for episode in result["raw"])
            cells["Mean return"] += f"; goal {goals / len(result['raw']):.0%}"
    cells["Steps"] = "{picked_step:,} of {steps:,}".format(**result) if "steps" in result else ""
    cells["Minutes"] = _minutes(result)
    return cells | ({"Scored on": result["scored_on"]} if "flag_rate" in result else {})


def print_tables() -> None:
    results = [json.loads(path.read_text()) for path in SCORES.glob("*.json")]
    results.sort(key=lambda result: (NAMES.index(result["experiment"]), result["seed"]))
    harness.print_tables(map(_cells, results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", help=", ".join(NAMES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--emulator", default="nes-py", help="for scoring")
    parser.add_argument(
        "--untimed", action="store_true", help="the machine is busy, so the minutes are a bound"
    )
    options = parser.parse_args()
    if unknown := set(options.experiments) - set(NAMES):
        parser.error(f"unknown experiments: {', '.join(unknown)}")
    for name in options.experiments:
        for seed in options.seeds:
            path = SCORES / f"{name}-{seed}.json"
            scored_on = json.loads(path.read_text())["scored_on"] if path.exists() else None
            if scored_on not in (options.emulator, "nes-py", "gymnasium"):
                harness.save(path, measure(name, seed, options.emulator, options.untimed))
    print_tables()


if __name__ == "__main__":
    main()
