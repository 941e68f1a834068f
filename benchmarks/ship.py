"""Copies a run's best agent, without its optimiser, into saved_models/."""

import argparse
from pathlib import Path

from mario_a3c.storage.agent_file import SUFFIX, write_checkpoint
from mario_a3c.storage.library import find_checkpoint

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("name")
    options = parser.parse_args()
    path = Path(__file__).parent.parent / "saved_models" / f"{options.name}{SUFFIX}"
    write_checkpoint(path, find_checkpoint(options.run).without_optimizer())
