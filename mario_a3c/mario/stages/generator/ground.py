"""Pieces that stand on the ground, in the open or in a cave."""

from mario_a3c.mario.stages.generator import codes
from mario_a3c.mario.stages.generator.codes import (
    GROUND,
    HIGH_BLOCKS,
    HIGHEST_JUMP,
    LOW_BLOCKS,
    Backdrop,
    Block,
    Sprite,
)
from mario_a3c.mario.stages.generator.course import Course

_GROUPS = {
    Sprite.GOOMBA: (Sprite.TWO_GOOMBAS, Sprite.THREE_GOOMBAS),
    Sprite.GREEN_KOOPA: (Sprite.TWO_KOOPAS, Sprite.THREE_KOOPAS),
}
_PRIZES = (
    *[Block.COIN] * 4,
    *[Block.POWER_UP] * 3,
    Block.POWER_UP_BRICK,
    Block.COINS_BRICK,
    Block.STAR_BRICK,
)
_TALLEST_STAIRS = 8


def walker(course: Course, column: int, row: int = GROUND) -> None:
    """Add one of the stage's own kinds of enemy, standing on this row."""
    course.enemy(column, row, course.dice.pick(course.enemy_kinds))


def rest(course: Course) -> None:
    """Flat ground between two pieces."""
    course.stand(GROUND, course.scaled(4, 2) + course.dice.between(0, course.spacing))
    if course.runway > 2 and course.dice.chance(course.walker_chance):
        walker(course, course.x - 1)


def patrol(course: Course) -> None:
    """Up to three enemies of one kind, in a line."""
    sprite = course.dice.pick(course.enemy_kinds)
    count = min(course.scaled(1, 3) + course.dice.below(2), 3)
    course.x += course.dice.between(2, 5)
    if count > 1 and sprite in _GROUPS:
        # A group appears at the screen's edge, three columns short of its place in the list.
        course.enemy(course.x + 3, GROUND, _GROUPS[sprite][count - 2])
        course.x += 2 * count
    else:
        for _ in range(count):
            course.enemy(course.x, GROUND, sprite)
            course.x += course.dice.between(1, 3)
    rest(course)


def _shelf(course: Course, column: int, row: int, width: int) -> None:
    """Lay a row of bricks and prizes."""
    dice = course.dice
    end = column + width
    if width <= 5 and dice.chance(20):
        course.across(column, codes.COIN_BLOCKS[row], width)
        return
    while column < end:
        bricks = min(dice.pick((0, 1, 1, 2, 3, 8)), end - column)
        if bricks:
            course.across(column, (row, Block.BRICKS), bricks)
        if column + bricks < end:
            course.put(column + bricks, (row, dice.pick(_PRIZES)))
        column += bricks + 1


def blocks(course: Course) -> None:
    """A row of blocks overhead, with a second row, coins or an enemy above it."""
    dice = course.dice
    x = course.x
    width = course.dice.between(1, 8)
    _shelf(course, x, LOW_BLOCKS, width)
    if dice.chance(45):
        start = x + dice.below(width + 1)
        span = dice.between(1, 6)
        _shelf(course, start, HIGH_BLOCKS, span)
        if span > 3 and course.sometimes(20, 50):
            walker(course, start + span - 1, HIGH_BLOCKS)
        width = max(width, start + span - x)
    elif width > 2 and dice.chance(35):
        course.across(x, (LOW_BLOCKS - dice.between(1, 2), Block.COINS), width)
    elif width > 3 and course.sometimes(20, 50):
        walker(course, x + width - 1, LOW_BLOCKS)
    if course.sometimes(45, 85):
        walker(course, x + width)
    course.x += width
    rest(course)


def lone_blocks(course: Course) -> None:
    """Single prize blocks overhead, three columns apart."""
    for _ in range(course.dice.between(1, 3)):
        prize = course.dice.pick((Block.COIN, Block.COIN, Block.POWER_UP, Block.HIDDEN_COIN))
        course.put(course.x, (LOW_BLOCKS, prize))
        if course.dice.chance(30):
            course.put(course.x, (HIGH_BLOCKS, course.dice.pick((Block.COIN, Block.POWER_UP))))
        course.x += 3
    if course.sometimes(30, 70):
        walker(course, course.x)
    rest(course)


