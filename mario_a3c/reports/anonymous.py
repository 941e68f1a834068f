"""Keeps the folders of this computer out of an agent that is given away, and out of its card."""

import dataclasses
import os
import re
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Any

from mario_a3c import parts
from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games import rom_files
from mario_a3c.storage.agent_file import Checkpoint

_STRING_LITERAL = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_SLASH = re.compile(r"[/\\]")
_MOST_FILES = 10  # that a command lists; more are given as a folder


def without_paths(agent: Checkpoint) -> Checkpoint:
    """Return the agent with each path in its settings and lineage cut down to its last name."""
    paths = {"teacher": agent.config.teacher, "show": agent.config.show}
    names: dict[str, Any] = {setting: _last_name(path) for setting, path in paths.items() if path}
    config = dataclasses.replace(agent.config, **names, **_part_names(agent.config))
    lineage = tuple(dataclasses.replace(run, **_part_names(run)) for run in agent.lineage)
    return dataclasses.replace(agent, config=config, lineage=lineage)


def part_name(name: str) -> str:
    """Cut the paths among a part's arguments, as in `mine:Replay(path='/home/me/moves.npy')`."""

    def cut(found: re.Match[str]) -> str:
        literal = found[0]
        if not _SLASH.search(literal):
            return literal
        quote = literal[0]
        return quote + _last_name(literal[1:-1]) + quote

    return _STRING_LITERAL.sub(cut, name)


def env_for_command(env: str, typed: str | None = None) -> str:
    """Return an `--env` that runs beside the files of its drawn stages, or its ROM.

    Args:
        env: the game's id, in which drawn stages have names of ours, such as `hills@3f09c2b1aa`.
        typed: what the user typed for this game, if that is known.
    """
    if rom_id := rom_files.id_in(env):
        env = env.replace(rom_id, rom_files.name_of(rom_id))
    elif not drawn_stages.ids_in(env):
        return env
    elif typed is not None:
        env = _without_folders(typed)
    for drawn_id in drawn_stages.ids_in(env):
        drawings = drawn_stages.look_up(drawn_id)
        files = "STAGES/"
        if len(drawings) <= _MOST_FILES:
            files = ",".join(_file_of(drawing.name) for drawing in drawings)
        env = env.replace(drawn_id, files)
    return f"./{env}" if env.startswith("-") else env  # or it would pass for a flag


def _last_name(path: str) -> str:
    return PureWindowsPath(path).name or "file"  # which knows both kinds of slash


def _part_names(settings: Any) -> dict[str, Any]:
    kinds = [kind for kind in parts.KINDS if hasattr(settings, kind)]
    return {kind: part_name(getattr(settings, kind)) for kind in kinds}


def _without_folders(typed: str) -> str:
    """Cut each path in a list of stages to its last name, or to two where names would clash."""
    is_one_path = os.path.exists(os.path.expanduser(typed))
    items = [typed] if is_one_path else [item.strip() for item in typed.split(",")]
    paths = [Path(os.path.abspath(os.path.expanduser(item))) for item in items]
    uses = Counter(path.name for path in set(paths))
    names = []
    for item, path in zip(items, paths, strict=True):
        name = path.name if uses[path.name] == 1 else f"{path.parent.name}/{path.name}"
        if not _SLASH.search(item):
            names.append(item)
        elif path == Path.cwd():
            names.append("./")
        elif path.is_dir():
            names.append(f"{name}/")
        else:
            names.append(name)
    return ",".join(names)


def _file_of(stage_name: str) -> str:
    """Return the file that a stored stage came from, as it is called in the current folder.

    A stage's name has "_" for each character of its file's name that an id cannot hold. It keeps
    the suffix only if it would otherwise be the name of a built-in stage, as 1-1.txt would.
    """
    suffix = drawn_stages.SUFFIX
    stem = re.escape(stage_name).replace("_", r"(?:_|[^\w.-]|^\W)")
    pattern = re.compile(f"{stem}(?i:{re.escape(suffix)})")
    found = sorted(name for name in os.listdir() if pattern.fullmatch(name))
    plain = stage_name.removesuffix(suffix) + suffix
    return found[0] if found and plain not in found else plain
