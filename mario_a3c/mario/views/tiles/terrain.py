"""Paints what stands still, from the two pages of 16-pixel blocks that the game collides with."""

import numpy as np

from mario_a3c.mario.rules.jitable import ram
from mario_a3c.mario.views import tiles
from mario_a3c.nes.state import kernel

# In RAM, the blocks of even pages and then those of odd pages.
_BLOCKS = 0x0500
_PAGE_ROWS = 13
_PAGE_COLUMNS = 16
_FIRST_ROW = 2  # of blocks; the status bar is above it
_LOADED_AHEAD = 320  # pixels from the screen's left edge, past which the blocks may be stale ones

# By block number. Any other is solid. Scenery, water and lava never get into the pages.
_KINDS = {
    tiles.EMPTY: (0x00, 0x5F, 0x60, 0xC2, 0xC3),  # with hidden blocks and coins
    tiles.VINE: (0x26,),
    tiles.GOAL: (0x24, 0x25, 0xC5),  # the flagpole and the axe
    tiles.SPRINGBOARD: (0x67, 0x68),
    tiles.PIPE_MOUTH: (0x10, 0x11, 0x1C, 0x1F, 0x6B, 0x6C),
}


def _values() -> np.ndarray:
    values = np.full(256, tiles.SOLID, np.uint8)
    for value, blocks in _KINDS.items():
        values[list(blocks)] = value
    return values


_VALUES = _values()


@kernel
def paint_terrain(memory: memoryview, grid: np.ndarray, left: int, top: int) -> None:
    """`left` and `top` are the window's first cell. The screen's left edge is a wall to Mario."""
    camera = ram.camera_x(memory)
    for column in range(tiles.COLUMNS):
        x = (left + column) * tiles.CELL
        block_column = (left + column) >> 1
        page = (block_column // _PAGE_COLUMNS) & 1
        first = _BLOCKS + page * _PAGE_ROWS * _PAGE_COLUMNS + block_column % _PAGE_COLUMNS
        for row in range(tiles.ROWS):
            block_row = ((top + row) >> 1) - _FIRST_ROW
            value = tiles.EMPTY
            if x + tiles.CELL <= camera:
                value = tiles.SOLID
            elif 0 <= block_row < _PAGE_ROWS and x < camera + _LOADED_AHEAD:
                value = _VALUES[memory[first + block_row * _PAGE_COLUMNS]]
            grid[row, column, tiles.TERRAIN] = value
