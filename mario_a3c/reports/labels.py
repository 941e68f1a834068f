"""Names each group of runs by what sets it apart from the others."""

from collections.abc import Sequence

from mario_a3c.reports.history import START, Run
from mario_a3c.reports.names import LONGEST_LABEL
from mario_a3c.settings.config import SETTINGS
from mario_a3c.settings.presets import DEFAULTS

_MOST_SETTINGS_IN_A_LABEL = 3


def varied_settings(runs: Sequence[Run]) -> list[str]:
    """Return the entries in which the runs' recipes differ.

    A setting that differs only because each bonus has its own default is left out.
    """
    names = dict.fromkeys(name for run in runs for name in run.recipe)
    return [
        name
        for name in names
        if len({run.recipe.get(name) for run in runs}) > 1
        and not all(_has_its_bonus_default(run, name) for run in runs)
    ]


def _has_its_bonus_default(run: Run, name: str) -> bool:
    if name not in SETTINGS:
        return False
    default = DEFAULTS.get(run.config.curiosity, {}).get(name, SETTINGS[name].default)
    value = getattr(run.config, name)
    return value == default and run.recipe[name] == str(value)


def describe(run: Run, varied: Sequence[str]) -> str:
    """Return the run's value of each varied entry. If nothing varies, name its bonus."""
    return ", ".join(_describe_entry(run, name) for name in varied or ["curiosity"])


def label(run: Run, varied: Sequence[str]) -> str:
    """Return `describe`'s words if they fit in a legend, and otherwise the run's folder."""
    description = describe(run, varied)
    if len(varied) <= _MOST_SETTINGS_IN_A_LABEL and len(description) <= LONGEST_LABEL:
        return description
    return run.path.resolve().name.removesuffix(f",seed={run.config.seed}")


def _describe_entry(run: Run, name: str) -> str:
    value = run.recipe.get(name, "")
    if name == START:
        return value
    if not value:
        return f"no {name}"
    if name != "curiosity":
        return f"{name}={value}"
    return "without curiosity" if value == "none" else f"with curiosity ({value})"
