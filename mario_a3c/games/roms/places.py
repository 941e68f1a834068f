"""Names the place that a screen shows, for a score. No agent sees these, nor does the archive.

A place is a very coarse picture, like a cell of Go-Explore (Ecoffet et al. 2021). It is made from
the console's own screen, so it is the same whatever an agent's frame size, stack or noise.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mario_a3c.games.roms.blocks import sum_blocks
from mario_a3c.nes.compiling import array_of, compiled
from mario_a3c.nes.state import HEIGHT, WIDTH

SIDE = 8  # blocks
_GRAY_LEVELS = 4
_PIXELS_IN_A_BLOCK = HEIGHT * WIDTH // SIDE**2


def places_from(totals: np.ndarray) -> list[str]:
    """Return a short name for each of N gray screens, from its `sum_blocks`, [N, SIDE, SIDE]."""
    levels = (totals // (_PIXELS_IN_A_BLOCK * 256 // _GRAY_LEVELS)).astype(np.uint8)
    return [hashlib.blake2b(picture, digest_size=6).hexdigest() for picture in levels]


def place_of(screen: np.ndarray) -> str:
    """Return a name that is equal for gray screens [240, 256] that look roughly alike."""
    totals = np.zeros((SIDE, SIDE), np.int64)
    _compiled_sum()(screen.reshape(HEIGHT * WIDTH), totals)
    return places_from(totals[None])[0]


def _sum(pixels: np.ndarray, totals: np.ndarray) -> None:
    sum_blocks(pixels, totals)


@functools.cache
def _compiled_sum() -> Callable[..., None]:
    types = array_of(np.uint8), array_of(np.int64, 2)
    return compiled(_sum, *types, sources=Path(__file__).parent)
