"""Cuts each local path in an agent's description down to its last name."""

import dataclasses
import re
from pathlib import PureWindowsPath
from typing import Any

from mario_a3c import parts
from mario_a3c.storage.agent_file import Checkpoint

_STRING = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")


def _last_name(path: str) -> str:
    return PureWindowsPath(path).name or "file"  # which knows both kinds of slash


def part_name(name: str) -> str:
    """A part's arguments may be paths: `mine:Replay(path='/home/me/moves.npy')`."""

    def cut(found: re.Match[str]) -> str:
        quote, text = found[0][0], found[0][1:-1]
        return quote + _last_name(text) + quote if re.search(r"[/\\]", text) else found[0]

    return _STRING.sub(cut, name)


def _changes(settings: Any) -> dict[str, Any]:
    kinds = [kind for kind in parts.KINDS if hasattr(settings, kind)]
    return {kind: part_name(getattr(settings, kind)) for kind in kinds}


def without_paths(agent: Checkpoint) -> Checkpoint:
    teacher = agent.config.teacher and _last_name(agent.config.teacher)
    config = dataclasses.replace(agent.config, teacher=teacher, **_changes(agent.config))
    lineage = tuple(dataclasses.replace(run, **_changes(run)) for run in agent.lineage)
    return dataclasses.replace(agent, config=config, lineage=lineage)
