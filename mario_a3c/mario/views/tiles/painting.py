"""Paints the whole grid: the window, the earlier hazards, and Mario's own state."""

import numpy as np

from mario_a3c.mario.rules.jitable import ram
from mario_a3c.mario.views import tiles
from mario_a3c.mario.views.tiles import CELL, COLUMNS, EARLIER_HAZARDS, HAZARDS, ROWS
from mario_a3c.mario.views.tiles.objects import paint_objects
from mario_a3c.mario.views.tiles.terrain import paint_terrain
from mario_a3c.nes.state import inlined, int64, kernel

_FACING = 0x0033
_FALL_SPEED_FRACTION = 0x0433
_HURT_TIMER = 0x079E
_STAR_TIMER = 0x079F

_RIGHT = 1  # a value of _FACING
_TALL_MARIO = 32  # pixels
_BAND_ROWS = 2
_STILL = 128  # the shade of a speed of 0
_FULL = 255


@inlined
def _paint_status(memory: memoryview, grid: np.ndarray, x: int, feet: int) -> None:
    """Fill the status plane with horizontal bands, each showing one fact about Mario."""
    run = _STILL + 5 * ram.signed(memory[ram.PLAYER_SPEED]) // 2
    fall_speed = 256 * ram.signed(memory[ram.FALL_SPEED]) + memory[_FALL_SPEED_FRACTION]
    fall = _STILL if ram.on_ground(memory) else _STILL + 20 * fall_speed // 256
    bands = (
        run,  # the speeds get three bands each
        run,
        run,
        fall,
        fall,
        fall,
        _FULL * ram.on_ground(memory),
        _FULL * (memory[ram.SWIMMING] != 0),
        128 * memory[ram.POWER_UP],
        256 - feet,
        36 * (x % CELL),  # where he is within his cell
        36 * (feet % CELL),
        _FULL * (memory[ram.BUTTONS] & ram.A_BUTTON != 0),
        _FULL * (memory[ram.BUTTONS] & ram.B_BUTTON != 0),
        _FULL * (memory[_FACING] == _RIGHT),
        _FULL * (memory[_HURT_TIMER] != 0 or memory[_STAR_TIMER] != 0),
    )
    for row in range(ROWS):
        value = min(max(bands[row // _BAND_ROWS], 0), _FULL)
        for column in range(COLUMNS):
            grid[row, column, tiles.STATUS] = value


@inlined
def _age_hazards(grid: np.ndarray, right: int, down: int) -> None:
    """Copy the hazards to the earlier plane, shifted by the cells that the window has moved."""
    for row in range(ROWS):
        for column in range(COLUMNS):
            was_seen = 0 <= row + down < ROWS and 0 <= column + right < COLUMNS
            earlier = grid[row + down, column + right, HAZARDS] if was_seen else 0
            grid[row, column, EARLIER_HAZARDS] = earlier


@kernel
def paint(memory: memoryview, grid: np.ndarray, window: np.ndarray, is_first: bool) -> None:
    """Update `grid` [32, 24, 4] from RAM, and `window` [2], its first column and row."""
    x = ram.player_x(memory)
    feet = ram.player_y(memory) + _TALL_MARIO
    left = x // CELL - tiles.COLUMNS_BEHIND
    top = feet // CELL - tiles.ROWS_ABOVE_FEET
    _age_hazards(grid, left - window[0], top - window[1])
    window[0] = left
    window[1] = top
    for row in range(ROWS):
        for column in range(COLUMNS):
            grid[row, column, HAZARDS] = 0
    paint_terrain(memory, grid, left, top)
    paint_objects(memory, grid, left, top)
    _paint_status(memory, grid, x, feet)
    if is_first:
        _age_hazards(grid, int64(0), int64(0))
