"""`wrappers.Closeup` for compiled code, to the same bytes. Images are flat."""

import numpy as np
from numpy import uint8, uint16, uint64

from mario_a3c.nes import palette
from mario_a3c.nes.state import HEIGHT, WIDTH, inlined, int64, kernel
from mario_a3c.wrappers import closeup
from mario_a3c.wrappers.closeup import FIRST_ROW, SIDE

# The gray that each of the console's colours is drawn in.
SHADES = palette.GRAY + (palette.RGB == closeup.BROWN).all(1)


@inlined
def _is_clothing(shade: int) -> bool:
    return (shade == uint8(closeup.PLAIN_CLOTHES)) | (shade == uint8(closeup.FIERY_CLOTHES))


@kernel
def _count_clothing(screen: np.ndarray, first: int, length: int) -> uint16:
    """With no branch, a narrow sum and a length that may vary, many pixels are tested at once."""
    count = uint16(0)
    for offset in range(uint64(length)):
        count = uint16(count + uint16(_is_clothing(screen[uint64(first) + offset])))
    return count


@inlined
def _centre_on_mario(screen: np.ndarray, corner: np.ndarray) -> None:
    """Move the square's corner, unless he is nowhere to be seen."""
    leftmost = WIDTH
    rightmost = -1
    feet = -1
    for row in range(FIRST_ROW, HEIGHT):
        first = row * WIDTH
        if not _count_clothing(screen, first, int64(WIDTH)):
            continue
        feet = row
        # Only the columns outside those that he is known to span can widen them.
        if _count_clothing(screen, first, leftmost):
            leftmost = 0
            while not _is_clothing(screen[first + leftmost]):
                leftmost += 1
        if _count_clothing(screen, first + rightmost + 1, WIDTH - rightmost - 1):
            rightmost = WIDTH - 1
            while not _is_clothing(screen[first + rightmost]):
                rightmost -= 1
    if feet >= 0:
        corner[0] = (leftmost + rightmost) // 2 - closeup.BEHIND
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
