"""Reads the drawn stages of files and folders."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from mario_a3c.errors import InputError
from mario_a3c.games import rom_files
from mario_a3c.games.drawings import MOST_STAGES, SUFFIX, Drawing, check_count
from mario_a3c.mario.stages.drawn.grid import (
    MOST_COLUMNS,
    MOST_ROWS,
    parse_grid,
    share_of_unknown_symbols,
)
from mario_a3c.mario.stages.drawn.layout import lay_out, with_safe_start
from mario_a3c.terminal import warn

_MOST_CHARACTERS = 100_000
_LONGEST_NAME = 50
_BUILT_IN = re.compile(r"(lost-)?\d+-\d+|generated(-\d+)?|all|lost-levels", re.IGNORECASE)
_GYMNASIUM_ID = re.compile(r".*-v\d+")
# A folder may also hold text about its stages, known by its name or by its many other letters.
_NAME_OF_PROSE = re.compile(
    r"read.?me|licen[cs]e|copying|notice|notes?\b|credits|authors|change(s|log)|todo|requirements",
    re.IGNORECASE,
)
_UNKNOWN_SHARE_OF_PROSE = 0.2

_warn_once = functools.cache(warn)


def is_path(name: str) -> bool:
    """Return whether an env is meant as a stage's file or folder, which need not exist."""
    if name.lower().endswith((SUFFIX, *rom_files.SUFFIXES, "/", os.sep)):
        return True
    if _BUILT_IN.fullmatch(name) or _GYMNASIUM_ID.fullmatch(name):
        return False
    # A bare word may be a game's name that a folder, such as a run's, happens to share.
    if re.fullmatch(r"[\w-]+", name) and os.path.isdir(name):
        return bool(_files_in(name))
    return os.path.exists(os.path.expanduser(name))


def read_drawings(names: Iterable[str]) -> list[Drawing]:
    """Read files, and each .txt in folders. Each kind of note on them is printed once."""
    paths_by_target: dict[str, Path] = {}
    for name in {os.path.abspath(name): name for name in names}.values():
        paths_by_target |= {os.path.abspath(path): path for path in _paths_of(name)}
        check_count(len(paths_by_target))
    paths = list(paths_by_target.values())
    texts = []
    notes: dict[str, list[Path]] = {}
    for path in paths:
        try:
            text, own_notes = _checked(_read(path))
        except InputError as error:
            raise InputError(f"cannot use the stage {path}: {error}") from error
        texts.append(text)
        for note in own_notes:
            notes.setdefault(note, []).append(path)
    for note, (first, *others) in notes.items():
        _warn_once(f"{first} and {len(others)} more: {note}" if others else f"{first}: {note}")
    return list(map(Drawing, _names_of(paths), texts))


def _files_in(folder: str | Path) -> list[Path]:
    """Hidden files are not stages: macOS leaves a `._name.txt` beside each file that it copies."""
    found = Path(folder).glob("[!.]*.[tT][xX][tT]")
    return sorted(path for path in found if path.is_file())


def _paths_of(name: str) -> list[Path]:
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        files = _files_in(path)
        if len(files) > 2 * MOST_STAGES:  # too many, without reading any to see which are stages
            check_count(len(files))
        paths = [file for file in files if not _is_prose(file)]
        if not paths:
            raise InputError(f"the folder {name} holds no stage, which is a {SUFFIX} file")
        return paths
    if rom_files.is_file_name(name):
        raise InputError(f"{name} is a ROM, and this needs a stage, such as 1-1 or a {SUFFIX} file")
    if not os.path.isfile(path):
        raise InputError(f"there is no file or folder {name}")
    return [path]


def _is_prose(path: Path) -> bool:
    """Whether a file in a folder is a README or the like. A stage with a mistake in it is not."""
    text = ""
    try:
        text = _read(path)
        parse_grid(text)
    except InputError:
        is_wordy = share_of_unknown_symbols(text) > _UNKNOWN_SHARE_OF_PROSE
        if is_wordy or _NAME_OF_PROSE.search(path.stem):
            _warn_once(f"{path} is not a stage, so it is left out")
            return True
    return False


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_CHARACTERS + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from error
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from error
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"it is far too large; {MOST_ROWS} rows of {MOST_COLUMNS} is the most")
    return text


@functools.lru_cache(MOST_STAGES)  # a command asks for its game several times
def _checked(text: str) -> tuple[str, list[str]]:
    """Return the stage's standard text, and notes on what the game cannot do."""
    grid = with_safe_start(parse_grid(text))
    return grid.text, lay_out(grid).notes


def _names_of(paths: Sequence[Path]) -> list[str]:
    """A stage is named after its file, and after its folder too if files share a name."""
    uses = Counter(_name(path.stem).lower() for path in paths)
    names: dict[str, tuple[str, Path]] = {}
    for path in paths:
        name = _name(path.stem)
        if uses[name.lower()] > 1:
            name = _name(f"{Path(os.path.abspath(path)).parent.name}-{name}")
        if name.lower() in names:
            raise InputError(f"{names[name.lower()][1]} and {path} need names that differ more")
        names[name.lower()] = name, path
    return [name for name, _ in names.values()]


def _name(stem: str) -> str:
    """Return a name that is safe in an id, and that no built-in stage has."""
    name = re.sub(r"[^\w.-]|^\W", "_", stem[-_LONGEST_NAME:])
    return name + SUFFIX if _BUILT_IN.fullmatch(name) else name
