"""Paints what moves, from the game's tables of objects.

The sprites in RAM would not do: a frame often ends just after the game has wiped them.
"""

import numpy as np

from mario_a3c.mario.rules.jitable import ram
from mario_a3c.mario.views import tiles
from mario_a3c.mario.views.tiles import CELL, DEADLY, STOMPABLE
from mario_a3c.nes.state import inlined, int64, kernel

# More of the object tables in RAM. Each has a byte for each slot.
_SLOTS = 6
_STATE = 0x001E
_HEADING = 0x0046
_FIRE_BAR_ANGLE = 0x00A0
_SCREEN_ROW = 0x00B6
_Y = 0x00CF
_BOX = 0x049A

# Hammers share their tables with the coins that jump out of blocks.
_HAMMER_SLOTS = 9
_HAMMER_STATE = 0x002A
_HAMMER_PAGE = 0x007A
_HAMMER_X = 0x0093
_HAMMER_SCREEN_ROW = 0x00C2
_HAMMER_Y = 0x00DB
_IS_HAMMER = 0x80  # a bit of _HAMMER_STATE

_SECOND_HALF = 0x80  # in OBJECT_IN_USE: the slot only holds more of Bowser or of a long fire bar
_RIGHT = 1  # a _HEADING
_WATER = 0  # an AREA_TYPE

# Bits of _STATE.
_DEFEATED = 0x20
_SLIDING = 0x80
_POSTURE = 0x07
_FIRST_FLAT_POSTURE = 2

# Values of _BOX.
_SMALL_LIFT_BOX = 4
_MIDDLE_LIFT_BOX = 5

# Values of OBJECT_KIND.
_KOOPAS = (0, 1, 3, 4)
_BEETLE = 0x02
_HAMMER_BROTHER = 0x05
_GOOMBA = 0x06
_SQUID = 0x07
_BULLETS = (0x08, 0x33)
_WINGED_KOOPAS = (0x09, 0x0E, 0x0F, 0x10)
_FISH = (0x0A, 0x0B, 0x14)
_PLANT = 0x0D
_PODOBOO = 0x0C
_LAKITU = 0x11
_SPINY = 0x12
_FLAME = 0x15
_FIRST_FIRE_BAR = 0x1B
_FIRST_LONG_FIRE_BAR = 0x1F
_LAST_FIRE_BAR = 0x22
_FIRST_LIFT = 0x24
_FIRST_LIFT_PAIR = 0x2B
_LAST_LIFT = 0x2C
_BOWSER = 0x2D
_POWER_UP = 0x2E

# Fire bars.
_SHORT_BAR = 6  # balls
_LONG_BAR = 12
_BALL = 8  # pixels
_GLOW = 2  # pixels round a ball; a bar between two rows of cells would otherwise look stompable
_ANGLES = 32
_SINES = np.rint(256 * np.sin(np.arange(_ANGLES) * 2 * np.pi / _ANGLES)).astype(np.int64)

# An enemy's size in pixels. Its y is always the top of a tall one.
_SIDE = 16
_TALL = 24


def _bodies() -> np.ndarray:
    """Return, by kind, the value, the top below the object's y, the width and the height."""
    short = (_TALL - _SIDE, _SIDE, _SIDE)
    tall = (0, _SIDE, _TALL)
    bodies = np.zeros((256, 4), np.int64)
    bodies[[*_KOOPAS, *_WINGED_KOOPAS, _HAMMER_BROTHER, _LAKITU, _SQUID]] = STOMPABLE, *tall
    bodies[[*_BULLETS, *_FISH, _BEETLE, _GOOMBA]] = STOMPABLE, *short
    bodies[_PLANT] = DEADLY, *tall
    bodies[[_PODOBOO, _SPINY]] = DEADLY, *short
    bodies[_FLAME] = DEADLY, 0, 3 * CELL, CELL
    return bodies


_BODIES = _bodies()


