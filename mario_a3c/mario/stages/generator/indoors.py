"""Pieces under a roof: caves and castles."""

from mario_a3c.mario.stages.generator import codes
from mario_a3c.mario.stages.generator.codes import (
    GROUND,
    LOW_BLOCKS,
    STATUS_BAR_ROWS,
    Block,
    Kind,
    Sprite,
    Terrain,
)
from mario_a3c.mario.stages.generator.course import Course, Piece
from mario_a3c.mario.stages.generator.ground import pipes, rest, walker
from mario_a3c.mario.stages.generator.heights import chasm, elevators, leap, next_row

BOWSERS_APPROACH = 18  # columns with no sprites, so that he finds his two slots

_HALLS = [codes.CAVE, (3, GROUND), (4, GROUND), (1, 8), (3, 8), (1, 7)]
_TUNNELS = [(8, GROUND), (4, 8), (4, 7)]
_HEADROOM = 3
_BEYOND_ANY_JUMP = 12  # columns
_DRAWBRIDGE_ROW = 8
_DRAWBRIDGE_WIDTH = 13


def room(course: Course, terrain: Terrain, width: int) -> int:
    """Add a stretch of one terrain, with a way in from the last, and return its first column."""
    old_top, old_floor = course.terrain
    top, floor = terrain
    if min(old_floor, floor) - max(old_top, top) < _HEADROOM:
        course.set_terrain((3, GROUND))
        course.x += 4
    course.set_terrain(terrain)
    course.stand(floor, width)
    return course.x - width


def tunnel(course: Course) -> None:
    """A cave's ceiling comes down, or its floor goes up."""
    dice = course.dice
    for _ in range(dice.between(1, 2)):
        width = dice.between(3, 10)
        x = room(course, dice.pick(_HALLS[1:] + _TUNNELS), width)
        if dice.chance(30):
            course.across(x + 1, (course.floor - 2, Block.COINS), width - 2)
        if width > 4 and course.sometimes(40, 80):
            walker(course, x + width - 1, course.floor)
    course.set_terrain(codes.CAVE)
    course.x += 1
    rest(course)


def overhang(course: Course) -> None:
    """A mass of bricks, to go under or over."""
    dice = course.dice
    x = course.x + 1
    width = course.dice.between(2, 7)
    under = dice.between(LOW_BLOCKS, LOW_BLOCKS + 1)
    course.across(x, (under, Block.BRICKS), width)
    if dice.chance(50):
        course.across(x, (under - 1, Block.BRICKS), width)
    else:
        course.pillar(x + dice.pick((0, width - 1)), dice.between(1, 5), under, Block.BRICK_COLUMN)
        if width > 2:
            course.across(x + 1, (under - 1, Block.COINS), width - 2)
    if course.sometimes(40, 85):
        walker(course, x + width)
    course.x = x + width + 1
    rest(course)


def shafts(course: Course) -> None:
    """Lifts in a gap in the roof. It is long, or Mario could ride onto the roof and be lost."""
    dice = course.dice
    bank = dice.pick(_HALLS if course.kind == Kind.CASTLE else (codes.CAVE, codes.CAVE, (1, 8)))
    room(course, bank, dice.between(3, 5))
    course.set_terrain(codes.SKY)
    elevators(course)
    landing = dice.pick((GROUND, GROUND, 9, 8))
    leap(course, landing)
    course.set_terrain(codes.FIELD)
    if landing < GROUND:
        for column in range(course.x, course.x + dice.between(3, 6)):
            course.pillar(column, landing)
    course.x += _BEYOND_ANY_JUMP
    if course.kind == Kind.CASTLE:
        _fire_bar(course, course.x - 3, GROUND)
    else:
        walker(course, course.x - 1)
    room(course, codes.CAVE, 3)


def exit_pipe(course: Course) -> None:
    """The end of a cave: a sideways pipe in a wall of rock."""
    room(course, course.dice.pick((codes.CAVE, (1, 8), (1, 8))), course.dice.between(4, 7))
    course.put(course.x, codes.EXIT_PIPE, course.floor, width=4)
    course.x += 4
    course.set_terrain(codes.ROCK)
    course.signal(course.x + 8, codes.SCROLL_STOP)


def castle_steps(course: Course) -> None:
    """The three steps at a castle's entrance. Mario starts on the highest."""
    width = course.dice.between(3, 4)
    for step in range(3):
        course.across(0, (5 + step, Block.STONES), width + step)
    course.stand(8, course.dice.between(11, 16))


def _fire_bar(course: Course, column: int, row: int) -> None:
    course.put(column, (row, Block.USED))
    if course.sometimes(-10, 12):
        course.required_sprite(column, row + STATUS_BAR_ROWS, Sprite.LONG_FIRE_BAR)
        return
    slow = Sprite.FIRE_BAR, Sprite.REVERSE_FIRE_BAR, Sprite.REVERSE_FIRE_BAR
    fast = Sprite.FAST_FIRE_BAR, Sprite.FAST_REVERSE_FIRE_BAR
    sprite = course.dice.pick(fast if course.sometimes(-10, 35) else slow)
    course.enemy(column, row + STATUS_BAR_ROWS, sprite)


