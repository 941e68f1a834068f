"""Rewrites the tables of settings in docs/configuration.md from their declarations."""

import inspect
import json
from pathlib import Path

from mario_a3c.settings.fields import describe
from mario_a3c.settings.presets import DEFAULTS
from mario_a3c.settings.table import GROUPS, SETTINGS

PAGE = Path(__file__).parent.parent / "docs/configuration.md"


def row(name: str) -> str:
    field = SETTINGS[name]
    default = "cores, up to 8" if name == "threads" else f"`{json.dumps(field.default)}`"
    if name in DEFAULTS["mario"]:
        default += f"; Mario `{json.dumps(DEFAULTS['mario'][name])}`"
    fixed = " (fixed)" if field.metadata["fixed"] else ""
    return f"| `{name}` | {default} | {describe(field)}{fixed} |"


def tables() -> str:
    lines = []
    for group in GROUPS:
        lines += [f"### {group.__doc__}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [*map(row, inspect.get_annotations(group)), ""]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    text = PAGE.read_text()
    PAGE.write_text(text[: text.index("### ")] + tables() + text[text.index("## Limits") :])
