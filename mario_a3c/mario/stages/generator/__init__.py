"""Endless stages in the game's own level format. A seed gives the same stage in every release.

themes.py picks a kind of stage, and fills a `Course` with the pieces of ground.py, heights.py,
indoors.py and water.py. encoding.py turns that into bytes. Every throw of the `Dice`, and their
order, is part of what a seed means.

The words used here:

    area     one scrolling map. A stage has one, or two if it ends with a pipe to the surface
    object   something that stands still, such as a pipe or a row of bricks
    sprite   something that moves, such as an enemy or a lift. The game has five slots for them
    terrain  how far the ceiling comes down, and the floor's row
    piece    a function that adds one obstacle to a `Course`

Positions are columns and rows of blocks, and rows count downwards. A page is 16 columns.
"""

from typing import NamedTuple

from mario_a3c.errors import InputError
from mario_a3c.mario.rules.screen import BLOCK_PIXELS
from mario_a3c.mario.stages.generator.course import HARDEST
from mario_a3c.mario.stages.generator.dice import Dice
from mario_a3c.mario.stages.generator.encoding import patches_for
from mario_a3c.mario.stages.generator.themes import compose

SEEDS = 2**32


class GeneratedStage(NamedTuple):
    patches: dict[int, bytes]  # by CPU address, data that replaces the ROM's; never code
    world: int  # these three go into RAM on the title screen, and count from 0
    stage: int
    area: int
    theme: str
    difficulty: float  # from 0 to 1
    length: int  # Mario's x at the flagpole or the axe, about


def generate(seed: int) -> GeneratedStage:
    """Return the stage of a seed, which must be below 2**32."""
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
        length=courses[-1].goal * BLOCK_PIXELS,
    )
