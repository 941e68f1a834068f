"""Paints what moves, from the game's tables of objects.

The sprites in RAM would not do: a frame often ends just after the game has wiped them.
"""

import numpy as np

from mario_a3c.mario.rules.jitable import ram
from mario_a3c.mario.views import tiles
from mario_a3c.mario.views.tiles import CELL, DEADLY, STOMPABLE
from mario_a3c.nes.state import inlined, int64, kernel

# Each table has a byte for each slot.
_SLOTS, _IN_USE, _KIND, _STATE, _HEADING, _BOX = 6, 0x0F, 0x16, 0x1E, 0x46, 0x049A
_PAGE, _X, _SCREEN_ROW, _Y, _FIRE_BAR_ANGLE = 0x6E, 0x87, 0xB6, 0xCF, 0xA0
# Hammers share their tables with the coins that jump out of blocks.
_HAMMER_SLOTS, _HAMMER_STATE, _IS_HAMMER = 9, 0x2A, 0x80
_HAMMER_PAGE, _HAMMER_X, _HAMMER_SCREEN_ROW, _HAMMER_Y = 0x7A, 0x93, 0xC2, 0xDB

_SECOND_HALF = 0x80  # in _IN_USE: the slot only holds more of Bowser or of a long fire bar
_DEFEATED, _SLIDING, _POSTURE, _FIRST_FLAT_POSTURE = 0x20, 0x80, 0x07, 2  # in _STATE
_RIGHT, _WATER = 1, 0

_KOOPAS, _BEETLE, _HAMMER_BROTHER, _GOOMBA, _SQUID = (0, 1, 3, 4), 0x02, 0x05, 0x06, 0x07
_BULLETS, _WINGED_KOOPAS, _FISH = (0x08, 0x33), (0x09, 0x0E, 0x0F, 0x10), (0x0A, 0x0B, 0x14)
_PLANT, _PODOBOO, _LAKITU, _SPINY, _FLAME = 0x0D, 0x0C, 0x11, 0x12, 0x15
_FIRST_FIRE_BAR, _FIRST_LONG_FIRE_BAR, _LAST_FIRE_BAR = 0x1B, 0x1F, 0x22
_FIRST_LIFT, _FIRST_LIFT_PAIR, _LAST_LIFT = 0x24, 0x2B, 0x2C
_BOWSER, _POWER_UP = 0x2D, 0x2E

_SHORT_BAR, _LONG_BAR, _BALL, _ANGLES = 6, 12, 8, 32
_GLOW = 2  # pixels round a ball; a bar between two rows of cells would otherwise look stompable
_SINES = np.rint(256 * np.sin(np.arange(_ANGLES) * 2 * np.pi / _ANGLES)).astype(np.int64)
_SMALL_LIFT_BOX, _MIDDLE_LIFT_BOX = 4, 5
_SIDE, _TALL = 16, 24  # pixels. An enemy's y is the top of a tall one.


def _bodies() -> np.ndarray:
    """Return, by kind, the value, the top below the object's y, the width and the height."""
    short, tall = (_TALL - _SIDE, _SIDE, _SIDE), (0, _SIDE, _TALL)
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
    left, top = (x + CELL // 2) // CELL, (y + CELL // 2) // CELL
    for row in range(max(top, 0), min(top + height // CELL, tiles.ROWS)):
        for column in range(max(left, 0), min(left + width // CELL, tiles.COLUMNS)):
            grid[row, column, tiles.TERRAIN] = max(int64(grid[row, column, tiles.TERRAIN]), value)


@inlined
def _paint_fire_bar(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    angle = int64(memory[_FIRE_BAR_ANGLE + slot])  # clockwise from straight up
    side = int64(_BALL + 2 * _GLOW)
    sine, cosine = _SINES[angle % _ANGLES], _SINES[(angle + _ANGLES // 4) % _ANGLES]
    for ball in range(_LONG_BAR if memory[_KIND + slot] >= _FIRST_LONG_FIRE_BAR else _SHORT_BAR):
        right, up = (ball * _BALL * sine + 128) >> 8, (ball * _BALL * cosine + 128) >> 8
        _cover(grid, x + right - _GLOW, y - up - _GLOW, side, side, int64(DEADLY))


@inlined
def _paint_lift(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    box = memory[_BOX + slot]
    width = CELL * (3 if box == _SMALL_LIFT_BOX else 4 if box == _MIDDLE_LIFT_BOX else 6)
    _place(grid, x, y, width, int64(CELL), int64(tiles.LIFT))
    _cover(grid, x, y, width, int64(CELL), int64(tiles.LIFT_TRACE))


@inlined
def _paint_enemy(memory: memoryview, grid: np.ndarray, slot: int, x: int, y: int) -> None:
    kind, state = int64(memory[_KIND + slot]), int64(memory[_STATE + slot])
    value, top = _BODIES[kind, 0], _BODIES[kind, 1]
    width, height = _BODIES[kind, 2], _BODIES[kind, 3]
    is_flat = state & _POSTURE >= _FIRST_FLAT_POSTURE
    if state & _DEFEATED or (kind == _GOOMBA and is_flat):
        return
    if kind == _BOWSER:  # the slot is his front half
        value, width, height = DEADLY, 2 * _SIDE, 2 * _SIDE
        x -= _SIDE if memory[_HEADING + slot] == _RIGHT else 0
    elif is_flat and (kind in _KOOPAS or kind == _BEETLE):
        top, height = _TALL - _SIDE, _SIDE
        value = STOMPABLE if state & _SLIDING else tiles.RESTING_SHELL
    if value == STOMPABLE and memory[ram.AREA_TYPE] == _WATER:
        value = DEADLY
    _cover(grid, x, y + top, width, height, value)


@kernel
def paint_objects(memory: memoryview, grid: np.ndarray, left: int, top: int) -> None:
    """`left` and `top` are the window's first cell."""
    side, first_x, first_y = int64(_SIDE), left * CELL, top * CELL + 256  # the screen is row 1
    for slot in range(_SLOTS):
        if not 0 < memory[_IN_USE + slot] < _SECOND_HALF:
            continue
        kind = memory[_KIND + slot]
        x = ram.signed_word(memory[_PAGE + slot], memory[_X + slot]) - first_x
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
            y = (
                ram.signed_word(memory[_HAMMER_SCREEN_ROW + slot], memory[_HAMMER_Y + slot])
                - first_y
            )
            _cover(grid, x, y, side, side, int64(DEADLY))
