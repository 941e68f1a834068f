"""Settings as TOML."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from mario_a3c.config import Config, parse_setting
from mario_a3c.errors import InputError
from mario_a3c.storage.atomic import write_whole

_MAX_CHARACTERS = 100_000


def read_settings(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
        if len(text) > _MAX_CHARACTERS:
            raise ValueError("it is far too long for a config file")
        table = tomllib.loads(text)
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
        try:
            settings[name] = parse_setting(name, value)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return settings


def write_config(path: Path, config: Config) -> None:
    write_whole(path, tomli_w.dumps(dataclasses.asdict(config)).encode())
