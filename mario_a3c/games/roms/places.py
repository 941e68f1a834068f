"""Names the place that a screen shows, for a score. No agent sees these, nor does the archive.

A place is a very coarse picture, like a cell of Go-Explore (Ecoffet et al. 2021). It is made from
the console's own screen, so it is the same whatever an agent's frame size, stack or noise.
"""

import hashlib

import numpy as np

_SIDE = 8  # blocks
_GRAY_LEVELS = 4


def place_of(screen: np.ndarray) -> str:
    """Return a short name that is equal for gray screens [240, 256] that look roughly alike."""
    height, width = screen.shape
    bands = screen.reshape(_SIDE, height // _SIDE, width).sum(1, dtype=np.uint16)
    totals = bands.reshape(_SIDE, _SIDE, width // _SIDE).sum(2, dtype=np.uint32)
    pixels_in_a_block = screen.size // _SIDE**2
    levels = totals // (pixels_in_a_block * 256 // _GRAY_LEVELS)
    return hashlib.blake2b(levels.astype(np.uint8).tobytes(), digest_size=6).hexdigest()
