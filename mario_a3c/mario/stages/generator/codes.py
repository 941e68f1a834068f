"""The vocabulary of the game's level format. Rows count down from 0, under the status bar."""

from enum import IntEnum

PAGE = 16  # columns
GROUND = 11  # the floor's upper row
BOTTOM = 12
HIGHEST_JUMP = 4  # rows, from a standstill
LOW_BLOCKS = 7  # one jump above the ground
HIGH_BLOCKS = 3  # two jumps


class Kind(IntEnum):
    """An area's colours, music and physics."""

    WATER = 0
    OVERWORLD = 1
    UNDERGROUND = 2
    CASTLE = 3


class Entrance(IntEnum):
    """How Mario comes into an area."""

    SINKING = 0
    FALLING = 1
    STANDING = 2
    ON_STEPS = 3


class Backdrop(IntEnum):
    """The first four fill the background, and the rest choose a palette."""

    PLAIN = 0
    UNDER_WATER = 1
    WALL = 2
    OVER_WATER = 3  # lava, in a castle's colours
    NIGHT = 4
    SNOW = 5
    SNOWY_NIGHT = 6
    GRAY_NIGHT = 7


class Scenery(IntEnum):
    NONE = 0
    CLOUDS = 1
    HILLS = 2
    FENCES = 3


class Style(IntEnum):
    """What Block.STYLED draws. An area has only one."""

    TREES = 0
    MUSHROOMS = 1
    CANNONS = 2


class Block(IntEnum):
    """Objects at any row. From STYLED on, add the length less one."""

    POWER_UP = 0x00
    COIN = 0x01
    HIDDEN_COIN = 0x02
    POWER_UP_BRICK = 0x04
    STAR_BRICK = 0x06
    COINS_BRICK = 0x07
    WATER_EXIT = 0x09
    USED = 0x0A
    SPRING = 0x0B
    STYLED = 0x10
    BRICKS = 0x20
    STONES = 0x30
    COINS = 0x40
    BRICK_COLUMN = 0x50  # coral, under water
    STONE_COLUMN = 0x60
    PIPE = 0x70


# Objects whose height is fixed use rows 12 to 15 to say what they are. These are (row, code).
HOLE = (12, 0x00)
PULLEYS = (12, 0x10)
POOL = (12, 0x50)
BRIDGES = {7: (12, 0x20), 8: (12, 0x30), 10: (12, 0x40)}  # by the row of the deck
COIN_BLOCKS = {HIGH_BLOCKS: (12, 0x60), LOW_BLOCKS: (12, 0x70)}
FLAGPOLE = (13, 0x41)
AXE = (13, 0x42)
CHAIN = (13, 0x43)
DRAWBRIDGE = (13, 0x44)
SCROLL_STOP = (13, 0x47)
LEAPING_FISH = (13, 0x48)
BULLETS_OR_FISH = (13, 0x49)
CALM = (13, 0x4A)
NEW_TERRAIN = (14, 0x00)
NEW_BACKDROP = (14, 0x40)
LIFT_CABLE = (15, 0x00)
BALANCE_ROPE = (15, 0x10)
STAIRS = (15, 0x30)
EXIT_PIPE = (15, 0x40)
TALL_FORT = (15, 0x20)
SMALL_FORT = (15, 0x26)

# A terrain is the first open row under its ceiling, and the top row of its floor.
Terrain = tuple[int, int]
NO_FLOOR = BOTTOM + 1
SKY = (0, NO_FLOOR)
FIELD = (0, GROUND)
CAVE = (1, GROUND)
CHASM = (1, NO_FLOOR)
ROCK = (0, 0)
TERRAINS: dict[Terrain, int] = {
    SKY: 0,
    FIELD: 1,
    CAVE: 2,
    (3, GROUND): 3,
    (4, GROUND): 4,
    (8, GROUND): 5,
    (1, 8): 6,
    (3, 8): 7,
    (4, 8): 8,
    (1, 7): 9,
    CHASM: 10,
    (4, 7): 11,
    ROCK: 15,
}


class Sprite(IntEnum):
    """Enemies and lifts. A walker's row is the one it stands on."""

    GREEN_KOOPA = 0x00
    BEETLE = 0x02
    RED_KOOPA = 0x03
    HAMMER_BROTHER = 0x05
    GOOMBA = 0x06
    BLOOPER = 0x07
    SLOW_FISH = 0x0A
    FAST_FISH = 0x0B
    PODOBOO = 0x0C
    PLANT = 0x0D  # a pipe brings its own
    HOPPING_KOOPA = 0x0E
    RISING_KOOPA = 0x0F
    GLIDING_KOOPA = 0x10
    LAKITU = 0x11
    FLAMES = 0x15
    FIRE_BAR = 0x1B
    FAST_FIRE_BAR = 0x1C
    REVERSE_FIRE_BAR = 0x1D
    FAST_REVERSE_FIRE_BAR = 0x1E
    LONG_FIRE_BAR = 0x1F
    BALANCE_LIFT = 0x24
    BOBBING_LIFT = 0x25
    UP_LIFT = 0x26
    DOWN_LIFT = 0x27
    SWAYING_LIFT = 0x28
    FALLING_LIFT = 0x29
    SMALL_UP_LIFTS = 0x2B
    SMALL_DOWN_LIFTS = 0x2C
    BOWSER = 0x2D
    SPRING = 0x32  # Block.SPRING brings its own
    TOAD = 0x35
    TWO_GOOMBAS = 0x37
    THREE_GOOMBAS = 0x38
    TWO_KOOPAS = 0x3B
    THREE_KOOPAS = 0x3C


# Lifts and fire bars count their rows from the top of the screen.
STATUS_BAR_ROWS = 2
