"""A key is a few numbers that sum up an observation. Observations with near keys are one place."""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.games.saved_states import NO_ZONE, ZONES
from mario_a3c.games.spaces import Spaces

_SIDE = 7
KEY_SIZE = _SIDE * _SIDE
SQUARES = 4 * KEY_SIZE  # of a finer grid, in which one square is about a sprite

_FAINTEST_CONTRAST = 12  # in gray levels
_FOREGROUND, _BACKGROUND_SHARE = np.float32(100), np.float32(0.5)
_LEAST_FILL = 0.15  # of a square that counts as occupied

# For each zone and then for NO_ZONE, what a player there adds to the key of the *scenery*.
# So each zone that he reaches is a place.
ZONE_KEYS = np.zeros((ZONES * ZONES + 1, KEY_SIZE), np.float32)
np.fill_diagonal(ZONE_KEYS[:NO_ZONE], _FOREGROUND)


class Sights(NamedTuple):
    """All that the archive sees of N observations."""

    keys: np.ndarray  # [N, KEY_SIZE] of float32
    occupied: np.ndarray  # [N, SQUARES]: where something stands out, if they are pictures


def sights_of(observations: np.ndarray, spaces: Spaces) -> Sights:
    if spaces.vector_size or spaces.planes:
        rows = observations.reshape(len(observations), -1).astype(np.float32)
        keys = rows @ _random_projection(rows.shape[1])
        return Sights(keys, np.zeros((len(rows), SQUARES), bool))
    return _silhouettes(observations[..., -1])


def _silhouettes(frames: np.ndarray) -> Sights:
    """Mark what stands out from each frame's background, and average that down to 7x7.

    Plain gray levels would not do: bright things on black differ by so much that one dark stage
    would fill the archive. The background's own gray is added, to tell night from day.
    """
    count, _, width = frames.shape
    samples = np.sort(frames[:, ::2, ::2].reshape(count, -1), kind="stable")
    background = samples[:, samples.shape[1] // 2, None].astype(np.int16)
    stands_out = np.abs(frames - background[..., None]) > _FAINTEST_CONTRAST
    column = stands_out.reshape(-1, width).astype(np.float32)  # the frames, one under another
    fine = cv2.resize(column, (2 * _SIDE, count * 2 * _SIDE), interpolation=cv2.INTER_AREA)
    coarse = cv2.resize(fine, (_SIDE, count * _SIDE), interpolation=cv2.INTER_AREA)
    keys = _FOREGROUND * coarse.reshape(count, -1) + _BACKGROUND_SHARE * background
    return Sights(keys, fine.reshape(count, -1) > _LEAST_FILL)


@functools.cache
def _random_projection(size: int) -> np.ndarray:
    """Return [size, KEY_SIZE], which roughly keeps distances. Stored keys depend on its numbers."""
    generator = np.random.RandomState(0)  # whose draws, unlike a Generator's, NumPy never changes
    return (generator.standard_normal((size, KEY_SIZE)) / math.sqrt(size)).astype(np.float32)
