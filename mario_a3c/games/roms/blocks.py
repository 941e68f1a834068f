"""Sums a screen's pixels over a coarse grid, for compiled code."""

import numpy as np
from numpy import uint32, uint64

from mario_a3c.nes.state import HEIGHT, WIDTH, kernel


@kernel
def sum_blocks(pixels: np.ndarray, totals: np.ndarray) -> None:
    """From a flat screen to `totals` [side, side]. Blocks are as equal as whole pixels allow."""
    side = len(totals)
    for row in range(side):
        for column in range(side):
            left = column * WIDTH // side
            right = (column + 1) * WIDTH // side
            total = uint32(0)
            for y in range(row * HEIGHT // side, (row + 1) * HEIGHT // side):
                # Unsigned indices and a narrow sum let the compiler add many pixels at once.
                for index in range(uint64(y * WIDTH + left), uint64(y * WIDTH + right)):
                    total = uint32(total + pixels[index])
            totals[row, column] = total
