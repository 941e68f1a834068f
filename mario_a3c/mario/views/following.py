"""`wrappers.Closeup` for compiled code, to the same bytes. Images are flat."""

import numpy as np
from numpy import uint8, uint64

from mario_a3c.nes import palette
from mario_a3c.nes.state import HEIGHT, WIDTH, inlined, int64, kernel
from mario_a3c.wrappers import closeup
from mario_a3c.wrappers.closeup import FIRST_ROW, SIDE

# The gray that each of the console's colours is drawn in.
SHADES = palette.GRAY + (palette.RGB == closeup.BROWN).all(1)
_LAST_COLUMN = uint8(WIDTH - 1)


@inlined
def _is_clothing(shade: int) -> bool:
    return (shade == uint8(closeup.PLAIN_CLOTHES)) | (shade == uint8(closeup.FIERY_CLOTHES))


@inlined
def _centre_on_mario(screen: np.ndarray, corner: np.ndarray) -> None:
    """Move the square's corner, unless he is nowhere to be seen."""
    leftmost = _LAST_COLUMN
    rightmost = uint8(0)
    feet = -1
    for row in range(FIRST_ROW, HEIGHT):
        first = uint64(row * WIDTH)
        has_clothing = False
        for column in range(uint64(WIDTH)):  # with no branch, many pixels are tested at once
            has_clothing |= _is_clothing(screen[first + column])
        if has_clothing:
            feet = row
            for column in range(uint64(WIDTH)):
                is_clothing = _is_clothing(screen[first + column])
                leftmost = min(leftmost, uint8(column) if is_clothing else _LAST_COLUMN)
                rightmost = max(rightmost, uint8(column) if is_clothing else uint8(0))
    if feet >= 0:
        corner[0] = (int64(leftmost) + int64(rightmost)) // 2 - closeup.BEHIND
        corner[1] = feet - closeup.ABOVE_FEET


@kernel
def follow(screen: np.ndarray, square: np.ndarray, corner: np.ndarray, is_first: bool) -> None:
    """Update `corner` [2], and copy from `screen` [240 * 256] into `square` [192 * 192]."""
    if is_first:
        corner[0], corner[1] = closeup.FIRST_CORNER
    _centre_on_mario(screen, corner)
    left = corner[0]
    top = corner[1]
    backdrop = screen[closeup.BACKDROP_ROW * WIDTH]
    for index in range(uint64(SIDE * SIDE)):
        square[index] = backdrop
    first = max(left, 0)
    last = min(left + SIDE, WIDTH)
    for row in range(max(top, FIRST_ROW), min(top + SIDE, HEIGHT)):
        source = uint64(row * WIDTH + first)
        target = uint64((row - top) * SIDE + first - left)
        for column in range(uint64(last - first)):
            square[target + column] = screen[source + column]
