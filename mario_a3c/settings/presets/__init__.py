"""Named groups of settings, a TOML file each. The first line of a file says what it is for.

`defaults/` holds what a family of games, an algorithm or a bonus changes in the general defaults.
"""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.settings import removed

_FOLDER = Path(__file__).parent


class Preset(NamedTuple):
    summary: str
    settings: dict[str, Any]


def _read_all(folder: Path) -> dict[str, Preset]:
    presets = {}
    for path in sorted(folder.glob("*.toml"), key=lambda path: path.stem):
        text = path.read_text(encoding="utf-8")
        first_line = text.partition("\n")[0]
        presets[path.stem] = Preset(first_line.removeprefix("# "), tomllib.loads(text))
    return presets


PRESETS = _read_all(_FOLDER)
DEFAULTS = {name: file.settings for name, file in _read_all(_FOLDER / "defaults").items()}
# The explorer's recipe needs nothing but pixels, so it is the default for any ROM.
_ON_THE_SCREEN = DEFAULTS["mario"] | DEFAULTS["mario-screen"]
DEFAULTS["rom"] = _ON_THE_SCREEN | PRESETS["explorer"].settings | DEFAULTS["rom"]
del DEFAULTS["rom"]["env"]


def preset_settings(name: str | None) -> dict[str, Any]:
    """Return the settings of the preset that a user named, or none for None."""
    if name is None:
        return {}
    if not isinstance(name, str) or name.lower() not in PRESETS:
        removed.refuse_removed("preset", str(name).lower())
        raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()].settings
