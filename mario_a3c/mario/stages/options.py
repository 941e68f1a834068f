"""Checks the options of a reset, and turns a stage's name among them into a `Level`."""

import os
from typing import Any

import numpy as np

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.mario.stages.levels import Level, parse_levels
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.wrappers.base import Options

_PUBLIC_OPTIONS = ("stage", "state")
# Only our own code passes these. A value of another type is a user's, who meant something else.
_INTERNAL_OPTIONS = {"level": Level, "wait": int | np.integer, "midway": bool, "drift": float}


def read_options(options: Options, pool: StagePool) -> dict[str, Any]:
    """Return the options as `GameSession.begin` takes them, or say what is wrong."""
    given = {name: value for name, value in (options or {}).items() if value is not None}
    for name, value in given.items():
        if name not in _PUBLIC_OPTIONS and not isinstance(value, _INTERNAL_OPTIONS.get(name, ())):
            hint = nearest_hint(str(name), _PUBLIC_OPTIONS)
            raise InputError(f"reset takes the options stage and state, not {name!r}{hint}")
    if "stage" in given:
        if "state" in given:
            raise InputError("reset takes a stage or a state, not both")
        given["level"] = _one_level(given.pop("stage"), pool)
    return given


def stage_text(stage: Any) -> str:
    """Return a user's stage name or path as text. Any other value gives no text."""
    return os.fspath(stage).strip() if isinstance(stage, str | os.PathLike) else ""


def _one_level(stage: Any, pool: StagePool) -> Level:
    name = stage_text(stage)
    levels = [level for level in pool.levels if pool.key(level) == name] or parse_levels(name)
    if len(levels) != 1 or levels[0].whole_game:
        raise InputError(f"a reset's stage must be one stage, such as 4-2, not {stage!r}")
    if pool.levels[0].whole_game:
        raise InputError("the whole game starts in 1-1, so a reset cannot choose its stage")
    return levels[0]