def pipes(course: Course) -> None:
    """Up to three pipes, at times with enemies between them."""
    for _ in range(course.dice.between(1, 3)):
        course.pipe(course.x, course.dice.between(2, 4))
        room = course.dice.between(2, 9)
        if room > 3 and course.sometimes(35, 70):
            walker(course, course.x + room)
        course.x += 2
        course.stand(GROUND, room)


def tall_pipe(course: Course) -> None:
    """A pipe that is too tall to jump, with blocks before it as a step."""
    width = course.dice.between(1, 3)
    _shelf(course, course.x + 1, LOW_BLOCKS, width)
    course.x += 1 + width + course.dice.between(1, 2)
    course.pipe(course.x, course.dice.between(5, 7))
    course.x += 2
    rest(course)


def _hole(course: Course, width: int) -> None:
    course.across(course.x, codes.HOLE, width)
    course.x += width


def pit(course: Course) -> None:
    """One hole, which is wider after a long run-up."""
    width = course.scaled(2, 6) if course.runway > 3 else course.scaled(1, 4)
    if width < 4 and course.dice.chance(30):
        row = course.dice.pick((HIGH_BLOCKS, LOW_BLOCKS))
        _shelf(course, course.x - 1, row, width + course.dice.between(1, 2))
    _hole(course, width)
    if course.sometimes(10, 50):
        walker(course, course.x + course.dice.between(3, 6))
    rest(course)


def islands(course: Course) -> None:
    """Several holes, with a little ground between them."""
    for _ in range(course.dice.between(2, 4)):
        _hole(course, course.scaled(1, 4))
        course.x += course.scaled(4, 1)
    rest(course)


def guarded_pit(course: Course) -> None:
    """A pit with a pipe or a wall on one bank or both."""
    dice = course.dice
    near, far = dice.pick(((0, 2), (2, 0), (3, 0), (4, 0), (2, 2), (2, 3), (3, 3), (3, 4), (4, 2)))
    piped = dice.chance(55)

    def bank(height: int) -> None:
        if height and piped:
            course.pipe(course.x, height)
            course.x += 2
        elif height:
            course.pillar(course.x, GROUND - height)
            course.x += 1

    bank(near)
    _hole(course, course.scaled(1, 3 if far > near else 4))
    bank(far)
    rest(course)


def pillars(course: Course) -> None:
    """Walls one block thick, each near the height of the last."""
    height = 0
    material = course.dice.pick((Block.STONE_COLUMN,) * 3 + (Block.BRICK_COLUMN,))
    for _ in range(course.dice.between(1, 6)):
        height = course.dice.between(max(height - 1, 1), min(height + 2, 4))
        course.pillar(course.x, GROUND - height, of=material)
        room = course.dice.pick((1, 1, 2, 3, 5))
        if room > 2 and course.sometimes(30, 70):
            walker(course, course.x + room)
        course.x += 1 + room
    rest(course)


def climb(course: Course, height: int, landing: int) -> None:
    """Stairs up, and then `landing` more columns as high as the top step."""
    course.across(course.x, codes.STAIRS, height)
    for column in range(course.x + height, course.x + height + landing):
        course.pillar(column, GROUND - height)
    course.x += height - 1
    course.stand(GROUND - height, 1 + landing)


def stairs(course: Course) -> None:
    """Stairs up, and then perhaps a hole, and perhaps stairs down."""
    dice = course.dice
    height = course.dice.between(2, 6)
    climb(course, height, dice.below(2))
    if course.sometimes(10, 45):
        walker(course, course.x - 1, course.floor)
    if course.sometimes(30, 75):
        _hole(course, course.scaled(1, 4))
    elif height <= 4:
        course.x += dice.pick((0, 2, 3))
    if dice.chance(60):
        for top in range(GROUND - height, GROUND):
            course.pillar(course.x, top)
            course.x += 1
    rest(course)