@kernel
def _cover(grid: np.ndarray, x: int, y: int, width: int, height: int, value: int) -> None:
    """Paint a hazard. A cell gets the share of the value that is covered, so small moves show."""
    for row in range(max(y // CELL, 0), min((y + height - 1) // CELL + 1, tiles.ROWS)):
        down = min(y + height, (row + 1) * CELL) - max(y, row * CELL)
        for column in range(max(x // CELL, 0), min((x + width - 1) // CELL + 1, tiles.COLUMNS)):
            across = min(x + width, (column + 1) * CELL) - max(x, column * CELL)
            before = int64(grid[row, column, tiles.HAZARDS])
            together = min(value, before + value * down * across // CELL**2)
            grid[row, column, tiles.HAZARDS] = max(before, together)


@kernel
def _place(grid: np.ndarray, x: int, y: int, width: int, height: int, value: int) -> None:
    """Paint terrain into the nearest cells, except over what is more solid."""
    left = (x + CELL // 2) // CELL
    top = (y + CELL // 2) // CELL
    for row in range(max(top, 0), min(top + height // CELL, tiles.ROWS)):
        for column in range(max(left, 0), min(left + width // CELL, tiles.COLUMNS)):
            grid[row, column, tiles.TERRAIN] = max(int64(grid[row, column, tiles.TERRAIN]), value)


@inlined
def _paint_fire_bar(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    angle = int64(memory[_FIRE_BAR_ANGLE + slot])  # clockwise from straight up
    side = int64(_BALL + 2 * _GLOW)
    sine = _SINES[angle % _ANGLES]
    cosine = _SINES[(angle + _ANGLES // 4) % _ANGLES]
    is_long = memory[ram.OBJECT_KIND + slot] >= _FIRST_LONG_FIRE_BAR
    for ball in range(_LONG_BAR if is_long else _SHORT_BAR):
        right = (ball * _BALL * sine + 128) >> 8
        up = (ball * _BALL * cosine + 128) >> 8
        _cover(grid, x + right - _GLOW, y - up - _GLOW, side, side, int64(DEADLY))


@inlined
def _paint_lift(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    box = memory[_BOX + slot]
    if box == _SMALL_LIFT_BOX:
        width = 3 * CELL
    elif box == _MIDDLE_LIFT_BOX:
        width = 4 * CELL
    else:
        width = 6 * CELL
    _place(grid, x, y, width, int64(CELL), int64(tiles.LIFT))
    _cover(grid, x, y, width, int64(CELL), int64(tiles.LIFT_TRACE))


@inlined
def _paint_enemy(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    kind = int64(memory[ram.OBJECT_KIND + slot])
    state = int64(memory[_STATE + slot])
    value = _BODIES[kind, 0]
    top = _BODIES[kind, 1]
    width = _BODIES[kind, 2]
    height = _BODIES[kind, 3]
    is_flat = state & _POSTURE >= _FIRST_FLAT_POSTURE
    if state & _DEFEATED or (kind == _GOOMBA and is_flat):
        return
    if kind == _BOWSER:  # the slot is his front half
        value = DEADLY
        width = 2 * _SIDE
        height = 2 * _SIDE
        x -= _SIDE if memory[_HEADING + slot] == _RIGHT else 0
    elif is_flat and (kind in _KOOPAS or kind == _BEETLE):
        top = _TALL - _SIDE
        height = _SIDE
        value = STOMPABLE if state & _SLIDING else tiles.RESTING_SHELL
    if value == STOMPABLE and memory[ram.AREA_TYPE] == _WATER:
        value = DEADLY
    _cover(grid, x, y + top, width, height, value)


@kernel
def paint_objects(memory: memoryview, grid: np.ndarray, left: int, top: int) -> None:
    """`left` and `top` are the window's first cell."""
    side = int64(_SIDE)
    first_x = left * CELL
    first_y = top * CELL + 256  # the visible screen is the second vertical page
    for slot in range(_SLOTS):
        if not 0 < memory[ram.OBJECT_IN_USE + slot] < _SECOND_HALF:
            continue
        kind = memory[ram.OBJECT_KIND + slot]
        x = ram.signed_word(memory[ram.OBJECT_PAGE + slot], memory[ram.OBJECT_X + slot]) - first_x
        y = ram.signed_word(memory[_SCREEN_ROW + slot], memory[_Y + slot]) - first_y
        if _FIRST_FIRE_BAR <= kind <= _LAST_FIRE_BAR:
            _paint_fire_bar(memory, grid, slot, x, y)
        elif _FIRST_LIFT <= kind <= _LAST_LIFT:
            # A lift wraps round the screen, and the small ones come in pairs, half a screen apart.
            for apart in range(0, 256, 128 if kind >= _FIRST_LIFT_PAIR else 256):
                _paint_lift(memory, grid, slot, x, (memory[_Y + slot] + apart) % 256 - top * CELL)
        elif kind == _POWER_UP:
            _place(grid, x, y + _TALL - _SIDE, side, side, int64(tiles.POWER_UP))
        else:
            _paint_enemy(memory, grid, slot, x, y)
    for slot in range(_HAMMER_SLOTS):
        if memory[_HAMMER_STATE + slot] & _IS_HAMMER:
            x = ram.signed_word(memory[_HAMMER_PAGE + slot], memory[_HAMMER_X + slot]) - first_x
            y = ram.signed_word(memory[_HAMMER_SCREEN_ROW + slot], memory[_HAMMER_Y + slot])
            y -= first_y
            _cover(grid, x, y, side, side, int64(DEADLY))
