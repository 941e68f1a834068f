"""Settings as TOML."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from mario_a3c.config import Config, parse_setting
from mario_a3c.errors import InputError
from mario_a3c.storage.atomic import write_whole
from mario_a3c.storage.later_settings import REMOVED

# A run's own has 1,500. Reading TOML takes time and memory by the square of a key's length.
_MAX_CHARACTERS, _LONGEST_LINE = 32_000, 1000


def read_settings(path: Path) -> dict[str, Any]:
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
        if name in REMOVED:
            continue
        if name in settings:
            raise InputError(f"{path} sets {name} twice")
        try:
            settings[name] = parse_setting(name, value)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return settings


def write_config(path: Path, config: Config) -> None:
    write_whole(path, tomli_w.dumps(dataclasses.asdict(config)).encode())