def fire_bars(course: Course) -> None:
    """Bars that turn on the floor, on the ceiling, or on posts."""
    dice = course.dice
    count = course.scaled(1, 4)
    spacing = course.scaled(10, 5)
    top, floor = terrain = dice.pick(_HALLS + _TUNNELS)
    x = room(course, terrain, count * spacing + 3)
    for column in range(x + 3, course.x - 2, spacing):
        row = dice.pick((floor, max(top - 1, floor - 5), floor - dice.between(1, 4)))
        if floor - top <= 4:
            row = dice.pick((floor, top - 1))
        elif floor - 2 <= row < floor - 1:
            course.pillar(column, row + 1, floor)
        elif top < row < floor - 2 and dice.chance(60):
            course.pillar(column, top, row)
        _fire_bar(course, column, row)


def corridor(course: Course) -> None:
    """A plain stretch of castle, at times with a prize or an enemy."""
    dice = course.dice
    width = course.dice.between(4, 12)
    top, floor = terrain = dice.pick(_HALLS + _TUNNELS)
    x = room(course, terrain, width)
    if floor - top > 5 and dice.chance(50):
        prize = dice.pick((Block.POWER_UP, Block.POWER_UP, Block.HIDDEN_COIN))
        course.put(x + width // 2, (floor - 4, prize))
    if width > 6 and course.sometimes(0, 35):
        walker(course, x + width - 1, floor)


def plumbing(course: Course) -> None:
    """Pipes in a castle."""
    room(course, codes.CAVE, course.dice.between(3, 5))
    pipes(course)


def lava_pits(course: Course, podoboos: bool = True) -> None:
    """Up to three pits. A podoboo is the ball of fire that leaps out of one."""
    dice = course.dice
    top, floor = bank = dice.pick([*_HALLS, (4, 8)])
    room(course, bank, dice.between(3, 5))
    for _ in range(course.scaled(1, 3)):
        width = course.scaled(2, 3 if floor - top < 6 else 5)
        if floor == GROUND and dice.chance(50):
            course.across(course.x, codes.HOLE, width)
        elif floor == GROUND:
            course.set_terrain(codes.CHASM)
        else:
            course.set_terrain((top, GROUND))
            course.across(course.x, codes.POOL, width)
        if podoboos and course.sometimes(20, 80):
            course.enemy(course.x + width // 2, GROUND, Sprite.PODOBOO)
        course.x += width
        course.set_terrain(bank)
        course.stand(floor, course.scaled(5, 2))
    course.x += 1


def hot_stones(course: Course) -> None:
    """Footholds over lava, with fire bars on them and podoboos between."""
    for _ in range(course.dice.between(1, 4)):
        row = next_row(course, 6, 9)
        width = course.scaled(5, 2)
        edge = course.x
        leap(course, row)
        if course.x - edge > 1 and course.sometimes(15, 60):
            course.enemy((edge + course.x) // 2, GROUND, Sprite.PODOBOO)
        course.across(course.x, (row, Block.STONES), width)
        if width > 2 and course.sometimes(15, 50):
            _fire_bar(course, course.x + width // 2, row)
            if course.dice.chance(40):
                course.put(course.x + width // 2, (row - 4, Block.POWER_UP))
        course.stand(row, width)


def two_storeys(course: Course) -> None:
    """A hall with a shelf of stone along it. Both storeys lead on."""
    width = course.dice.between(8, 16)
    x = room(course, course.dice.pick((codes.CAVE, (3, GROUND))), width + 7) + 4
    course.across(x, (LOW_BLOCKS, Block.STONES), width)
    for column in range(x + 2, x + width, course.scaled(12, 5)):
        _fire_bar(course, column, course.dice.pick((LOW_BLOCKS, LOW_BLOCKS, GROUND)))


def over_lava(crossing: Piece) -> Piece:
    """Return a piece that puts `crossing` over lava, after a stretch of firm floor."""

    def piece(course: Course) -> None:
        room(course, course.dice.pick(_HALLS), course.dice.between(3, 5))
        chasm(crossing)(course)

    return piece


def bowser(course: Course, bridge: int) -> None:
    """The end of a castle: Bowser's bridge, from column `bridge`, and the axe.

    The game takes the bridge down at a fixed place, so it must start on an even page.
    """
    dice = course.dice
    course.enemy(max(course.x, bridge - dice.between(16, 30)), 0, Sprite.FLAMES)
    course.attempt(lambda course: lava_pits(course, podoboos=False), bridge - 8)
    while course.x < bridge - 16:
        room(course, dice.pick(_HALLS + _TUNNELS[1:]), dice.between(3, 6))
    room(course, dice.pick(((3, 8), (3, 8), (1, 8), (4, 8))), 0)
    course.x = bridge
    course.set_terrain(codes.CHASM)
    course.put(bridge, codes.DRAWBRIDGE, width=_DRAWBRIDGE_WIDTH)
    course.required_sprite(bridge + 7, _DRAWBRIDGE_ROW, Sprite.BOWSER)
    if course.sometimes(0, 70):
        course.enemy(bridge + dice.between(2, 5), GROUND, Sprite.PODOBOO)
    if course.sometimes(90, 40):
        course.enemy(bridge + 10, 4 + STATUS_BAR_ROWS, Sprite.SWAYING_LIFT)
    elif dice.chance(50):
        course.across(bridge + dice.between(1, 4), (4, Block.BRICKS), dice.between(3, 6))
    course.goal = course.x = bridge + _DRAWBRIDGE_WIDTH
    course.put(course.goal - 1, codes.CHAIN)
    course.put(course.goal, codes.AXE)
    for terrain, width in (((1, 7), 1), ((4, 7), 2), (codes.CAVE, 5)):
        course.set_terrain(terrain)
        course.x += width
    course.signal(course.x, codes.SCROLL_STOP)
    course.enemy(course.x + 4, 0, Sprite.TOAD)
