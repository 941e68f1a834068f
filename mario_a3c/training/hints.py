"""The commands that a run ends by suggesting."""

import os
from pathlib import Path

from mario_a3c.settings.config import Config, module_flags
from mario_a3c.storage.library import RANDOM
from mario_a3c.terminal import quoted


def _as_argument(run: Path) -> str:
    """A bare name could be taken for a flag, a home folder or the random policy."""
    text = str(run)
    return quoted(f".{os.sep}{text}" if text == RANDOM or text.startswith(("-", "~")) else text)


def next_commands(run: Path, config: Config, ray_address: str | None, stopped: bool) -> list[str]:
    agent = _as_argument(run) + module_flags(config)
    address = f" --ray-address {quoted(ray_address)}" if ray_address else ""
    return [
        *[f"Saved. To go on:  mario-a3c train --run-dir {agent}{address}"] * stopped,
        f"To score it:      mario-a3c eval {agent}",
        f"To record it:     mario-a3c record {agent} -o mario.mp4",
        f"To watch it:      mario-a3c play {agent}",
    ]
