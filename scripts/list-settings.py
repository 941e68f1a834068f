"""Rewrites the tables of settings in docs/configuration.md from their declarations."""

import inspect
import json
from pathlib import Path

from mario_a3c.settings.config import GROUPS, SETTINGS
from mario_a3c.settings.presets import DEFAULTS

PAGE = Path(__file__).parent.parent / "docs/configuration.md"


def row(name: str) -> str:
    field = SETTINGS[name]
    about = field.metadata
    default = "cores" if name == "threads" else f"`{json.dumps(field.default)}`"
    if name in DEFAULTS["mario"]:
        default += f"; Mario `{json.dumps(DEFAULTS['mario'][name])}`"
    meaning = about["meaning"]
    if field.type is str and about["allowed"]:
        meaning += f": {', '.join(about['allowed'])}"
    return f"| `{name}` | {default} | {meaning}{' (fixed)' if about['fixed'] else ''} |"


def tables() -> str:
    lines = []
    for group in GROUPS:
        lines += [f"### {group.__doc__}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [*map(row, inspect.get_annotations(group)), ""]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    text = PAGE.read_text()
    PAGE.write_text(text[: text.index("### ")] + tables() + text[text.index("## Limits") :])
