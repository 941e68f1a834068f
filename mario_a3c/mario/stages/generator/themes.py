"""The kinds of stage: how each looks, starts and ends, and which pieces it is made of."""

from collections.abc import Callable
from typing import NamedTuple

from mario_a3c.mario.stages.generator import codes, ground, heights, indoors, water
from mario_a3c.mario.stages.generator.codes import (
    GROUND,
    PAGE,
    Backdrop,
    Entrance,
    Kind,
    Scenery,
    Sprite,
    Style,
)
from mario_a3c.mario.stages.generator.course import HARDEST, Course, Piece
from mario_a3c.mario.stages.generator.dice import Dice

# Weights in the easiest and the hardest stages. One below zero keeps a piece out of easy stages.
Pieces = dict[Piece, tuple[int, int]]

_ON_FOOT: Pieces = {
    ground.patrol: (6, 7),
    ground.blocks: (9, 6),
    ground.lone_blocks: (2, 1),
    ground.pipes: (5, 4),
    ground.tall_pipe: (0, 1),
    ground.pit: (4, 6),
    ground.islands: (0, 3),
    ground.guarded_pit: (0, 4),
    ground.pillars: (2, 2),
    ground.stairs: (3, 3),
    heights.chasm(heights.stones): (0, 2),
}
_OVERWORLD: Pieces = {**_ON_FOOT, ground.pond: (1, 1), ground.hammer_brothers: (-1, 3)}
# These need a sprite slot, which Lakitu's spinies or a cannon's bullets might hold.
_OVERWORLD_MACHINES: Pieces = {
    ground.springboard: (1, 2),
    heights.chasm(heights.swaying_lifts): (0, 1),
    heights.chasm(heights.falling_lifts): (0, 1),
}
_UNDERGROUND: Pieces = {
    **_ON_FOOT,
    indoors.tunnel: (5, 5),
    indoors.overhang: (5, 5),
    indoors.shafts: (4, 8),
}
_TREETOPS: Pieces = {
    heights.ledge: (14, 10),
    heights.then_ledge(heights.swaying_lifts): (2, 4),
    heights.then_ledge(heights.bobbing_lift): (2, 3),
    heights.then_ledge(heights.balance_lifts): (0, 4),
    heights.then_ledge(heights.falling_lifts): (0, 3),
}
_BRIDGES: Pieces = {heights.bridge: (8, 6), heights.planks: (1, 4), heights.ledge: (2, 2)}
_WATER: Pieces = {
    water.open_water: (3, 3),
    water.coral: (4, 3),
    water.shelf: (3, 3),
    water.narrows: (3, 5),
    water.trench: (2, 5),
}
_CASTLE: Pieces = {
    indoors.corridor: (5, 2),
    indoors.fire_bars: (5, 6),
    indoors.lava_pits: (4, 5),
    indoors.two_storeys: (1, 2),
    indoors.plumbing: (-1, 1),
    indoors.over_lava(indoors.hot_stones): (3, 6),
    indoors.shafts: (2, 3),
    indoors.over_lava(heights.swaying_lifts): (0, 1),
    indoors.over_lava(heights.falling_lifts): (-1, 1),
}
# How common each is, outdoors.
_PALETTES = {
    Backdrop.PLAIN: 11,
    Backdrop.NIGHT: 4,
    Backdrop.SNOW: 2,
    Backdrop.SNOWY_NIGHT: 2,
    Backdrop.GRAY_NIGHT: 1,
}
# Weights in the easiest and the hardest stages.
_WALKERS = {
    Sprite.GOOMBA: (10, 4),
    Sprite.GREEN_KOOPA: (4, 4),
    Sprite.RED_KOOPA: (1, 2),
    Sprite.HOPPING_KOOPA: (0, 5),
    Sprite.BEETLE: (0, 3),
}


def _some_walkers(course: Course) -> list[Sprite]:
    """Return five enemies for the stage to draw from. Hard stages get harder ones."""
    weights = {sprite: course.scaled(*weights) for sprite, weights in _WALKERS.items()}
    return [course.dice.weighted(weights) for _ in range(5)]


