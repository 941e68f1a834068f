"""A key is a few numbers that sum up an observation. Observations with near keys are one place."""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from mario_a3c.games.spaces import Spaces

_SIDE = 7
KEY_SIZE = _SIDE * _SIDE
SQUARES = 4 * KEY_SIZE  # of a finer grid, in which one square is about a sprite
SHADES = 8  # of gray, that a square can have

_FAINTEST_CONTRAST = 12  # in gray levels
_FOREGROUND, _BACKGROUND_SHARE = np.float32(100), np.float32(0.5)
_PLAYER = 100  # counts for as much as a whole square of foreground


class Sights(NamedTuple):
    """All that the archive sees of N observations."""

    keys: np.ndarray  # [N, KEY_SIZE] of float32
    shades: np.ndarray  # [N, SQUARES] of uint8: all 0, unless they are pictures


def sights_of(observations: np.ndarray, spaces: Spaces) -> Sights:
    if spaces.vector_size or spaces.planes:
        rows = observations.reshape(len(observations), -1).astype(np.float32)
        keys = rows @ _random_projection(rows.shape[1])
        return Sights(keys, np.zeros((len(rows), SQUARES), np.uint8))
    frames = observations[..., -1]
    return Sights(_silhouettes(frames), _averaged(frames, 2 * _SIDE) // (256 // SHADES))


def player_key(controlled: np.ndarray | None) -> np.ndarray:
    """Return what a mask of the pixels that the buttons change adds to a key, as [KEY_SIZE].

    On a still screen it falls on a square or two, so each spot that the player reaches is a place.
    If the buttons scroll the screen, it is spread so thinly that only the scenery counts.
    """
    if controlled is None or not controlled.any():
        return np.zeros(KEY_SIZE, np.float32)
    (shares,) = _averaged(controlled[None].astype(np.float32), _SIDE)
    return _PLAYER * shares / shares.sum()


def _silhouettes(frames: np.ndarray) -> np.ndarray:
    """Mark what stands out from each frame's background, and average that down to 7x7.

    Plain gray levels would not do: bright things on black differ by so much that one dark stage
    would fill the archive. The background's own gray is added, to tell night from day.
    """
    samples = np.sort(frames[:, ::2, ::2].reshape(len(frames), -1), kind="stable")
    background = samples[:, samples.shape[1] // 2, None].astype(np.int16)
    stands_out = np.abs(frames - background[..., None]) > _FAINTEST_CONTRAST
    filled = _averaged(stands_out.astype(np.float32), _SIDE)
    return _FOREGROUND * filled + _BACKGROUND_SHARE * background


def _averaged(frames: np.ndarray, side: int) -> np.ndarray:
    """Return N frames, each averaged down to a grid, as [N, side * side]."""
    count, _, width = frames.shape
    column = frames.reshape(-1, width)  # the frames, one under another
    return cv2.resize(column, (side, count * side), interpolation=cv2.INTER_AREA).reshape(count, -1)


@functools.cache
def _random_projection(size: int) -> np.ndarray:
    """Return [size, KEY_SIZE], which roughly keeps distances. Stored keys depend on its numbers."""
    generator = np.random.RandomState(0)  # whose draws, unlike a Generator's, NumPy never changes
    return (generator.standard_normal((size, KEY_SIZE)) / math.sqrt(size)).astype(np.float32)
