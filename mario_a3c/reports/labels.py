"""Names each group of runs by what sets it apart from the others.

A *task* is a game with its noise. A *method* is all the rest of how a run was trained.
"""

from collections import defaultdict
from collections.abc import Sequence

from mario_a3c.games.families import find_game
from mario_a3c.reports.history import START, Run
from mario_a3c.reports.names import LONGEST_LABEL, game_title, shortened
from mario_a3c.settings.config import SETTINGS
from mario_a3c.settings.resolve import defaults_for

_MOST_SETTINGS_IN_A_LABEL = 3
_LONGEST_TASK = 44
_CHOOSE_DEFAULTS = ("env", "algo", "curiosity")


def varied_settings(runs: Sequence[Run]) -> list[str]:
    """Return the entries in which the runs' recipes differ.

    A setting that differs only because each game, algorithm or bonus has its own default is left
    out.
    """
    names = dict.fromkeys(name for run in runs for name in run.recipe)
    return [
        name
        for name in names
        if len({run.recipe.get(name) for run in runs}) > 1
        and not all(_has_its_default(run, name) for run in runs)
    ]


def _has_its_default(run: Run, name: str) -> bool:
    if name not in SETTINGS or name in _CHOOSE_DEFAULTS:
        return False
    default = defaults_for(find_game(run.config.env), vars(run.config))[name]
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


def task_of(run: Run) -> str:
    """Return such as "World 1-2", or "World 1-1 under 40% video"."""
    config = run.config
    title = game_title(find_game(config.env).short_id)
    if config.noise:
        title += f" under {100 * config.noise:g}% {config.noise_kind}"
    return shortened(title, _LONGEST_TASK)


def methods_of(runs: Sequence[Run]) -> list[str]:
    """Return each run's method, in the same words on every task.

    Games need settings of their own, so a method is named by what varies within a task.
    """
    by_task = defaultdict(list)
    for run in runs:
        by_task[task_of(run)].append(run)
    varied = [name for name in varied_settings(runs) if name in ("algo", "curiosity")]
    varied += [name for own in by_task.values() for name in varied_settings(own)]
    varied = list(dict.fromkeys(varied))
    return [describe_method(run, varied) for run in runs]


def describe_method(run: Run, varied: Sequence[str]) -> str:
    """Like `describe`, but for a table of methods: such as "rnd, learning rate 0.01"."""
    words = []
    for name in varied or ["curiosity"]:
        value = run.recipe.get(name, "")
        if name == "curiosity" and value == "none":
            words.append("no curiosity")
        elif name in ("curiosity", "algo", START):
            words.append(value)
        else:
            words.append(f"{name.replace('_', ' ')} {value or 'none'}")
    return ", ".join(words)


def _describe_entry(run: Run, name: str) -> str:
    value = run.recipe.get(name, "")
    if name == START:
        return value
    if not value:
        return f"no {name}"
    if name != "curiosity":
        return f"{name}={value}"
    return "without curiosity" if value == "none" else f"with curiosity ({value})"
