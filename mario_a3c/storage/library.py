"""Finds an agent from a file, a run directory or the name of a shipped one."""

import os
import re
from pathlib import Path

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.settings import parse_path
from mario_a3c.storage import migrate
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, read_checkpoint
from mario_a3c.storage.run_directory import RunDirectory

RANDOM = "random"

_PACKAGE = Path(__file__).parent.parent


def shipped_agents() -> dict[str, Path]:
    # The wheel has the folder inside the package, and a checkout has it alongside.
    inside = _PACKAGE / "saved_models"
    folder = inside if inside.is_dir() else _PACKAGE.parent / "saved_models"
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"), key=lambda p: p.stem)}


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
    migrate.refuse_removed("agent", name)
    hint = nearest_hint(name, shipped)
    if re.fullmatch(r"(lost-)?\d-\d(,\d-\d)*|lost-levels|generated(-\d+)?", name):
        hint = f"; for the stage, use --env {name}"
    raise InputError(f"no agent file, run directory or shipped agent is called {name!r}{hint}")
