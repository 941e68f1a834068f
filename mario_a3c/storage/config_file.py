"""Settings as TOML."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from mario_a3c.errors import InputError
from mario_a3c.settings.config import Config, parse_setting
from mario_a3c.settings.fields import parse_number
from mario_a3c.storage import migrate
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.rom_note import keep_rom_path, recall_rom_path
from mario_a3c.storage.stage_copies import keep_stages, recall_stages

_MAX_CHARACTERS = 32_000  # a run's own file has about 1,500
_LONGEST_LINE = 1000  # parsing TOML takes time and memory by the square of a key's length
_VERSION = "format_version"


def read_settings(path: Path) -> dict[str, Any]:
    """Return the settings that the file gives, which may be only some."""
    return read_config_file(path).settings


def read_config_file(path: Path) -> migrate.Stored:
    """Return its settings as today's, and for an older run's file, what that changed."""
    table = _read_table(path)
    try:
        version = 2 if migrate.is_older_config(table) else migrate.FORMAT_VERSION
        version = parse_number(_VERSION, table.pop(_VERSION, version), int, 1, 10**9)
        if version > migrate.FORMAT_VERSION:
            raise InputError(f"it has the newer format {version}; upgrade mario-a3c")
        stored = migrate.Stored(migrate.without_unused(table))
        if version < migrate.FORMAT_VERSION:
            stored = migrate.upgrade(migrate.Stored(table), version)
        stored.settings = {name: parse_setting(name, v) for name, v in stored.settings.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} lacks a setting of its format, or has a wrong one") from error
    recall_stages(stored.settings.get("env", ""), path)
    recall_rom_path(stored.settings.get("env", ""), path.parent)
    return stored


def _read_table(path: Path) -> dict[str, Any]:
    """Return its keys in our spelling, and its fractions as the text that was written."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
        lines = (line for line in text.split("\n") if not line.lstrip().startswith("#"))
        if len(text) > _MAX_CHARACTERS or max(map(len, lines), default=0) > _LONGEST_LINE:
            raise ValueError("it, or a line of it, is far too long for a config file")
        table = tomllib.loads(text, parse_float=str)  # or 500.000 steps would pass for 500
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    settings = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name in settings:
            raise InputError(f"{path} sets {name} twice")
        settings[name] = value
    return settings


def is_replaceable(path: Path) -> bool:
    """Return whether rewriting it loses nothing: it has no comments, and today's format."""
    text = path.read_bytes()
    return b"#" not in text and f"{_VERSION} = {migrate.FORMAT_VERSION}".encode() in text


def write_config(path: Path, config: Config) -> None:
    """Write every setting, and beside the file, any drawn stages or a note of the ROM's path."""
    keep_stages(config.env, path)
    keep_rom_path(config.env, path.parent)
    table = {_VERSION: migrate.FORMAT_VERSION, **dataclasses.asdict(config)}
    write_whole(path, tomli_w.dumps(table).encode())
