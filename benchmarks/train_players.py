"""Trains the shipped players. Each run starts from the one before, and has settings of its own.

It can be stopped at any time, and resumes.
"""

import argparse
from pathlib import Path

import harness
import rough

from mario_a3c.storage.run_directory import RunDirectory

FOLDER = Path("runs/players")
ROUGH = FOLDER / "rough"
ROUGH_SEEDS = range(1000, 3000)  # scores use the seeds below 100

_TILES = "--preset player-tiles --threads 3 --bfloat16"
_STUDENT = "--preset player --validate-every 0 --teacher"
_PIXELS = f"{_STUDENT} {FOLDER}/tiles-3"
_LATE_PIXELS = f"{_STUDENT} {FOLDER}/tiles-5"
_ROUGH_TOO = f"--env all,generated,{ROUGH}"
_CAREFUL = "--envs-per-thread 256 --death-penalty 8 --clear-bonus 35 --reward-scale 0.11"
RUNS = {
    # A beginner that is charged much for a death learns to stand still, so _CAREFUL comes later.
    "tiles-1": f"{_TILES} {_ROUGH_TOO} --steps 22M --schedule constant --final-gamma 0.993 "
    "--entropy-decay 0.3",
    "tiles-2": f"{_TILES} {_ROUGH_TOO} {_CAREFUL} --steps 96M --gamma 0.995 --final-gamma 0.998 "
    "--entropy-weight 0.012 --learning-rate 0.0025 --schedule polynomial",
    "tiles-3": f"{_TILES} {_CAREFUL} --steps 4M --gamma 0.998 --final-gamma 0 --entropy-weight 0 "
    "--entropy-decay 0 --learning-rate 0.0002",
    "tiles-4": f"{_TILES} {_ROUGH_TOO} {_CAREFUL} --steps 90M --gamma 0.997 --final-gamma 0 "
    "--entropy-weight 0.006 --entropy-decay 1 --learning-rate 0.0014 --schedule polynomial",
    # An agent file holds the drawn stages of its last run, so that run has none.
    "tiles-5": f"{_TILES} {_CAREFUL} --steps 3M --gamma 0.997 --final-gamma 0 --entropy-weight 0 "
    "--entropy-decay 0 --learning-rate 0.0002",
    # The teacher's weight shrinks as the student gets better.
    "pixels-1": f"{_PIXELS} {_ROUGH_TOO} --threads 3 --steps 8M --schedule constant "
    "--final-gamma 0.993 --bfloat16",
    "pixels-2": f"{_PIXELS} {_ROUGH_TOO} {_CAREFUL} --threads 2 --steps 18M --gamma 0.995 "
    "--final-gamma 0.997 --teacher-weight 2 --schedule polynomial --bfloat16",
    "pixels-3": f"{_PIXELS} {_CAREFUL} --threads 2 --steps 3M --gamma 0.997 --final-gamma 0 "
    "--teacher-weight 0.4 --learning-rate 0.0004 --bfloat16",
    "pixels-4": f"{_PIXELS} {_ROUGH_TOO} {_CAREFUL} --threads 2 --steps 18M --gamma 0.997 "
    "--final-gamma 0 --teacher-weight 0.5 --learning-rate 0.001 --schedule polynomial",
    "pixels-5": f"{_PIXELS} {_CAREFUL} --threads 2 --steps 3M --gamma 0.997 --final-gamma 0 "
    "--teacher-weight 0.15 --learning-rate 0.0003 --bfloat16",
    "pixels-6": f"{_LATE_PIXELS} {_ROUGH_TOO} {_CAREFUL} --threads 2 --steps 16M --gamma 0.997 "
    "--final-gamma 0 --teacher-weight 0.7 --learning-rate 0.0009 --schedule polynomial",
    "pixels-7": f"{_LATE_PIXELS} {_CAREFUL} --threads 2 --steps 3M --gamma 0.997 --final-gamma 0 "
    "--teacher-weight 0.15 --learning-rate 0.0003",
}


def train(name: str) -> None:
    """Start or resume one of `RUNS`. A new one loads the weights of the run before it."""
    player, _, number = name.rpartition("-")
    flags = RUNS[name].split()
    if int(number) > 1 and not RunDirectory(FOLDER / name).is_run:
        flags += ["--load", str(FOLDER / f"{player}-{int(number) - 1}")]
    harness.train(FOLDER / name, flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=RUNS, help=f"default: {' '.join(RUNS)}")
    names = parser.parse_args().runs
    unknown = set(names) - set(RUNS)
    if unknown:
        parser.error(f"unknown runs: {', '.join(unknown)}")
    rough.draw(ROUGH, ROUGH_SEEDS)
    for name in names:
        train(name)


if __name__ == "__main__":
    main()
