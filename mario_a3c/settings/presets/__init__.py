"""Named groups of settings, a TOML file each. The first line of a file says what it is for.

`defaults/` holds what a family of games, an algorithm or a bonus changes in the general defaults.
"""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

_FOLDER = Path(__file__).parent


class Preset(NamedTuple):
    summary: str
    settings: dict[str, Any]


def _read_all(folder: Path) -> dict[str, Preset]:
    texts = {path.stem: path.read_text(encoding="utf-8") for path in folder.glob("*.toml")}
    return {
        name: Preset(text.partition("\n")[0].removeprefix("# "), tomllib.loads(text))
        for name, text in sorted(texts.items())
    }


PRESETS = _read_all(_FOLDER)
DEFAULTS = {name: file.settings for name, file in _read_all(_FOLDER / "defaults").items()}
