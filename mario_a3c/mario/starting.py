"""How an episode starts, on either emulator: a reset's options, and its no-ops."""

import operator
import os
from typing import Any

import numpy as np

from mario_a3c.errors import InputError, nearest_hint
from mario_a3c.mario.rules import ram
from mario_a3c.mario.session import GameSession
from mario_a3c.mario.stages.booting import try_frame
from mario_a3c.mario.stages.levels import Level, parse_levels
from mario_a3c.mario.stages.pool import StagePool
from mario_a3c.wrappers.base import Options

_OPTIONS = ("stage", "state")
_OWN_OPTIONS = {"level": Level, "wait": int | np.integer, "midway": bool, "drift": float}
_SAFE_WAIT = 30  # frames; the game brings enemies in from further away than they come in that time
_TIME_TO_REACT = 60


def read_options(options: Options, pool: StagePool) -> dict[str, Any]:
    """Return them as `GameSession.begin` takes them, or say what is wrong."""
    given = {name: value for name, value in (options or {}).items() if value is not None}
    for name, value in given.items():
        if name not in _OPTIONS and not isinstance(value, _OWN_OPTIONS.get(name, ())):
            hint = nearest_hint(str(name), _OPTIONS)
            raise InputError(f"reset takes the options stage and state, not {name!r}{hint}")
    if "stage" not in given:
        return given
    if "state" in given:
        raise InputError("reset takes a stage or a state, not both")
    stage = given.pop("stage")
    name = os.fspath(stage).strip() if isinstance(stage, str | os.PathLike) else ""
    levels = [level for level in pool.levels if pool.key(level) == name] or parse_levels(name)
    if len(levels) != 1 or levels[0].whole_game:
        raise InputError(f"a reset's stage must be one stage, such as 4-2, not {stage!r}")
    if pool.levels[0].whole_game:
        raise InputError("the whole game starts in 1-1, so a reset cannot choose its stage")
    return given | {"level": levels[0]}


def frames_to_wait(
    mario: GameSession, generator: np.random.Generator, noops: int, options: dict[str, Any]
) -> int:
    """For a game that has just begun. Random no-ops stop well before an idle Mario would die."""
    if "state" in options:
        return 0
    if "wait" in options:
        return operator.index(options["wait"])
    wait = int(generator.integers(noops + 1)) if noops else 0
    if wait <= _SAFE_WAIT and not mario.level.drawing:
        return wait
    longest = _idle_life(mario, wait + _TIME_TO_REACT) - _TIME_TO_REACT
    return wait % (max(longest, 0) + 1)


def _idle_life(mario: GameSession, most: int) -> int:
    """Return how many of so many frames he lasts with no button pressed."""
    nes, start, frames = mario.nes, mario.nes.snapshot(), 0
    while frames < most and ram.in_control(nes.ram) and not ram.is_dying(nes.ram):
        if not try_frame(nes):
            break
        frames += 1
    nes.restore(start)
    return frames
