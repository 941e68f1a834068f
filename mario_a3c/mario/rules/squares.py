"""Mario's places, for coverage: the squares of 32 pixels in each area of each stage."""

from collections.abc import Iterable, Iterator
from typing import Any

from mario_a3c.mario.rules import ram
from mario_a3c.mario.stages.levels import GENERATED, Level, stage_name
from mario_a3c.mario.stages.pool import StagePool

_SIDE, _SCREEN_HEIGHT = 32, 240  # pixels
_BASE = 1024  # more than any one part of a square's number
_POWERS = [_BASE**power for power in range(4, -1, -1)]


def square_number(referee: Any, memory: memoryview) -> int:
    """The batch compiles this, and names the squares only when they are asked for."""
    column = min(max(referee.x, 0) // _SIDE, _BASE - 1)
    row = min(max(ram.player_y(memory), 0), _SCREEN_HEIGHT) // _SIDE
    number = 0
    for part in (referee.world, referee.stage, referee.area, column, row):
        number = number * _BASE + part
    return number


def square_names(pool: StagePool, level: Level, numbers: Iterable[int]) -> Iterator[str]:
    """Yield stage/area/column/row. The stages that `generated` draws share their squares."""
    name = pool.key(level) if level.seed is None or level.seed in pool.listed_seeds else GENERATED
    for number in numbers:
        world, stage, area, column, row = (number // power % _BASE for power in _POWERS)
        yield f"{stage_name(world, stage) if level.whole_game else name}/{area}/{column}/{row}"