def springboard(course: Course) -> None:
    """A spring, before a hole or a wall that is too tall to jump."""
    course.x += 1
    course.put(course.x, (GROUND - 2, Block.SPRING))
    course.required_sprite(course.x, GROUND - 2, Sprite.SPRING)
    course.x += course.dice.between(1, 3)
    if course.dice.chance(30):
        _hole(course, course.scaled(3, 6))
    else:
        top = GROUND - course.scaled(5, 9)
        for _ in range(course.dice.between(1, 2)):
            course.pillar(course.x, top)
            course.x += 1
    course.x += 4
    rest(course)


def cannons(course: Course) -> None:
    """Bullet Bills' cannons, some of them one on top of another."""
    for _ in range(course.scaled(1, 3)):
        top = GROUND - course.dice.between(1, 3)
        course.pillar(course.x, top, of=Block.STYLED)
        if top > GROUND - 3 and course.sometimes(0, 35):
            course.pillar(course.x, top - 2, top, of=Block.STYLED)
        course.x += course.dice.between(3, 8)
    if course.sometimes(20, 60):
        walker(course, course.x)
    rest(course)


def hammer_brothers(course: Course) -> None:
    """One or two of them, often with two rows of bricks to jump between."""
    x = course.x + 3
    width = course.dice.between(6, 10)
    course.enemy(x + width - 2, GROUND, Sprite.HAMMER_BROTHER)
    if course.dice.chance(60):
        _shelf(course, x, LOW_BLOCKS, width)
        course.across(x, (HIGH_BLOCKS, Block.BRICKS), width)
        if course.sometimes(30, 90):
            course.enemy(x + width - 4, LOW_BLOCKS, Sprite.HAMMER_BROTHER)
    course.x = x + width
    rest(course)


def rampart(course: Course) -> None:
    """A castle's wall, which is only scenery, and its guard."""
    course.set_backdrop(course.x, Backdrop.WALL)
    course.x += course.dice.between(6, 16)
    has_a_brother = course.sometimes(0, 70)
    guard = Sprite.HAMMER_BROTHER if has_a_brother else course.dice.pick(course.enemy_kinds)
    course.enemy(course.x - 1, GROUND, guard)
    course.set_backdrop(course.x, Backdrop.PLAIN)
    course.x += 1
    rest(course)


def pond(course: Course) -> None:
    """A bridge over water, between two flights of stairs."""
    height = course.dice.between(3, 4)
    width = course.dice.between(5, 10)
    climb(course, height, 0)
    course.set_backdrop(course.x - 1, Backdrop.OVER_WATER)
    course.set_terrain(codes.SKY, codes.Scenery.CLOUDS)
    course.across(course.x, codes.BRIDGES[course.floor], width)
    for back in range(course.scaled(0, 3)):
        walker(course, course.x + width - 1 - 2 * back, course.floor)
    course.x += width + course.dice.pick((0, 0, 2, 3))
    course.set_terrain(codes.FIELD)
    course.pillar(course.x, course.floor)
    course.set_backdrop(course.x, Backdrop.PLAIN)
    course.x += 1
    rest(course)


def last_stairs(course: Course) -> None:
    """Whole stairs, or in hard stages sometimes only every other step, over pits."""
    if course.sometimes(-20, 45):
        bottomless = course.dice.chance(50)
        for height in range(2, _TALLEST_STAIRS + 1, 2):
            if height > 2 and (bottomless or height - 2 > HIGHEST_JUMP):  # or it would be a trap
                course.across(course.x - 1, codes.HOLE, 1)
            course.pillar(course.x, GROUND - height)
            course.x += 2
    else:
        climb(course, course.dice.pick((4, 5, 6, *[_TALLEST_STAIRS] * 5)), 1)
        if course.enemy_kinds and course.sometimes(0, 50):
            walker(course, course.x - 1, course.floor)


def flagpole(course: Course) -> None:
    """The end of a stage: stairs, the pole and a fort."""
    if course.dice.chance(90):
        last_stairs(course)
    course.goal = course.x + course.dice.between(8, 10)  # too far to jump over the pole
    course.put(course.goal, codes.FLAGPOLE)
    fort = codes.TALL_FORT if course.stage == 2 else codes.SMALL_FORT
    course.put(course.goal + 4, fort, width=5)
