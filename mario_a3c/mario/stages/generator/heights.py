"""Pieces with nothing under them: treetops, bridges, stepping stones and lifts."""

from mario_a3c.mario.stages.generator import codes
from mario_a3c.mario.stages.generator.codes import (
    GROUND,
    HIGHEST_JUMP,
    NO_FLOOR,
    STATUS_BAR_ROWS,
    Block,
    Kind,
    Sprite,
)
from mario_a3c.mario.stages.generator.course import Course, Piece
from mario_a3c.mario.stages.generator.ground import walker

_SWAY = 3  # columns that a swaying lift goes to the left of its place


def next_row(course: Course, highest: int = 3, lowest: int = GROUND) -> int:
    """Choose a row that Mario can jump to."""
    highest = max(highest, course.floor - course.scaled(2, HIGHEST_JUMP))
    return course.dice.between(min(highest, lowest), lowest)


def leap(course: Course, row: int) -> None:
    """Leave a gap that Mario can cross, from the last foothold to one at this row."""
    rise = course.floor - row
    reach = 4  # columns, on the level and with no run-up
    if course.runway > 5:
        reach += 2
    elif course.runway > 3:
        reach += 1
    if rise < -2:
        reach += 1
    elif rise > 1:
        reach -= rise - 1
    course.x += min(course.scaled(1, 6), max(reach, 1))


def _coins(course: Course, column: int, row: int, width: int) -> None:
    if course.dice.chance(30):
        course.across(column, (max(row, 1), Block.COINS), min(width, 4))


