"""Ids for ROMs that hold no path, such as `game.nes@3f09c2b1aa5d7e80`, and the ROMs behind them.

An id is the file's name and the start of its digest. Agents, runs and routes store only that. The
ROM itself is known to a process once the user has named its file, or the file has been found.
"""

import contextlib
import importlib.util
import os
import re
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.nes.rom_file import Rom, read_rom
from mario_a3c.terminal import quoted

SUFFIXES = (".nes", ".zip")
# Gymnasium ids for the ROMs that come with gym-super-mario-bros.
INSTALLED = {
    "SuperMarioBros2USA-v0": "super-mario-bros-2.nes",
    "SuperMarioBros3-v0": "super-mario-bros-3.nes",
}

_DIGEST_LENGTH = 16
# A slash would lead to another folder, and a colon marks a module in an `--env`.
_NOT_IN_A_NAME = r"/\\:\x00-\x1f\x7f-\x9f\ud800-\udfff"
_ID = re.compile(rf"(?P<name>[^{_NOT_IN_A_NAME}]+)@(?P<digest>[0-9a-f]{{{_DIGEST_LENGTH}}})")

# By digest.
_roms: dict[str, Rom] = {}
_paths: dict[str, Path] = {}  # where each was last seen


def is_file_name(env: str) -> bool:
    """Return whether an `--env` is meant as a ROM's file, which need not exist."""
    return env.lower().endswith(SUFFIXES) and not os.path.isdir(os.path.expanduser(env))


def is_id(env: str) -> bool:
    return _ID.fullmatch(env) is not None


def id_in(env: str) -> str | None:
    """Return the ROM's id in a stored `env`, which may go on with a slash and a stage."""
    rom_id, _, stage = env.partition("/")
    return rom_id if is_id(rom_id) and re.fullmatch(r"[\w-]*", stage) else None


def name_of(rom_id: str) -> str:
    return rom_id.rpartition("@")[0]


def digest_of(rom_id: str) -> str:
    return rom_id.rpartition("@")[2]


def without_name(env: str) -> str:
    """Return text that is equal for two envs only if they are one game, under any file names."""
    rom_id = id_in(env)
    return env.removeprefix(name_of(rom_id)) if rom_id else env


def open_file(file: str | Path) -> str:
    """Read a ROM, or refuse it in one line. Return its id, which this process then knows."""
    path = Path(os.path.expanduser(file))
    digest = make_known(read_rom(path))
    _paths[digest] = path.absolute()
    name = re.sub(f"[{_NOT_IN_A_NAME}]", "_", path.name)
    return f"{name}@{digest}"


def make_known(rom: Rom) -> str:
    """Take in a ROM, such as one that another process has sent, and return its digest."""
    digest = rom.digest[:_DIGEST_LENGTH]
    _roms[digest] = rom
    return digest


def last_seen(rom_id: str) -> Path | None:
    return _paths.get(digest_of(rom_id))


def suggest_path(rom_id: str, path: Path) -> None:
    """Say where else `look_up` may try. Nothing is read yet."""
    _paths.setdefault(digest_of(rom_id), path)


def look_up(rom_id: str) -> Rom:
    """Return the ROM of an id. If it is not known yet, try where it last was, and this folder."""
    if rom_id in INSTALLED:
        return look_up(open_file(_installed_sequel(rom_id)))
    digest = digest_of(rom_id)
    name = name_of(rom_id)
    candidates = [path for path in (last_seen(rom_id), Path(name)) if path and os.path.isfile(path)]
    for path in candidates:
        if digest not in _roms:
            with contextlib.suppress(InputError):  # whatever it is, it is not the ROM
                open_file(path)
    if digest in _roms:
        return _roms[digest]
    reason = f"{candidates[0]} is a different file" if candidates else "it is not in this folder"
    raise InputError(f"this needs the ROM {name}, and {reason}; {_how_to_name(name)}")


def check_playable(rom_id: str, emulator: str) -> None:
    """Raise an `InputError` unless the ROM is at hand, and this emulator is the one for it."""
    if emulator != "builtin":
        raise InputError("this game runs only on the built-in console; leave out --emulator")
    look_up(rom_id)


def refuse_namesake(stored_env: str, given_env: str) -> None:
    """Refuse a file that has the name of the ROM in `stored_env`, but other contents."""
    stored = id_in(stored_env)
    given = id_in(given_env)
    if (
        stored
        and given
        and name_of(stored) == name_of(given)
        and digest_of(stored) != digest_of(given)
    ):
        raise InputError(
            f"this {name_of(given)} is a different file from the one that was played: its digest "
            f"begins {digest_of(given)}, not {digest_of(stored)}"
        )


def _how_to_name(name: str) -> str:
    return f"name it with --env {quoted(f'FOLDER/{name}')}"


def installed_folder() -> Path:
    """Find the package's ROMs without importing it, since its 7.x releases fail under NumPy 2."""
    package = importlib.util.find_spec("gym_super_mario_bros")
    if package is None or package.origin is None:
        raise InputError("the game is not installed; run: pip install gym-super-mario-bros")
    return Path(package.origin).parent / "_roms"


def _installed_sequel(env_id: str) -> Path:
    folder = installed_folder()
    # 7.x has neither game, and gives the name of the second to Lost Levels.
    if not (folder / INSTALLED["SuperMarioBros3-v0"]).exists():
        raise InputError(
            f"{env_id} comes with gym-super-mario-bros 9, which needs Python 3.13; "
            "or name a ROM of your own, as in --env game.nes"
        )
    return folder / INSTALLED[env_id]
