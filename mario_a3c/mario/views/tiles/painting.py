"""Paints the whole grid: the window, the earlier hazards, and Mario's own state."""

import numpy as np

from mario_a3c.mario.rules.jitable import ram
from mario_a3c.mario.views import tiles
from mario_a3c.mario.views.tiles import CELL, COLUMNS, EARLIER_HAZARDS, HAZARDS, ROWS
from mario_a3c.mario.views.tiles.objects import paint_objects
from mario_a3c.mario.views.tiles.terrain import paint_terrain
from mario_a3c.nes.state import inlined, int64, kernel

_FACING, _RIGHT = 0x0033, 1
_FALL_SPEED_FRACTION = 0x0433
_HURT_TIMER, _STAR_TIMER = 0x079E, 0x079F
_TALL_MARIO = 32  # pixels
_BAND_ROWS, _STILL, _FULL = 2, 128, 255


@inlined
def _paint_status(memory: memoryview, grid: np.ndarray, x: int, feet: int) -> None:
    run = _STILL + 5 * ram.signed(memory[ram.PLAYER_SPEED]) // 2
    fall = (
        _STILL
        + 20 * (256 * ram.signed(memory[ram.FALL_SPEED]) + memory[_FALL_SPEED_FRACTION]) // 256
    )
    fall = _STILL if ram.on_ground(memory) else fall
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
        36 * (x % CELL),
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
    """The window has moved by so many cells. What was there keeps its place in the stage."""
    for row in range(ROWS):
        for column in range(COLUMNS):
            was_seen = 0 <= row + down < ROWS and 0 <= column + right < COLUMNS
            earlier = grid[row + down, column + right, HAZARDS] if was_seen else 0
            grid[row, column, EARLIER_HAZARDS] = earlier


@kernel
def paint(memory: memoryview, grid: np.ndarray, window: np.ndarray, is_first: bool) -> None:
    """Bring `grid`, and `window`, its first column and row in the stage, up to date."""
    x, feet = ram.player_x(memory), ram.player_y(memory) + _TALL_MARIO
    left, top = x // CELL - tiles.COLUMNS_BEHIND, feet // CELL - tiles.ROWS_ABOVE_FEET
    _age_hazards(grid, left - window[0], top - window[1])
    window[0], window[1] = left, top
    for row in range(ROWS):
        for column in range(COLUMNS):
            grid[row, column, HAZARDS] = 0
    paint_terrain(memory, grid, left, top)
    paint_objects(memory, grid, left, top)
    _paint_status(memory, grid, x, feet)
    if is_first:
        _age_hazards(grid, int64(0), int64(0))