def ledge(course: Course) -> None:
    """A tree or a mushroom, sometimes with a smaller one above it."""
    dice = course.dice
    row = next_row(course)
    edge = course.x
    leap(course, row)
    x = course.x
    width = course.scaled(6, 3) + dice.pick((0, 0, 0, 1, 2, 4))
    if course.style == codes.Style.MUSHROOMS:
        width |= 1  # so that the stem is in the middle
    if x - edge > 2 and course.sometimes(5, 35):
        course.enemy((edge + x) // 2, dice.between(3, 6), Sprite.RISING_KOOPA)
    course.across(x, (row, Block.STYLED), width)
    if width > 5 and row > 6 and dice.chance(55):
        span = dice.pick((3, 5)) if width > 6 else 3
        start = x + dice.between(1, width - span - 1)
        top = row - dice.between(3, 4)
        course.across(start, (top, Block.STYLED), span)
        _coins(course, start, top - 1, span)
        if course.sometimes(30, 70):
            course.enemy(start + span - 1, top, Sprite.RED_KOOPA)
    elif row > 6 and dice.chance(15):
        course.put(x + width // 2, (row - 4, Block.POWER_UP))
    else:
        _coins(course, x + 1, row - dice.pick((1, 1, 4)), width - 2)
    if width > 3 and course.sometimes(25, 60):
        walker(course, x + width - 1, row)
    course.stand(row, width)


def bridge(course: Course) -> None:
    """Spans at one height, with a pier at each end."""
    dice = course.dice
    row = dice.pick([row for row in codes.BRIDGES if course.floor - row <= HIGHEST_JUMP])
    leap(course, row)
    course.pillar(course.x, row, NO_FLOOR)
    course.x += 1
    for _ in range(dice.pick((1, 1, 2, 3))):
        width = dice.between(2, 15)
        course.across(course.x, codes.BRIDGES[row], width)
        course.pillar(course.x + width, row, NO_FLOOR)
        if dice.chance(15):
            course.put(course.x + width // 2, (row - 4, Block.POWER_UP))
        else:
            _coins(course, course.x + width // 3, row - 4, width)
        if width > 5 and course.sometimes(5, 60):
            walker(course, course.x + width - 1, row)
        course.stand(row, width + 1)


def planks(course: Course) -> None:
    """Short pieces of bridge, with no piers."""
    row = course.dice.pick([row for row in codes.BRIDGES if course.floor - row <= HIGHEST_JUMP])
    for _ in range(course.dice.between(1, 3)):
        leap(course, row)
        width = course.scaled(5, 2)
        course.across(course.x, codes.BRIDGES[row], width)
        course.stand(row, width)


def stones(course: Course) -> None:
    """Blocks in mid-air."""
    material = Block.STONES if course.kind == Kind.CASTLE else Block.BRICKS
    for _ in range(course.dice.between(1, 3)):
        row = next_row(course, 6, 9)
        width = course.scaled(5, 2)
        leap(course, row)
        course.across(course.x, (row, material), width)
        _coins(course, course.x, row - 3, width)
        course.stand(row, width)


def _lift(course: Course, row: int, sprite: Sprite) -> None:
    """Lifts are three columns wide, but two in castles and from 5-3 on."""
    course.required_sprite(course.x, row + STATUS_BAR_ROWS, sprite)
    narrow = course.kind == Kind.CASTLE or (course.world, course.stage) >= (4, 2)
    course.stand(row, 2 if narrow else 3)


def swaying_lifts(course: Course) -> None:
    """Lifts that go from side to side."""
    for _ in range(course.scaled(1, 3)):
        row = next_row(course, 5, 9)
        course.x += _SWAY + course.dice.between(1, 2)
        _lift(course, row, Sprite.SWAYING_LIFT)
        _coins(course, course.x - 4, row - 3, 3)


def bobbing_lift(course: Course) -> None:
    """It goes eight rows down from where it starts, and back."""
    course.x += course.scaled(1, 3)
    _lift(course, course.dice.between(2, 4), Sprite.BOBBING_LIFT)
    course.floor = 7


def falling_lifts(course: Course) -> None:
    """Lifts that drop while Mario stands on them."""
    for _ in range(course.scaled(1, 4)):
        row = next_row(course, 4, 8)
        leap(course, row)
        _lift(course, row, Sprite.FALLING_LIFT)
        course.floor += 1  # it sinks before Mario can leave it


def balance_lifts(course: Course) -> None:
    """Two lifts on one rope, so that one rises as the other sinks."""
    near = next_row(course, 3, 8)
    far = course.dice.between(5, 8)
    far = max(far, near - 1)
    leap(course, near)
    start = course.x
    span = course.dice.between(4, 7)
    course.across(start + 1, codes.PULLEYS, span + 1)
    for column, row in ((start, near), (start + span, far)):
        course.put(column + 1, codes.BALANCE_ROPE, row - 1)
        course.x = column
        _lift(course, row, Sprite.BALANCE_LIFT)
    course.floor += 1


def elevators(course: Course) -> None:
    """Shafts of lifts that go up, or down, for ever."""
    dice = course.dice
    for _ in range(course.scaled(1, 2)):
        course.x += course.scaled(1, 3)
        row = dice.between(1, 5)
        if course.kind == Kind.CASTLE:
            course.put(course.x + 1, codes.LIFT_CABLE)
            _lift(course, row, dice.pick((Sprite.SMALL_UP_LIFTS, Sprite.SMALL_DOWN_LIFTS)))
        else:
            sprite = dice.pick((Sprite.UP_LIFT, Sprite.DOWN_LIFT))
            course.required_sprite(course.x, row + STATUS_BAR_ROWS + 6, sprite)
            _lift(course, row, sprite)
    course.floor = 8


def then_ledge(lifts: Piece) -> Piece:
    """Return a piece of these lifts, and a ledge to land on."""

    def piece(course: Course) -> None:
        lifts(course)
        ledge(course)

    return piece


def chasm(crossing: Piece) -> Piece:
    """Return a piece that takes the floor away under a crossing, and then brings it back."""

    def piece(course: Course) -> None:
        bank = course.terrain
        roofed = course.kind != Kind.OVERWORLD
        course.set_terrain(
            codes.CHASM if roofed else codes.SKY, min(course.scenery, codes.Scenery.CLOUDS)
        )
        crossing(course)
        leap(course, bank[1])
        course.set_terrain(bank)
        course.stand(bank[1], course.scaled(7, 3))

    return piece
