"""Where Mario is, for counting coverage: a square of 32 pixels in one area of one stage.

A square is packed into one integer, so that the compiled batch can note it at every step.
"""

from typing import NamedTuple

from mario_a3c.mario.rules import ram
from mario_a3c.mario.rules.judging import Referee
from mario_a3c.mario.rules.screen import SCREEN_HEIGHT

_SIDE = 32  # pixels
_BASE = 1024  # each field is one digit of the packed number, in this base


class Square(NamedTuple):
    world: int
    stage: int
    area: int
    column: int
    row: int

    @classmethod
    def unpacked(cls, number: int) -> "Square":
        powers = reversed(range(len(cls._fields)))
        return cls(*(number // _BASE**power % _BASE for power in powers))


def square_number(referee: Referee, memory: memoryview) -> int:
    """Return the packed `Square` that Mario is in."""
    column = min(max(referee.x, 0) // _SIDE, _BASE - 1)
    row = min(max(ram.player_y(memory), 0), SCREEN_HEIGHT) // _SIDE
    number = 0
    for digit in (referee.world, referee.stage, referee.area, column, row):
        number = number * _BASE + digit
    return number
