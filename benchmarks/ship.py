"""Exports a run's best agent, with a new card, into saved_models/."""

import argparse
from pathlib import Path

from mario_a3c import export

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("name", help="with `tiles` in it, if that is what the agent sees")
    parser.add_argument("--env", help="for the card's score")
    options = parser.parse_args()
    path = Path(__file__).parent.parent / f"saved_models/{options.name}.safetensors"
    for old in (path, path.with_suffix(".md")):
        old.unlink(missing_ok=True)
    export(options.run, path, env=options.env)
