"""Endless stages in the game's own level format. A seed gives the same stage in every release."""

from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.mario.stages.generator.course import HARDEST
from mario_a3c.mario.stages.generator.dice import Dice
from mario_a3c.mario.stages.generator.encoding import patches_for
from mario_a3c.mario.stages.generator.themes import compose

SEEDS = 2**32
_COLUMN_PIXELS = 16


class GeneratedStage(NamedTuple):
    patches: dict[int, bytes]  # by CPU address, data that replaces the ROM's; never code
    world: int  # these three go into RAM on the title screen, and count from 0
    stage: int
    area: int
    theme: str
    difficulty: float  # from 0 to 1
    length: int  # Mario's x at the flagpole or the axe, about


def generate(seed: int) -> GeneratedStage:
    if not 0 <= seed < SEEDS:
        raise InputError(f"there is no generated stage {seed}; seeds run from 0 to {SEEDS - 1}")
    theme, courses = compose(Dice(int(seed)))
    first = courses[0]
    return GeneratedStage(
        patches_for(first.world, first.stage, [course.area() for course in courses]),
        world=first.world,
        stage=first.stage,
        area=first.stage,
        theme=theme,
        difficulty=first.difficulty / HARDEST,
        length=courses[-1].goal * _COLUMN_PIXELS,
    )