def _length(course: Course, shortest: int, longest: int) -> int:
    """Choose the column at which the ending starts, and a clock to suit."""
    length = course.dice.between(shortest, course.scaled((shortest + longest) // 2, longest))
    course.clock = 400 if length > 200 else course.dice.pick((300, 400))
    return length


def _start_outdoors(course: Course, scenery: Scenery) -> None:
    course.backdrop = course.dice.weighted(_PALETTES)
    course.scenery = scenery
    course.begin(codes.FIELD)
    if course.dice.chance(85):
        course.put(0, codes.SMALL_FORT if course.stage else codes.TALL_FORT, width=5)
    course.stand(GROUND, course.dice.between(12, 18))


def _overworld(course: Course) -> list[Course]:
    dice = course.dice
    pieces = dict(_OVERWORLD)
    length = _length(course, 110, 300)
    course.enemy_kinds = _some_walkers(course)
    _start_outdoors(course, dice.pick((Scenery.HILLS, Scenery.FENCES) * 3 + (Scenery.CLOUDS,)))
    if course.sometimes(-5, 20):
        pieces[ground.rampart] = (4, 8)
    cannons = course.sometimes(0, 60)
    lakitu = course.sometimes(8, 25)
    if cannons:
        course.style = Style.CANNONS
        pieces[ground.cannons] = (4, 7)
    if lakitu:
        course.fill(pieces, dice.between(20, length // 2))
        course.x += 1
        course.enemy(max(course.x, PAGE + 1), 2, Sprite.LAKITU)
        pieces[ground.patrol] = (1, 1)
    elif not cannons:
        pieces |= _OVERWORLD_MACHINES
    course.fill(pieces, length)
    course.signal(course.x, codes.CALM)
    course.x += 2
    course.finish(ground.flagpole)
    return [course]


def _end_on_the_ground(course: Course) -> list[Course]:
    """End a stage in the air with solid ground and the flag."""
    heights.leap(course, GROUND)
    course.set_terrain(codes.FIELD)
    course.signal(course.x, codes.CALM)
    course.stand(GROUND, course.dice.between(4, 9))
    course.finish(ground.flagpole)
    return [course]


def _remove_the_ground(course: Course, over_water: bool) -> None:
    if over_water:
        course.set_backdrop(course.x - 2, Backdrop.OVER_WATER)
    course.set_terrain(codes.SKY)


def _treetops(course: Course) -> list[Course]:
    dice = course.dice
    length = _length(course, 90, 200)
    course.style = dice.pick((Style.TREES, Style.TREES, Style.MUSHROOMS))
    course.enemy_kinds = [Sprite.RED_KOOPA] * 3 + [Sprite.GOOMBA, dice.pick(_some_walkers(course))]
    _start_outdoors(course, Scenery.CLOUDS)
    if course.sometimes(-15, 45):
        course.signal(2 * PAGE - 8, codes.BULLETS_OR_FISH)
        course.free_slots -= 1
    _remove_the_ground(course, dice.chance(10))
    course.fill(_TREETOPS, length)
    return _end_on_the_ground(course)


def _bridges(course: Course) -> list[Course]:
    dice = course.dice
    length = _length(course, 110, 230)
    course.enemy_kinds = [
        Sprite.GREEN_KOOPA,
        Sprite.RED_KOOPA,
        Sprite.HOPPING_KOOPA,
        Sprite.GLIDING_KOOPA,
    ]
    _start_outdoors(course, Scenery.CLOUDS)
    if dice.chance(60):
        ground.climb(course, dice.between(2, 4), dice.below(2))
    _remove_the_ground(course, dice.chance(35))
    if course.sometimes(70, 100):
        course.signal(course.x + dice.between(8, 16), codes.LEAPING_FISH)
    course.fill(_BRIDGES, length)
    return _end_on_the_ground(course)


def _surface(below: Course) -> Course:
    """Return the area that an exit pipe leads to. Its x goes on from where the pipe was."""
    course = Course(below.dice, below.difficulty, below.world, below.stage)
    course.scenery = course.dice.pick((Scenery.HILLS, Scenery.FENCES))
    course.begin(codes.FIELD, page=below.x // PAGE + 1)
    course.pipe(course.x + 3, 2)  # where the game brings Mario up
    course.x += course.dice.between(5, 8)
    course.finish(ground.flagpole)
    return course


def _underground(course: Course) -> list[Course]:
    course.kind = Kind.UNDERGROUND
    course.entrance = Entrance.FALLING
    course.enemy_kinds = _some_walkers(course)
    course.begin(codes.FIELD)
    course.pillar(0, 0, of=codes.Block.BRICK_COLUMN)
    course.x = 6
    course.set_terrain(codes.CAVE)
    course.stand(GROUND, course.dice.between(4, 10))
    course.fill(_UNDERGROUND, _length(course, 100, 220))
    course.finish(indoors.exit_pipe)
    return [course, _surface(course)]


def _water(course: Course) -> list[Course]:
    dice = course.dice
    length = _length(course, 70, 190)
    course.kind = Kind.WATER
    course.entrance = Entrance.SINKING
    course.backdrop = Backdrop.UNDER_WATER
    course.clock = 400
    course.enemy_kinds = [Sprite.BLOOPER, Sprite.BLOOPER, Sprite.SLOW_FISH, Sprite.FAST_FISH]
    course.begin(codes.FIELD)
    course.x = dice.between(9, 14)
    course.fill(_WATER, dice.between(24, length // 2))
    if course.sometimes(60, 100):
        course.signal(course.x - 2, codes.BULLETS_OR_FISH)
    course.fill(_WATER, length)
    course.finish(water.water_exit)
    return [course, _surface(course)]


def _castle(course: Course) -> list[Course]:
    course.kind = Kind.CASTLE
    course.entrance = Entrance.ON_STEPS
    course.backdrop = Backdrop.OVER_WATER
    course.enemy_kinds = _some_walkers(course)
    bridge = _length(course, 112, 230) // (2 * PAGE) * 2 * PAGE
    course.begin((3, 8))
    indoors.castle_steps(course)
    course.fill(_CASTLE, bridge - indoors.BOWSERS_APPROACH)
    indoors.bowser(course, bridge)
    return [course]


class _Theme(NamedTuple):
    build: Callable[[Course], list[Course]]
    weight: int  # how common it is
    stages: tuple[int, ...]  # the numbers that it may have in its world, from 0


_THEMES = {
    "overworld": _Theme(_overworld, 7, (0, 0, 1)),
    "underground": _Theme(_underground, 2, (1,)),
    "treetops": _Theme(_treetops, 4, (2,)),
    "bridges": _Theme(_bridges, 2, (2,)),
    "water": _Theme(_water, 2, (1,)),
    "castle": _Theme(_castle, 4, (3,)),
}


def compose(dice: Dice) -> tuple[str, list[Course]]:
    """Return a theme's name, and its areas in the order that Mario enters them."""
    name = dice.weighted({name: theme.weight for name, theme in _THEMES.items()})
    theme = _THEMES[name]
    difficulty = dice.between(0, HARDEST)
    # The game itself gets harder with the world: narrow lifts, more fish, Bowser's hammers.
    world = min(max(difficulty * 8 // HARDEST + dice.between(-1, 1), 0), 7)
    stage = dice.pick(theme.stages)
    return name, theme.build(Course(dice, difficulty, world, stage))
