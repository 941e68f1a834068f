"""Trains `player-curious`, in rounds that first find the stages and then practise them.

Each round starts from the weights of the one before. It can be stopped at any time, and resumes.
"""

import argparse
from pathlib import Path
from typing import Any

from exploration import train_until

from mario_a3c import Config
from mario_a3c.storage.run_directory import RunDirectory

RUNS = Path("runs/players")
STEPS_OF_THE_ROUNDS = (16_000_000, 20_000_000)
STEPS_TO_EXPLORE = 3_000_000

EXPLORING: dict[str, Any] = {"preset": "player-curious", "threads": 1, "bfloat16": True}
PRACTISING: dict[str, Any] = EXPLORING | {
    "retry_share": 0.7,
    "frontier_share": 0.1,
    "envs_per_thread": 64,
    "minibatches": 2,
}


def train_round(number: int, load: str | None) -> RunDirectory:
    run = RunDirectory(RUNS / f"curious-{number}")
    steps = STEPS_OF_THE_ROUNDS[number - 1]
    exploring = Config(**EXPLORING, steps=steps, seed=number - 1)
    train_until(exploring, run, lambda row: row["step"] >= STEPS_TO_EXPLORE, load)
    train_until(Config(**PRACTISING), run, lambda row: row["step"] >= steps)
    return run


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-round", type=int, default=1)
    parser.add_argument("--load", help="the agent that the rounds before that one made")
    options = parser.parse_args()
    load = options.load
    for number in range(options.first_round, len(STEPS_OF_THE_ROUNDS) + 1):
        load = str(train_round(number, load).path)
