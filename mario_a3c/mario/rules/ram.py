"""Where Super Mario Bros. keeps its state, and what the values mean.

The batch compiles these functions too. So they widen a byte by arithmetic, never by a shift.
"""

from typing import Any

FRAME_COUNTER = 0x0009
PLAYER_STATE = 0x000E
PLAYER_FOOTING = 0x001D  # 0 on the ground
PLAYER_SPEED, FALL_SPEED = 0x0057, 0x009F
PLAYER_PAGE, PLAYER_X = 0x006D, 0x0086
PLAYER_SCREEN_ROW, PLAYER_Y = 0x00B5, 0x00CE  # row 1 is the visible screen
MAZE_CHECKS_PASSED, MAZE_CHECKS_MET = 0x06D9, 0x06DA
BUTTONS, A_BUTTON, B_BUTTON = 0x06FC, 0x80, 0x40
SWIMMING = 0x0704
CAMERA_PAGE, CAMERA_X = 0x071A, 0x071C
IN_CLOUDS = 0x0743
AREA_TYPE, AREA_INDEX = 0x074E, 0x074F
IS_SMALL = 0x0754
POWER_UP = 0x0756  # 0 small, 1 big, 2 with fire
CLOCK_EXPIRED = 0x0759
SPARE_LIVES = 0x075A
COINS = 0x075E
STAGE, WORLD, AREA = 0x075C, 0x075F, 0x0760  # each counted from 0
MODE, MODE_TASK = 0x0770, 0x0772
SCREEN_TIMER = 0x07A0
RANDOM_BYTES = slice(0x07A7, 0x07AE)
SCORE_DIGITS, CLOCK_DIGITS = slice(0x07DD, 0x07E3), slice(0x07F8, 0x07FB)

SIZE = 0x0800
_AREA_TYPES, _AREAS_OF_A_TYPE = 4, 32
AREAS = _AREA_TYPES * _AREAS_OF_A_TYPE

# Values of MODE, and the MODE_TASK at which the menu or the game is live.
TITLE, PLAYING, CASTLE_WON = 0, 1, 2
RUNNING = 3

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
    return ram[WORLD] + 1, ram[STAGE] + 1


def area(ram: memoryview) -> int:
    """Return a number for the map that Mario is in. Each has its own x axis."""
    return (ram[AREA_TYPE] * _AREAS_OF_A_TYPE + ram[AREA_INDEX]) % AREAS


def in_control(ram: memoryview) -> bool:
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
    """`ram` may also be wide integers with a column for each of several games."""
    return {
        "y": player_y(ram),
        "coins": ram[COINS],
        "score": 10 * _decimal(ram[SCORE_DIGITS]),  # the last 0 on the screen is only painted
        "time": _decimal(ram[CLOCK_DIGITS]),
        "power_up": ram[POWER_UP],
    }
