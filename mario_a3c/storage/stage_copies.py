"""A run's copies of its drawn stages. Each id has a folder, which also works as an `--env`."""

import functools
from pathlib import Path

from mario_a3c.games import drawings as drawn_stages
from mario_a3c.games.drawings import SUFFIX, Drawing
from mario_a3c.storage.atomic import remove_abandoned_partials, write_whole, writing
from mario_a3c.terminal import warn

_warn_once = functools.cache(warn)


def keep_stages(env: str, beside: Path) -> None:
    """Copy the drawn stages that `env` names into a folder beside this config file."""
    for drawn_id in drawn_stages.ids_in(env):
        drawings = drawn_stages.look_up(drawn_id)
        folder = _folder(drawn_id, beside)
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_partials(folder)
        for drawing in drawings:
            path = folder / f"{drawing.name}{SUFFIX}"
            if not path.exists():
                write_whole(path, drawing.text.encode())


def recall_stages(env: str, beside: Path) -> None:
    """Read the copies beside this config file, so that the ids in `env` can be played.

    An id is a digest, so edited copies get another one. The run then takes its stages from a
    checkpoint.
    """
    for drawn_id in drawn_stages.ids_in(env):
        folder = _folder(drawn_id, beside)
        paths = folder.glob(f"[!.]*{SUFFIX}")
        copies = [Drawing(path.stem, path.read_text("utf-8", "replace")) for path in paths]
        if not copies:
            continue
        id_of_copies = drawn_stages.id_of(copies)  # which also makes them known
        if id_of_copies != drawn_id:
            _warn_once(f"{folder} was edited; the edits count only if --env names that folder")


def _folder(drawn_id: str, config_file: Path) -> Path:
    return config_file.parent / "stages" / drawn_id
