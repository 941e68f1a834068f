"""A run's note of where its ROM was last seen. No agent file has it, so no export gives it away."""

import contextlib
import os
from pathlib import Path

from mario_a3c.games import rom_files
from mario_a3c.storage.atomic import write_whole

_NOTE = "rom-path.txt"
_LONGEST_PATH = 4096


def keep_rom_path(env: str, folder: Path) -> None:
    """Write the note, if `env` is a ROM of the user's."""
    rom_id = rom_files.id_in(env)
    path = rom_files.last_seen(rom_id) if rom_id else None
    if path:
        write_whole(folder / _NOTE, os.fsencode(path) + b"\n")


def recall_rom_path(env: str, folder: Path) -> None:
    """Let the ROM be found by the note, if there is one. Only its digest makes a file the ROM."""
    rom_id = rom_files.id_in(env)
    if rom_id:
        with contextlib.suppress(OSError), (folder / _NOTE).open("rb") as note:
            path = os.fsdecode(note.readline(_LONGEST_PATH)).rstrip("\r\n")
            rom_files.suggest_path(rom_id, Path(path))
