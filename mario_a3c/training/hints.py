"""The commands that a run ends by suggesting."""

import os
from pathlib import Path

from mario_a3c import parts
from mario_a3c.settings.config import Config
from mario_a3c.storage.library import RANDOM
from mario_a3c.terminal import flag, quoted


def next_commands(run: Path, config: Config, ray_address: str | None, stopped: bool) -> list[str]:
    """Return a line for each. Only a run that was `stopped` early is offered a resume."""
    agent = " ".join(map(quoted, [_as_argument(run), *_module_flags(config)]))
    lines = []
    if stopped:
        address = f" --ray-address {quoted(ray_address)}" if ray_address else ""
        lines.append(f"Saved. To go on:  mario-a3c train --run-dir {agent}{address}")
    return [
        *lines,
        f"To score it:      mario-a3c eval {agent}",
        f"To record it:     mario-a3c record {agent} -o mario.mp4",
        f"To watch it:      mario-a3c play {agent}",
    ]


def _as_argument(run: Path) -> str:
    """A bare name could be taken for a flag, a home folder or the random policy."""
    text = str(run)
    return f".{os.sep}{text}" if text == RANDOM or text.startswith(("-", "~")) else text


def _module_flags(config: Config) -> list[str]:
    """These flags import code, so leave out any module that only a file has named."""
    words = []
    for kind in ("env", *parts.KINDS):
        name = getattr(config, kind)
        module = name.partition(":")[0]
        if parts.is_users(name) and module in parts.named_modules:
            words += [flag(kind), name]
    return words
