"""Where Super Mario Bros. keeps its state, and what the values mean.

The batch compiles these functions too. They multiply by 256 where plain Python would shift left,
because a compiled shift of a byte can overflow. A position is a page of 256 pixels and an offset.
"""

from typing import Any

# Mario.
PLAYER_STATE = 0x000E
PLAYER_FOOTING = 0x001D  # 0 on the ground
PLAYER_SPEED = 0x0057
PLAYER_PAGE = 0x006D
PLAYER_X = 0x0086
FALL_SPEED = 0x009F
PLAYER_SCREEN_ROW = 0x00B5  # the vertical page: 0 above the screen, 1 on it, 2 below
PLAYER_Y = 0x00CE
SWIMMING = 0x0704
IS_SMALL = 0x0754
POWER_UP = 0x0756  # 0 small, 1 big, 2 with fire

# Enemies, lifts and the flag. Each table has a byte for each of six slots.
OBJECT_IN_USE = 0x000F
OBJECT_KIND = 0x0016
OBJECT_PAGE = 0x006E
OBJECT_X = 0x0087

# The place in the game.
MAZE_CHECKS_PASSED = 0x06D9
MAZE_CHECKS_MET = 0x06DA
CAMERA_PAGE = 0x071A
CAMERA_X = 0x071C
IN_CLOUDS = 0x0743
AREA_TYPE = 0x074E
AREA_INDEX = 0x074F
STAGE = 0x075C  # these three count from 0
WORLD = 0x075F
AREA = 0x0760

# The game as a whole.
FRAME_COUNTER = 0x0009
BUTTONS = 0x06FC
CLOCK_EXPIRED = 0x0759
SPARE_LIVES = 0x075A
COINS = 0x075E
MODE = 0x0770
MODE_TASK = 0x0772
SCREEN_TIMER = 0x07A0
RANDOM_BYTES = slice(0x07A7, 0x07AE)
SCORE_DIGITS = slice(0x07DD, 0x07E3)
CLOCK_DIGITS = slice(0x07F8, 0x07FB)

SIZE = 0x0800
_AREA_TYPES = 4
_AREAS_OF_A_TYPE = 32
AREAS = _AREA_TYPES * _AREAS_OF_A_TYPE

# Bits of BUTTONS.
A_BUTTON = 0x80
B_BUTTON = 0x40

# Values of MODE.
TITLE = 0
PLAYING = 1
CASTLE_WON = 2

RUNNING = 3  # the MODE_TASK at which the menu or the stage is live

# Values of PLAYER_STATE. Below IN_CONTROL the game is moving Mario: vines, pipes, entrances.
ON_FLAGPOLE = 4
WALKING_TO_CASTLE = 5
LOSING_LIFE = 6
IN_CONTROL = 8
DYING = 11


def signed(byte: int) -> int:
    return ((byte + 128) & 255) - 128


def signed_word(high: int, low: int) -> int:
    """Signed, because a maze loop can put Mario just left of 0."""
    return ((high * 256 + low) ^ 0x8000) - 0x8000


def player_x(ram: memoryview) -> int:
    return signed_word(ram[PLAYER_PAGE], ram[PLAYER_X])


def player_y(ram: memoryview) -> int:
    """Return the screen row of the top of a tall Mario."""
    return signed_word(ram[PLAYER_SCREEN_ROW], ram[PLAYER_Y]) - 256


def player_speed(ram: memoryview) -> int:
    """Return the speed to the left or right, in sixteenths of a pixel a frame."""
    return min(ram[PLAYER_SPEED], 256 - ram[PLAYER_SPEED])


def on_ground(ram: memoryview) -> bool:
    return ram[PLAYER_FOOTING] == 0


def camera_x(ram: memoryview) -> int:
    return signed_word(ram[CAMERA_PAGE], ram[CAMERA_X])


def stage(ram: memoryview) -> tuple[int, int]:
    """Return the world and the stage as the screen shows them, from 1."""
    return ram[WORLD] + 1, ram[STAGE] + 1


def area(ram: memoryview) -> int:
    """Return a number for the map that Mario is in. Each has its own x axis."""
    return (ram[AREA_TYPE] * _AREAS_OF_A_TYPE + ram[AREA_INDEX]) % AREAS


def in_control(ram: memoryview) -> bool:
    """Whether a stage is being played, as opposed to a cutscene or a menu."""
    return ram[PLAYER_STATE] >= IN_CONTROL and ram[MODE] == PLAYING and ram[MODE_TASK] == RUNNING


def at_goal(ram: memoryview) -> bool:
    """Whether Mario has taken the flag or the axe. The game can skip his slide down the pole."""
    return ON_FLAGPOLE <= ram[PLAYER_STATE] <= WALKING_TO_CASTLE or ram[MODE] == CASTLE_WON


def is_dying(ram: memoryview) -> bool:
    state = ram[PLAYER_STATE]
    if state == IN_CONTROL:
        # Falling off the screen is the way back down from a bonus area in the clouds.
        return 1 < ram[PLAYER_SCREEN_ROW] < 0x80 and not ram[IN_CLOUDS]
    return state in (DYING, LOSING_LIFE)


def _decimal(digits: Any) -> Any:
    number = 0
    for digit in digits:
        number = 10 * number + digit
    return number


def status(ram: Any) -> dict[str, Any]:
    """Return the facts that `info` takes from RAM. For B games, `ram` is int32 [2048, B]."""
    return {
        "y": player_y(ram),
        "coins": ram[COINS],
        "score": 10 * _decimal(ram[SCORE_DIGITS]),  # the last 0 on the screen is only painted
        "time": _decimal(ram[CLOCK_DIGITS]),
        "power_up": ram[POWER_UP],
    }
