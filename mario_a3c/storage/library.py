"""Finds an agent from a file, a run directory or the name of a shipped one."""

import os
import re
from pathlib import Path

from mario_a3c import saved_models
from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.settings import removed
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, read_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

RANDOM = "random"


def shipped_agents() -> dict[str, Path]:
    """Return the file of each agent that comes with the package, by name."""
    paths = Path(saved_models.__file__).parent.glob(f"*{SUFFIX}")
    return dict(sorted((path.stem, path) for path in paths))


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    name, shipped = os.fspath(source), shipped_agents()
    path = parse_path("the agent", name)
    try:
        if path.is_file():
            return read_checkpoint(path)
        if checkpoint := RunDirectory(path).best_or_newest():
            return checkpoint
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    if name in shipped:
        return read_checkpoint(shipped[name])
    if path.is_dir():
        raise InputError(f"{name} holds no checkpoint; give a run directory or an agent file")
    removed.refuse_removed("agent", name)
    hint = nearest_hint(name, shipped)
    if re.fullmatch(r"(lost-)?\d-\d(,\d-\d)*|lost-levels|generated(-\d+)?", name):
        hint = f"; for the stage, use --env {name}"
    raise InputError(f"no agent file, run directory or shipped agent is called {name!r}{hint}")
