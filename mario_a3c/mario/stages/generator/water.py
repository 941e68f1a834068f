"""Pieces to swim through."""

from mario_a3c.mario.stages.generator import codes
from mario_a3c.mario.stages.generator.codes import GROUND, Block, Sprite
from mario_a3c.mario.stages.generator.course import Course


def _swim_on(course: Course) -> None:
    course.x += course.scaled(7, 3) + course.dice.below(3)
    if course.sometimes(25, 70):
        course.enemy(course.x - 2, course.dice.between(3, 10), course.dice.pick(course.enemy_kinds))


def open_water(course: Course) -> None:
    """A Blooper, and often some coins."""
    width = course.dice.between(2, 5)
    if course.dice.chance(60):
        course.across(course.x, (course.dice.between(2, 10), Block.COINS), width)
    course.enemy(course.x + width, course.dice.between(4, GROUND), Sprite.BLOOPER)
    course.x += width
    _swim_on(course)


def coral(course: Course) -> None:
    """A column of coral, which is how the game draws bricks under water."""
    course.pillar(course.x, GROUND - course.dice.between(2, 6), of=Block.BRICK_COLUMN)
    _swim_on(course)


def shelf(course: Course) -> None:
    """A ledge of rock, at times with coral on it."""
    dice = course.dice
    row = dice.between(3, 8)
    width = dice.between(2, 6)
    course.across(course.x, (row, Block.STONES), width)
    if dice.chance(50):
        top = max(row - dice.between(2, 4), 1)
        course.pillar(course.x + dice.below(width), top, row, Block.BRICK_COLUMN)
    course.x += width
    _swim_on(course)


def narrows(course: Course) -> None:
    """Rock from above, from below, or both."""
    opening = course.scaled(7, 3)
    top = course.dice.between(0, GROUND - opening)
    for _ in range(course.dice.between(1, 3)):
        if top > 1:
            course.pillar(course.x, 0, top)
        if top + opening < GROUND:
            course.pillar(course.x, top + opening)
        course.x += 1
    _swim_on(course)


def trench(course: Course) -> None:
    """A hole, which pulls Mario down, and coins to tempt him."""
    dice = course.dice
    width = course.scaled(3, 12)
    rim = course.dice.pick((0, 2, 3, 4))
    if rim:
        course.pillar(course.x, GROUND - rim)
        course.pillar(course.x + width + 1, GROUND - rim)
    course.across(course.x + 1, codes.HOLE, width)
    if dice.chance(40):
        course.across(course.x + 1, (dice.between(2, 4), Block.STONES), width)
    if dice.chance(50):
        course.across(course.x + width // 2, (dice.between(6, 7), Block.COINS), 3)
    course.x += width + 2
    _swim_on(course)


def water_exit(course: Course) -> None:
    """The end of a swim: steps up to a pipe in a wall of rock."""
    floor = course.dice.pick((7, 7, 8))
    for row in range(GROUND - 1, floor, -1):
        course.pillar(course.x, row)
        course.x += 1
    course.set_terrain((4, floor))
    course.x += course.dice.between(1, 3)
    course.set_terrain(codes.ROCK)
    course.put(course.x, (floor - 2, Block.WATER_EXIT))
    course.signal(course.x + 11, codes.SCROLL_STOP)
