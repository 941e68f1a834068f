"""A run's copies of its drawn stages. Each id has a folder, which also works as an `--env`."""

import functools
from pathlib import Path

from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.drawings import SUFFIX, Drawing
from mario_a3c.storage.atomic import write_whole, writing
from mario_a3c.terminal import warn

_FOLDER = "stages"

_warn_once = functools.cache(warn)


def keep_stages(env: str, beside: Path) -> None:
    """Copy the stages that `env` names next to a config file."""
    for drawn_id in drawn_stages.ids_in(env):
        drawings, folder = drawn_stages.look_up(drawn_id), beside.parent / _FOLDER / drawn_id
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in drawings:
            if not (path := folder / f"{name}{SUFFIX}").exists():
                write_whole(path, text.encode())


def recall_stages(env: str, beside: Path) -> None:
    """Make the copies known. Edited ones have another id, and a checkpoint has the true ones."""
    for drawn_id in drawn_stages.ids_in(env):
        folder = beside.parent / _FOLDER / drawn_id
        paths = folder.glob(f"[!.]*{SUFFIX}")
        copies = [Drawing(path.stem, path.read_text("utf-8", "replace")) for path in paths]
        if copies and drawn_stages.id_of(copies) != drawn_id:
            _warn_once(f"{folder} was edited; the edits count only if --env names that folder")
