"""A run's copies of its drawn stages. Each id has a folder, which also works as an `--env`."""

import contextlib
from pathlib import Path

from mario_a3c.games.mario.drawn import library
from mario_a3c.games.mario.drawn.files import SUFFIX
from mario_a3c.games.mario.drawn.library import Drawing
from mario_a3c.storage.atomic import write_whole, writing

_FOLDER = "stages"


def keep_stages(env: str, beside: Path) -> None:
    """Copy the stages that `env` names next to a config file."""
    for drawn_id in library.ids_in(env):
        drawings, folder = library.look_up(drawn_id), beside.parent / _FOLDER / drawn_id
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in drawings:
            if not (path := folder / f"{name}{SUFFIX}").exists():
                write_whole(path, text.encode())


def recall_stages(env: str, beside: Path) -> None:
    """Make the copies known. One that was changed has another id, so it cannot pass for its own."""
    for drawn_id in library.ids_in(env):
        paths = (beside.parent / _FOLDER / drawn_id).glob(f"[!.]*{SUFFIX}")
        with contextlib.suppress(OSError, UnicodeDecodeError):  # each checkpoint has them too
            library.id_of(Drawing(path.stem, path.read_text("utf-8")) for path in paths)
