"""Finds an agent from a file, a run directory or the name of a shipped one."""

import os
import re
from pathlib import Path

from mario_a3c import saved_models
from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.settings import removed
from mario_a3c.settings.fields import parse_path
from mario_a3c.storage.agent_file import SUFFIX, Checkpoint, DamagedAgentError, read_checkpoint
from mario_a3c.storage.rom_note import recall_rom_path
from mario_a3c.storage.route_file import ROUTE_SUFFIX, looks_like_route
from mario_a3c.storage.run_directory import RunDirectory

RANDOM = "random"  # the name of the random policy, wherever an agent is wanted

_STAGE_NAME = re.compile(r"(lost-)?\d-\d(,\d-\d)*|lost-levels|generated(-\d+)?")
# Our other files, which are easily given in an agent's place: what each is, and what to do.
_OTHER_FILES = {
    ROUTE_SUFFIX: ("a route", "it holds button presses and no network, and `play` shows it"),
    ".onnx": ("an ONNX file", f"give the run or the {SUFFIX} file that it was exported from"),
    ".md": ("a card", f"give the {SUFFIX} file beside it"),
    ".toml": ("a config file", "it goes after --config"),
    ".txt": ("a text file", "a drawn stage goes after --env"),
}


def shipped_agents() -> dict[str, Path]:
    """Return the file of each agent that comes with the package, by name."""
    paths = Path(saved_models.__file__).parent.glob(f"*{SUFFIX}")
    return dict(sorted((path.stem, path) for path in paths))


def find_checkpoint(source: str | os.PathLike[str]) -> Checkpoint:
    """Read an agent file, or else a run's best agent, or else the shipped agent of that name."""
    name = os.fspath(source)
    path = parse_path("the agent", name)
    try:
        if path.is_file():
            return _read_agent(path)
        if checkpoint := RunDirectory(path).best_or_newest():
            recall_rom_path(checkpoint.config.env, path)
            return checkpoint
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    shipped = shipped_agents()
    if name in shipped:
        return read_checkpoint(shipped[name])
    if path.is_dir():
        raise InputError(f"{name} holds no checkpoint; give a run directory or an agent file")
    removed.refuse_removed("agent", name)
    hint = nearest_hint(name, shipped)
    if _STAGE_NAME.fullmatch(name):
        hint = f"; for the stage, use --env {name}"
    raise InputError(f"no agent file, run directory or shipped agent is called {name!r}{hint}")


def files_of_agent(source: str | os.PathLike[str]) -> list[Path]:
    """Return each file that `find_checkpoint` may read for this name."""
    path = parse_path("the agent", source)
    if path.is_file():
        return [path]
    files = list(RunDirectory(path).checkpoints.glob(f"*{SUFFIX}"))
    if shipped := shipped_agents().get(os.fspath(source)):
        files.append(shipped)
    return files


def _read_agent(path: Path) -> Checkpoint:
    try:
        return read_checkpoint(path)
    except DamagedAgentError as error:
        suffix = ROUTE_SUFFIX if looks_like_route(path) else path.suffix.lower()
        if suffix not in _OTHER_FILES:
            raise
        what, advice = _OTHER_FILES[suffix]
        raise InputError(f"{path} is {what}, not an agent; {advice}") from error
