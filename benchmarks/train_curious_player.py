"""Trains `player-curious`: one run that first finds the stages, and then practises them.

It can be stopped at any time, and resumes.
"""

from pathlib import Path
from typing import Any

from exploration import train_until

from mario_a3c import Config
from mario_a3c.storage.run_directory import RunDirectory

RUN = RunDirectory(Path("runs/players/curious"))
STEPS_TO_EXPLORE = 3_000_000

EXPLORING: dict[str, Any] = {"preset": "player-curious", "threads": 1, "bfloat16": True}
PRACTISING: dict[str, Any] = EXPLORING | {
    "retry_share": 0.7,
    "frontier_share": 0.1,
    "envs_per_thread": 64,
    "minibatches": 2,
}

if __name__ == "__main__":
    train_until(Config(**EXPLORING), RUN, lambda row: row["step"] >= STEPS_TO_EXPLORE)
    config = Config(**PRACTISING)
    train_until(config, RUN, lambda row: row["step"] >= config.steps)
